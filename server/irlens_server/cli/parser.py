"""Argument parsing, with sub-commands that are the modules of a package."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from irlens.ir.names import did_you_mean
from irlens.plugins import module_names
from irlens_server.cli.errors import UsageError

# irlens speaks English, and argparse's search for translations of its own words is 2% of a small check.
vars(argparse)["_"] = str


class _Formatter(argparse.HelpFormatter):
    """Has a fixed width, since argparse imports `shutil` to ask for the terminal's, help or no help."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=80)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=_Formatter, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")

    def add_modules(self, package: ModuleType, kind: str, words: Sequence[str]) -> None:
        """A sub-command for each module of `package`; the chosen module becomes the argument `kind`.

        If the first of `words` names one, no other is imported.
        """
        names = module_names(package.__name__)
        if words and not words[0].startswith("-"):
            if words[0] not in names:
                self.error(f"there is no {kind} `{words[0]}`{did_you_mean(words[0], names)}")
            names = [words[0]]
        group = self.add_subparsers(title=f"{kind}s", metavar=kind.upper(), required=True, prog=self.prog)
        for name in names:
            module = import_module(f"{package.__name__}.{name}")
            manual = module.__doc__ or ""
            parser = group.add_parser(name, help=manual.partition("\n")[0], description=manual)
            parser.set_defaults(**{kind: module})
            if topics := getattr(module, "TOPICS", None):
                parser.add_modules(topics, "topic", words[1:])
            else:
                package.declare(parser, module)


def positive_integer(text: str) -> int:
    if not text.isdecimal() or len(text) > 18 or int(text) == 0:
        raise argparse.ArgumentTypeError(f"`{text}` is not a positive whole number")
    return int(text)

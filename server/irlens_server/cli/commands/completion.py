"""Print a script that completes irlens commands in a shell."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

from irlens.passes.registry import all_passes
from irlens.rules.registry import all_rules
from irlens_server.cli.dispatch import build_parser
from irlens_server.cli.inputs import input_path
from irlens_server.cli.terminal import emit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh", "powershell"))


def run(arguments: Namespace) -> int:
    import shtab

    passes = [found.name for found in all_passes() if found.run]
    words = {"CODES": [*all_rules()], "CODE": [*all_rules(), *passes], "PASS[,PASS]": passes}
    root = build_parser()
    pending: list[ArgumentParser] = [root]
    while pending:
        for action in pending.pop()._actions:
            if isinstance(action, _SubParsersAction):
                pending += action.choices.values()
            elif action.metavar in words:
                action.choices = words[action.metavar]
            elif action.type in (Path, input_path):
                vars(action)["complete"] = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE
    emit(shtab.complete(root, arguments.shell) + "\n")
    return 0

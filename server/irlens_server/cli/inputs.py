"""The arguments that name input, and reading it."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from irlens.ir.core import Function
from irlens.ir.names import did_you_mean
from irlens.rules.check import errors_in
from irlens.rules.selection import settings_error
from irlens.watchdog import WATCHDOG
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES, SUFFIXES
from irlens.workspace.settings import Overrides
from irlens.workspace.workspace import TooLargeError, UnknownLanguageError, Workspace, absolute
from irlens_server.cli.errors import InputError, UsageError, file_error

STDIN = Path("<stdin>")
NAME_THE_LANGUAGE = "to read it all the same, give --language"


def input_path(text: str) -> Path:
    return STDIN if text == "-" else Path(text)


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--language", choices=LANGUAGES, help="read the input as this, whatever its name")
    parser.add_argument(
        "-I",
        dest="include_folders",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="look for included files here too, after the file's own folder",
    )
    for name, what in (("llvm-dis", "bitcode"), ("llzk-opt", "bytecode")):
        parser.add_argument(
            f"--{name}", metavar="PROGRAM", help=f"read {what} with this (default: from PATH)"
        )


def chosen_programs(arguments: Namespace) -> dict[str, str]:
    named = {"llvm-dis": arguments.llvm_dis, "llzk-opt": arguments.llzk_opt}
    return {name: program for name, program in named.items() if program}


def add_file_arguments(parser: ArgumentParser) -> None:
    """FILE, `--language` and `-I`, for `load_named_document`."""
    parser.add_argument("file", metavar="FILE", type=input_path, help="a file, or - for standard input")
    add_reading_arguments(parser)


def add_function_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--function", metavar="NAME", help="only this function, as `main` or `Mul::compute`")


def add_aggregates_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--aggregates",
        choices=("copy", "alias"),
        default="copy",
        help="what an LLZK pod or array does on entering or leaving a container (default: copy)",
    )


def workspace_for(paths: Iterable[Path], overrides: Overrides) -> Workspace:
    """Raises `UsageError` if an include folder, or a setting of one of `paths`, is wrong."""
    for folder in overrides.include_folders:
        if not folder.is_dir():
            raise UsageError(f"-I {folder}: there is no such folder")
    workspace = Workspace(overrides=overrides)
    require_valid_settings(workspace, paths)
    return workspace


def require_valid_settings(workspace: Workspace, paths: Iterable[Path]) -> None:
    for path in paths:
        if error := settings_error(workspace, path):
            raise UsageError(str(error))


def load_document(workspace: Workspace, path: Path, language: str | None) -> Document:
    """Raises `UsageError`, `UnknownLanguageError` or `TooLargeError`."""
    try:
        if path == STDIN:
            return workspace.read(sys.stdin.buffer, path, language)
        return workspace.load(path, language)
    except UnknownLanguageError as error:
        if path == STDIN:
            raise UsageError("standard input needs --language llzk or --language llvm") from error
        if path.suffix.lower() not in SUFFIXES:
            raise UsageError(f"{error}; {NAME_THE_LANGUAGE}") from error
        raise
    except OSError as error:
        raise file_error("read", path, error) from error


def load_named_document(arguments: Namespace) -> Document:
    """The file of `add_file_arguments`."""
    path = arguments.file
    workspace = workspace_for([path], Overrides(tuple(arguments.include_folders)))
    workspace.programs = chosen_programs(arguments)
    try:
        document = load_document(workspace, path, arguments.language)
    except UnknownLanguageError as error:
        raise UsageError(f"{error}; {NAME_THE_LANGUAGE}") from error
    except TooLargeError as error:
        raise InputError(f"{path}: input-limit: {error}") from error
    WATCHDOG.seconds = document.settings.budgets.worker_seconds
    return document


def load_valid_document(arguments: Namespace) -> Document:
    """The same, but raises `InputError` if it has errors."""
    document = load_named_document(arguments)
    if complaint := first_error(document):
        raise InputError(complaint)
    return document


def first_error(document: Document) -> str | None:
    errors = errors_in(document)
    if not errors:
        return None
    more = f" (and {len(errors) - 1} more; see `irlens check`)" if errors[1:] else ""
    return f"{place(document, errors[0].span.start)}: {errors[0].code}: {errors[0].message}{more}"


def chosen_functions(document: Document, name: str | None) -> list[Function]:
    """The functions with a body that `--function` names: by symbol, or else by the end of one."""
    defined = [function for function in document.module.functions if function.regions]
    if name is None:
        return defined
    wanted = name.removeprefix("@").replace("::@", "::")
    found = [f for f in defined if f.symbol == wanted] or [
        f for f in defined if f.symbol.endswith(f"::{wanted}")
    ]
    symbols = list(dict.fromkeys(function.symbol for function in found))
    if len(symbols) > 1:
        raise UsageError(f"`{name}` may mean {' or '.join(symbols[:4])}{' or others' * (len(symbols) > 4)}")
    if not found:
        near = did_you_mean(wanted, (function.symbol for function in defined))
        raise UsageError(f"{document.path} defines no function `{name}`{near}")
    return found


def one_function(document: Document, functions: list[Function]) -> Function:
    """The only one of `chosen_functions`, for a picture."""
    if not functions:
        raise InputError(f"{document.path} defines no function")
    if len(functions) > 1:
        raise UsageError(f"a picture shows one function: choose it, as with --function {functions[0].symbol}")
    return functions[0]


def place(document: Document, offset: int) -> str:
    """`path:line:column`."""
    line, column = document.source.lines.position(offset)
    return f"{document.path}:{line + 1}:{column + 1}"


def from_here(path: Path) -> Path:
    """Relative to the current folder if it lies below it, and otherwise absolute."""
    path = absolute(path)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

"""The arguments that name input, and reading it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from irlens.ir.core import Function
from irlens.ir.names import did_you_mean
from irlens.syntax.encoding import decode
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES
from irlens.workspace.settings import Overrides
from irlens.workspace.workspace import UnknownLanguageError, Workspace
from irlens_server.cli.errors import InputError, UsageError, file_error

STDIN = Path("<stdin>")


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


def add_file_arguments(parser: ArgumentParser) -> None:
    """FILE, `--language` and `-I`, for `load_valid_document`."""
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


def load_document(workspace: Workspace, path: Path, language: str | None) -> Document:
    if path == STDIN:
        if language is None:
            raise UsageError("standard input needs --language llzk or --language llvm")
        data, encoding = decode(sys.stdin.buffer.read())
        return Document(workspace, path, data, language, encoding)
    try:
        return workspace.load(path, language)
    except OSError as error:
        raise file_error("read", path, error) from error
    except UnknownLanguageError as error:
        raise UsageError(f"{error}; say which with --language") from error


def load_valid_document(arguments: Namespace) -> Document:
    """The file of `add_file_arguments`. Raises `InputError` if it has errors."""
    workspace = Workspace(overrides=Overrides(tuple(arguments.include_folders)))
    document = load_document(workspace, arguments.file, arguments.language)
    if errors := [finding for finding in document.module.findings if finding.is_invalidity]:
        raise InputError(f"{place(document, errors[0].span.start)}: {errors[0].code}: {errors[0].message}")
    return document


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


def place(document: Document, offset: int) -> str:
    """`path:line:column`."""
    line, column = document.source.lines.position(offset)
    return f"{document.path}:{line + 1}:{column + 1}"

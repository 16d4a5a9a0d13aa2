"""Report errors and warnings in files and folders."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from irlens.rules.registry import Severity
from irlens.rules.selection import ALL, unknown_code
from irlens.workspace.language import BINARY_SUFFIXES, SUFFIXES
from irlens.workspace.settings import Overrides
from irlens.workspace.workspace import Workspace, absolute
from irlens_server.cli import inputs
from irlens_server.cli.check_driver import CheckOptions, check_files
from irlens_server.cli.errors import UsageError, file_error
from irlens_server.cli.formats import FORMATS, render
from irlens_server.cli.parser import positive_integer
from irlens_server.cli.report import at_source
from irlens_server.cli.terminal import emit, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=inputs.input_path,
        default=[Path()],
        help="a file, a folder to search, or - for standard input (default: this folder)",
    )
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument(
        "--locations",
        choices=("ir", "source"),
        default="ir",
        help="with source, sarif and github place a finding where its !dbg or loc(...) points (default: ir)",
    )
    for flag, purpose in (
        ("--select", "run only these rules, or `all`"),
        ("--extend-select", "run these rules too"),
        ("--ignore", "do not run these rules"),
    ):
        parser.add_argument(flag, metavar="CODES", action="append", default=[], help=purpose)
    parser.add_argument("--fix", action="store_true", help="apply the fixes that keep the program's meaning")
    parser.add_argument("--unsafe-fixes", action="store_true", help="apply the other fixes too")
    inputs.add_reading_arguments(parser)
    parser.add_argument("--force-exclude", action="store_true", help="apply `exclude` to named files too")
    parser.add_argument(
        "-j", "--jobs", metavar="N", type=positive_integer, help="processes to use (default: one per core)"
    )


def run(arguments: Namespace) -> int:
    overrides = Overrides(
        tuple(arguments.include_folders),
        _codes(arguments.select) if arguments.select else None,
        _codes(arguments.ignore),
        _codes(arguments.extend_select),
    )
    options = CheckOptions(
        overrides, arguments.language, arguments.fix or arguments.unsafe_fixes, arguments.unsafe_fixes
    )
    unreadable: list[str] = []
    paths = _files(arguments, inputs.workspace_for([], overrides), unreadable)
    report = check_files(paths, options, arguments.jobs)
    report = report._replace(failures=(*unreadable, *report.failures))
    for failure in report.failures:
        tell(f"irlens: {failure}")
    if report.failures and not report.file_count:
        return 2
    if not report.file_count:
        tell("irlens: found no .ll or .llzk file, and no .mlir file that has `llzk.lang`")
    if arguments.locations == "source" and arguments.format in ("sarif", "github"):
        report = report._replace(diagnostics=[*map(at_source, report.diagnostics)])
    if options.fix and inputs.STDIN in paths:
        sys.stderr.write(render(report, arguments.format))  # The fixed text is on stdout.
    else:
        emit(render(report, arguments.format))
    return 2 if report.failures else int(any(d.severity != Severity.HINT for d in report.diagnostics))


def _codes(lists: list[str]) -> frozenset[str]:
    codes = frozenset(code for listed in lists for code in listed.replace(",", " ").split())
    if complaint := unknown_code(codes - {ALL}):
        raise UsageError(complaint)
    return codes


def _files(arguments: Namespace, workspace: Workspace, unreadable: list[str]) -> list[Path]:
    """Each file once, however often it is named."""
    files: dict[Path, Path] = {}
    for path in arguments.paths:
        inputs.require_valid_settings(workspace, [path / "_" if path.is_dir() else path])
        for file in _files_at(path, arguments, workspace, unreadable):
            files.setdefault(absolute(file), file)
    inputs.require_valid_settings(workspace, files.values())
    return list(files.values())


def _files_at(
    path: Path, arguments: Namespace, workspace: Workspace, unreadable: list[str]
) -> Iterator[Path]:
    if path.is_dir():
        from irlens.workspace.files import source_files

        yield from source_files(
            workspace, path, lambda error: unreadable.append(str(file_error("read", error.filename, error)))
        )
        return
    if path != inputs.STDIN:
        try:
            path.stat()
        except OSError as error:
            unreadable.append(str(file_error("read", path, error)))
            return
        if not arguments.language and path.suffix.lower() not in SUFFIXES | BINARY_SUFFIXES:
            unreadable.append(f"{path} is not named .llzk, .mlir or .ll; {inputs.NAME_THE_LANGUAGE}")
            return
    if arguments.force_exclude:
        from irlens.workspace.files import is_excluded

        if is_excluded(workspace, path):
            return
    yield path

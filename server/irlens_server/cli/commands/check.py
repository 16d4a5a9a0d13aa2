"""Report errors and warnings in files and folders."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from irlens.rules.check import baseline_error
from irlens.rules.registry import Severity
from irlens.rules.selection import ALL, unknown_code
from irlens.workspace.settings import Overrides
from irlens_server.cli import inputs
from irlens_server.cli.check_driver import CheckOptions, check_files
from irlens_server.cli.errors import UsageError
from irlens_server.cli.file_search import FileSearch
from irlens_server.cli.formats import FORMATS, render
from irlens_server.cli.parser import positive_integer
from irlens_server.cli.report import Report, at_source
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
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", type=Path, help="report only what this file lacks")
    baseline.add_argument("--write-baseline", metavar="FILE", type=Path, help="record the findings as known")
    parser.add_argument(
        "--verify-with",
        metavar="PROGRAM",
        action="append",
        default=[],
        help="also ask this opt or llzk-opt about each file in which irlens finds no error",
    )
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
        arguments.baseline,
    )
    fix = arguments.fix or arguments.unsafe_fixes
    if fix and arguments.write_baseline:
        raise UsageError("--write-baseline does not go with fixing: fix first")
    options = CheckOptions(
        overrides,
        arguments.language,
        fix,
        arguments.unsafe_fixes,
        arguments.write_baseline,
        inputs.chosen_programs(arguments),
        _installed(arguments),
    )
    workspace = inputs.workspace_for([], overrides)
    search = FileSearch(arguments, workspace)
    paths = search.files()
    for path in () if arguments.write_baseline else paths:
        if error := baseline_error(workspace.settings_for(path)):
            raise UsageError(str(error))
    report = check_files(paths, options, arguments.jobs)
    report = report._replace(failures=(*search.unreadable, *report.failures))
    for failure in report.failures:
        tell(f"irlens: {failure}")
    if report.failures and (arguments.write_baseline or not report.file_count):
        return 2
    if not report.file_count:
        search.tell_why_nothing(report.passed_over)
    if arguments.write_baseline:
        return _write_baseline(arguments.write_baseline, report)
    if arguments.locations == "source" and arguments.format in ("sarif", "github"):
        report = report._replace(diagnostics=[*map(at_source, report.diagnostics)])
    if options.fix and inputs.STDIN in paths:
        sys.stderr.write(render(report, arguments.format))  # The fixed text is on stdout.
    else:
        emit(render(report, arguments.format))
    return 2 if report.failures else int(any(d.severity != Severity.HINT for d in report.diagnostics))


def _installed(arguments: Namespace) -> list[str]:
    names: list[str] = arguments.verify_with
    for name in names:
        from irlens.workspace.outside_programs import find_programs

        if not find_programs(inputs.chosen_programs(arguments).get(name, name)):
            raise UsageError(f"--verify-with {name}: there is no such program")
    return names


def _write_baseline(path: Path, report: Report) -> int:
    from irlens.workspace.baseline import baseline_text, read_baseline
    from irlens_server.cli.atomic_write import save

    if not report.file_count:
        raise UsageError(f"{path} is not written")
    # As in `--write-baseline *.ll`, where the name was forgotten.
    if path.is_file() and path.stat().st_size and isinstance(old := read_baseline(path), Exception):
        raise UsageError(f"{old}; delete it if it is to be replaced")
    save({path: baseline_text(report.entries).encode()})
    tell(f"irlens: wrote {len(report.entries)} finding{'s' * (len(report.entries) != 1)} to {path}")
    return 0


def _codes(lists: list[str]) -> frozenset[str]:
    codes = frozenset(code for listed in lists for code in listed.replace(",", " ").split())
    if complaint := unknown_code(codes - {ALL}):
        raise UsageError(complaint)
    return codes

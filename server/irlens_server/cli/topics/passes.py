"""The passes in a dump from -print-after-all or --mlir-print-ir-after-all, and what they changed."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from difflib import unified_diff

from irlens.ide.pass_dumps import NoChangeError, Side, change, history_of
from irlens.ir.names import did_you_mean
from irlens.workspace.document import Document
from irlens.workspace.dumps import DumpSection
from irlens.workspace.dumps.history import History
from irlens_server.cli.errors import InputError, UsageError
from irlens_server.cli.terminal import printable, tell

FORMATS = ("text", "json")
_MARKS = {True: "changed", False: "", None: "?"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pass",
        dest="pass_",
        metavar="NAME",
        help="only passes with this in their name, or the one on this line",
    )
    parser.add_argument("--changed", action="store_true", help="leave out the passes that changed nothing")
    parser.add_argument("--diff", action="store_true", help="print each change as a unified diff")


def show_file(document: Document, arguments: Namespace) -> str:
    if arguments.diff and arguments.format == "json":
        raise UsageError("--diff prints text, and does not go with --format json")
    try:
        history = history_of(document)
    except NoChangeError as error:
        raise InputError(f"{document.path}: {error}") from error
    dump, function = history.dump, (arguments.function or "").removeprefix("@")
    for section in filter(dump.is_cut_off, dump.sections):
        tell(f"{document.path}:{dump.line_of(section)}: note: the dump of {section.title} is cut off")
    if function and function not in history.versions:
        raise UsageError(
            f"{document.path} has no function `{function}`{did_you_mean(function, history.versions)}"
        )
    sections = _named(history, arguments.pass_)
    if arguments.diff:
        return "".join(f"{printable(line)}\n" for line in _diffs(history, set(sections), function))
    if function:
        authors = {section for version in history.versions[function] for section in version.passes}
        sections = [
            s for s in sections if s in authors or function in (s.unit.strip("()"), history.loops.get(s))
        ]
    sections = [s for s in sections if not arguments.changed or history.changed(s) is not False]
    if arguments.format == "json":
        return json.dumps({"passes": [_entry(history, section) for section in sections]})
    width = len(str(dump.line_of(dump.sections[-1])))
    rows = (f"{dump.line_of(s):>{width}}  {_MARKS[history.changed(s)]:7}  {s.title}" for s in sections)
    return "".join(f"{printable(row)}\n" for row in rows)


def _named(history: History, name: str | None) -> list[DumpSection]:
    dump = history.dump
    if name is None:
        return dump.sections
    if name.isdecimal():
        found = [section for section in dump.sections if str(dump.line_of(section)) == name]
    else:
        found = [section for section in dump.sections if name.lower() in section.banner.pass_name.lower()]
    if not found:
        near = did_you_mean(name, {section.banner.pass_name for section in dump.sections})
        raise UsageError(f"the dump has no {'banner on line' if name.isdecimal() else 'pass'} `{name}`{near}")
    return found


def _entry(history: History, section: DumpSection) -> dict[str, object]:
    line, name = history.dump.line_of(section), section.banner.pass_name
    return {"line": line, "pass": name, "unit": section.unit, "changed": history.changed(section)}


def _diffs(history: History, sections: set[DumpSection], only: str) -> Iterator[str]:
    """A function is printed only after all its loop passes. One of those alone is compared by its blocks."""
    diffs: list[tuple[int, str, Side, Side]] = []
    loops = {s for s in history.loop_changes if s in sections and only in ("", history.loops.get(s))}
    for function, versions in history.versions.items():
        for index, version in enumerate(versions if only in ("", function) else ()):
            wanted = sections.intersection(version.passes)
            if wanted and (len(sections) == len(history.dump.sections) or not wanted <= loops):
                found = change(history, function, index)
                diffs.append((version.span.start, found.message, found.before, found.after))
                loops -= wanted
    diffs += (_loop_diff(history, section) for section in loops)
    for _, message, before, after in sorted(diffs):
        yield f"*** {message}"
        old, new = before.text.splitlines(), after.text.splitlines()
        yield from unified_diff(old, new, before.title, after.title, lineterm="")


def _loop_diff(history: History, section: DumpSection) -> tuple[int, str, Side, Side]:
    name, line = section.banner.pass_name, history.dump.line_of(section)
    before, after = (
        b"\n".join(b"%b:\n  %b" % (label or b"entry", block) for label, block in blocks.items()).decode()
        for blocks in history.loop_changes[section]
    )
    sides = Side(f"before {name}", before), Side(f"after {name} (line {line})", after)
    return section.span.start, f"{name} changed {section.unit}", *sides

"""Navigation in a pass dump: its outline, the changes to a function, and the pass that produced a line."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from textwrap import dedent
from typing import Literal

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.structure import Fold
from irlens.ide.symbols import Kind, OutlineItem
from irlens.syntax.encoding import readable
from irlens.workspace.document import Document
from irlens.workspace.dumps import DumpSection
from irlens.workspace.dumps.format import Scope, trimmed
from irlens.workspace.dumps.history import History, Version
from irlens.workspace.sniffing import pass_dump

Direction = Literal["previous", "next", "current"]

_CHANGED_MARK = "● "
# Passes renumber values, and move the comment that lists a block's predecessors.
_INCIDENTAL = re.compile(rb"(?<=[%^])(?:bb)?[0-9]+\b|^[0-9]+(?=:)|\s+; preds = .*|^\s+|\s+$")


class NoChangeError(Exception):
    """Says why there is nothing to show."""


class Side(NamedTuple):
    title: str
    text: str


class Change(NamedTuple):
    function: str
    pass_name: str
    message: str
    offset: int
    """Where the result of the change is in the dump."""
    before: Side
    after: Side


def history_of(document: Document) -> History:
    """For `Document.analysis`."""
    dump = pass_dump(document, is_certain=False)
    if dump is None:
        raise NoChangeError("this is not a pass dump: it has no `IR Dump` banner")
    return History(dump)


def outline(document: Document, limit: int) -> list[OutlineItem]:
    """The passes. Of more than `limit`, those that changed nothing are the first to be left out."""
    history = document.analysis(history_of)
    sections = history.dump.sections
    if len(sections) > limit:
        sections = [section for section in sections if history.changed(section) is not False][:limit]
    return [_item(section, history.changed(section)) for section in sections]


def folds(document: Document, limit: int) -> list[Fold]:
    """One for each section."""
    dump, line_of = pass_dump(document), document.source.lines.line_of
    found = (
        Fold(line_of(s.span.start), line_of(s.span.end - 1), False) for s in (dump.sections if dump else ())
    )
    return [fold for fold in found if fold[0] < fold[1]][:limit]


def _item(section: DumpSection, changed: bool | None) -> OutlineItem:
    name = _CHANGED_MARK * bool(changed) + (section.title.strip() or "pass")
    detail = {True: "changed", False: "no change", None: ""}[changed]
    return OutlineItem(
        name, Kind.MODULE, section.span._replace(end=section.body.span.end), section.banner.span, detail
    )


def change_near(document: Document, offset: int, direction: Direction) -> Change:
    """Of the function at `offset`. The current change is the one that gave it the text that it has there."""
    history = document.analysis(history_of)
    section, function = _function_at(history, offset)
    versions = history.versions[function]
    current = _version_in(versions, section)
    index = current + (direction == "next")
    if direction == "previous" and current >= 0 and versions[current].section is section:
        index -= 1
    if not 0 <= index < len(versions) or not (index or versions[index].passes):
        when = "after" if direction == "next" else "before"
        raise NoChangeError(f"the dump shows no change to @{function} {when} this")
    return change(history, function, index)


def change(history: History, function: str, index: int) -> Change:
    """The one that gave a function its version `index`."""
    versions = history.versions[function]
    version = versions[index]
    names = " or ".join(dict.fromkeys(section.banner.pass_name for section in version.passes))
    names = names or "a pass that is not in the dump"
    before = _side(history, versions[index - 1]) if index else Side("nothing", "")
    message = f"{names} {'changed' if index else 'created'} @{function}"
    return Change(function, names, message, version.span.start, before, _side(history, version))


def line_origin(document: Document, offset: int) -> Change:
    """Follows the line at `offset` back through the versions of its function, as `git blame` does."""
    history = document.analysis(history_of)
    section, function = _function_at(history, offset)
    lines, versions = history.dump.source.lines, history.versions[function]
    span = section.body.functions.get(function, section.body.span)
    own = _lines(Version(section, span))
    number = lines.line_of(offset) - lines.line_of(span.start)
    if not 0 <= number < len(own) or not own[number] or not versions:
        raise NoChangeError("put the cursor on a line of a function")
    index, origin = _version_in(versions, section), Version(section, span)
    while index >= 0:
        older = _lines(versions[index])
        if (found := _same_line(own, number, older)) is None:
            break
        own, number, origin = older, found, versions[index]
        index -= 1
    place = lines.starts[lines.line_of(origin.span.start) + number]
    shown = change(history, function, min(index + 1, len(versions) - 1))
    if index < 0 and not origin.passes:
        message = f"this line is in the first dump of @{function}, at {origin.section.title}"
        return shown._replace(pass_name="", message=message, offset=place)
    # Of several loop passes, the first that printed the line.
    candidates = versions[index + 1].passes if index + 1 < len(versions) else (section,)
    printers = (
        s for s in candidates if s in history.loops and own[number] in _lines(Version(s, s.body.span))
    )
    first = next((s.banner.pass_name for s in printers if not s.banner.is_before), shown.pass_name)
    return shown._replace(pass_name=first, message=f"{first} first produced this line", offset=place)


def _same_line(lines: Sequence[bytes], number: int, older: Sequence[bytes]) -> int | None:
    """Where in `older` a line is. One that has only moved is the same line."""
    places = [index for index, line in enumerate(older) if line == lines[number]]
    count = lines.count(lines[number])
    if len(places) in (0, count):
        return places[lines[:number].count(lines[number])] if places else None
    for old, new, size in SequenceMatcher(None, older, lines).get_matching_blocks():
        if new <= number < new + size:
            return old + number - new
    return min(places, key=lambda index: abs(index - number)) if len(places) > count else None


def _lines(version: Version) -> list[bytes]:
    return [_INCIDENTAL.sub(b"", line) for line in version.text.split(b"\n")]


def _function_at(history: History, offset: int) -> tuple[DumpSection, str]:
    """Outside any function, the one that the section's pass ran on."""
    section = history.dump.section_at(offset)
    functions = section.body.functions if section else {}
    names = [name for name, span in functions.items() if span.touches(offset)]
    if section:
        names += [history.loops.get(section, ""), section.banner.function, section.unit.strip("()")]
        names += [*functions] if section.body.scope is not Scope.MODULE or len(functions) == 1 else []
        for name in names:
            if name in history.versions:
                return section, name
    raise NoChangeError("put the cursor in a function that the dump prints whole")


def _version_in(versions: Sequence[Version], section: DumpSection) -> int:
    return bisect_right(versions, section.index, key=lambda version: version.section.index) - 1


def _side(history: History, version: Version) -> Side:
    section = version.section
    when = "before" if section.banner.is_before else "after"
    text = dedent(readable(trimmed(history.dump.data[slice(*version.span)]).decode())) + "\n"
    return Side(f"{when} {section.banner.pass_name} (line {history.dump.line_of(section)})", text)

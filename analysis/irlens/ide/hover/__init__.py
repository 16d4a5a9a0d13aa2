"""Hovers are made of sections. Each module here or in `ide/LANGUAGE` with a `SECTION` adds one:

    def describe(cursor: Cursor) -> str | None:
        return cursor.value and f"{code(cursor.value.name)} has type {code(cursor.value.type)}"

    SECTION = Section(10, describe)

Write the Markdown with `irlens.ide.markdown`. The server imports every module here, so import isl and other
heavy things inside `describe`.
"""

from collections.abc import Callable
from functools import cache

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.ide.markdown import escape
from irlens.ide.navigator import navigator
from irlens.ide.symbols import Kind
from irlens.plugins import discover
from irlens.workspace.source_lines import source_line_written_at


class Section(NamedTuple):
    order: int
    """Lowest first: 10 what it is, 20 layout, 30 memory, 40 zones, 50 recurrences, 60 loops, 90 manual."""
    describe: Callable[[Cursor], str | None]
    """Markdown, or None if there is nothing to say here. Must not change the IR."""
    is_deep: bool = False
    """Its cost grows with the function, so it runs in the worker. Asked only where `has_deep_sections`."""


class Paragraph(NamedTuple):
    order: int
    markdown: str


def paragraphs(cursor: Cursor, deep: bool) -> list[Paragraph]:
    """What the quick sections, or the deep ones, have to say."""
    if deep and not has_deep_sections(cursor):
        return []
    described = (
        (s.order, _guarded(s, cursor)) for s in sections(cursor.document.language) if s.is_deep == deep
    )
    return sorted(Paragraph(order, text) for order, text in described if text)


def has_deep_sections(cursor: Cursor) -> bool:
    """Whoever points at a type, a callee or a flag is asking about that, and not about the op around it."""
    if not (cursor.function and cursor.function.regions):
        declared = navigator(cursor.document).mention_at(cursor.offset)
        return bool(
            declared and declared.is_definition and declared.symbol.kind in (Kind.STRUCT, Kind.MEMBER)
        )
    if cursor.occurrence or cursor.subject is None:
        return bool(cursor.occurrence)
    language = navigator(cursor.document)
    if mention := language.mention_at(cursor.offset):
        return mention.symbol.kind in (Kind.RECORD, Kind.MEMBER, Kind.GLOBAL)
    return not (language.keyword_at(cursor.offset) or source_line_written_at(cursor.document, cursor.offset))


def join(parts: list[Paragraph]) -> str:
    return "\n\n---\n\n".join(part.markdown for part in sorted(parts))


def hover(cursor: Cursor) -> str:
    """The whole hover, empty if there is none."""
    return join(paragraphs(cursor, deep=False) + paragraphs(cursor, deep=True))


def _guarded(section: Section, cursor: Cursor) -> str | None:
    try:
        return section.describe(cursor)
    except Exception as error:
        return escape(f"irlens failed on a part of this hover: {type(error).__name__}: {error}")


@cache
def sections(language: str) -> list[Section]:
    return [*discover(__name__, "SECTION", Section), *discover(f"irlens.ide.{language}", "SECTION", Section)]

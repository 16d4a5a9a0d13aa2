"""Incremental parsing, stretch by stretch. A tree takes twenty times its text's memory, so none is kept."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.body import Body, body_of, printed_function
from irlens.llvm.top_level import Definition, Section, definition_of, metadata_definitions
from irlens.syntax.source import Source

# Whatever comes before these ends there, however broken it is.
_CUT = re.compile(rb"\n(?=define |![0-9]*00 = )")
_NO_NODE = re.compile(rb"\n(?!![0-9]+ = |\Z)")
_COMMENT_END = re.compile(rb"\*/")


class Item(NamedTuple):
    """A function, a run of entities or a run of metadata."""

    offset: int
    section: Section
    """Of a function, its header."""
    data: bytes
    body: Body | None = None
    is_printed: bool = False
    """It is a function laid out as LLVM prints it, whose body the grammar has not been asked about."""


_Stretch = tuple[bytes, list[Item]]


class Stretches:
    """Parses those of a version's stretches that the last version did not have."""

    def __init__(self, grammar: Language) -> None:
        self._parser = Parser(grammar)
        self._known: list[_Stretch] = []
        self._had_comments = False

    def read(self, source: Source) -> Iterator[tuple[int, Item]]:
        """With offsets in the file. A section whose text recurs is the same object as before."""
        data, old = source.data, self._known
        # A comment may reach across any cut, but without one an edit moves only the cuts around it.
        has_comments = source.contains(b"*/")
        first, last, start, end = (
            (0, len(old), 0, len(data)) if has_comments or self._had_comments else _changed(old, data)
        )
        self._had_comments = has_comments
        self._known = [*old[:first], *self._read_between(data, start, end, old[first:last]), *old[last:]]
        start = 0
        for text, items in self._known:
            for item in items:
                yield start + item.offset, item
            start += len(text)

    def _read_between(self, data: bytes, start: int, end: int, old: list[_Stretch]) -> list[_Stretch]:
        # Comparing in place is much quicker than cutting out and hashing each stretch.
        by_size: dict[int, list[_Stretch]] = {}
        for known in reversed(old):
            by_size.setdefault(len(known[0]), []).append(known)
        spans = list(_stretches(data, start, end))
        kept = [_taken(by_size.get(end - start, []), data, start) for start, end in spans]
        gone = (item for rest in by_size.values() for _, items in rest for item in items)
        sections = {item.section.data: item.section for item in gone}
        return [
            known or self._parsed(data[start:end], sections)
            for known, (start, end) in zip(kept, spans, strict=True)
        ]

    def _parsed(self, text: bytes, sections: dict[bytes, Section]) -> _Stretch:
        if text.startswith(b"!") and not _NO_NODE.search(b"\n" + text) and b"/*" not in text:
            run = text.rstrip()
            return text, [Item(0, sections.get(run) or Section(run, metadata_definitions(run)), run)]
        items, done = [], 0
        if ends := printed_function(text):
            head, done = text[: ends[0]], ends[1]
            section = sections.get(head) or Section(head, [definition_of("function", head, 0)])
            items.append(Item(0, section, text[:done], is_printed=True))
        rest = text[done:]
        nodes = self._parser.parse(rest).root_node.children
        return text, items + [_item(node, rest, done, sections) for node in nodes if node.type != "comment"]


def _changed(old: list[_Stretch], data: bytes) -> tuple[int, int, int, int]:
    """The stretches that differ in `data`, with a neighbour on each side; and their place there."""
    first, last, start, end = 0, len(old), 0, len(data)
    while first < last and data.startswith(old[first][0], start):
        start += len(old[first][0])
        first += 1
    if first:
        first -= 1
        start -= len(old[first][0])
    while first < last and data.endswith(old[last - 1][0], start, end):
        last -= 1
        end -= len(old[last][0])
    if last < len(old):
        end += len(old[last][0])
        last += 1
    return first, last, start, end


def _taken(candidates: list[_Stretch], data: bytes, start: int) -> _Stretch | None:
    """The last ones are tried first."""
    for index in reversed(range(len(candidates))):
        if data.startswith(candidates[index][0], start):
            return candidates.pop(index)
    return None


def _stretches(data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """No cut is made between what may be the ends of a `/* */` comment."""
    comment_ends = [match.start() for match in _COMMENT_END.finditer(data, start, end)]
    for cut in _CUT.finditer(data, start, end):
        index = bisect_left(comment_ends, cut.end())
        earliest = max(start, comment_ends[index - 1] if index else 0)
        if index == len(comment_ends) or data.find(b"/*", earliest, cut.end()) < 0:
            yield start, cut.end()
            start = cut.end()
    yield start, end


def _item(node: Node, stretch: bytes, offset: int, known: dict[bytes, Section]) -> Item:
    start, end = node.byte_range
    data = head = stretch[start:end]
    body = None
    if node.type == "function_definition":
        header, last = node.children[0], node.children[-1]
        head = stretch[start : header.end_byte]
        body = body_of(last, start) if last.type == "body" else None
    return Item(offset + start, known.get(head) or Section(head, _definitions(node, head)), data, body)


def _definitions(node: Node, data: bytes) -> list[Definition]:
    if node.type == "metadata":
        return metadata_definitions(data)
    if node.type != "entities":
        return [definition_of("function", data, 0)]
    base = node.start_byte
    spans = [(n.type, n.start_byte - base, n.end_byte - base) for n in node.children if n.type != "comment"]
    return [definition_of(kind, data[start:end], start) for kind, start, end in spans]

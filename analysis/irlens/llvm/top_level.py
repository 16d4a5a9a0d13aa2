"""The top level of a file: sections, each read only as far as the names that it defines."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise, repeat

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.block_addresses import BlockAddress, block_addresses
from irlens.llvm.parser.lexer import NAME, canonical
from irlens.syntax.patterns import lazy_pattern

_STRING, _COMMENT = rb'"[^"\r\n]*"?', rb";[^\r\n]*"
_STAR = lazy_pattern(rb'(?:[^";*/]++|%b|%b|/\*.*?\*/|/)*+\*' % (_STRING, _COMMENT), re.DOTALL)
_PTR = lazy_pattern(rb'(?:[^";p]++|%b|%b|(?!(?<![-\w$.%%@!])ptr(?![-\w$.:]))p)*+p' % (_STRING, _COMMENT))
_METADATA_NAME = lazy_pattern(
    rb'(?:[^"!;]++|%b|%b|!(?![-\w$.\\]++\s*+=))*+(![-\w$.\\]+)?' % (_STRING, _COMMENT)
)
NODE_KIND = lazy_pattern(r"(![0-9]+)\s*=\s*(?:distinct\s+)?(!(?:\{|\w+))")
_PRINTED_NODE = lazy_pattern(r"\n(![0-9]+) = ")
_OTHER_SPELLING = re.compile(r'"|[!@%$#]0[0-9]')
_OWN_NAME = lazy_pattern(rf"([@%$]{NAME})".encode())
_NAMES = {
    "function": lazy_pattern(rf'"[^"\r\n]*"|;[^\r\n]*|(@{NAME})'.encode()),
    "global_definition": _OWN_NAME,
    "type_definition": _OWN_NAME,
    "comdat_definition": _OWN_NAME,
    "attribute_group": lazy_pattern(rb"(#[0-9]+)"),
    "directive": lazy_pattern(rb"\Atarget\s+(triple|datalayout)"),
}


class Definition(NamedTuple):
    """A top-level entity, or a function's header. Offsets count from the start of its section."""

    kind: str
    """`function`, or the type of its node in the tree."""
    spelled: str
    """Its name as written, sigil included; empty if it has none."""
    text: str
    start: int
    name_start: int

    @property
    def name(self) -> str:
        return self.spelled and canonical(self.spelled)


class Fragment:
    """Part of a file, with what the rest must know about it. Each fact is found out when first asked for."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def has_typed_pointer(self) -> bool:
        return b"*" in self.data and bool(_STAR.match(self.data))

    @cached_property
    def has_opaque_pointer(self) -> bool:
        return bool(_PTR.match(self.data))

    @cached_property
    def block_addresses(self) -> list[BlockAddress]:
        return list(block_addresses(self.data))


def uses_typed_pointers(texts: Sequence[Fragment]) -> bool:
    """Where both styles occur, LLVM reads every pointer as `ptr`."""
    return not any(t.has_opaque_pointer for t in texts) and any(t.has_typed_pointer for t in texts)


class Section(Fragment):
    """A header, a run of entities, or about a hundred metadata nodes. Kept for as long as its text recurs."""

    def __init__(self, data: bytes, definitions: list[Definition]) -> None:
        super().__init__(data)
        self.definitions = definitions
        named = [definition for definition in definitions if definition.spelled]
        self.by_name = {definition.spelled: definition for definition in reversed(named)}
        if _OTHER_SPELLING.search(" ".join(self.by_name)):
            self.by_name = {canonical(definition.spelled): definition for definition in reversed(named)}
        self.is_header = bool(definitions) and definitions[0].kind == "function"
        self.named_count = len(named)
        self.types = [definition for definition in named if definition.kind == "type_definition"]

    @cached_property
    def node_kinds(self) -> dict[str, str]:
        """What follows the `=` of each numbered node, such as `!{` or `!DILocation`."""
        return dict(NODE_KIND.findall(self.data.decode())) if self.data.startswith(b"!") else {}


def definition_of(kind: str, data: bytes, start: int) -> Definition:
    matches = _NAMES[kind].finditer(data) if kind in _NAMES else ()
    name = next((match for match in matches if match[1]), None)
    if name is None:
        return Definition(kind, "", data.decode(), start, start)
    return Definition(kind, name[1].decode(), data.decode(), start, start + name.start(1))


def metadata_definitions(data: bytes) -> list[Definition]:
    """Several may share a line, which the tree does not show."""
    text = data.decode()
    spellings, texts = _PRINTED_NODE.findall("\n" + text), text.split("\n")
    if len(spellings) == len(texts) == text.count("=") and text.isascii() and "\r" not in text:
        # One on each line, as LLVM prints them.
        starts = list(accumulate([len(line) + 1 for line in texts], initial=0))
        return list(
            map(Definition._make, zip(repeat("metadata_definition"), spellings, texts, starts, starts))
        )
    names = [match for match in _METADATA_NAME.finditer(data) if match[1]]
    bounds = pairwise([*(name.start(1) for name in names), len(data)])
    return [
        Definition("metadata_definition", name[1].decode(), data[start:end].decode().rstrip(), start, start)
        for name, (start, end) in zip(names, bounds, strict=True)
    ]


Placed = tuple[int, Section]

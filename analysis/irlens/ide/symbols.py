"""Symbols as the IDE features see them: their kinds, identities, mentions and outline entries."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span


class Kind(Enum):
    MODULE = "module"
    TEMPLATE = "template"
    STRUCT = "struct"
    FUNCTION = "function"
    MEMBER = "member"
    RECORD = "record"
    PARAMETER = "template parameter"
    GLOBAL = "global"
    TYPE = "type"
    ATTRIBUTE = "attribute"
    METADATA = "metadata"
    ARGUMENT = "argument"
    VALUE = "value"
    BLOCK = "block"
    OP = "op"
    PATTERN = "FileCheck pattern"


class SymbolId(NamedTuple):
    """Equal for all mentions of one thing, in whichever file they are."""

    kind: Kind
    name: str
    """With its sigil."""
    home: Path | None
    """The path of the document that defines it, if one does."""
    key: Hashable = None
    """Tells it from others of the same name in that file."""


class Mention(NamedTuple):
    span: Span
    symbol: SymbolId
    is_definition: bool = False


class OutlineItem(NamedTuple):
    name: str
    kind: Kind
    span: Span
    name_span: Span
    detail: str = ""
    children: Sequence[OutlineItem] = ()


class Candidate(NamedTuple):
    """Something that can be written at the cursor."""

    label: str
    kind: Kind
    detail: str = ""
    documentation: str = ""
    """Markdown."""
    snippet: str = ""
    """What follows the label, with each part to fill in as `${part}`."""


def bare(name: str) -> str:
    """Without sigil and quotes."""
    return (name[1:] if name.startswith(tuple("%@^!#")) else name).strip('"')


def matcher(typed: str) -> Callable[[str], object]:
    """Tests whether a name has the typed characters in order, in any case, as editors filter."""
    steps = (f"[^{letter}]*+{letter}" for letter in map(re.escape, typed[:100]))
    return re.compile("(?=.)" + "".join(steps), re.IGNORECASE).match

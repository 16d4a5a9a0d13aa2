"""Completion of LLVM's globals, types and metadata."""

import re
from collections.abc import Iterator
from itertools import chain

from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, matcher
from irlens.ir.core import Type
from irlens.llvm.module import LLVMModule
from irlens.llvm.outline import Definition
from irlens.llvm.types import KEYWORD_TYPES

_KINDS = {"%": Kind.TYPE, "!": Kind.METADATA, "#": Kind.ATTRIBUTE, "$": Kind.ATTRIBUTE, "@": Kind.GLOBAL}
_TYPE_WORDS = ("ptr", *KEYWORD_TYPES)
_AFTER_TYPE = re.compile(rf"(?:\b(?:i\d+|{'|'.join(_TYPE_WORDS)})|[\]}}>*])\s+$")
_LABEL_NEXT = re.compile(r"\blabel\s+$|\bphi\b.*\[[^\[\]]*,\s*$")
# An op's second operand has the type of its first, and a phi's values have the phi's.
_UNTYPED_OPERANDS = re.compile(r"(?:\s[^\s,]+\s*,\s*|\s*(?:\[[^\[\]]*,[^\[\]]*\]\s*,\s*)*\[\s*)$")
_ATTRIBUTES = re.compile(r"(?:\s+(?:no\w+|signext|zeroext|readonly|writeonly|align \d+|\w+\([^()]*\)))*\s*$")


def kind_of(definition: Definition) -> Kind:
    return Kind.FUNCTION if definition.kind == "function" else _KINDS[definition.spelled[0]]


def detail_of(definition: Definition) -> str:
    """Its text without its name."""
    ahead, _, behind = definition.text[:1000].partition(definition.spelled)
    return " ".join((ahead + behind).split()).removeprefix("= ")


def wants_label(before: str) -> bool:
    return bool(_LABEL_NEXT.search(before))


def fits(before: str, type: Type) -> bool:
    written = (pattern.sub("", before, count=1) for pattern in (_ATTRIBUTES, _UNTYPED_OPERANDS))
    return any(text.endswith((f" {type}", f"({type}")) for text in written)


def candidates(module: LLVMModule, before: str, word: str) -> Iterator[Candidate]:
    is_wanted = matcher(word)
    if not word and _AFTER_TYPE.search(before):
        return
    if word[:1] not in _KINDS:
        yield from (Candidate(name, Kind.TYPE) for name in _TYPE_WORDS if is_wanted(name))
        return
    definitions = module.scope.definitions
    begun = (name for name in definitions if name.startswith(word))
    similar = (name for name in definitions if is_wanted(name) and not name.startswith(word))
    for name in chain(begun, similar):
        yield Candidate(name, kind_of(definitions[name]), shortened(detail_of(definitions[name]), 100))

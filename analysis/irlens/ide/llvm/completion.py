"""Completion of LLVM's globals, types and metadata."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from irlens.ide.demangle import demangled
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, bare, matcher
from irlens.ir.core import Type
from irlens.llvm.instructions.values import FLOAT_PREDICATES, INTEGER_PREDICATES
from irlens.llvm.module import LLVMModule
from irlens.llvm.top_level import Definition
from irlens.llvm.types import KEYWORD_TYPES

_KINDS = {"%": Kind.TYPE, "!": Kind.METADATA, "#": Kind.ATTRIBUTE, "$": Kind.ATTRIBUTE, "@": Kind.GLOBAL}
_TYPE_WORDS = tuple(dict.fromkeys(("ptr", "i32", "i64", "i8", "i1", "double", "float", *KEYWORD_TYPES)))
_AFTER_TYPE = re.compile(rf"(?:\b(?:i\d+|{'|'.join(_TYPE_WORDS)})|[\]}}>*])\s+$")
_VALUE_NEXT = re.compile(
    r"=\s*(?:f?(?:add|sub|mul)|[suf](?:div|rem)|shl|[la]shr|and|x?or|[if]cmp)\s[^,]*,\s*$|\bphi\b.*\[\s*$"
)
_TYPE_NEXT = re.compile(r"=\s*(?:alloca|load|getelementptr)(?:\s+(?:volatile|atomic|inbounds|nus?w))*\s+$")
_PREDICATE_NEXT = re.compile(r"=\s*([if])cmp\s+$")
_CALLEE_NEXT = re.compile(r"\b(?:call|invoke)\s[^@]*$")
_DATA = re.compile(r"\s*=[\w\s]*\s(?:global|constant)\s")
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


def wants_type(before: str) -> bool:
    return bool(_TYPE_NEXT.search(before))


def fitting(before: str) -> Callable[[Type], bool]:
    written = [pattern.sub("", before, count=1) for pattern in (_ATTRIBUTES, _UNTYPED_OPERANDS)]
    return lambda type: any(text.endswith((f" {type}", f"({type}")) for text in written)


def candidates(module: LLVMModule, before: str, word: str) -> Iterable[Candidate]:
    is_wanted = matcher(word)
    if word[:1] in _KINDS:
        return map(_candidate, _definitions(module, word, is_callee=bool(_CALLEE_NEXT.search(before))))
    if comparison := _PREDICATE_NEXT.search(before):
        predicates = INTEGER_PREDICATES if comparison[1] == "i" else FLOAT_PREDICATES
        return (Candidate(name, Kind.OP) for name in predicates if is_wanted(name))
    if not word and (_AFTER_TYPE.search(before) or _VALUE_NEXT.search(before)):
        return ()
    return (Candidate(name, Kind.TYPE) for name in _TYPE_WORDS if is_wanted(name))


def _definitions(module: LLVMModule, word: str, is_callee: bool) -> Iterator[Definition]:
    """Those that begin with `word` come first, in the order of the text."""
    is_wanted, definitions = matcher(word), module.scope.definitions
    begun = (name for name in reversed(definitions) if name.startswith(word))
    similar = (name for name in reversed(definitions) if name[0] == word[0] and not name.startswith(word))
    # Scattered digits of a number are no likeness.
    for name in chain(begun, () if word[1:].isdigit() else filter(is_wanted, similar)):
        if not (is_callee and word[0] == "@" and _DATA.match(definitions[name].text, len(name))):
            yield definitions[name]


def _candidate(definition: Definition) -> Candidate:
    detail = demangled(bare(definition.name)) or detail_of(definition)
    return Candidate(definition.name, kind_of(definition), shortened(detail, 100))

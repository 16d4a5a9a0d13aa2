"""Completion from LLVM's tables: flags, attributes, intrinsics, kinds of metadata, `!DI` nodes and fields."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from irlens.ide.llvm.glossary import GLOSSARY
from irlens.ide.llvm.keyword_hover import intrinsic_manual
from irlens.ide.llvm.line_tokens import openers_around
from irlens.ide.symbols import Candidate, Kind
from irlens.ide.tokens import OpPrefix
from irlens.llvm.instructions.table import INSTRUCTIONS
from irlens.llvm.parser.attributes import (
    BEFORE_CALLEE,
    BEFORE_FUNCTION,
    BEFORE_GLOBAL,
    IN_HEADER,
    attributes_at,
)
from irlens.llvm.parser.lexer import is_word
from irlens.llvm.parser.types import is_type_word
from irlens.llvm.tables import keywords
from irlens.llvm.tables.attributes import ARGUMENT_WORDS, AttributeSpec, Position
from irlens.llvm.tables.debug_info import ENUMERATIONS, NODES, enumerators, node_spec
from irlens.llvm.tables.intrinsics import INTRINSICS
from irlens.llvm.tables.metadata import ATTACHMENTS, NAMED_METADATA

_CALLS = ("call", "invoke", "callbr")
_HEADERS = ("define", "declare")
_AFTER_FLAGS = {
    "icmp": keywords.INTEGER_PREDICATES,
    "fcmp": keywords.FLOAT_PREDICATES,
    "atomicrmw": keywords.ATOMIC_OPERATIONS,
    "fence": keywords.ORDERINGS,
}
_KINDS_OF_GLOBAL = ("global", "constant", "alias", "ifunc")


def intrinsics() -> Iterator[Candidate]:
    for name, spec in INTRINSICS.items():
        yield Candidate(f"@llvm.{name}", Kind.FUNCTION, spec.signatures[0], intrinsic_manual(spec))


def metadata_words(before: OpPrefix) -> Iterable[Candidate]:
    """What may be written with `!` there, other than a node's number."""
    if not before.name:
        return _described(Kind.METADATA, (f"!{name}" for name in NAMED_METADATA))
    is_attachment = before.last == "," or (before.name in _HEADERS and before.last[0] != "!")
    if is_attachment and not openers_around(before.rest, len(before.rest)):
        is_global = before.name not in INSTRUCTIONS
        kinds = (
            k for k, spec in ATTACHMENTS.items() if is_global or not spec.owners or before.name in spec.owners
        )
        return (
            Candidate(f"!{kind}", Kind.METADATA, documentation=ATTACHMENTS[kind].summary) for kind in kinds
        )
    return map(_node, NODES)


def _node(kind: str) -> Candidate:
    spec = node_spec(kind)
    assert spec
    required = ", ".join(f"{name}: ${{{name}}}" for name, field in spec.fields.items() if field.is_required)
    return Candidate(kind, Kind.METADATA, documentation=spec.summary, snippet=f"({required or '${fields}'})")


def in_parentheses(before: OpPrefix) -> Iterable[Candidate] | None:
    """The words of an attribute or a specialised node that the cursor is in. None if it is in neither."""
    tokens = [before.name, *before.rest]
    opener = next(iter(openers_around(tokens, len(tokens))), 0)
    owner, written = tokens[opener - 1] if opener else "", tokens[opener:]
    if owner in ARGUMENT_WORDS:
        return (Candidate(word, Kind.ATTRIBUTE, phrase) for word, phrase in ARGUMENT_WORDS[owner].items())
    if owner == "!DIExpression":
        return _described(Kind.ATTRIBUTE, enumerators("DW_OP_"))
    if (spec := node_spec(owner)) is None:
        return None
    names = [name for name, following in pairwise(written) if following == ":"]
    if before.last in ("(", ","):
        fields = (field for name, field in spec.fields.items() if name not in names)
        return (Candidate(f.name, Kind.MEMBER, " or ".join(f.takes), f.summary, ": ${value}") for f in fields)
    takes = spec.fields[names[-1]].takes[0] if names and names[-1] in spec.fields else ""
    words = enumerators(takes) if takes in ENUMERATIONS else ("true", "false") * (takes == "bool")
    return _described(Kind.ATTRIBUTE, words)


def flags_and_attributes(before: OpPrefix) -> Iterator[Candidate]:
    name, rest = before.name, before.rest
    has_only_words = all(is_word(token) and not is_type_word(token) for token in rest)
    if name in INSTRUCTIONS and has_only_words:
        following = _AFTER_FLAGS.get(name, {})
        if following.keys().isdisjoint(rest):
            yield from (Candidate(word, Kind.OP, documentation=text) for word, text in following.items())
            flags = keywords.FAST_MATH_FLAGS if name == "call" else INSTRUCTIONS[name].flags
            yield from _described(Kind.ATTRIBUTE, sorted(set(flags) - set(rest)))
    elif ("atomic" in rest or name in ("cmpxchg", "atomicrmw")) and before.last[0] in "%@0123456789":
        yield from _described(Kind.ATTRIBUTE, keywords.ORDERINGS)
    if position := _position(before):
        yield from _attributes(attributes_at(position), rest if position != Position.PARAMETER else ())
        yield from _described(Kind.ATTRIBUTE, _KINDS_OF_GLOBAL * (position == BEFORE_GLOBAL))


def _position(before: OpPrefix) -> Position | None:
    name, rest = before.name, before.rest
    openers = openers_around(rest, len(rest))
    if name == "attributes":
        return Position.FUNCTION if openers else None
    if name[0] == "@":
        is_leading = not any(word in rest for word in _KINDS_OF_GLOBAL)
        return (
            BEFORE_GLOBAL if is_leading else Position.PROPERTY if before.last == "," and not openers else None
        )
    if name not in (*_CALLS, *_HEADERS):
        return None
    callee = next((at for at in range(1, len(rest)) if rest[at] == "(" and rest[at - 1][0] in "@%"), None)
    if callee is None:
        is_leading = not any(is_type_word(token) for token in rest) and not openers
        return (BEFORE_CALLEE if name in _CALLS else BEFORE_FUNCTION) if is_leading else None
    if not openers:
        return Position.FUNCTION if name in _CALLS else IN_HEADER
    return Position.PARAMETER if openers == [callee] and before.last not in ("(", ",") else None


def _attributes(specs: Mapping[str, AttributeSpec], written: Iterable[str]) -> Iterator[Candidate]:
    for name in sorted(specs.keys() - set(written)):
        arguments = specs[name].arguments
        inner = arguments.strip('("').rstrip(')"').lower() if arguments[:2] != "((" else "ranges"
        snippet = f"(${{{inner}}})" if arguments.startswith("(") and '"' not in arguments else ""
        yield Candidate(
            name,
            Kind.ATTRIBUTE,
            name + " " * (arguments[:1] not in "([") + arguments,
            specs[name].summary,
            snippet,
        )


def _described(kind: Kind, words: Iterable[str]) -> Iterator[Candidate]:
    return (Candidate(word, kind, documentation=GLOSSARY.get(word, "")) for word in words)

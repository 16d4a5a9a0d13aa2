"""Completion: ops, values in scope, blocks, and each language's symbols and types."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from irlens.adt.named_tuple import NamedTuple
from irlens.ide import local_names
from irlens.ide.cursor import Cursor
from irlens.ide.navigator import Navigator, navigator
from irlens.ide.symbols import Candidate, Kind, matcher
from irlens.ide.tokens import OpPrefix
from irlens.ir.core import UNKNOWN, Type, Value
from irlens.ir.form import OpSpec
from irlens.syntax.text import Span, byte_length

MAX_CANDIDATES = 60
# Of the matching values in scope, so many of the nearest are ranked by type.
_MAX_RANKED = 2000
_MAX_WORD_LENGTH = 2000

# What is being typed is no token yet.
_WORD = re.compile(r'[%@^!#$]?[-\w$.]*$|[%@]"[^"]*$', re.ASCII)


class Completions(NamedTuple):
    typed: Span
    """What a candidate replaces."""
    candidates: list[Candidate]
    """The most likely first."""
    is_complete: bool


def complete(cursor: Cursor) -> Completions:
    language = navigator(cursor.document)
    start = max(language.line_around(cursor.offset).start, cursor.offset - _MAX_WORD_LENGTH)
    word = _WORD.findall(language.data[start : cursor.offset].decode(errors="ignore"))[0]
    typed = Span(cursor.offset - byte_length(word), cursor.offset)
    if language.is_in_comment_or_string(typed.start):
        return Completions(typed, [], True)
    before = language.op_prefix(language.code_before(typed.start))
    is_continued = (
        language.data[max(0, typed.start - 200) : typed.start].rstrip().endswith((b",", b"(", b"["))
    )
    if word.startswith("%") and not (before.name or is_continued):
        return Completions(typed, [], True)  # A result is being named.
    found = list(islice(_candidates(language, cursor, before, word), MAX_CANDIDATES + 1))
    return Completions(typed, found[:MAX_CANDIDATES], len(found) <= MAX_CANDIDATES)


def _candidates(language: Navigator, cursor: Cursor, before: OpPrefix, word: str) -> Iterable[Candidate]:
    is_wanted, block = matcher(word), local_names.block_at(cursor)
    if block and language.wants_label(before, word):
        blocks = block.region.blocks
        named = [other for other in blocks[1:] if other.start < other.end]
        named[:0] = blocks[:1] if language.is_merge(before) else ()
        return (Candidate(other.name, Kind.BLOCK) for other in named if is_wanted(other.name))
    if (word[:1].isalpha() or not word) and not before.name:
        specs = (spec for spec in language.ops_at(cursor, before) if is_wanted(spec.name))
        return map(
            _op, sorted(specs, key=lambda spec: (not spec.name.startswith(word), word not in spec.name))
        )
    values, others = _values(language, cursor, before, word), language.candidates(cursor, before, word)
    if language.wants_type(before):
        return others
    if not word:
        return list(islice(others, MAX_CANDIDATES + 1)) or values
    return chain(values, others) if word.startswith("%") else others


def _op(spec: OpSpec) -> Candidate:
    return Candidate(
        spec.name, Kind.OP, documentation=spec.summary, snippet=spec.snippet and f" {spec.snippet}"
    )


def _values(language: Navigator, cursor: Cursor, before: OpPrefix, word: str) -> Iterator[Candidate]:
    is_wanted, written = matcher(word), _written_type(cursor)
    # The op that is being typed may end before the cursor, and cannot use its own results.
    visible: Iterable[Value] = (
        v for v in local_names.values_in_scope(cursor) if v.name not in before.results
    )
    if cursor.function and language.is_merge(before):
        visible = chain(cursor.function.arguments, (v for op in cursor.function.walk() for v in op.results))
    nearest = islice((value for value in visible if is_wanted(value.name)), _MAX_RANKED)
    fits = cache((lambda type: type is written) if written else language.fitting(cursor, before))
    spelled = cache(lambda type: "" if type is UNKNOWN else language.spell_type(type, cursor.offset))
    for value in sorted(nearest, key=lambda value: not fits(value.type)):
        yield Candidate(value.name, local_names.kind_of(value), spelled(value.type))


def _written_type(cursor: Cursor) -> Type | None:
    """The type that the rest of the op gives the operand under the cursor, if the op is whole."""
    op, value = cursor.op, cursor.value
    if op is None or value not in op.operands or len(op.operands) != len(op.form.operand_types):
        return None
    written = op.form.operand_types[op.operands.index(value)]
    return None if written is UNKNOWN else written

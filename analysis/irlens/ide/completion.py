"""What can be written at the cursor: ops, values in scope, blocks, and each language's symbols and types."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from irlens.ide import locals
from irlens.ide.cursor import Cursor
from irlens.ide.symbols import Candidate, Kind, Navigator, matcher, navigator
from irlens.ir.core import UNKNOWN, Type
from irlens.syntax.text import Span, byte_length

MOST_CANDIDATES = 120
# Of the matching values in scope, so many of the nearest are ranked by type.
_MOST_RANKED = 2000
_LONGEST_CONTEXT = 2000

_WORD = re.compile(r'[%@^!#$]?[-\w$.]*$|[%@]"[^"]*$', re.ASCII)


class Completions(NamedTuple):
    typed: Span
    """What a candidate replaces."""
    candidates: list[Candidate]
    """The most likely first."""
    is_complete: bool


def complete(cursor: Cursor) -> Completions:
    language, line = navigator(cursor.document), line_before(cursor)
    match = _WORD.search(line)
    assert match
    before, word = line[: match.start()], match[0]
    typed = Span(cursor.offset - byte_length(word), cursor.offset)
    if language.is_in_comment_or_string(typed.start):
        return Completions(typed, [], True)
    found = list(islice(_candidates(language, cursor, before, word), MOST_CANDIDATES + 1))
    return Completions(typed, found[:MOST_CANDIDATES], len(found) <= MOST_CANDIDATES)


def line_before(cursor: Cursor) -> str:
    source = cursor.document.source
    start = max(source.lines.starts[source.lines.line_of(cursor.offset)], cursor.offset - _LONGEST_CONTEXT)
    return source.data[start : cursor.offset].decode(errors="ignore")


def _candidates(language: Navigator, cursor: Cursor, before: str, word: str) -> Iterable[Candidate]:
    is_wanted = matcher(word)
    block = locals.block_at(cursor)
    if block and language.wants_label(before, word):
        return (Candidate(b.name, Kind.BLOCK) for b in block.region.blocks[1:] if is_wanted(b.name))
    if (
        (word[:1].isalpha() or not word)
        and language.OP_START.fullmatch(before.encode())
        and language.takes_ops(cursor)
    ):
        specs = (spec for name, spec in sorted(language.op_specs().items()) if is_wanted(name))
        return (
            Candidate(spec.name, Kind.OP, "", spec.summary, spec.snippet and f" {spec.snippet}")
            for spec in specs
        )
    values = _values(language, cursor, before, word) if word[:1] in "%" else ()
    return chain(values, language.candidates(cursor, before, word))


def _values(language: Navigator, cursor: Cursor, before: str, word: str) -> Iterator[Candidate]:
    is_wanted, written = matcher(word), _written_type(cursor)
    in_scope = (value for value in locals.values_in_scope(cursor) if is_wanted(value.name))
    fits = cache(lambda type: type is written if written else language.fits(before, type))
    for value in sorted(islice(in_scope, _MOST_RANKED), key=lambda value: not fits(value.type)):
        yield Candidate(value.name, locals.kind_of(value), language.spell_type(value.type))


def _written_type(cursor: Cursor) -> Type | None:
    """The type that the rest of the op gives the operand under the cursor, if the op is whole."""
    op, value = cursor.op, cursor.value
    if op is None or value not in op.operands or len(op.operands) != len(op.form.operand_types):
        return None
    written = op.form.operand_types[op.operands.index(value)]
    return None if written is UNKNOWN else written

"""Symbolic terms: what a value or a cell can hold, and how alternatives from different paths combine."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Final

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Conditions, Unknown

if TYPE_CHECKING:
    from irlens.flow.initialisation.cells import Storage

MAX_ALTERNATIVES = 12
_WORK_PER_JOIN = 400
_MAX_CONDITION_SIZE = 60  # beyond which it is only kept whether a cell is written

# The low bits of `Unknown.sources`. Above them, each argument has a bit, and then each other input.
OUTSIDE: Final = 1  # memory that is not the function's, or a call's result
PARAMETER: Final = 2  # a template's parameter
UNFOLLOWED: Final = 4  # something that the analysis lost track of
FIRST_ARGUMENT: Final = 8
FIRST_OTHER_INPUT: Final = FIRST_ARGUMENT << 64
ARGUMENTS: Final = FIRST_OTHER_INPUT - FIRST_ARGUMENT


class LatticeElement:
    """A term that says nothing about a number: `TOP`, `UNWRITTEN` or `FOREIGN`."""

    __slots__ = ()


TOP: Final = LatticeElement()
"""Not followed: any number, and in a cell perhaps none. Never evidence of a fault."""
UNWRITTEN: Final = LatticeElement()
"""Only in cells."""
FOREIGN: Final = LatticeElement()
"""Only in cells, which were unwritten until unknown code filled them."""


class Shifted(NamedTuple):
    """`unknown + distance`, wrapping at `modulus`."""

    unknown: Unknown
    distance: int
    modulus: int


class Pointer(NamedTuple):
    """Points into an object, somewhere from `low` to `high` inclusive."""

    storage: Storage
    low: int
    high: int


class AggregateValue(NamedTuple):
    """A small aggregate that is carried in registers, and has unwritten cells."""

    runs: tuple[tuple[int, int, Term], ...]
    source: tuple[Storage, int] | None = None
    """The object that it was loaded from, and where in that."""


class UnwrittenBits(NamedTuple):
    """Only in cells that hold bit-fields, some of which have been written."""

    mask: int


class FunctionPointer(NamedTuple):
    callee: Hashable


Plain = int | Unknown | Shifted | Pointer | AggregateValue | UnwrittenBits | FunctionPointer | LatticeElement


class Choice(NamedTuple):
    """Two or more terms under conditions that exclude each other."""

    alternatives: tuple[tuple[Condition, Plain], ...]


Term = Plain | Choice


def alternatives(term: Term) -> Sequence[tuple[Condition, Plain]]:
    return term.alternatives if isinstance(term, Choice) else ((ALWAYS, term),)


def truth(condition: Condition) -> Term:
    if condition in (ALWAYS, NEVER):
        return int(condition == ALWAYS)
    return Choice(((condition, 1), (-condition, 0)))


def unwritten_when(content: Term) -> Condition:
    if isinstance(content, Choice):
        for condition, plain in content.alternatives:
            if plain is UNWRITTEN:
                return condition
    return ALWAYS if content is UNWRITTEN else NEVER


def join(conditions: Conditions, parts: Iterable[tuple[Condition, Term]]) -> Term:
    """One term from several, whose conditions exclude each other."""
    gathered: dict[Plain, Condition] = {}
    parts, both = list(parts), conditions.both
    most_work = conditions.work + _WORK_PER_JOIN + len(parts)
    for outer, term in parts:
        for inner, plain in alternatives(term):
            if conditions.work > most_work:
                conditions.has_forgotten = True
                for _, each in parts:
                    abandon(each)
                return TOP
            if (condition := both(outer, inner)) != NEVER:
                earlier = gathered.get(plain)
                gathered[plain] = conditions.either(earlier, condition) if earlier else condition
    if len(gathered) < 2:
        return next(iter(gathered), TOP)
    is_large = max(map(conditions.sizes.__getitem__, map(abs, gathered.values()))) > _MAX_CONDITION_SIZE
    if len(gathered) > MAX_ALTERNATIVES or is_large:
        for plain in gathered:
            abandon(plain)
        unwritten = gathered.get(UNWRITTEN)
        return Choice(((unwritten, UNWRITTEN), (-unwritten, TOP))) if unwritten else TOP
    return Choice(tuple(zip(gathered.values(), gathered, strict=True)))


def narrow(conditions: Conditions, term: Term, guard: Condition) -> Term:
    """The term without the alternatives that `guard` rules out."""
    if not isinstance(term, Choice):
        return term
    possible = [each for each in term.alternatives if conditions.both(each[0], guard) != NEVER]
    if len(possible) < 2:
        return possible[0][1] if possible else TOP
    return Choice(tuple(possible))


def storages_of(term: Term) -> list[Storage]:
    if isinstance(term, Choice):
        return [plain.storage for _, plain in term.alternatives if isinstance(plain, Pointer)]
    return [term.storage] if isinstance(term, Pointer) else []


def abandon(term: Term) -> None:
    """A pointer is about to be forgotten, so its object can change unseen."""
    for storage in storages_of(term):
        storage.abandon()


def without_choice(term: Term) -> Term:
    """A term that is the same on all paths."""
    if isinstance(term, Choice):
        abandon(term)
        return TOP
    return term


def any_of(conditions: Conditions, count: int) -> list[Condition]:
    """Conditions of which exactly one holds, with no telling which."""
    selector = Unknown(count, UNFOLLOWED, False)
    return [conditions.within(selector, index, index + 1) for index in range(count)]

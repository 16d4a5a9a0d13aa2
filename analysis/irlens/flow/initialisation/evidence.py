"""Decides whether a condition under which something goes wrong can really arise.

Unknowns may be related in ways that the analysis does not see, as when one flag is loaded twice. So a path
counts only if the tests that make it fail are on unknowns that can take any value, and that are unrelated to
each other and to the other tests on the way.
"""

from collections.abc import Callable
from itertools import combinations, islice
from typing import NamedTuple

from irlens.flow.initialisation.conditions import Condition, Conditions, Literal, Unknown
from irlens.flow.initialisation.terms import OUTSIDE, PARAMETER, UNFOLLOWED

_PATHS_TRIED = 6


class Witness(NamedTuple):
    path: list[Literal]
    decisive: list[Literal]
    """Whenever these hold and the op runs, it fails."""


def witness(conditions: Conditions, reached: Condition, failing: Condition) -> Witness | None:
    for allows in (lambda literal: literal.unknown.is_free, lambda literal: not _is_vague(literal)):
        if found := _search(conditions, reached, failing, allows, _is_convincing):
            return found
    return None


def one_branch_witness(conditions: Conditions, reached: Condition, failing: Condition) -> Witness | None:
    """Also accepts a path that fails on account of one test alone, since no branch is meant to be dead."""
    return _search(
        conditions, reached, failing, lambda _: True, lambda found: len(found.decisive) < 2
    ) or witness(conditions, reached, failing)


def may_be_dead(conditions: Conditions, reached: Condition) -> bool:
    """Whether getting here takes a test like that of a generated countdown, whose value is not known."""

    def is_plain(literal: Literal) -> bool:
        is_exact_count = literal.unknown.sources & PARAMETER and literal.high - literal.low == 1
        return not (is_exact_count or _is_vague(literal))

    return next(conditions.paths(reached, is_plain), None) is None


def _search(
    conditions: Conditions,
    reached: Condition,
    failing: Condition,
    allows: Callable[[Literal], bool],
    accepts: Callable[[Witness], bool],
) -> Witness | None:
    passing = conditions.both(reached, -failing)
    for path in islice(conditions.paths(failing, allows), _PATHS_TRIED):
        relevant = conditions.unknowns(passing)
        decisive = [literal for literal in path if literal.unknown in relevant]
        for literal in sorted(decisive, key=lambda each: (each.unknown.is_free, each.unknown.rank)):
            fewer = [each for each in decisive if each is not literal]
            if not conditions.is_possible(passing, fewer):
                decisive = fewer
        if accepts(found := Witness(path, decisive[::-1])):
            return found
    return None


def _is_vague(literal: Literal) -> bool:
    return bool(literal.unknown.sources & UNFOLLOWED)


def _is_convincing(found: Witness) -> bool:
    decisive = [literal.unknown for literal in found.decisive]
    others = [literal.unknown for literal in found.path if literal.unknown not in decisive]
    return (
        all(unknown.is_free for unknown in decisive)
        and not any(
            a.sources & b.sources or (a.sources | b.sources) & OUTSIDE for a, b in combinations(decisive, 2)
        )
        and all(_leaves_free(other, unknown) for other in others for unknown in decisive)
    )


def _leaves_free(other: Unknown, decisive: Unknown) -> bool:
    """Whether `decisive` can still be anything, given the outcome of a test of `other`.

    What comes from outside may be related to anything. An earlier test is let pass all the same, unless it
    may be of the same thing, because the decisive branch would otherwise be dead.
    """
    if other.sources & decisive.sources & ~OUTSIDE:
        return False
    if other.sources & decisive.sources and (decisive.origin is None or decisive.origin is other.origin):
        return False
    return other.rank < decisive.rank or not (other.sources | decisive.sources) & OUTSIDE

"""Path feasibility: whether a condition under which something goes wrong can really arise.

Unknowns may be related in ways that the analysis does not see, as when one flag is loaded twice. So a path
counts only if the tests that make it fail are on unknowns that can take any value, and that are unrelated to
each other and to the other tests on the way.
"""

from collections.abc import Callable
from functools import partial, reduce
from itertools import islice
from operator import or_

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.initialisation.path_conditions import NEVER, Condition, Conditions, Literal, Unknown
from irlens.flow.initialisation.terms import ARGUMENTS, OUTSIDE, PARAMETER, UNFOLLOWED
from irlens.ir.core import Op

MAX_DECISIVE = 6
_PATHS_TRIED = 6


class Witness(NamedTuple):
    path: list[Literal]
    decisive: list[Literal]
    """Whenever these hold and the op runs, it fails."""


def witness(
    conditions: Conditions, reached: Condition, failing: Condition, counts: int = 0
) -> Witness | None:
    """`counts` are the sources that decide how long loops run. That one could be negative is no evidence."""

    def is_plausible(literal: Literal) -> bool:
        negatives = literal.unknown.negatives
        is_negative = literal.low in negatives and literal.high - 1 in negatives
        return _is_plain(literal) and not (is_negative and literal.unknown.sources & counts)

    # The best evidence needs no test of what was not followed, nor of what cannot be chosen freely.
    tried = {NEVER}
    for is_bound in (
        lambda unknown: not unknown.is_free or bool(unknown.sources & OUTSIDE),
        lambda unknown: not unknown.is_free,
        lambda unknown: bool(unknown.sources & UNFOLLOWED),
    ):
        if (always := conditions.for_all(failing, is_bound)) not in tried:
            tried.add(always)
            passing = conditions.both(reached, -failing)
            if found := _search(
                conditions, passing, always, is_plausible, partial(_is_convincing, conditions)
            ):
                return found
    return None


def one_branch_witness(conditions: Conditions, reached: Condition, failing: Condition) -> Witness | None:
    """Also accepts a path that fails on account of one test alone, since no branch is meant to be dead."""
    return _search(
        conditions,
        conditions.both(reached, -failing),
        failing,
        lambda _: True,
        lambda found: len(found.decisive) < 2,
    ) or witness(conditions, reached, failing)


def may_be_dead(conditions: Conditions, reached: Condition) -> bool:
    """Whether getting here takes a test like that of a generated countdown, whose value is not known."""

    def is_followed(literal: Literal) -> bool:
        is_exact_count = literal.unknown.sources & PARAMETER and literal.high - literal.low == 1
        return not (is_exact_count or _is_unfollowed(literal))

    return next(conditions.paths(reached, is_followed), None) is None


def _search(
    conditions: Conditions,
    passing: Condition,
    failing: Condition,
    allows: Callable[[Literal], bool],
    accepts: Callable[[Witness], bool],
) -> Witness | None:
    for path in islice(conditions.paths(failing, allows), _PATHS_TRIED):
        decisive = _decisive(conditions, path, passing)
        if decisive is not None and accepts(found := Witness(path, decisive)):
            return found
    return None


def _decisive(conditions: Conditions, path: list[Literal], passing: Condition) -> list[Literal] | None:
    """Those literals that it takes to rule out `passing`, oldest first; free ones where there is a choice."""
    relevant = conditions.unknowns(passing)
    untried = [literal for literal in path if literal.unknown in relevant]
    untried.sort(key=lambda each: (each.unknown.is_free, each.unknown.rank), reverse=True)
    kept: list[Literal] = []
    while untried and len(kept) <= MAX_DECISIVE:
        literal = untried.pop()
        if conditions.is_possible(passing, kept + untried):
            kept.append(literal)
    return kept if len(kept) <= MAX_DECISIVE else None


def _is_unfollowed(literal: Literal) -> bool:
    return bool(literal.unknown.sources & UNFOLLOWED)


def _is_plain(literal: Literal) -> bool:
    """Whether it holds for some value that was followed, and at which no sum overflows."""
    unknown, low, high = literal
    half = unknown.size // 2
    return not _is_unfollowed(literal) and not half - unknown.margin <= low < high <= half + unknown.margin


def _is_convincing(conditions: Conditions, found: Witness) -> bool:
    decisive = [literal.unknown for literal in found.decisive]
    others = [literal.unknown for literal in found.path if literal.unknown not in decisive]
    arguments = [unknown.sources & ARGUMENTS for unknown in decisive + others]
    return (
        all(unknown.is_free for unknown in decisive)
        and sum(arguments) == reduce(or_, arguments, 0)  # no argument is tested in two ways
        and (len(decisive) < 2 or _are_independent(conditions, decisive))
        and all(_leaves_free(other, unknown) for other in others for unknown in decisive)
    )


def _are_independent(conditions: Conditions, decisive: list[Unknown]) -> bool:
    """What comes from outside may be tied to the other tests, unless it is input, or lies behind them."""
    outside = [each for each in decisive if each.sources & OUTSIDE and not isinstance(each.origin, Op)]
    return not outside or (
        len(outside) == 1 and conditions.unknowns(outside[0].guard) | {*outside} >= {*decisive}
    )


def _leaves_free(other: Unknown, decisive: Unknown) -> bool:
    """Whether `decisive` can still be anything, given the outcome of a test of `other`.

    What comes from outside may be related to anything. An earlier test is let pass all the same, unless it
    may be of the same thing, because the decisive branch would otherwise be dead.
    """
    if other.sources & decisive.sources and (decisive.origin is None or decisive.origin is other.origin):
        return False
    return other.rank < decisive.rank or not (other.sources | decisive.sources) & OUTSIDE

"""Path conditions against the sets of assignments that they stand for."""

import random
from itertools import product

import pytest

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.path_conditions import (
    ALWAYS,
    NEVER,
    Conditions,
    Literal,
    TooEntangledError,
    Unknown,
)


@pytest.mark.parametrize("unit", [1, 1 << 200], ids=["small", "wider than a word"])
@pytest.mark.parametrize("seed", range(4))
def test_conditions_are_equal_just_when_they_hold_for_the_same_numbers(seed, unit):
    rng, conditions = random.Random(seed), Conditions(Budget(10**9))
    unknowns = [Unknown(5 * unit, 0, True) for _ in range(3)]
    everything = frozenset(product(range(5), repeat=3))
    meaning = {ALWAYS: everything, NEVER: frozenset()}
    for _ in range(400):
        if rng.random() < 0.3:
            at, low, high = rng.randrange(3), rng.randrange(5), rng.randrange(6)
            made = conditions.within(unknowns[at], low * unit, high * unit)
            holds = frozenset(point for point in everything if low <= point[at] < high)
        else:
            a, b = rng.choices(list(meaning), k=2)
            made, holds = conditions.both(a, b), meaning[a] & meaning[b]
        assert meaning.setdefault(made, holds) == holds
        assert meaning.setdefault(-made, everything - holds) == everything - holds
        point = rng.choices(range(5), k=3)
        literals = [Literal(each, n * unit, n * unit + 1) for each, n in zip(unknowns, point, strict=True)]
        assert conditions.is_possible(made, literals) == (tuple(point) in holds)
    assert len(set(meaning.values())) == len(meaning) > 100


def chain(conditions, count):
    """That all of many unknowns are zero, and that the first of them is not."""
    tests = [conditions.within(Unknown(2, 0, True), 0, 1) for _ in range(count)]
    return -conditions.any(-test for test in tests), -tests[0]


def test_a_conjunction_that_takes_too_much_work_is_given_up():
    conditions = Conditions(Budget(10**9))
    assert conditions.both(*chain(conditions, 1_000)) == NEVER
    with pytest.raises(TooEntangledError):
        conditions.both(*chain(conditions, 50_000))


def test_work_is_charged_to_the_budget():
    with pytest.raises(OutOfBudgetError, match="more than 100 steps"):
        chain(Conditions(Budget(100)), 100)

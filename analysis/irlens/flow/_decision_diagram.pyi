"""The inner loop of `initialisation.path_conditions`, in C."""

from collections.abc import Callable
from typing import Any, TypeAlias

_Test: TypeAlias = tuple[Any, int, tuple[int, ...], tuple[int, ...]]
_Diagrams: TypeAlias = tuple[
    list[_Test],  # by condition; a negative one has its outcomes negated
    dict[_Test, int],  # the other way round
    dict[int, int],  # the conjunctions that are known
    list[int],  # `Conditions.sizes`
    Callable[[int, int], None],  # hears of a new conjunction's work and result; that is 0 if it was given up
]

def both(diagrams: _Diagrams, a: int, b: int, /) -> int: ...
def test(
    diagrams: _Diagrams, unknown: object, rank: int, ends: tuple[int, ...], outcomes: tuple[int, ...], /
) -> int:
    """The condition that is `outcomes[i]` in the interval before `ends[i]`. None of those is empty."""

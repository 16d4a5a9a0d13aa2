"""Linear congruences: when a constant recurrence first enters a set, however often it wraps before."""

from collections.abc import Sequence

from irlens.scev.intervals import Interval

_MAX_POLYNOMIAL_STEPS = 2048


def first_hit(operands: Sequence[int], modulus: int, target: Interval) -> int | None:
    """The first iteration whose value is congruent to a number in `target`. None if that is not known."""
    start, width = (operands[0] - target.low) % modulus, target.high - target.low
    if width < 0:
        return None
    if start <= width:
        return 0
    if len(operands) == 2:
        return _first_multiple(operands[1], modulus, modulus - start, modulus - start + width)
    differences = [start, *operands[1:]]
    for iteration in range(1, _MAX_POLYNOMIAL_STEPS):
        for degree in range(len(differences) - 1):
            differences[degree] = (differences[degree] + differences[degree + 1]) % modulus
        if differences[0] <= width:
            return iteration
    return None


def _first_multiple(step: int, modulus: int, low: int, high: int) -> int | None:
    """The least k with `low <= k * step % modulus <= high`, for `0 < low <= high < modulus`.

    If the first round misses, the number of the round that hits solves a smaller problem of the same kind,
    as in Euclid's algorithm.
    """
    missed: list[tuple[int, int, int]] = []
    while step := step % modulus:
        found = -(-low // step)
        if found * step <= high:
            for step, modulus, low in reversed(missed):
                found = -(-(low + found * modulus) // step)
            return found
        missed.append((step, modulus, low))
        step, modulus, low, high = modulus, step, -high % step, -low % step
    return None

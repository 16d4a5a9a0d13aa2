"""Intervals of integers, and what they come to in a domain that wraps."""

from __future__ import annotations

from functools import cache

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import SMALLEST_FIELD
from irlens.ir.semantics import Domain

UNBOUNDED = 1 << 1100
"""Stands for no bound: more than any domain holds, and than any loop runs."""


class Interval(NamedTuple):
    """Both ends belong to it."""

    low: int
    high: int

    def plus(self, other: Interval) -> Interval:
        return Interval(self.low + other.low, self.high + other.high)

    def times(self, other: Interval) -> Interval:
        corners = [a * b for a in self for b in other]
        return Interval(min(corners), max(corners))

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def meet(self, other: Interval) -> Interval:
        """Two bounds on one value miss each other only in code that never runs, where either will do."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Interval(low, high) if low <= high else self

    def within(self, other: Interval) -> bool:
        return other.low <= self.low and self.high <= other.high


@cache
def room(domain: Domain, is_signed: bool) -> Interval:
    """The numbers that the domain is certain to hold."""
    modulus = domain.modulus or SMALLEST_FIELD
    return Interval(-(modulus // 2), (modulus - 1) // 2) if is_signed else Interval(0, modulus - 1)


def extent(domain: Domain, is_signed: bool) -> Interval:
    """The numbers that the domain may hold: more than its `room` in a field that is left open."""
    return room(domain, is_signed) if domain.modulus else Interval(-UNBOUNDED if is_signed else 0, UNBOUNDED)


def _wrapped(exact: Interval, domain: Domain, is_signed: bool) -> Interval:
    window = room(domain, is_signed)
    if domain.modulus:
        shift = (exact.low - window.low) // domain.modulus * domain.modulus
        exact = Interval(exact.low - shift, exact.high - shift)
    return exact if exact.within(window) else extent(domain, is_signed)


class Range(NamedTuple):
    """Bounds on a value, read in both ways."""

    unsigned: Interval
    signed: Interval

    @staticmethod
    def full(domain: Domain) -> Range:
        return Range(extent(domain, False), extent(domain, True))

    @staticmethod
    def of(domain: Domain, *exact: Interval) -> Range:
        """The range of a value that is congruent to a number in each of the intervals."""
        unsigned, signed = Range.full(domain)
        for interval in exact:
            unsigned = unsigned.meet(_wrapped(interval, domain, False))
            signed = signed.meet(_wrapped(interval, domain, True))
        return Range(
            unsigned.meet(_wrapped(signed, domain, False)), signed.meet(_wrapped(unsigned, domain, True))
        )

    def read(self, is_signed: bool) -> Interval:
        return self.signed if is_signed else self.unsigned

    def hull(self, other: Range) -> Range:
        return Range(self.unsigned.hull(other.unsigned), self.signed.hull(other.signed))

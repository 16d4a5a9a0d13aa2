"""Backedge-taken counts, and how those of several exits combine."""

from collections.abc import Callable, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.semantics import Domain, DomainKind
from irlens.scev.casts import convert
from irlens.scev.comparisons import Comparison
from irlens.scev.expressions import Expr
from irlens.scev.intervals import UNBOUNDED, room
from irlens.scev.min_max import minimum, sequential_minimum
from irlens.scev.ranges import range_of


class BackedgeCount(NamedTuple):
    """How often a loop goes back to its header, once it is entered. The expressions are read as unsigned."""

    exact: Expr | None = None
    bound: Expr | None = None
    """At least the count."""
    most: int | None = None
    """At least the count, whatever the unknowns are."""
    assumed: Expr | None = None
    """Where there is no exact count: the count, provided that `assumptions` hold when the loop is entered."""
    assumptions: tuple[Comparison, ...] = ()


UNCOUNTED = BackedgeCount()


def exactly(count: Expr, most: int | None = None) -> BackedgeCount:
    most = min(range_of(count).unsigned.high, UNBOUNDED if most is None else most)
    count = count if most else count.constant(0)
    return BackedgeCount(count, count, most if most < UNBOUNDED // 2 else None)


def earliest(counts: Sequence[BackedgeCount], is_lazy: bool = True) -> BackedgeCount:
    """The count of a loop that ends at the first of several exits, which are tested in this order."""
    if len(counts) == 1:
        return counts[0]
    choose: Callable[..., Expr] = sequential_minimum if is_lazy else lambda *parts: minimum(False, *parts)

    def least(parts: Sequence[Expr | None]) -> Expr | None:
        known = _in_one_domain([part for part in parts if part])
        return choose(*known) if len(known) == len(parts) > 0 else None

    exact = least([count.exact for count in counts])
    assumed = None if exact else least([count.exact or count.assumed for count in counts])
    return BackedgeCount(
        exact,
        least([count.bound for count in counts if count.bound]),
        min((count.most for count in counts if count.most is not None), default=None),
        assumed,
        tuple(assumption for count in counts for assumption in count.assumptions) if assumed else (),
    )


def _in_one_domain(counts: list[Expr]) -> list[Expr]:
    """Empty if none of the counts' domains holds them all."""

    def size(domain: Domain) -> tuple[int, bool]:
        return domain.bits, domain.kind is DomainKind.FIELD

    for domain in sorted({count.domain for count in counts}, key=size, reverse=True):
        if all(c.domain == domain or range_of(c).unsigned.within(room(domain, False)) for c in counts):
            return [convert(count, domain) for count in counts]
    return []

"""Dependence analysis: which schedules are legal, and which loops are parallel."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.core import Op
from irlens.poly.analysis.array_dataflow import united
from irlens.poly.model import Access, Array, ArrayKind, Region, Statement
from irlens.poly.scop import Scop
from irlens.poly.transforms.schedules import Order, original_order, times_of

_IN, _OUT = isl.dim_type.in_, isl.dim_type.out

Times = Mapping[Statement, isl.Map]


class Dependence(NamedTuple):
    """`first` must run before `second`, for the instances in `pairs`."""

    first: Access
    second: Access
    pairs: isl.Map

    def describe(self, line: Callable[[Op], int]) -> str:
        """A clause in plain text."""
        array, reader = self.first.array, self.second.statement
        if array.kind is ArrayKind.PHI and any(loop.header is reader.nodes[0] for loop in reader.loops):
            return f"{array.label} carries a value from one iteration to the next"
        if array.kind in (ArrayKind.VALUE, ArrayKind.PHI):
            return f"{array.label} carries a value from one part of the nest to another"
        first, second = (
            f"{'write' if access.is_write else 'read'} at line {line(access.op)}" if access.op else "access"
            for access in (self.first, self.second)
        )
        if not (self.first.is_exact and self.second.is_exact):
            return f"the {first} and a later {second} may touch the same part of {array.label}"
        return f"the {first} must come before the {second}, in {array.label}{self._distance()}"

    def _distance(self) -> str:
        """In iterations of the loops around both, if that is the same for all pairs."""
        outer, inner = self.first.statement.loops, self.second.statement.loops
        shared = sum(one is other for one, other in zip(outer, inner, strict=False))
        pairs = self.pairs.project_out(_IN, shared, len(outer) - shared).project_out(
            _OUT, shared, len(inner) - shared
        )
        steps = pairs.reset_tuple_id(_IN).reset_tuple_id(_OUT).deltas().project_out_all_params()
        if not shared or not steps.is_singleton():
            return ""
        point = steps.sample_point()
        distances = (str(point.get_coordinate_val(isl.dim_type.set, n)) for n in range(shared))
        return f" (distance {', '.join(distances)})"


class Dependences:
    """True where the SCoP's assumptions are. Use it under an isl budget."""

    def __init__(self, scop: Scop) -> None:
        self._scop = scop
        self._context = scop.assumed_context
        self._times = times_of(original_order(scop))
        self._memory = list(self._between_accesses())
        self._scalars: dict[Array, list[Access]] = {}
        for statement in self._times:
            for access in scop.scalars.accesses[statement]:
                self._scalars.setdefault(access.array, []).append(access)

    def forbidding(self, order: Order) -> Dependence | None:
        """One that `order` breaks."""
        times = times_of(order)
        for first, second, pairs in self._memory:
            broken = pairs.intersect(times[first.statement].lex_ge_map(times[second.statement]))
            if not broken.is_empty():
                return Dependence(first, second, broken)
        # A scalar is one variable, so any order will do in which each read still sees the same write.
        for accesses in self._scalars.values():
            if not self._flow(accesses, times).is_equal(self._flow(accesses, self._times)):
                ordered = sorted(accesses, key=lambda access: not access.is_write)
                return Dependence(ordered[0], ordered[-1], ordered[0].relation)
        return None

    def carried_by(self, loop: Loop) -> Dependence | None:
        """One between different iterations of a loop, within one iteration of those around it."""
        for first, second, pairs in [*self._memory, *self._between_scalars()]:
            is_shared = not (_is_private(first, loop) and _is_private(second, loop))
            if is_shared and loop in first.statement.loops and loop in second.statement.loops:
                depth = first.statement.loops.index(loop)
                for outer in range(depth):
                    pairs = pairs.equate(_IN, outer, _OUT, outer)
                if not (carried := pairs.order_lt(_IN, depth, _OUT, depth)).is_empty():
                    return Dependence(first, second, carried)
        return None

    def _between_accesses(self) -> Iterator[Dependence]:
        by_array: dict[Array, list[Access]] = {}
        for statement in self._times:
            for access in statement.accesses:
                by_array.setdefault(access.array, []).append(access)
        for accesses in by_array.values():
            for first, second in product(accesses, repeat=2):
                if first.is_write or second.is_write:
                    pairs = first.relation.apply_range(second.relation.reverse())
                    pairs = pairs.intersect(
                        self._times[first.statement].lex_lt_map(self._times[second.statement])
                    )
                    if not (pairs := pairs.intersect_params(self._context)).is_empty():
                        yield Dependence(first, second, pairs.coalesce())

    def _between_scalars(self) -> Iterator[Dependence]:
        for accesses in self._scalars.values():
            flow = self._flow(accesses, self._times)
            for first, second in product(accesses, repeat=2):
                if first.is_write and not second.is_write:
                    space = isl.Map.from_domain_and_range(
                        first.statement.domain, second.statement.domain
                    ).get_space()
                    yield Dependence(first, second, flow.extract_map(space.align_params(flow.get_space())))

    def _flow(self, accesses: list[Access], times: Times) -> isl.UnionMap:
        """From each write to the reads that see it. A phi's predecessor writes whichever way it then goes."""

        def touching(is_write: bool) -> list[isl.Map]:
            return [isl.Map.from_domain(a.statement.domain) for a in accesses if a.is_write == is_write]

        reads, schedule = touching(False), [times[access.statement] for access in accesses]
        if accesses[0].array.is_live_out:
            ending = ",".join([str(len(times))] * schedule[0].dim(_OUT))
            reads, schedule = (
                [*reads, isl.Map("{ Exit[] -> [] }")],
                [*schedule, isl.Map(f"{{ Exit[] -> [{ending}] }}")],
            )
        info = isl.UnionAccessInfo.from_sink(united(reads).intersect_params(self._context))
        info = info.set_must_source(united(touching(True)).intersect_params(self._context))
        return info.set_schedule_map(united(schedule)).compute_flow().get_must_dependence()


def _is_private(access: Access, loop: Loop) -> bool:
    """Whether it names an object that each iteration of the loop creates anew."""
    array = access.array
    if not (access.is_direct and access.op and array.is_local and array.base):
        return False
    return Region(access.op.block.function, loop).defines(array.base)

"""Zone analysis (Polly's ZoneAlgorithm): what each element holds between any two timepoints.

Every access has a timepoint of its own (`Scop.time`). A zone is named by the timepoint that ends it: zone t
lies after all earlier timepoints, and before t. So a read at t sees zone t, and a write at t ends it.
Each method runs under the SCoP's budget, and raises `NotModelledError` when that is spent.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import islpy as isl

from irlens.ir.memory import Clobber, Load, Store
from irlens.poly.analysis.array_dataflow import Source, find_followers, find_sources, to_point, united
from irlens.poly.analysis.value_instances import UNKNOWN, ValueInstances
from irlens.poly.budget import question
from irlens.poly.model import Access, AccessKind, Array, ArrayKind, Statement

if TYPE_CHECKING:
    from irlens.poly.scop import Scop

_IN, _OUT = isl.dim_type.in_, isl.dim_type.out


class Zones:
    def __init__(self, scop: Scop) -> None:
        self.scop = scop
        self.values = ValueInstances(scop)
        self.operations = scop.operations
        self.answers: dict[Hashable, Any] = {}
        self.exit = Statement("Exit", [], (), isl.Set("{ Exit[] }"), (len(scop.tree),))
        """Stands for the code after the region."""

    def accesses(self, array: Array) -> list[Access]:
        """To memory or to a scalar, in the order of the schedule."""
        if array.kind in (ArrayKind.VALUE, ArrayKind.PHI):
            return [a for own in self.scop.scalars.accesses.values() for a in own if a.array is array]
        return self._by_array.get(array, [])

    def writes(self, array: Array) -> list[Access]:
        return [access for access in self.accesses(array) if access.is_write]

    @question
    def fit_elements(self, array: Array) -> isl.Set:
        """Those whose accesses are in a known order, and are not of mixed width."""
        accesses, unfit = self.accesses(array), []
        for write in self.writes(array):
            interfering = (
                a for a in accesses if a.statement is write.statement and a.is_repeated and a is not write
            )
            unfit += [
                write.relation.range().intersect(a.relation.range()) for a in interfering if write.is_repeated
            ]
        scalar = [a for a in accesses if isinstance(a.effect, Load | Store) and a.is_direct and a.is_exact]
        if any(_width(access) > 1 for access in scalar):
            unfit += [_clash(one, other) for one, other in combinations_with_replacement(scalar, 2)]
        return reduce(
            isl.Set.subtract, unfit, isl.Set.universe(accesses[0].relation.range().get_space())
        ).coalesce()

    @question
    def sources(self, read: Access) -> list[Source]:
        """The writes that a read sees or may see."""
        writes = self.writes(read.array)
        must, may = (
            [w for w in writes if (w.kind is AccessKind.MUST_WRITE) == is_must] for is_must in (True, False)
        )
        return find_sources(self.scop, read, must, may)

    @question
    def last_writes(self, access: Access) -> list[Source]:
        """The reaching definition at each of an access's timepoints. A may-write counts as one."""
        return find_sources(self.scop, access, self.writes(access.array), ())

    @question
    def final_read(self, array: Array) -> Access:
        """A read of all that the region may write, after it. Its sources are what the array holds then."""
        nothing = isl.Set.empty(self.accesses(array)[0].relation.range().get_space())
        written = reduce(isl.Set.union, (write.relation.range() for write in self.writes(array)), nothing)
        return _read_of(written.coalesce(), array, self.exit, 0)

    @question
    def readers(self, write: Access) -> list[tuple[Access, Source]]:
        """The reads that may see a write. Those without an op stand for the code after the region."""
        reads, writes = self._reads(write.array), self.writes(write.array)
        must = [each for each in writes if each.kind is AccessKind.MUST_WRITE]
        seen = sure = find_followers(self.scop, write, must, reads)
        if must != writes:
            sure = find_followers(self.scop, write, writes, reads) if write in must else {}
        found = []
        for read in filter(seen.__contains__, reads):
            certain = sure.get(read, isl.Map.empty(seen[read].get_space()))
            parts = Source(write, certain, True), Source(write, seen[read].subtract(certain), False)
            found += [(read, part) for part in parts if not part.relation.is_empty()]
        return found

    @question
    def successors(self, write: Access) -> list[tuple[Access, Source]]:
        """The writes that are the next to touch its elements, and `final_read` where there is none."""
        writes = self.writes(write.array)
        found = find_followers(self.scop, write, writes, ())
        return [
            (later or self.final_read(write.array), Source(write, found[later], True))
            for later in (*writes, None)
            if later in found
        ]

    @question
    def reaching_definitions(self, array: Array) -> dict[Access | None, isl.Map]:
        """For each write, `[element -> zone] -> instance`. Under None, `-> Entry[]` before any write."""
        writes = self.writes(array)
        latest = self._nearest(array, writes, isl.Map.lex_gt).lexmax()
        found = {write: latest.apply_range(self.scop.time(write).reverse()).coalesce() for write in writes}
        untouched = isl.Set.universe(latest.domain().get_space()).subtract(latest.domain()).coalesce()
        return {None: to_point(untouched, "Entry")} | found

    @question
    def known_content(self, array: Array, from_writes: bool = True, from_loads: bool = True) -> isl.UnionMap:
        """`[element -> zone] -> value instance`, for the fit elements. One may hold several instances."""
        parts: list[isl.Map | isl.UnionMap] = []
        for write, reach in self.reaching_definitions(array).items():
            parts += self._held(
                array, write, reach, reach.domain().unwrap().domain_map(), from_writes, from_loads
            )
        return united(parts).coalesce()

    @question
    def known_at(self, read: Access) -> isl.UnionMap:
        """`known_content` at a read's timepoints only, as `[instance -> element] -> value instance`."""
        parts: list[isl.Map | isl.UnionMap] = []
        for write, reach, _ in self.last_writes(read):
            parts += self._held(read.array, write, reach, reach.domain().unwrap().range_map(), True, True)
        return united(parts).coalesce()

    @question
    def lifetimes(self, array: Array) -> isl.Map:
        """From each element to the zones in which what it holds may still be read."""
        reads = self._reads(array)
        ends = reads + [write for write in self.writes(array) if write.kind is AccessKind.MUST_WRITE]
        following = self._nearest(array, ends, isl.Map.lex_le).lexmin()
        live = isl.Set.empty(following.domain().get_space())
        for read in reads:
            live = live.union(following.intersect_range(self.scop.time(read).range()).domain())
        return live.coalesce().unwrap()

    @cached_property
    def _by_array(self) -> dict[Array, list[Access]]:
        found: dict[Array, list[Access]] = {}
        for access in self.scop.accesses:
            found.setdefault(access.array, []).append(access)
        return found

    @question
    def _reads(self, array: Array) -> list[Access]:
        """With a read of everything wherever the region may be left, if the array outlives it."""
        reads = [access for access in self.accesses(array) if not access.is_write]
        if not array.is_live_out:
            return reads
        leaving = [(self.exit, 0)] + [(s, len(s.accesses) + 1) for s in self.scop.statements if s.may_leave]
        calls = (a for a in self.scop.accesses if a.array.kind is ArrayKind.OUTSIDE and not a.is_write)
        leaving += [
            (call.statement, call.position)
            for call in calls
            if isinstance(call.effect, Clobber)
            and not call.effect.is_inaccessible_only
            and call.array is not array
        ]
        everything = isl.Set.universe(self.accesses(array)[0].relation.range().get_space())
        return reads + [_read_of(everything, array, *point) for point in leaving]

    def _nearest(self, array: Array, accesses: list[Access], order: Any) -> isl.Map:
        """`[element -> zone] -> timepoint`, for the accesses to it that are in `order` with the zone."""
        times = self.scop.timepoints(self.exit, 0).range().get_space()
        elements = self.accesses(array)[0].relation.range().get_space()
        when = isl.Map.empty(
            isl.Map.from_domain_and_range(*map(isl.Set.universe, (elements, times))).get_space()
        )
        for access in accesses:
            when = when.union(access.relation.reverse().apply_range(self.scop.time(access)))
        ordered: isl.Map = when.domain_product(order(times))
        return ordered

    def _held(
        self,
        array: Array,
        write: Access | None,
        reach: isl.Map,
        element: isl.Map,
        from_writes: bool,
        from_loads: bool,
    ) -> Iterator[isl.Map]:
        """`reach` maps some points to the reaching instance of `write`, and `element` to their element."""
        reach = reach.intersect_domain(element.intersect_range(self.fit_elements(array)).domain())
        if from_writes and write and (value := self.values.written(write)).get_tuple_name(_OUT) != UNKNOWN:
            yield reach.apply_range(value)
        for loaded in self._loaded(array).get(write, ()) if from_loads else ():
            yield element.range_product(reach).apply_range(loaded)

    @question
    def _loaded(self, array: Array) -> dict[Access | None, list[isl.Map]]:
        """For each write, `[element -> its instance] -> value instance` by the loads that see it."""
        found: dict[Access | None, list[isl.Map]] = {}
        for read in self.accesses(array):
            if isinstance(read.effect, Load) and read.value and read.is_exact and read.is_certain:
                value = self.values.of(read.value, read.statement)
                for write, reach, _ in self.last_writes(read):
                    pairs = reach.domain().unwrap()
                    key = pairs.range_map().range_product(reach)
                    found.setdefault(write, []).append(
                        key.reverse().apply_range(pairs.domain_map().apply_range(value))
                    )
        return found


def _read_of(elements: isl.Set, array: Array, statement: Statement, position: int) -> Access:
    relation = isl.Map.from_domain_and_range(statement.domain, elements)
    return Access(statement, None, array, AccessKind.READ, relation, position=position)


def _width(access: Access) -> int:
    """Of a load or a store, in elements."""
    assert isinstance(access.effect, Load | Store)
    size, strides = access.effect.size, access.array.strides
    return size // strides[-1].cells if strides and isinstance(size, int) else 1


def _clash(one: Access, other: Access) -> isl.Set:
    """The elements of instances that overlap without covering the same elements."""
    meeting = one.relation.apply_range(other.relation.reverse())
    if _width(one) == _width(other):
        meeting = meeting.subtract(one.relation.lexmin().apply_range(other.relation.lexmin().reverse()))
    return meeting.domain().apply(one.relation).union(meeting.range().apply(other.relation))

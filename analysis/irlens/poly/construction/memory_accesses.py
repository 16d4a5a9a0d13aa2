"""Memory accesses: the arrays of a region, and the access relations of its statements."""

from itertools import combinations

import islpy as isl

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.ir.core import Value
from irlens.ir.memory import Capture, Clobber, Copy, Place, Reset, Step
from irlens.ir.semantics import Domain, DomainKind
from irlens.poly.construction import delinearization, subscripted_arrays
from irlens.poly.construction.affinator import Obligation
from irlens.poly.construction.footprints import BuildContext, Footprint, anywhere
from irlens.poly.detection.raw_accesses import RawAccess, is_certain, is_repeated, raw_accesses
from irlens.poly.model import (
    Access,
    AccessKind,
    Array,
    ArrayKind,
    Assumption,
    AssumptionKind,
    NotModelledError,
    Obstacle,
    Region,
    Statement,
)

MAX_ACCESSES = 2000


class AccessBuilder:
    """Fills in the statements' accesses."""

    def __init__(
        self, region: Region, statements: list[Statement], build: BuildContext, may_assume: bool
    ) -> None:
        self.arrays: list[Array] = []
        self.obligations: list[Obligation] = []
        self.assumptions: list[Assumption] = []
        self.obstacles: list[Obstacle] = []
        self._region, self._function, self._build = region, region.function, build
        self._aliases = region.function.analysis(AliasAnalysis)
        self._count = 0
        raws = [
            self._resolved(t) for statement in statements for t in raw_accesses(statement, self._function)
        ]
        _check_size(len(raws))
        self._footprints: dict[int, tuple[Array, Footprint]] = {}
        by_base: dict[Value, dict[int, RawAccess]] = {}
        for index, raw in enumerate(raws):
            if raw.place:
                by_base.setdefault(self._base(raw.place), {})[index] = raw
        for base, own in by_base.items():
            self._lay_out(base, own)
        self._overlaps = self._find_overlaps(by_base, may_assume)
        self._reachable = self._find_reachable() if any(t.place is None for t in raws) else []
        for index, raw in enumerate(raws):
            self._add_accesses(index, raw, raws[index - 1])

    def _resolved(self, raw: RawAccess) -> RawAccess:
        return raw._replace(place=self._aliases.resolve(raw.place)) if raw.place else raw

    def _base(self, place: Place) -> Value:
        if self._is_pointer(place.base):
            return self._build.translator.base(place.base)
        first, *others = self._aliases.underlying_objects(place.base)
        # A cast that numbers the cells anew captures its operand.
        is_alike = first.type is place.base.type or self._aliases.is_private(first)
        return first if is_alike and not others else place.base

    def _is_pointer(self, value: Value) -> bool:
        domain = self._function.semantics.domain(value.type)
        return domain is not None and domain.kind is DomainKind.POINTER

    def _lay_out(self, base: Value, raws: dict[int, RawAccess]) -> None:
        allocation, origin = self._aliases.allocation(base), self._function.semantics.origin(base)
        array = Array(f"A{len(self.arrays)}", ArrayKind.MEMORY, base)
        array.is_local = allocation is not None
        array.is_live_out = not array.is_local or self._region.loop is not None
        array.type, size = (known.type, known.size) if (known := allocation or origin) else (None, None)
        own = list(raws.values())
        if not array.is_local and not self._build.parameters.is_available(base):
            reason = f"{base.name} may point somewhere else in each iteration"
            footprints = [
                Footprint(anywhere(t.statement, array), False, reason * (not t.is_whole)) for t in own
            ]
        elif self._function.semantics.parts(base.type) is not None:
            footprints = self._by_paths(array, own)
        else:
            domain = self._function.semantics.domain(base.type) or Domain.integer(64)
            footprints = delinearization.lay_out(
                array, own, self._build, size if isinstance(size, int) else None, domain
            )
        if array.elements is not None:
            array.elements = array.elements.set_tuple_name(array.name)
        self.arrays.append(array)
        for (index, raw), footprint in zip(raws.items(), footprints, strict=True):
            self._footprints[index] = array, footprint
            self.obligations += footprint.obligations
            if footprint.reason:
                self.obstacles.append(Obstacle(raw.op, footprint.reason))

    def _by_paths(self, array: Array, raws: list[RawAccess]) -> list[Footprint]:
        """A plain list of leaves may be a matrix that is subscripted with `i*n + j`."""
        assert array.base is not None
        array.type = array.base.type
        footprints = subscripted_arrays.lay_out(array, raws, self._build, self._function.semantics)
        failures = sum(bool(footprint.reason) for footprint in footprints)
        if not failures or array.rank != 1 or any(isinstance(raw.effect, Copy) for raw in raws):
            return footprints
        matrix = Array(array.name, array.kind, array.base)
        as_offsets = delinearization.lay_out(
            matrix, list(map(_in_leaves, raws)), self._build, None, Domain.integer(64)
        )
        if sum(bool(footprint.reason) for footprint in as_offsets) >= failures:
            return footprints
        array.rank, array.strides, array.elements = matrix.rank, matrix.strides, None
        return as_offsets

    def _find_overlaps(
        self, by_base: dict[Value, dict[int, RawAccess]], may_assume: bool
    ) -> dict[Array, list[Array]]:
        overlaps: dict[Array, list[Array]] = {array: [] for array in self.arrays}
        _check_size(len(self.arrays) * 4)
        writers = {base: [t.op for t in own.values() if t.is_write] for base, own in by_base.items()}
        for (one, a), (other, b) in combinations(zip(self.arrays, by_base, strict=True), 2):
            if not self._aliases.may_alias(a, b):
                continue
            is_given = not (self._region.defines(a) or self._region.defines(b))
            if not (may_assume and is_given and self._is_pointer(a)):
                overlaps[one].append(other)
                overlaps[other].append(one)
            elif writes := writers[a] or writers[b]:
                claim = f"{a.name} and {b.name} do not overlap"
                self.assumptions.append(
                    Assumption(AssumptionKind.NO_OVERLAP, writes[0], claim, None, (one, other))
                )
        return overlaps

    def _find_reachable(self) -> list[Array]:
        """The arrays that unknown code can reach. The last stands for all else, inaccessible state too."""
        shared = [array for array in self.arrays if array.base and not self._aliases.is_private(array.base)]
        self.arrays.append(Array("Outside", ArrayKind.OUTSIDE, None))
        return [*shared, self.arrays[-1]]

    def _add_accesses(self, index: int, raw: RawAccess, previous: RawAccess) -> None:
        is_inaccessible = isinstance(raw.effect, Clobber) and raw.effect.is_inaccessible_only
        others = self._reachable[-1:] if is_inaccessible else self._reachable
        if raw.place:
            array, footprint = self._footprints[index]
            is_partial = isinstance(raw.effect, Capture) or (
                isinstance(raw.effect, Reset) and raw.effect.value is not array.base
            )
            access = self._add(raw, array, footprint.relation, footprint.is_exact and not is_partial)
            access.value, access.is_direct = raw.value, True
            others = self._overlaps[array]
            if isinstance(raw.effect, Copy) and raw.is_write:
                self._link_copy(access, raw, previous)
        for other in others:
            self._add(raw, other, anywhere(raw.statement, other), False)

    def _link_copy(self, write: Access, raw: RawAccess, source: RawAccess) -> None:
        """Only paths are followed: bytes may be copied between arrays of different shapes."""
        reads = [
            a for a in write.statement.accesses if a.effect is raw.effect and a.is_direct and a is not write
        ]
        if len(reads) == 1 and source.effect is raw.effect and raw.place and source.place:
            read = reads[0]
            if all(access.is_exact and not access.array.strides for access in (read, write)):
                depths = len(raw.place.steps), len(source.place.steps)
                write.copy = read, subscripted_arrays.copy_relation(write.relation, read.relation, *depths)

    def _add(self, raw: RawAccess, array: Array, relation: isl.Map, is_exact: bool) -> Access:
        statement = raw.statement
        self._count += 1
        _check_size(self._count)
        relation = relation.set_tuple_name(isl.dim_type.in_, statement.name)
        relation = relation.set_tuple_name(isl.dim_type.out, array.name).intersect_domain(statement.domain)
        certain = is_certain(raw, self._function)
        kind = AccessKind.MUST_WRITE if certain and is_exact else AccessKind.MAY_WRITE
        access = Access(
            statement,
            raw.op,
            array,
            kind if raw.is_write else AccessKind.READ,
            relation.coalesce(),
            effect=raw.effect,
            is_exact=is_exact,
            is_certain=certain,
            is_repeated=is_repeated(raw, self._function),
            position=len(statement.accesses),
        )
        statement.accesses.append(access)
        return access


def _in_leaves(raw: RawAccess) -> RawAccess:
    assert raw.place is not None
    return raw._replace(place=Place(raw.place.base, tuple(Step(s.subscript, 1) for s in raw.place.steps)))


def _check_size(accesses: int) -> None:
    if accesses > MAX_ACCESSES:
        raise NotModelledError(f"it has more than {MAX_ACCESSES:,} accesses to memory", is_limit=True)

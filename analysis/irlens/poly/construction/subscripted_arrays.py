"""Access relations for aggregates whose elements are reached by subscripts and records.

An element is its path: a subscript for each array on the way, the first cell of the record for each pod, and
zeros after the leaf. A subscript out of range stops execution, so nothing has to be assumed.
"""

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type
from irlens.ir.memory import Step
from irlens.ir.semantics import Semantics
from irlens.poly.construction.domains import wrap_obligations
from irlens.poly.construction.footprints import BuildContext, Footprint, anywhere, as_relation, points_of
from irlens.poly.construction.polynomials import NotAffineError, Poly, Wrapped
from irlens.poly.detection.raw_accesses import RawAccess
from irlens.poly.model import Array, NotModelledError

MAX_KINDS_OF_LEAF = 256
MAX_PATH = 16

Pattern = tuple[Step, ...]
"""The path to a leaf, in which a subscript stands for all of its values."""


class Leaves(NamedTuple):
    patterns: list[Pattern]

    @property
    def rank(self) -> int:
        return max(map(len, self.patterns), default=0)

    @property
    def is_counted(self) -> bool:
        """Every dimension's length is a number or a parameter."""
        return all(step.record is not None or step.extent is not None for p in self.patterns for step in p)


def leaves_of(type: Type, semantics: Semantics) -> Leaves:
    patterns: list[Pattern] = []
    pending: list[tuple[Pattern, Type]] = [((), type)]
    for visited, (path, current) in enumerate(pending):
        if (
            len(path) > MAX_PATH
            or len(patterns) > MAX_KINDS_OF_LEAF
            or visited > MAX_PATH * MAX_KINDS_OF_LEAF
        ):
            reason = f"a type has more than {MAX_KINDS_OF_LEAF} records or {MAX_PATH} levels"
            raise NotModelledError(reason, is_limit=True)
        parts = semantics.parts(current)
        if parts is None:
            patterns.append(path)
        else:
            pending += [((*path, step), part) for step, part in parts]
    return Leaves(patterns)


def leaf_set(leaves: Leaves, rank: int, build: BuildContext) -> isl.Set:
    symbols = {step.extent for path in leaves.patterns for step in path if isinstance(step.extent, str)}
    names = {symbol: build.affine.name_of(build.parameters.of_extent(symbol)) for symbol in sorted(symbols)}

    def constraint(index: int, path: Pattern) -> str:
        step = path[index] if index < len(path) else Step(0, 1, record="")
        if step.record is not None:
            return f"e{index}' = {step.subscript}"
        extent = names[step.extent] if isinstance(step.extent, str) else step.extent
        return f"0 <= e{index}'" if extent is None else f"0 <= e{index}' < {extent}"

    cases = [" and ".join(constraint(i, path) for i in range(rank)) or "true" for path in leaves.patterns]
    coordinates = ",".join(f"e{index}'" for index in range(rank))
    text = " or ".join(f"({case})" for case in cases) or "false"
    return isl.Set(f"[{','.join(names.values())}] -> {{ [{coordinates}] : {text} }}").coalesce()


def lay_out(
    array: Array, raws: list[RawAccess], build: BuildContext, semantics: Semantics
) -> list[Footprint]:
    """Gives the array its shape, and each access its footprint."""
    assert array.type is not None
    leaves = leaves_of(array.type, semantics)
    array.rank = leaves.rank
    array.elements = leaf_set(leaves, array.rank, build)
    return [_footprint(array, raw, leaves, build) for raw in raws]


def _footprint(array: Array, raw: RawAccess, leaves: Leaves, build: BuildContext) -> Footprint:
    assert raw.place is not None
    steps, statement = raw.place.steps, raw.statement
    if raw.is_whole or not steps or len(steps) > array.rank:
        return Footprint(anywhere(statement, array), raw.is_whole or not steps)
    wraps: dict[Wrapped, isl.Set] = {}
    subscripts: list[isl.PwAff | None] = []
    reason = ""
    for step in steps:
        try:
            subscript: Poly = build.translator.subscript(step.subscript, False)
            subscripts.append(build.affine.value(subscript, statement.loops, wraps))
        except NotAffineError as error:
            subscripts.append(None)
            reason = str(error)
    below = Leaves([path[len(steps) :] for path in leaves.patterns if _starts_with(path, steps)])
    rest = leaf_set(below, array.rank - len(steps), build)
    relation = as_relation(subscripts, statement)
    relation = relation.flat_range_product(isl.Map.from_domain_and_range(relation.domain(), rest))
    if reason and array.elements is not None:
        relation = relation.intersect_range(array.elements)
    return Footprint(relation, not reason, reason, wrap_obligations(wraps, raw.op, points_of(statement)))


def _starts_with(path: Pattern, steps: tuple[Step, ...]) -> bool:
    return len(path) >= len(steps) and all(a.record == b.record for a, b in zip(path, steps, strict=False))


def copy_relation(target: isl.Map, source: isl.Map, target_depth: int, source_depth: int) -> isl.Map:
    """`[instance -> target element] -> source element`, for parts that are so many steps deep."""
    pairs = target.range_product(source).uncurry()
    counters, out = target.dim(isl.dim_type.in_), isl.dim_type.out
    shared = min(target.dim(out) - target_depth, source.dim(out) - source_depth)
    for level in range(shared):
        pairs = pairs.equate(isl.dim_type.in_, counters + target_depth + level, out, source_depth + level)
    return pairs

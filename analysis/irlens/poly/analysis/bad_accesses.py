"""Reads of unwritten elements, accesses out of bounds and dead stores, exactly for symbolic bounds.

Each function raises `NotModelledError`.
"""

from functools import reduce

import islpy as isl

from irlens.flow.initialisation.results import BadAccess
from irlens.ir.core import Op
from irlens.ir.memory import Allocate, Demand, EscapeByValue, Load, Reset, Store
from irlens.poly.analysis.feasibility import SMALL, Failures, Witness
from irlens.poly.budget import limited
from irlens.poly.construction.subscripted_arrays import leaves_of
from irlens.poly.model import Access
from irlens.poly.scop import Scop

MAX_COPIES = 6
"""Through how many copies an unwritten leaf is followed."""


def unwritten_use(scop: Scop, op: Op) -> BadAccess | None:
    """Of a load, or of an op that hands out a whole object."""
    with limited(scop.operations):
        for read in scop.accesses_of(op):
            if (
                not read.array.is_local
                or (faulty := _unwritten_part(scop, read)) is None
                or faulty.is_empty()
            ):
                continue
            checks = (check.holds for check in scop.range_checks() if check.holds is not None)
            fault = Failures(scop, read, faulty, reduce(isl.Set.intersect, checks, scop.assumed_context))
            sensible, beyond = fault.at_least(0), read.out_of_range()
            sensible = sensible if beyond is None else sensible.subtract(beyond.params())
            is_certain = fault.is_certain(sensible)
            witness = fault.witness(sensible if is_certain else fault.plausible())
            if witness and _is_needed(scop, witness, op):
                is_never_written = _is_never_written(scop, witness)
                return witness.example._replace(is_certain=is_certain, is_never_written=is_never_written)
    return None


def out_of_bounds(scop: Scop, op: Op) -> BadAccess | None:
    """Only if no choice of the parameters avoids it, or no large one where they are the array's size."""
    with limited(scop.operations):
        for access in scop.accesses_of(op):
            if (beyond := access.out_of_range()) is None or beyond.is_empty():
                continue
            # A test that is not modelled may be just what ends the walk, as in a vectorised loop.
            if not access.is_certain and not access.relation.range().is_singleton():
                continue
            fault = Failures(scop, access, beyond, scop.assumed_context)
            sizes = access.array.elements.get_var_dict(isl.dim_type.param) if access.array.elements else ()
            is_of_size = len(fault.matter) == 1 and fault.matter[0].name in sizes
            is_certain = fault.is_certain(fault.at_least(0)) and not fault.needs_large_number()
            if is_certain or (is_of_size and fault.is_certain(fault.at_least(SMALL))):
                witness = fault.witness(fault.at_least(1)) or fault.witness(fault.at_least(0))
                return witness.example._replace(bounds=str(access.array.type)) if witness else None
    return None


def dead_store(scop: Scop, op: Op) -> list[Access] | None:
    """If nothing reads what the op stores, the writes that come next."""
    writes, zones = scop.accesses_of(op), scop.zones
    if len(writes) != 1 or not isinstance(effect := writes[0].effect, Store) or not effect.is_simple:
        return None
    # The objects that one op creates in a loop are one array here, but a pointer may outlast an iteration.
    own = zones.accesses(writes[0].array)
    if any(isinstance(a.effect, Allocate) and a.statement.loops for a in own) and not all(
        a.is_direct for a in own
    ):
        return None
    with limited(scop.operations):
        if writes[0].relation.is_empty() or zones.readers(writes[0]):
            return None
        return list(dict.fromkeys(later for later, _ in zones.successors(writes[0]) if later.op))


def _unwritten_part(scop: Scop, read: Access) -> isl.Map | None:
    array, relation = read.array, read.relation
    if array.elements is not None:
        relation = relation.intersect_range(array.elements)
    elif array.rank:
        relation = relation.lower_bound_val(isl.dim_type.out, 0, isl.Val(0))
    if isinstance(read.effect, Load):
        # A load of which some bytes are written may be of padding, or of a bit-field's neighbours.
        written = relation.subtract(_unwritten(scop, read, MAX_COPIES, {}))
        return relation.subtract_domain(written.domain())
    if isinstance(read.effect, EscapeByValue) and array.type and array.elements is not None:
        is_counted = leaves_of(array.type, scop.function.semantics).is_counted
        return relation.intersect(_unwritten(scop, read, MAX_COPIES, {})) if is_counted else None
    return None


def _unwritten(scop: Scop, read: Access, copies: int, known: dict[tuple[Access, int], isl.Map]) -> isl.Map:
    """The part of a read's relation that is sure to be unwritten."""
    if (read, copies) not in known:
        found = isl.Map.empty(read.relation.get_space())
        for write, relation, is_certain in scop.zones.sources(read):
            if write and is_certain and isinstance(write.effect, Allocate | Reset):
                found = found.union(relation.domain().unwrap())
            elif write and is_certain and write.copy and copies:
                source, moved = write.copy
                blank = _unwritten(scop, source, copies - 1, known)
                by_instance = moved.domain().unwrap().domain_map().apply_range(blank)
                copied = relation.range_product(relation.domain().unwrap().range_map())
                found = found.union(
                    copied.intersect_range(moved.intersect(by_instance).domain()).domain().unwrap()
                )
        known[read, copies] = found.coalesce()
    return known[read, copies]


def _is_needed(scop: Scop, witness: Witness, op: Op) -> bool:
    """A load may only carry bytes elsewhere."""
    array = witness.access.array
    if not isinstance(witness.access.effect, Load) or array.type is None:
        return True
    offset = sum(
        stride.cells * subscript for stride, subscript in zip(array.strides, witness.element, strict=False)
    )
    return scop.function.semantics.demand(op, array.type, offset) is not Demand.NOTHING


def _is_never_written(scop: Scop, witness: Witness) -> bool:
    array = witness.access.array
    element = isl.Set(f"{{ {array.name}[{','.join(map(str, witness.element))}] }}").intersect_params(
        witness.point
    )
    writes = (write for write in scop.zones.writes(array) if not isinstance(write.effect, Allocate | Reset))
    return all(write.relation.range().is_disjoint(element) for write in writes)

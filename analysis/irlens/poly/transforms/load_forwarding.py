"""Load forwarding: the available value that a load is known to give, according to the zones."""

from collections.abc import Callable, Iterator

import islpy as isl

from irlens.flow.dominators import dominators
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.memory import Allocate, Load, Reset, Store
from irlens.poly.analysis.array_dataflow import maps_of, united
from irlens.poly.budget import limited
from irlens.poly.construction.scalar_accesses import ValueKind
from irlens.poly.detection.scop_detection import scop_at
from irlens.poly.model import Access
from irlens.poly.printing.reports import doubt
from irlens.poly.scop import Scop


def known_value(op: Op, operations: int) -> Value | None:
    """It rests on no assumption. Raises `NotModelledError`."""
    function = op.block.function
    scop = scop_at(function, function.flow.node_of[op], operations, may_assume=False)
    match scop.accesses_of(op):
        case [Access(effect=Load(is_simple=True), is_exact=True, is_repeated=False) as read]:
            with limited(operations):
                return _match(scop, read, op) if not read.relation.is_empty() else None
    return None


def why_unknown(op: Op, operations: int, line: Callable[[Op], str]) -> str | None:
    """Why `known_value` has none. None where the load is the first to touch its elements."""
    function = op.block.function
    scop = scop_at(function, function.flow.node_of[op], operations, may_assume=False)
    for read in scop.accesses_of(op):
        with limited(operations):
            sources = scop.zones.sources(read)
            if reason := doubt(read, sources, scop, line):
                return reason
            for write, _, _ in sources:
                if write and write.op and not isinstance(write.effect, Allocate | Reset):
                    return f"it reads what {line(write.op)} wrote, but no value in scope always equals that"
            for other in scop.zones.accesses(read.array):
                same = read.relation.apply_range(other.relation.reverse())
                if other.op and not same.is_disjoint(scop.time(read).lex_gt_map(scop.time(other))):
                    return f"{line(other.op)} has touched the element, but no value in scope always equals it"
    return None


def _match(scop: Scop, read: Access, op: Op) -> Value | None:
    assert read.value is not None
    wanted, values = read.value.type, scop.zones.values
    candidates = [
        value
        for value in dict.fromkeys(_candidates(scop, read))
        if value and value.type is wanted and _is_available(value, op, scop.function)
    ]
    if not candidates:
        return None
    known = scop.zones.known_at(read)
    known = known.union(values.normalized(known))
    stored = {source.write and source.write.value for source in scop.zones.last_writes(read)}
    cells = united([read.relation.domain_map()])
    for value in candidates:
        seen = cells.apply_range(united([values.of(value, read.statement)]))
        for instances in (seen, values.normalized(seen)):
            # Two values with one SCEV are the same number, but only one of them may be poison.
            kinds = {
                values.meanings[part.get_tuple_name(isl.dim_type.out) or ""].kind
                for part in maps_of(instances)
            }
            is_safe = ValueKind.SYNTHESIZABLE not in kinds or stored == {value}
            if is_safe and instances.domain().is_equal(cells.domain()) and instances.is_subset(known):
                return value
    return None


def _candidates(scop: Scop, read: Access) -> Iterator[Value | None]:
    """What was stored, then what was loaded, then the phis that may carry either."""
    for write, _, _ in scop.zones.last_writes(read):
        if write and isinstance(write.effect, Store):
            yield write.value
    elements = read.relation.range()
    for access in scop.zones.accesses(read.array):
        if isinstance(access.effect, Load) and not access.relation.range().is_disjoint(elements):
            yield access.value
    for node in (*(loop.header for loop in read.statement.loops), read.statement.nodes[0]):
        yield from (merge.value for merge in node.merges)


def _is_available(value: Value, op: Op, function: Function) -> bool:
    flow, owner = function.flow, value.owner
    defining, using = flow.defining_node(value), flow.node_of[op]
    if defining is None or owner is None:
        return True
    if defining is using and value not in flow.merges:
        return isinstance(owner, Op) and using.ops.index(owner) < using.ops.index(op)
    if defining.branch and defining.branch.op is owner and value not in flow.merges:
        return False  # The result of an `invoke` exists on one of its edges only.
    return function.analysis(dominators).dominates(defining, using) and _is_in_scope(owner, op)


def _is_in_scope(owner: Op | Block, op: Op) -> bool:
    """The first region of a loop runs before what follows it, and still its names end with it."""
    home, region = (owner if isinstance(owner, Block) else owner.block).region, op.block.region
    while region is not home and not isinstance(region.op, Function):
        region = region.op.block.region
    return region is home

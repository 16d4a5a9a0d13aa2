"""Planning: the model of a nest, and what each pass does to it. To refuse, they raise `NotModelledError`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import reduce

import islpy as isl

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Op
from irlens.llvm.attribute_facts import may_be_duplicated
from irlens.llvm.parser.lexer import canonical, symbol_of
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import LLVMType
from irlens.passes.llvm.loops.instruction_costs import instruction_cost, is_repeatable
from irlens.passes.llvm.loops.plan import Plan, Request
from irlens.passes.llvm.loops.runtime_checks import can_check_overlap, can_check_parameters
from irlens.poly import NotModelledError, scop_of
from irlens.poly.analysis.dependence_graph import DependenceGraph
from irlens.poly.analysis.dependences import Dependences
from irlens.poly.budget import limited
from irlens.poly.construction.affinator import parameter_box
from irlens.poly.printing.remarks import schedule_remark
from irlens.poly.scop import Scop
from irlens.poly.transforms.cost_model import CostModel
from irlens.poly.transforms.delicm import ScalarMapping
from irlens.poly.transforms.operand_forwarding import ForwardedScalars
from irlens.poly.transforms.schedule_optimizer import best_schedule
from irlens.poly.transforms.schedules import (
    Level,
    Order,
    interchanged,
    levels_of,
    original_order,
    replaced,
    tilings,
)

_JUMPS = ("br", "switch")
_LEAST_RATIO = 1.25
"""A smaller gain or loss is within the cost model's error."""
_LEAST_CYCLES = 5000
"""A shorter nest cannot repay the run-time check."""
_MAX_PARAMETER = 1 << 48
"""Below this, sums of bounds fit 64 bits."""


def regeneration(request: Request) -> Plan:
    _check_shape(request)
    scop = _model(request, can_check_parameters)
    return Plan(scop, scop.scalars, original_order(scop))


def interchange(request: Request) -> Plan:
    """Swaps a chosen loop with those in it; otherwise the innermost pair that can be swapped."""
    scop = _model_for_reordering(request)
    order = original_order(scop)
    outer = [
        level
        for level in levels_of(order)
        if level.inner and (level.dimension is request.loop or not request.is_chosen)
    ]
    outer.sort(key=lambda level: -level.dimension.depth if isinstance(level.dimension, Loop) else 0)
    return _first_legal(request, scop, (replaced(order, level, interchanged(level)) for level in outer))


def tiling(request: Request) -> Plan:
    scop = _model_for_reordering(request)
    nests = (level for level in original_order(scop) if isinstance(level, Level))
    return _first_legal(
        request, scop, (t for nest in nests for t in tilings(nest, request.options.tile_size))
    )


def scalar_mapping(request: Request) -> Plan:
    scop = _model_for_reordering(request)
    mapping = ScalarMapping(scop)
    if not mapping.reads:
        raise NotModelledError("no scalar of it has an array element that is free to hold it")
    scalars = ForwardedScalars(scop, mapping)
    return Plan(scop, scalars, original_order(scop, scalars), needs_distinct_arrays=True)


def operand_forwarding(request: Request) -> Plan:
    scop = _model_for_reordering(request)
    scalars = ForwardedScalars(scop, None, is_repeatable)
    if not scalars.forwarded:
        passed = (a.array.label for own in scalars.accesses.values() for a in own if not a.is_write)
        if name := next(passed, None):
            raise NotModelledError(f"{name} can be neither recomputed nor reloaded where it is used")
        raise NotModelledError("no value passes from one of its blocks to another")
    return Plan(scop, scalars, original_order(scop, scalars), any(map(scalars.reloads, scop.statements)))


def optimization(request: Request) -> Plan:
    scop = _model_for_reordering(request)
    _check_loops_are_affine(scop)
    context = _usual_parameters(scop)
    original = DependenceGraph(scop, scop.scalars, context)
    before = CostModel(original, instruction_cost).cost(original.order)
    if before.cycles < _LEAST_CYCLES:
        raise NotModelledError("it does too little to gain from another order")
    graph = original
    if any(scop.scalars.accesses.values()):
        graph = DependenceGraph(scop, ForwardedScalars(scop, ScalarMapping(scop), is_repeatable), context)
    best = best_schedule(CostModel(graph, instruction_cost))
    # The model does not count the bounds and the ragged edges of a skewed nest.
    if before.cycles < _LEAST_RATIO ** (2 if best.is_skewed else 1) * best.cost.cycles:
        raise NotModelledError("the cost model expects no gain from any order that its dependences allow")
    if not graph.allows(best.order):
        raise NotModelledError("the best order that was found breaks a dependence")
    return Plan(
        scop, graph.scalars, best.order, True, graph.groups, context, schedule_remark(best, before, graph)
    )


def _usual_parameters(scop: Scop) -> isl.Set:
    """Those that the optimized nest is made for. Leaving odd ones to the fallback keeps its bounds simple."""
    bounds = {p: (max(p.low, -_MAX_PARAMETER), min(p.high, _MAX_PARAMETER)) for p in scop.parameters}
    context = scop.assumed_context.intersect(parameter_box(bounds)).coalesce()
    if context.n_basic_set() > 1:
        deepest = (s.domain.params() for s in scop.statements if s.accesses and len(s.loops) == scop.depth)
        busy = reduce(isl.Set.intersect, deepest, context).coalesce()
        if not busy.is_empty():
            return busy
    return context


def _first_legal(request: Request, scop: Scop, orders: Iterable[Order]) -> Plan:
    dependences, refusal = Dependences(scop), None
    for order in orders:
        forbidding = dependences.forbidding(order)
        if forbidding is None:
            return Plan(scop, scop.scalars, order, True, slowdown=_slowdown(scop, order))
        refusal = refusal or NotModelledError(forbidding.describe(request.line), forbidding.second.op)
    if refusal:
        raise refusal
    _check_loops_are_affine(scop)
    raise NotModelledError("it holds no loop that has an effect")


def _slowdown(scop: Scop, order: Order) -> float | None:
    with suppress(NotModelledError), limited(scop.operations):
        graph = DependenceGraph(scop, scop.scalars, scop.assumed_context)
        model = CostModel(graph, instruction_cost)
        before, after = (model.cost(each).cycles for each in (graph.order, graph.of_leaders(order)))
        if after > _LEAST_RATIO * before > _LEAST_CYCLES:
            return after / before
    return None


def _check_loops_are_affine(scop: Scop) -> None:
    loop_of = scop.function.analysis(loops).loop_of
    for statement in scop.statements:
        if statement.obstacle and any(loop_of[node] not in statement.loops for node in statement.nodes):
            raise NotModelledError(
                f"a loop in it is not affine: {statement.obstacle.reason}", statement.obstacle.op
            )


def _model_for_reordering(request: Request) -> Scop:
    function, loop = request.function, request.loop
    _check_shape(request)
    for op in _ops(loop):
        if function.semantics.may_not_return(op):
            raise NotModelledError(
                f"this {op.name} may not return, so the order of all around it matters", op
            )
        if op.attributes.get("intrinsic", "").startswith("experimental.noalias"):
            raise NotModelledError("this noalias scope holds only for the present order", op)
    return _model(request, lambda scop: can_check_parameters(scop) and can_check_overlap(scop))


def _model(request: Request, can_check: Callable[[Scop], bool]) -> Scop:
    """One with no assumption that the new code could not test."""
    scop = scop_of(request.function, request.loop, request.operations)
    return scop if can_check(scop) else scop_of(request.function, request.loop, request.operations, False)


def _ops(loop: Loop) -> Iterator[Op]:
    return (op for node in loop.nodes for op in node.block.ops if not is_debug(op))


def _check_shape(request: Request) -> None:
    """New code can stand in only for a nest that is entered and left by plain branches."""
    loop, symbol = request.loop, request.function.symbol
    if not request.module.layout.is_known:
        raise NotModelledError("the target's data layout is not known", loop.op)
    addressed = {a.block for a in request.module.block_addresses() if symbol_of(a.function) == symbol}
    for node in loop.nodes:
        if addressed and canonical(node.block.name) in addressed:
            raise NotModelledError(f"a blockaddress names {node.block.name}", loop.op)
        if len({target for target in node.successors if target not in loop.nodes}) > 1:
            raise NotModelledError("this switch leaves it for several blocks", node.ops[-1])
    entries = [node.ops[-1] for node in loop.header.predecessors if node not in loop.nodes]
    for op in [*entries, *_ops(loop)]:
        is_odd_jump = (
            op.form.spec.is_terminator
            and op.name not in _JUMPS
            and (op.name != "invoke" or op not in entries)
        )
        is_unsized = any(
            not (isinstance(result.type, LLVMType) and result.type.is_sized) for result in op.results
        )
        if is_odd_jump or is_unsized or op.name in ("alloca", "landingpad") or not may_be_duplicated(op):
            raise NotModelledError(f"this {op.name} cannot be moved", op)

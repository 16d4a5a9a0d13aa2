"""Choosing the model of a nest, and an order for it. Everything here raises `NotModelledError` to refuse."""

from collections.abc import Iterable, Iterator

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Op
from irlens.ir.module import Module
from irlens.llvm.attribute_facts import may_be_duplicated
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import canonical, symbol_of
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import LLVMType
from irlens.passes.llvm.loops.plan import Plan, Request
from irlens.passes.llvm.loops.runtime_checks import can_check_overlap
from irlens.passes.llvm.sroa.pointers import intrinsic_of
from irlens.poly import NotModelledError, scop_of
from irlens.poly.analysis.dependences import Dependences
from irlens.poly.detection.region_tree import loop_op
from irlens.poly.scop import Scop
from irlens.poly.transforms.delicm import ElementMapping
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


def regeneration(request: Request) -> Plan:
    _check_shape(request)
    scop = scop_of(request.function, request.loop, request.operations)
    return Plan(scop, original_order(scop))


def interchange(request: Request) -> Plan:
    """Swaps a chosen loop with those in it; otherwise the innermost pair that can be swapped."""
    scop = _model_for_reordering(request)
    order = original_order(scop)
    outer = [
        level
        for level in levels_of(order)
        if level.inner and (level.loop is request.loop or not request.is_chosen)
    ]
    outer.sort(key=lambda level: -level.loop.depth)
    return _first_legal(
        request.module, scop, (replaced(order, level, interchanged(level)) for level in outer)
    )


def tiling(request: Request) -> Plan:
    scop = _model_for_reordering(request)
    nests = (level for level in original_order(scop) if isinstance(level, Level))
    return _first_legal(
        request.module, scop, (tiled for nest in nests for tiled in tilings(nest, request.options.tile_size))
    )


def scalar_mapping(request: Request) -> Plan:
    scop = _model_for_reordering(request)
    mapping = ElementMapping(scop)
    if not mapping.phis:
        raise NotModelledError("no scalar of it has an array element that is free to hold it")
    return Plan(scop, original_order(scop), True, mapping)


def _first_legal(module: Module, scop: Scop, orders: Iterable[Order]) -> Plan:
    dependences, refusal = Dependences(scop), None
    for order in orders:
        forbidding = dependences.forbidding(order)
        if forbidding is None:
            return Plan(scop, order, needs_distinct_arrays=True)
        refusal = refusal or NotModelledError(forbidding.describe(module), forbidding.second.op)
    if refusal:
        raise refusal
    for statement in scop.statements:
        if statement.obstacle and any(loop.header in statement.nodes for loop in _all_loops(scop)):
            reason = f"a loop in it is not affine: {statement.obstacle.reason}"
            raise NotModelledError(reason, statement.obstacle.op)
    raise NotModelledError("it holds no loop that has an effect")


def _all_loops(scop: Scop) -> Iterator[Loop]:
    return (loop for loop in scop.function.analysis(loops).loops if loop is not scop.region.loop)


def _model_for_reordering(request: Request) -> Scop:
    function, loop, operations = request.function, request.loop, request.operations
    _check_shape(request)
    for op in _ops(loop):
        if function.semantics.may_not_return(op) or intrinsic_of(op).startswith("experimental.noalias"):
            raise NotModelledError(f"the order of everything around this {op.name} matters", op)
    scop = scop_of(function, loop, operations)
    return scop if can_check_overlap(scop) else scop_of(function, loop, operations, may_assume=False)


def _ops(loop: Loop) -> Iterator[Op]:
    return (op for node in loop.nodes for op in node.block.ops if not is_debug(op))


def _check_shape(request: Request) -> None:
    """New code can stand in only for a nest that is entered by plain branches and left in one way."""
    loop, module = request.loop, request.module
    assert isinstance(module, LLVMModule)
    addressed = {
        a.block for a in module.block_addresses() if symbol_of(a.function) == request.function.symbol
    }
    for node in loop.nodes:
        if addressed and canonical(node.block.name) in addressed:
            raise NotModelledError(f"a blockaddress names {node.block.name}", loop_op(loop))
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
    targets = {target for _, target in loop.exits}
    if len(targets) != 1:
        raise NotModelledError("it does not lead to exactly one block", loop_op(loop))
    target = targets.pop()
    for merge in target.merges:
        if (
            len(
                {
                    v
                    for v, source in zip(merge.incoming, target.predecessors, strict=True)
                    if source in loop.nodes
                }
            )
            > 1
        ):
            raise NotModelledError(f"{merge.value.name} depends on which exit is taken", loop_op(loop))

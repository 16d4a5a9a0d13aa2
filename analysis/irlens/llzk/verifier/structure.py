"""Verifies where an op stands, how blocks end, and what flows along the edges between them."""

from collections.abc import Callable, Iterator, Sequence

from irlens.flow.dominators import Dominators
from irlens.ir.core import UNKNOWN, Block, Function, Op, Region, Type, Value
from irlens.ir.flow import FlowGraph
from irlens.llzk.effects import is_understood
from irlens.llzk.form import form_of
from irlens.llzk.ops.spec import BROKEN, Ending
from irlens.llzk.region_branch import edges_of, forwarded, successors
from irlens.llzk.types import ArrayType, spell_all
from irlens.llzk.verifier.context import Context
from irlens.llzk.verifier.violations import Violation, Violations, counted, invalid, mismatch

_STRUCT_CONTENT = ("struct.member", "function.def")
_NOT_IN_EXPRESSIONS = ("function.call", "global.read", "global.write")


def verify_placement(op: Op) -> Violations:
    spec, parent = form_of(op).spec, op.parent
    if spec.is_opaque or parent.form.spec.is_opaque:
        return
    if parent.name == "struct.def" and spec.name not in _STRUCT_CONTENT:
        yield invalid(f"a struct holds only members and functions, not {spec.name}")
    if spec.parents and parent.name not in spec.parents:
        yield invalid(f"{spec.name} belongs directly in {' or '.join(spec.parents)}, not in {parent.name}")
    if spec.within and not _is_within(op, spec.within):
        yield invalid(f"{spec.name} belongs inside {spec.within}")
    if spec.name in _NOT_IN_EXPRESSIONS and op.block.function.name == "poly.expr":
        yield invalid(f"an expression is computed from parameters alone, and cannot hold {spec.name}")
    if spec.is_terminator and op is not op.block.ops[-1] and op.block.ops[-1].form.spec is not BROKEN:
        yield invalid(f"{spec.name} ends its block, but more ops follow it")


def has_placement_rule(op: Op) -> bool:
    spec = form_of(op).spec
    return bool(spec.parents or spec.within or spec.is_terminator) or spec.name in _NOT_IN_EXPRESSIONS


def _is_within(op: Op, name: str) -> bool:
    while not isinstance(op, Function):
        op = op.parent
        if op.name == name or op.form.spec.is_opaque:
            return True
    return name == "verif.contract" and "function.allow_verif_ops" in op.attributes


def _written_regions(op: Op) -> Sequence[Region]:
    """The generic form gives an `scf.if` without `else` an empty second region."""
    first, *more = op.regions[-1].blocks
    is_absent = op.name == "scf.if" and len(op.regions) == 2 and not (first.ops or first.name or more)
    return op.regions[:1] if is_absent and form_of(op).is_generic else op.regions


def verify_ending(op: Op) -> Iterator[tuple[Op, Violation]]:
    """Each with the op at which it shows."""
    form = form_of(op)
    if form.spec.ending is Ending.NONE or (form.spec.ending is Ending.IMPLIED and not form.is_generic):
        return
    for block in (block for region in _written_regions(op) for block in region.blocks):
        if not block.ops:
            yield op, invalid(f"a block of {op.name} is empty, but needs a terminator")
        elif not any(inner.form.spec.is_terminator or inner.form.spec.is_opaque for inner in block.ops[::-1]):
            yield block.ops[-1], invalid(f"this block of {op.name} needs a terminator after this op")


def verify_region(op: Op, context: Context) -> Violations:
    regions = _written_regions(op)
    if not form_of(op).spec.has_many_blocks and any(len(region.blocks) > 1 for region in regions):
        yield invalid(f"a region of {op.name} has only one block")
    if op.name == "scf.if" and op.results and len(regions) < 2:
        yield invalid("an scf.if with results needs an `else`")
    for region in regions:
        arguments, terminator, passed = _signature(op, region)
        given = _types(region.blocks[0].arguments)
        yield from _verify_list(f"this {op.name}'s region must take", arguments, given, context)
        for block in region.blocks if terminator else ():
            yield from _verify_exit(op, block, terminator, passed, context)


def _signature(op: Op, region: Region) -> tuple[Sequence[Type], str, Sequence[Type]]:
    """What a region takes; and which terminator hands back what, where that is the op's to say."""
    operands, results = op.form.operand_types, op.form.result_types
    match op.name:
        case "function.def" | "verif.contract":
            return op.attributes["function_type"].inputs, "", ()
        case "verif.invariant":
            return op.attributes["loop_arg_types"], "", ()
        case "bool.forall" | "bool.exists":
            assert isinstance(operands[0], ArrayType)
            return [operands[0].indexed(1)], "", ()
    taken, terminator, passed = list(operands[:1] if op.name == "scf.for" else ()), "", results
    for edges in edges_of(op):
        types = results if op in edges.targets else operands
        taken += types if region in edges.targets else ()
        if region in edges.sources:
            terminator, passed = edges.terminator, types
    return taken, terminator, passed


def _verify_exit(
    op: Op, block: Block, terminator: str, wanted: Sequence[Type], context: Context
) -> Violations:
    last = next((i for i in reversed(block.ops) if i.form.spec.is_terminator or i.form.spec.is_opaque), None)
    if last is None:
        if wanted and form_of(op).spec.ending is Ending.IMPLIED and not form_of(op).is_generic:
            yield mismatch(f"each region must end in an scf.yield of {spell_all(wanted, context.describe)}")
    elif is_understood(last) and op.name in form_of(last).spec.parents:
        if last.name != terminator:
            yield invalid(f"this region of {op.name} must end in {terminator}, not {last.name}")
        passed = _types(forwarded(last))
        yield from _verify_list(f"the {terminator} of this {op.name} must pass", wanted, passed, context)


def _types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def _verify_list(demand: str, wanted: Sequence[Type], given: Sequence[Type], context: Context) -> Violations:
    if list(wanted) != list(given) and UNKNOWN not in (*wanted, *given):
        yield mismatch(
            f"{demand} {spell_all(wanted, context.describe)}, not {spell_all(given, context.describe)}"
        )


def _branch(op: Op, context: Context) -> Violations:
    for label, passed in successors(op):
        if label is op.block.region.blocks[0]:
            yield invalid(f"{label.name} is the entry block, to which nothing may branch")
        if label.start != op.start and is_understood(op):  # or else it has its error
            yield from _verify_list(f"{label.name} takes", _types(label.arguments), _types(passed), context)


def _length(op: Op, context: Context) -> Violations:
    array, constant = op.form.operand_types[0], op.operands[1].owner
    if isinstance(constant, Op) and constant.name == "arith.constant" and form_of(constant).is_sound:
        assert isinstance(array, ArrayType)
        dimension, rank = constant.attributes["value"], len(array.dimensions)
        if isinstance(dimension, int) and not 0 <= dimension < rank:
            yield invalid(f"the array has {counted(rank, 'dimension')}, so none has the number {dimension}")


OP_CHECKS: dict[str, Callable[[Op, Context], Violations]] = {
    "cf.br": _branch,
    "cf.cond_br": _branch,
    "cf.switch": _branch,
    "array.len": _length,
}


def undominated_uses(region: Region) -> Iterator[tuple[Op, Value]]:
    """In a region of several blocks, the uses that some path reaches without passing the definition."""
    graph = FlowGraph()
    nodes = {block: graph.add_node(block.name, block) for block in region.blocks}
    for block, node in nodes.items():
        for label in (label for op in block.ops for label in op.labels if label in nodes):
            graph.add_edge(node, nodes[label])
    dominators = Dominators(graph)
    for block, node in nodes.items():
        for op in (inner for outer in block.ops for inner in (outer, *outer.walk())):
            for value in op.operands if form_of(op).is_sound else ():
                home = value.owner.block if isinstance(value.owner, Op) else value.owner
                if home in nodes and not dominators.dominates(nodes[home], node):
                    yield op, value

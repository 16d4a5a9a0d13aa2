"""Brute-force evaluation of a short loop whose inputs are all constants."""

from collections.abc import Callable, Iterator, Sequence

from irlens.flow.arithmetic import evaluate
from irlens.flow.loops import Loop
from irlens.ir.core import Value
from irlens.ir.flow import FlowGraph
from irlens.ir.semantics import Computation, Domain, Operator, Semantics
from irlens.scev.expressions import MAX_BITS, Expr
from irlens.scev.ranges import known_value

MAX_ITERATIONS = 300
_MAX_VALUES = 40


def entry_and_backedge(value: Value, loop: Loop, graph: FlowGraph) -> tuple[Value, Value] | None:
    """What a merge at the loop's header starts as, and what it becomes; None if either varies by edge."""
    node, merge = graph.merges[value]
    edges = list(zip(node.predecessors, merge.incoming, strict=True))
    starts = {incoming for source, incoming in edges if source not in loop.nodes}
    updates = {incoming for source, incoming in edges if source in loop.nodes}
    return (starts.pop(), updates.pop()) if len(starts) == len(updates) == 1 else None


def simulate(
    goal: Value, loop: Loop, graph: FlowGraph, semantics: Semantics, expression_of: Callable[[Value], Expr]
) -> Iterator[int]:
    """The value in the first iterations, as many as can be worked out."""
    numbers: dict[Value, int] = {}
    updates: dict[Value, Value] = {}
    steps: dict[Value, tuple[Computation, Domain, Domain]] = {}
    needed = [goal]
    for value in needed:
        node, domain = graph.defining_node(value), semantics.domain(value.type)
        if domain is None or domain.bits > MAX_BITS or len(needed) > _MAX_VALUES:
            return
        inputs: Sequence[Value] = ()
        if node is loop.header and value in graph.merges:
            edges = entry_and_backedge(value, loop, graph)
            if edges is None or (start := known_value(expression_of(edges[0]))) is None:
                return
            numbers[value], updates[value], inputs = start, edges[1], edges[1:]
        elif (number := known_value(expression_of(value))) is not None:
            numbers[value] = number
        elif node in loop.nodes and (found := _computation(value, graph, semantics)) and found.operands:
            inputs, source = found.operands, semantics.domain(found.operands[-1].type)
            if source is None:
                return
            steps[value] = found, source, domain
        else:
            return
        needed += [operand for operand in inputs if operand not in needed]
    yield from _run(goal, numbers, updates, steps)


def _computation(value: Value, graph: FlowGraph, semantics: Semantics) -> Computation | None:
    if value in graph.merges:
        incoming = graph.merges[value][1].incoming
        return Computation(Operator.COPY, incoming) if len(incoming) == 1 else None
    return semantics.computation_of(value)


def _is_poison(computation: Computation, inputs: Sequence[int], domain: Domain) -> bool:
    promises = {"U": computation.no_unsigned_wrap, "S": computation.no_signed_wrap}
    checks = (
        Operator.__members__.get(f"{sign}{computation.operator.name}_WRAPS")
        for sign in promises
        if promises[sign]
    )
    return any(evaluate(check, inputs, domain, Domain.integer(1)) for check in checks if check)


def _run(
    goal: Value,
    fixed: dict[Value, int],
    updates: dict[Value, Value],
    steps: dict[Value, tuple[Computation, Domain, Domain]],
) -> Iterator[int]:
    order: list[Value] = []
    for _ in steps:
        ready = [v for v in steps if all(o in fixed or o in order for o in steps[v][0].operands)]
        order += [value for value in ready if value not in order]
    if len(order) < len(steps):
        return
    for _ in range(MAX_ITERATIONS):
        numbers: dict[Value, int] = dict(fixed)
        for value in order:
            computation, source, domain = steps[value]
            if all(operand in numbers for operand in computation.operands):
                inputs = [numbers[operand] for operand in computation.operands]
                result = evaluate(computation.operator, inputs, source, domain)
                if result is not None and not _is_poison(computation, inputs, source):
                    numbers[value] = result
        if goal not in numbers:
            return
        yield numbers[goal]
        if any(update not in numbers for update in updates.values()):
            return
        fixed = fixed | {merge: numbers[update] for merge, update in updates.items()}

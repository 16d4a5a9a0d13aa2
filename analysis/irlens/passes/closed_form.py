"""Exit value rewriting, as in LLVM's IndVarSimplify: a value used after its loop becomes its closed form.

    %sum = phi i32 [ 0, %entry ], [ %more, %loop ]           %more.closed = mul i32 %n, 3
    %more = add i32 %sum, 3                            →     ret i32 %more.closed
    ...
    ret i32 %more

The loop stays, since it may have other effects, or never end.
"""

from collections.abc import Iterable
from functools import partial

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op, Value, users
from irlens.ir.flow import Node
from irlens.passes.expander import Expander, ExpansionError
from irlens.passes.registry import Action, DeclinedError, Pass, Rewrite
from irlens.passes.rewriter import Point, Rewriter, after, before
from irlens.scev import Expr, ScalarEvolution, Unknown, apply, scalar_evolution
from irlens.workspace.document import Document

TITLE = "Replace with closed form"


class _LateUse(NamedTuple):
    """A use of `value` after `loop`, the outermost one that has ended by then."""

    value: Value
    loop: Loop
    node: Node
    op: Op | None
    """The op in `node` that the closed form must precede; None for the node's start."""
    replaced: Value | tuple[Op, int]
    """A value that only hands `value` out of the loop, or else an operand."""


def _actions(document: Document, offset: int) -> Iterable[Action]:
    function, chosen = _values_at(document, offset)
    for position, value in enumerate(chosen):
        if function and (uses := _late_uses(function, value)):
            evolution = function.analysis(scalar_evolution)
            title = TITLE if len(chosen) == 1 else f"{TITLE}: {value.name}"
            rewrite = partial(_rewrite, offset=offset, position=position)
            if any(evolution.value_after(use.value, use.loop) for use in uses):
                yield Action(title, rewrite)
            elif evolution.of(uses[0].value).loops and not evolution.count(uses[0].loop).exact:
                yield Action(title, rewrite, "it is not known how often the loop runs")


def _values_at(document: Document, offset: int) -> tuple[Function | None, list[Value]]:
    """The value that is named at an offset, or else the results of the op there."""
    module = document.module
    function, op = module.function_at(offset), module.op_at(offset)
    if function is None or op is None or function.has_errors:
        return None, []
    for span, target, _ in module.occurrences(op):
        if span.touches(offset) and isinstance(target, Value):
            is_group = target in op.results and "#" in target.name
            return function, list(op.results) if is_group else [target]
    return function, list(op.results) if any(span.touches(offset) for span in module.own_spans(op)) else []


def _late_uses(function: Function, value: Value) -> list[_LateUse]:
    graph = function.flow
    home = graph.defining_node(value)
    if home is None or not function.analysis(loops).loops or function.semantics.domain(value.type) is None:
        return []
    if handed_out := _handing_out(function, value):
        return [handed_out] if value in function.analysis(users) else []
    found = []
    for user in dict.fromkeys(function.analysis(users).get(value, ())):
        merged = [result for result in user.results if result in graph.merges and not user.regions]
        if merged and (handed_out := _handing_out(function, merged[0])):
            found.append(handed_out)
        elif node := graph.merges[merged[0]][0] if merged else graph.node_of.get(user):
            loop = _outermost_left(function, home, node)
            for position in (p for p, operand in enumerate(user.operands) if loop and operand is value):
                # A phi's operand is computed at the end of the block that it comes from.
                source = (
                    next(n for n in node.predecessors if n.block is user.labels[position]) if merged else node
                )
                assert loop
                found.append(
                    _LateUse(value, loop, source, source.ops[-1] if merged else user, (user, position))
                )
    return found


def _handing_out(function: Function, value: Value) -> _LateUse | None:
    """For a loop's result, or a phi that takes one value from a loop."""
    if value not in function.flow.merges:
        return None
    node, merge = function.flow.merges[value]
    left = {_outermost_left(function, source, node) for source in node.predecessors}
    loop = left.pop() if len(left) == len(set(merge.incoming)) == 1 else None
    return _LateUse(merge.incoming[0], loop, node, None, value) if loop else None


def _outermost_left(function: Function, source: Node, target: Node) -> Loop | None:
    left, loop = None, function.analysis(loops).loop_of.get(source)
    while loop and target not in loop.nodes:
        left, loop = loop, loop.parent
    return left


def _rewrite(document: Document, offset: int, position: int) -> Rewrite:
    function, chosen = _values_at(document, offset)
    assert function
    evolution, rewriter = function.analysis(scalar_evolution), Rewriter(document.module)
    uses = _late_uses(function, chosen[position])
    ranks = {node: rank for rank, node in enumerate(function.flow.reverse_postorder)}
    done: list[tuple[_LateUse, Value]] = []
    for use in sorted(uses, key=lambda use: (ranks.get(use.node, 0), use.op.start if use.op else -1)):
        closed = evolution.value_after(use.value, use.loop)
        if closed is None or use.node not in ranks:
            continue
        dominates = evolution.pool.dominators.dominates
        earlier = (new for other, new in done if other.loop is use.loop and dominates(other.node, use.node))
        done.append(
            (use, next(earlier, None) or _expand(rewriter, evolution, document.language, use, closed))
        )
    if not done:
        raise DeclinedError(f"{chosen[position].name} has no closed form")
    # A closed form may be a phi that is replaced itself, so later uses go first.
    for use, new in reversed(done):
        _replace(rewriter, use.replaced, new)
    return Rewrite(rewriter.finish())


def _expand(
    rewriter: Rewriter, evolution: ScalarEvolution, language: str, use: _LateUse, closed: Expr
) -> Value:
    point, frozen = _point(use), dict[Value, Value]()
    expander = Expander(rewriter, evolution, language, use.node, use.op, frozen)
    named = use.replaced if isinstance(use.replaced, Value) else use.value
    try:
        for unknown in _harmless_poison(evolution, use, closed):
            frozen[unknown.value] = expander.frozen(unknown, point)
        return expander.expand(closed, point, f"{named.name}.closed", use.value.type)
    except ExpansionError as error:
        raise DeclinedError(f"the closed form of {named.name} cannot be written: {error}") from None


def _harmless_poison(evolution: ScalarEvolution, use: _LateUse, closed: Expr) -> list[Unknown]:
    """A step that is poison does no harm in a loop that never takes it, but would in the closed form."""
    expr, count = evolution.of(use.value), evolution.count(use.loop).exact
    first = apply(expr, {loop: expr.constant(0) for loop in expr.loops if use.loop.encloses(loop)})
    needed = first.unknowns | (count.unknowns if count else frozenset())
    return sorted((u for u in closed.unknowns - needed if u.may_be_poison), key=lambda unknown: unknown.order)


def _point(use: _LateUse) -> Point:
    if use.op is None and (structured := use.loop.header.loop_op):
        return after(structured)
    return before(use.op or use.node.ops[0])


def _replace(rewriter: Rewriter, replaced: Value | tuple[Op, int], new: Value) -> None:
    if isinstance(replaced, tuple):
        rewriter.set_operand(*replaced, new)
        return
    rewriter.replace_uses(replaced, new)
    if isinstance(replaced.owner, Op) and not replaced.owner.regions:
        rewriter.erase(replaced.owner)


PASS = Pass(
    "closed-form",
    "Replaces a value that is used after its loop by its closed form.",
    ("llzk", "llvm"),
    None,
    _actions,
)

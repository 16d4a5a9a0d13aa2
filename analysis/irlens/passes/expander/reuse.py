"""Available values: those that dominate an insertion point, and so may be reused there."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from irlens.ir.core import Block, Op, Region, Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Computation
from irlens.scev import Add, Expr, Mul, ScalarEvolution, Unknown, Wrap, wrap_flags

_MAX_CANDIDATES = 2000
_MAX_OPERANDS = 32


class AvailableValues:
    """A place in the function as it was analysed: in `node`, ahead of `op`, or at its start."""

    def __init__(self, evolution: ScalarEvolution, node: Node, op: Op | None) -> None:
        self._evolution = evolution
        self._graph = evolution.graph
        self.node = node
        self._earlier = dict.fromkeys(node.ops[: node.ops.index(op)] if op in node.ops else [])
        self._regions: set[Region] = set()
        block = node.block
        while block.region not in self._regions and block.region.op is not evolution.function:
            self._regions.add(block.region)
            block = block.region.op.block
        self._regions.add(block.region)

    def can_use(self, value: Value) -> bool:
        owner = value.owner
        if owner is None or self._graph.defining_node(value) is None:
            return bool(value.name)
        region = (owner if isinstance(owner, Block) else owner.block).region
        return bool(value.name) and region in self._regions and self.comes_after(value)

    def comes_after(self, value: Value) -> bool:
        """Whether the value has been computed by then, although it may be out of scope."""
        node, owner = self._graph.defining_node(value), value.owner
        if node is None:
            return False
        if node is self.node:
            return value in self._graph.merges or owner in self._earlier
        return self._evolution.pool.dominators.dominates(node, self.node)

    def existing(self, expr: Expr) -> Value | None:
        """A value that equals the expression, and is poison only if one of its unknowns is."""
        return next((value for value in self._by_expression.get(expr, ()) if self._is_faithful(value)), None)

    @cached_property
    def _by_expression(self) -> dict[Expr, list[Value]]:
        found: dict[Expr, list[Value]] = {}
        for value in islice(filter(self.can_use, self._dominating_values()), _MAX_CANDIDATES):
            found.setdefault(self._evolution.of(value), []).append(value)
        return found

    def _dominating_values(self) -> Iterator[Value]:
        """The nearest first, and none from a loop that has ended."""
        node: Node | None = self.node
        while node:
            loop = self._evolution.forest.loop_of.get(node)
            if loop is None or self.node in loop.nodes:
                ops = list(self._earlier) if node is self.node else node.ops
                yield from (result for op in reversed(ops) for result in op.results)
                yield from (merge.value for merge in node.merges if not self._is_loop_result(node))
            node = self._evolution.pool.dominators.parent.get(node)

    def _is_loop_result(self, node: Node) -> bool:
        """Whether the node's merges come straight from a loop, which new code there is meant to replace."""
        loops = map(self._evolution.forest.loop_of.get, node.predecessors)
        return node is self.node and any(loop and node not in loop.nodes for loop in loops)

    def _is_faithful(self, value: Value) -> bool:
        evolution, semantics = self._evolution, self._evolution.function.semantics
        allowed, parts = evolution.of(value).unknowns, [value]
        for part in parts:
            expr = evolution.of(part)
            if len(parts) > _MAX_OPERANDS or any(u.may_be_poison for u in expr.unknowns - allowed):
                return False
            if isinstance(expr, Unknown) and expr.value is part:
                continue
            if part in self._graph.merges:
                node, merge = self._graph.merges[part]
                loop = evolution.forest.loop_of.get(node)
                parts += [] if loop and loop.header is node else merge.incoming
            elif isinstance(part.owner, Op) and semantics.constant(part) is None:
                computation = semantics.computation(part.owner)
                if computation is None or not self._cannot_make_poison(computation, expr):
                    return False
                parts += computation.operands
        return True

    def _cannot_make_poison(self, computation: Computation, expr: Expr) -> bool:
        if computation.is_exact:
            return False
        promised = Wrap.promised_by(computation)
        if not promised:
            return True
        operands = set(map(self._evolution.of, computation.operands))
        return isinstance(expr, Add | Mul) and operands == set(expr.operands) and promised in wrap_flags(expr)

"""SSA dominance: each definition dominates its uses, and each phi agrees with the edges into its block."""

from collections import Counter
from collections.abc import Hashable, Set
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from irlens.flow.dominators import Dominators, dominators
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.form import Role
from irlens.llvm.constants import IntConstant
from irlens.llvm.reporter import Reporter

if TYPE_CHECKING:
    from irlens.llvm.forms import LLVMForm


class DominanceVerifier:
    def __init__(self, function: Function, report: Reporter, doubtful: Set[Value | Block]) -> None:
        self._function = function
        self._report = report
        self._entry = function.regions[0].blocks[0]
        self._reported: set[Hashable] = set(doubtful)

    def _is_new(self, mistake: Hashable) -> bool:
        is_new = mistake not in self._reported
        self._reported.add(mistake)
        return is_new

    # Most functions are checked without any of these.

    @cached_property
    def _nodes(self) -> dict[Block, Node]:
        return {node.block: node for node in self._function.flow.nodes}

    @cached_property
    def _dominators(self) -> Dominators:
        return self._function.analysis(dominators)

    @cached_property
    def _previous(self) -> dict[Op, Op]:
        return {op: ahead for block in self._function.blocks() for ahead, op in pairwise(block.ops)}

    def uses_in(self, block: Block) -> None:
        entry = self._entry
        for op in block.ops:
            for value in op.operands:
                owner = value.owner
                if type(owner) is Op:
                    is_above = owner.block is block or (owner.block is entry and not owner.labels)
                    if not is_above or owner.start >= op.start:
                        self._distant_use(op, value, owner)

    def _distant_use(self, op: Op, value: Value, definition: Op) -> None:
        if op.form.spec.name == "phi" or op.form.spec.is_opaque:
            return
        node = self._nodes[op.block]
        if definition.block is op.block:
            # A phi below its use has its own report.
            is_available = definition.name == "phi" or not self._dominators.is_reachable(node)
        else:
            is_available = self._reaches_end_of(definition, node)
        if not is_available:
            wrapped = cast("LLVMForm", op.form).wrapped_positions
            for position, operand in enumerate(op.operands):
                if operand is value and position not in wrapped:
                    self._unavailable(op, position, definition)

    def _reaches_end_of(self, definition: Op, node: Node) -> bool:
        home, dominates = self._nodes[definition.block], self._dominators.dominates
        if definition.form.spec.name != "invoke" or not self._dominators.is_reachable(node):
            return dominates(home, node)
        # The result exists only along the normal edge.
        normal = self._nodes[definition.labels[0]]
        others = list(normal.predecessors)
        others.remove(home)
        return dominates(normal, node) and all(dominates(normal, other) for other in others)

    def _unavailable(self, op: Op, position: int, definition: Op) -> None:
        value, report = op.operands[position], self._report
        if not self._is_new(value):
            return
        if op.name == "phi":
            problem = f"is not defined on every path through {op.labels[position].name}"
        elif definition is op:
            problem = "is used in its own definition, which only a phi may do"
        elif definition.block is op.block:
            problem = "is used before it is defined"
        else:
            problem = "is not defined on every path to this use"
        span = report.hole_span(op, Role.OPERAND, position)
        report.add("invalid-op", span, f"{value.name} {problem}", report.defined_here(value))

    def phi(self, op: Op) -> None:
        ahead = None if op is op.block.ops[0] else self._previous[op]
        if ahead and ahead.name != "phi" and not ahead.form.spec.is_opaque:
            self._report.invalid(op, "a phi must come before every other instruction of its block")
        if not self._report.is_flow_sound:
            return
        sources = [node.block for node in self._nodes[op.block].predecessors]
        if sorted(map(id, sources)) == sorted(map(id, op.labels)):
            self._incoming_values(op)
        # Phis that agree with each other and not with the edges show one mistake, in a branch.
        elif self._is_new((op.block, frozenset(op.labels))):
            self._wrong_blocks(op, Counter(sources), Counter(op.labels))

    def _wrong_blocks(self, op: Op, edges: Counter[Block], listed: Counter[Block]) -> None:
        report = self._report
        missing = ", ".join([block.name for block in edges if block not in listed][:5])
        if stranger := next((block for block in listed if block not in edges), None):
            message = f"{stranger.name} is not a predecessor of {op.block.name}"
            message += f"; there is no value for {missing}" if missing else ""
            report.add("invalid-op", report.hole_span(op, Role.LABEL, op.labels.index(stranger)), message)
        elif missing:
            report.invalid(op, f"this phi has no value for the predecessor {missing}")
        else:
            block = next(block for block in edges if edges[block] != listed[block])
            counts = f"{edges[block]}, not {listed[block]}"
            report.invalid(op, f"this phi must list {block.name} once per edge from it: {counts}")

    def _incoming_values(self, op: Op) -> None:
        seen: dict[Block, Value] = {}
        for position, (value, block) in enumerate(zip(op.operands, op.labels, strict=True)):
            if _surely_differ(seen.setdefault(block, value), value):
                message = f"this phi gives two different values for {block.name}"
                self._report.add("invalid-op", self._report.hole_span(op, Role.LABEL, position), message)
            owner = value.owner
            if isinstance(owner, Op):
                is_normal_edge = owner.block is block and owner.labels and owner.labels[0] is op.block
                if not is_normal_edge and not self._reaches_end_of(owner, self._nodes[block]):
                    self._unavailable(op, position, owner)


def _surely_differ(first: Value, second: Value) -> bool:
    """Floats, aggregates and expressions have several spellings, and an undefined name has its own report."""
    if first is second:
        return False
    pair = first, second
    return any(value.owner for value in pair) or all(isinstance(value, IntConstant) for value in pair)

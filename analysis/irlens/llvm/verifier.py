"""The rules that take more than one instruction to check. Those of a single one are checked as it is read."""

from collections import Counter
from collections.abc import Callable, Set
from functools import cached_property
from typing import cast

from irlens.flow.dominators import dominators
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.form import Role
from irlens.llvm.constants import IntConstant, Null, Poison
from irlens.llvm.forms import LLVMForm
from irlens.llvm.report import Report
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import VOID, agree

_PADS = frozenset({"landingpad", "catchpad", "cleanuppad", "catchswitch"})


def verify(function: Function, report: Report, doubtful: Set[Value | Block]) -> None:
    _Verifier(function, report, doubtful).run()


class _Verifier:
    def __init__(self, function: Function, report: Report, doubtful: Set[Value | Block]) -> None:
        self._function = function
        self._report = report
        self._blocks = function.regions[0].blocks
        self._excused = set(doubtful)
        """Values that need no further report."""
        self._has_personality = (
            not function.attributes or "personality" in function.attributes["function_attributes"]
        )

    def run(self) -> None:
        if any(block.ops and block.ops[-1].form.spec.is_opaque for block in self._blocks):
            self._report.is_flow_sound = False
        entry = self._blocks[0]
        for block in self._blocks:
            for op in block.ops:
                name = op.form.spec.name
                if name in _RULES:
                    _RULES[name](self, op)
                if op.labels and name != "phi":
                    self._edges(op)
                for value in op.operands:
                    owner = value.owner
                    if type(owner) is Op and (
                        owner.start >= op.start
                        or (owner.block is not block and (owner.block is not entry or owner.labels))
                    ):
                        self._use(op, value, owner)

    @cached_property
    def _nodes(self) -> dict[Block, Node]:
        return {node.block: node for node in self._function.flow.nodes}

    @cached_property
    def _dominates(self) -> Callable[[Node, Node], bool]:
        return self._function.analysis(dominators).dominates

    def _use(self, op: Op, value: Value, definition: Op) -> None:
        """A use that does not plainly follow its definition."""
        if op.name == "phi" or op.form.spec.is_opaque or not self._report.is_flow_sound:
            return
        node = self._nodes[op.block]
        if definition.block is op.block:
            is_available = not self._function.analysis(dominators).is_reachable(node)
        else:
            is_available = self._reaches_end_of(definition, node)
        if not is_available:
            wrapped = cast("LLVMForm", op.form).wrapped_positions
            for position, operand in enumerate(op.operands):
                if operand is value and position not in wrapped:
                    self._unavailable(op, position, definition)

    def _reaches_end_of(self, definition: Op, node: Node) -> bool:
        home = self._nodes[definition.block]
        if definition.name != "invoke" or not self._function.analysis(dominators).is_reachable(node):
            return self._dominates(home, node)
        # The result exists only along the normal edge.
        normal = self._nodes[definition.labels[0]]
        others = list(normal.predecessors)
        others.remove(home)
        return self._dominates(normal, node) and all(self._dominates(normal, other) for other in others)

    def _unavailable(self, op: Op, position: int, definition: Op) -> None:
        value, report = op.operands[position], self._report
        if value in self._excused:
            return
        self._excused.add(value)
        if op.name == "phi":
            message = f"{value.name} is not defined on every path through {op.labels[position].name}"
        elif definition is op:
            message = f"{value.name} is used in its own definition, which only a phi may do"
        elif definition.block is op.block:
            message = f"{value.name} is used before it is defined"
        else:
            message = f"{value.name} is not defined on every path to this use"
        report.add(
            "invalid-op", report.hole_span(op, Role.OPERAND, position), message, report.defined_here(value)
        )

    def _edges(self, op: Op) -> None:
        if op.form.spec.is_opaque:
            return
        for position, target in enumerate(op.labels):
            if reason := self._against_edge(op, position, target):
                self._report.add("invalid-op", self._report.hole_span(op, Role.LABEL, position), reason)

    def _against_edge(self, op: Op, position: int, target: Block) -> str:
        if target is self._blocks[0]:
            return "nothing may branch to the entry block"
        first = _first_real_op(target)
        if first is None or first.form.spec.is_opaque:
            return ""
        name, found = op.form.spec.name, first.form.spec.name
        if name == "catchswitch" and (position < len(op.labels) - 1 or op.attributes["unwinds_to_caller"]):
            wanted = ["catchpad"]
        elif name in ("catchswitch", "cleanupret"):
            wanted = ["catchswitch", "cleanuppad"]
        elif name == "invoke" and position == 1:
            wanted = ["landingpad", "catchswitch", "cleanuppad"]
        else:
            return (
                f"{target.name} begins with {found}, so only an exception may enter it"
                if found in _PADS
                else ""
            )
        # A pad that is there but not first has its own report.
        is_met = any(other.name in wanted for other in target.ops)
        return "" if is_met else f"{target.name} must begin with {' or '.join(wanted)}"

    @cached_property
    def _predecessors(self) -> dict[Block, Counter[Block]]:
        nodes = self._function.flow.nodes
        return {node.block: Counter([source.block for source in node.predecessors]) for node in nodes}

    @cached_property
    def _previous(self) -> dict[Op, Op]:
        return {
            op: ahead for block in self._blocks for ahead, op in zip(block.ops, block.ops[1:], strict=False)
        }

    def _phi(self, op: Op) -> None:
        ahead = self._previous.get(op) if op is not op.block.ops[0] else None
        if ahead and ahead.name != "phi" and not ahead.form.spec.is_opaque:
            self._report.invalid(op, "a phi must come before every other instruction of its block")
        if self._report.is_flow_sound and self._lists_predecessors(op):
            self._incoming_values(op)

    def _lists_predecessors(self, op: Op) -> bool:
        report, edges, listed = self._report, self._predecessors[op.block], Counter(op.labels)
        if dict(edges) == dict(listed):
            return True
        if not self._is_first_report(op.block, frozenset(listed.items())):
            return False
        missing = ", ".join(block.name for block in edges if block not in listed)
        if stranger := next((block for block in listed if block not in edges), None):
            message = f"{stranger.name} is not a predecessor of {op.block.name}"
            span = report.hole_span(op, Role.LABEL, op.labels.index(stranger))
            report.add(
                "invalid-op", span, f"{message}; there is no value for {missing}" if missing else message
            )
        elif missing:
            report.invalid(op, f"this phi has no value for the predecessor {missing}")
        else:
            block = next(block for block in edges if edges[block] != listed[block])
            report.invalid(
                op,
                f"this phi must list {block.name} once per edge from it: {edges[block]}, not {listed[block]}",
            )
        return False

    @cached_property
    def _reported_lists(self) -> set[object]:
        return set()

    def _is_first_report(self, *mistake: object) -> bool:
        """Phis that agree with each other and not with the edges show one mistake, in a branch."""
        is_new = mistake not in self._reported_lists
        self._reported_lists.add(mistake)
        return is_new

    def _incoming_values(self, op: Op) -> None:
        seen: dict[Block, Value] = {}
        for position, (value, block) in enumerate(zip(op.operands, op.labels, strict=True)):
            if seen.setdefault(block, value).name != value.name and not _may_be_equal(seen[block], value):
                message = f"this phi gives two different values for {block.name}"
                self._report.add("invalid-op", self._report.hole_span(op, Role.LABEL, position), message)
            owner = value.owner
            if isinstance(owner, Op):
                is_normal_edge = (
                    owner.name == "invoke" and owner.block is block and owner.labels[0] is op.block
                )
                if not is_normal_edge and not self._reaches_end_of(owner, self._nodes[block]):
                    self._unavailable(op, position, owner)

    def _return(self, op: Op) -> None:
        if type := self._function.attributes.get("function_type"):
            found = op.form.operand_types[0] if op.operands else VOID
            if not agree(found, type.result):
                message = f"the function returns {type.result}, not {found}"
                self._report.add("type-mismatch", self._report.op_span(op), message)

    def _needs_personality(self, op: Op) -> None:
        if not self._has_personality:
            self._has_personality = True
            self._report.invalid(op, f"a function with {op.name} needs a `personality`")

    def _pad(self, op: Op) -> None:
        self._needs_personality(op)
        first = _first_real_op(op.block)
        if first is not op and first and not first.form.spec.is_opaque:
            self._report.invalid(op, f"only phis may come before {op.name} in its block")
        elif op.block is self._blocks[0]:
            self._report.invalid(op, f"the entry block cannot begin with {op.name}")
        if op.name == "catchpad":
            self._parent(op, "catchswitch")
        elif op.name != "landingpad" and not isinstance(op.operands[0], Null):
            self._parent(op, "catchpad", "cleanuppad")

    def _parent(self, op: Op, *wanted: str) -> None:
        value = op.operands[0]
        owner = value.owner
        is_unknown = (owner is None and 0 not in op.form.constants) or not agree(
            value.type, op.form.operand_types[0]
        )
        if not is_unknown and not (
            isinstance(owner, Op) and (owner.name in wanted or owner.form.spec.is_opaque)
        ):
            message = f"{value.name} must be a {' or '.join(wanted)}"
            self._report.add("invalid-op", self._report.hole_span(op, Role.OPERAND), message)

    def _call(self, op: Op) -> None:
        facts = op.form.attributes
        if "musttail" in facts["flags"]:
            self._must_tail(op)
        # LLVM 22 dropped the size, and with it markers on anything but a whole alloca.
        if facts["intrinsic"].startswith("lifetime.") and len(op.operands) == 2:
            value = op.operands[1]
            owner = value.owner
            is_alloca = isinstance(owner, Op) and (owner.name == "alloca" or owner.form.spec.is_opaque)
            if not (is_alloca or isinstance(value, Poison) or (owner is None and 1 not in op.form.constants)):
                message = "a lifetime marker takes an alloca"
                self._report.add("invalid-op", self._report.hole_span(op, Role.OPERAND, 1), message)

    def _must_tail(self, op: Op) -> None:
        ops = op.block.ops
        rest = [
            other for other in ops[ops.index(op) + 1 :] if other.name != "bitcast" and not is_debug(other)
        ]
        if rest and rest[0].name != "ret" and not rest[0].form.spec.is_opaque:
            self._report.invalid(op, "a musttail call must be followed by ret")


_RULES: dict[str, Callable[[_Verifier, Op], None]] = {
    "phi": _Verifier._phi,
    "ret": _Verifier._return,
    "call": _Verifier._call,
    "resume": _Verifier._needs_personality,
    "catchret": lambda verifier, op: verifier._parent(op, "catchpad"),
    "cleanupret": lambda verifier, op: verifier._parent(op, "cleanuppad"),
    **dict.fromkeys(_PADS, _Verifier._pad),
}


def _first_real_op(block: Block) -> Op | None:
    for op in block.ops:
        name = op.form.spec.name
        if name != "phi" and name[0] != "#":
            return op
    return None


def _may_be_equal(first: Value, second: Value) -> bool:
    """Floats, aggregates and expressions have several spellings, and an undefined name has its own report."""
    if first.owner or second.owner:
        return False
    return not (isinstance(first, IntConstant) and isinstance(second, IntConstant))

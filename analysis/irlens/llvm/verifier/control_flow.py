"""The verifier of control flow: branch targets, returns and exception pads."""

from irlens.ir.core import Block, Function, Op, Type
from irlens.ir.form import Role
from irlens.llvm.constants import Null
from irlens.llvm.reporter import Reporter
from irlens.llvm.types import VOID, agree
from irlens.llvm.verifier.calls import may_come_from

PADS = frozenset({"landingpad", "catchpad", "cleanuppad", "catchswitch"})
UNWINDING = PADS | {"invoke", "cleanupret"}
"""In a function without these, an edge is wrong only if it leads to the entry block."""


class ControlFlowVerifier:
    def __init__(self, function: Function, report: Reporter) -> None:
        self._report = report
        self._entry = function.regions[0].blocks[0]
        self._type = function.attributes.get("function_type")
        """None if the header is broken."""
        self._exception_type: Type | None = None
        self._lacks_personality = (
            self._type and "personality" not in function.attributes["function_attributes"]
        )

    def edges(self, terminator: Op) -> None:
        for position, target in enumerate(terminator.labels):
            if reason := self._against_edge(terminator, position, target):
                self._report.is_flow_sound = False
                self._report.add(
                    "invalid-op", self._report.hole_span(terminator, Role.LABEL, position), reason
                )

    def _against_edge(self, terminator: Op, position: int, target: Block) -> str:
        if target is self._entry:
            return "nothing may branch to the entry block"
        first = _first_after_phis(target)
        if first is None or first.form.spec.is_opaque:
            return ""
        # A pad that is there but not first has its own report.
        if wanted := _pads_for(terminator, position):
            is_met = any(op.name in wanted for op in target.ops)
            return "" if is_met else f"{target.name} must begin with {' or '.join(wanted)}"
        if first.form.spec.name in PADS:
            return f"{target.name} begins with {first.name}, so only an exception may enter it"
        return ""

    def ret(self, op: Op) -> None:
        found = op.form.operand_types[0] if op.operands else VOID
        is_mistyped = op.operands and not agree(found, op.operands[0].type)
        if self._type and not agree(found, self._type.result) and not is_mistyped:
            message = f"the function returns {self._type.result}, not {found}"
            self._report.add("type-mismatch", self._report.op_span(op), message)

    def needs_personality(self, op: Op) -> None:
        if self._lacks_personality:
            self._lacks_personality = False
            self._report.invalid(op, f"a function with {op.name} needs a `personality`")

    def pad(self, op: Op) -> None:
        self.needs_personality(op)
        first = _first_after_phis(op.block)
        if first is not op and first and not first.form.spec.is_opaque:
            self._report.invalid(op, f"only phis may come before {op.name} in its block")
        elif op.block is self._entry:
            self._report.invalid(op, f"the entry block cannot begin with {op.name}")
        if op.name == "landingpad":
            self._exception_type = wanted = self._exception_type or op.form.result_types[0]
            if not agree(wanted, op.form.result_types[0]):
                self._report.invalid(op, f"each landingpad of this function must give {wanted}")
        elif op.name == "catchpad":
            self._check_parent(op, "catchswitch")
        elif not isinstance(op.operands[0], Null):
            self._check_parent(op, "catchpad", "cleanuppad")

    def funclet_return(self, op: Op) -> None:
        self._check_parent(op, "catchpad" if op.name == "catchret" else "cleanuppad")

    def _check_parent(self, op: Op, *wanted: str) -> None:
        parent = op.operands[0]
        if agree(parent.type, op.form.operand_types[0]) and not may_come_from(parent, *wanted):
            message = f"{parent.name} must be a {' or '.join(wanted)}"
            self._report.add("invalid-op", self._report.hole_span(op, Role.OPERAND), message)


def _pads_for(terminator: Op, position: int) -> tuple[str, ...]:
    """What the target of an edge may begin with, if an exception takes that edge."""
    name = terminator.form.spec.name
    if name == "invoke" and position == 1:
        return "landingpad", "catchswitch", "cleanuppad"
    if name not in ("catchswitch", "cleanupret"):
        return ()
    is_handler = position < len(terminator.labels) - 1 or terminator.attributes["unwinds_to_caller"]
    return ("catchpad",) if is_handler else ("catchswitch", "cleanuppad")


def _first_after_phis(block: Block) -> Op | None:
    for op in block.ops:
        name = op.form.spec.name
        if name != "phi" and name[0] != "#":
            return op
    return None

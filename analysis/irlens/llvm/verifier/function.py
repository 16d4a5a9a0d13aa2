"""The verifier of a function's body: the rules that take more than one instruction to check."""

from collections.abc import Callable, Set
from functools import partial

from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.form import Role
from irlens.llvm.constants import Poison
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.reporter import Reporter
from irlens.llvm.verifier.calls import check_call, is_marked, may_come_from
from irlens.llvm.verifier.control_flow import PADS, UNWINDING, ControlFlowVerifier
from irlens.llvm.verifier.dominance import DominanceVerifier
from irlens.llvm.verifier.violation import violation_of


def verify(function: Function, report: Reporter, doubtful: Set[Value | Block]) -> None:
    """Nothing is reported about where the `doubtful` values are available."""
    blocks = function.regions[0].blocks
    if any(block.ops and block.ops[-1].form.spec.is_opaque for block in blocks):
        report.is_flow_sound = False
    control = ControlFlowVerifier(function, report)
    definitions = DominanceVerifier(function, report, doubtful)
    rules: dict[str, Callable[[Op], None]] = {
        "phi": definitions.phi,
        "ret": control.ret,
        "call": partial(_call, function, report),
        "invoke": partial(_call, function, report),
        "resume": control.needs_personality,
        "catchret": control.funclet_return,
        "cleanupret": control.funclet_return,
        **dict.fromkeys(PADS, control.pad),
    }
    forms = {op.form for block in blocks for op in block.ops}
    rule_of = {form: rules[form.spec.name] for form in forms if form.spec.name in rules}
    may_unwind = any(form.spec.name in UNWINDING for form in forms)
    for block in blocks:
        last = block.ops[-1] if block.ops else None
        if last and (may_unwind or blocks[0] in last.labels) and _is_sound_terminator(last):
            control.edges(last)
    for block in blocks:
        for op in block.ops:
            if op.form in rule_of:
                rule_of[op.form](op)
        if report.is_flow_sound:
            definitions.uses_in(block)
    if b"swifterror" in report.data:
        _error_slots(function, report)


def _is_sound_terminator(op: Op) -> bool:
    return op.form.spec.is_terminator and not op.form.spec.is_opaque


def _call(function: Function, report: Reporter, op: Op) -> None:
    if op.form.attributes["intrinsic"].startswith("lifetime."):
        # LLVM 22 dropped the size, and with it markers on anything but a whole alloca.
        marked = op.operands[-1]
        if len(op.operands) == 2 and not isinstance(marked, Poison) and not may_come_from(marked, "alloca"):
            report.add(
                "invalid-op", report.hole_span(op, Role.OPERAND, 1), "a lifetime marker takes an alloca"
            )
    elif violation := violation_of(check_call, op, function):
        report.invalid(op, violation.message)


def _error_slots(function: Function, report: Reporter) -> None:
    for op in function.walk() if function.attributes else ():
        passed: tuple[Attributes, ...] = ({}, *op.attributes.get("argument_attributes", ()))
        for position, value in enumerate(op.operands):
            is_broken = isinstance(value.owner, Op) and value.owner.form.spec.is_opaque
            if is_broken or op.form.spec.is_opaque or op.attributes.get("is_debug"):
                continue
            is_passed = position < len(passed) and "swifterror" in passed[position]
            is_accessed = (op.name, position) in (("load", 0), ("store", 1))
            if is_marked(value, "swifterror") and not (is_passed or is_accessed):
                report.invalid(op, f"{value.name} is `swifterror`, so it can only be accessed or passed on")

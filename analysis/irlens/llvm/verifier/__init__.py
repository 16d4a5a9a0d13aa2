"""The rules that take more than one instruction to check. Those of a single one are checked as it is read."""

from collections.abc import Callable, Set

from irlens.ir.core import Block, Function, Op, Value
from irlens.llvm.report import Report
from irlens.llvm.verifier.control_flow import PADS, ControlChecks
from irlens.llvm.verifier.dominance import DefinitionChecks


def verify(function: Function, report: Report, doubtful: Set[Value | Block]) -> None:
    """Nothing is reported about where the `doubtful` values are available."""
    blocks = function.regions[0].blocks
    if any(block.ops and block.ops[-1].form.spec.is_opaque for block in blocks):
        report.is_flow_sound = False
    control, definitions = ControlChecks(function, report), DefinitionChecks(function, report, doubtful)
    rules: dict[str, Callable[[Op], None]] = {
        "phi": definitions.phi,
        "ret": control.ret,
        "call": control.call,
        "resume": control.needs_personality,
        "catchret": control.funclet_return,
        "cleanupret": control.funclet_return,
        **dict.fromkeys(PADS, control.pad),
    }
    for block in blocks:
        if block.ops and not block.ops[-1].form.spec.is_opaque and block.ops[-1].form.spec.is_terminator:
            control.edges(block.ops[-1])
    for block in blocks:
        for op in block.ops:
            if rule := rules.get(op.form.spec.name):
                rule(op)
        if report.is_flow_sound:
            definitions.uses_in(block)

"""Inlay hints for induction variables: the value in iteration k, after the name."""

from collections.abc import Iterator

from irlens.flow.loops import Loop, loops
from irlens.flow.ssa_view import SSAView, ssa_view
from irlens.ide.hints import Hint, HintKind
from irlens.ide.scev_text import closed_form, describe_value, shortened
from irlens.ir.core import Function, Op, Value
from irlens.ir.module import Module
from irlens.scev import scalar_evolution
from irlens.syntax.text import Span
from irlens.workspace.document import Document


def induction_variables(document: Document, function: Function, visible: Span) -> Iterator[Hint]:
    module = document.module
    for loop in function.analysis(loops).loops:
        view = function.analysis(ssa_view)
        for value, offset in _places(module, view, loop, visible):
            evolution = view.function.analysis(scalar_evolution)
            if formula := closed_form(evolution, view.value(value), view.loop(loop)):
                hover = describe_value(module, function, value)
                yield Hint(offset, f"⟨{shortened(formula)}⟩", hover or "")


def _places(module: Module, view: SSAView, loop: Loop, visible: Span) -> Iterator[tuple[Value, int]]:
    """Where the names of the header's merges end. A variable in memory has its first load instead."""
    carried = {merge.value for merge in loop.header.merges}
    phis = [merge.value.owner for merge in loop.header.merges if isinstance(merge.value.owner, Op)]
    ops = [loop.header.loop_op] if loop.header.loop_op else phis
    promoted = {merge.value for merge in view.node(loop.header).merges[len(carried) :]}
    for op in (op for node in loop.nodes for op in node.ops) if promoted else ():
        if op.results and (merged := view.value(op.results[0])) in promoted:
            promoted.remove(merged)
            carried.add(op.results[0])
            ops.append(op)
    for op in ops:
        if op.span.start <= visible.end and visible.start <= op.span.end:
            for span, target, is_definition in module.occurrences(op):
                if is_definition and isinstance(target, Value) and target in carried:
                    yield target, span.end


HINTS = HintKind(
    "induction-variables", "What a loop's variable is in iteration k, after its name.", induction_variables
)

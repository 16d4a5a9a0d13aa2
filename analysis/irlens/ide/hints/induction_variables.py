"""What a variable that a loop carries is in iteration k, after its name."""

from collections.abc import Iterator

from irlens.flow.loops import Loop, loops
from irlens.ide.hints import Hint, HintKind
from irlens.ide.scev_text import describe_value, shortened
from irlens.ir.core import Function, Op, Value
from irlens.ir.module import Module
from irlens.scev import scalar_evolution
from irlens.scev.pretty import plain
from irlens.syntax.text import Span
from irlens.workspace.document import Document


def induction_variables(document: Document, function: Function, visible: Span) -> Iterator[Hint]:
    module = document.module
    for loop in function.analysis(loops).loops:
        for value, offset in _places(module, loop, visible):
            evolution = function.analysis(scalar_evolution)
            if loop in (expr := evolution.of(value)).loops:
                yield Hint(
                    offset, f"⟨{shortened(plain(expr))}⟩", describe_value(module, evolution, value) or ""
                )


def _places(module: Module, loop: Loop, visible: Span) -> Iterator[tuple[Value, int]]:
    """Where the names of the header's merges end."""
    carried = {merge.value for merge in loop.header.merges}
    phis = [merge.value.owner for merge in loop.header.merges if isinstance(merge.value.owner, Op)]
    for op in [loop.header.loop_op] if loop.header.loop_op else phis:
        if op.span.start <= visible.end and visible.start <= op.span.end:
            for span, target, is_definition in module.occurrences(op):
                if is_definition and isinstance(target, Value) and target in carried:
                    yield target, span.end


HINTS = HintKind(
    "induction-variables", "What a loop's variable is in iteration k, after its name.", induction_variables
)

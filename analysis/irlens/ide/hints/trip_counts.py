"""Inlay hints for trip counts, after each loop's header."""

from collections.abc import Iterator

from irlens.flow.loops import loops
from irlens.flow.ssa_view import ssa_view
from irlens.ide.hints import Hint, HintKind
from irlens.ide.scev_text import describe_loop, shortened
from irlens.ir.core import Function
from irlens.scev import scalar_evolution
from irlens.scev.pretty import trip_count
from irlens.syntax.text import Span
from irlens.workspace.document import Document


def trip_counts(document: Document, function: Function, visible: Span) -> Iterator[Hint]:
    for loop in function.analysis(loops).loops:
        structured = loop.header.loop_op
        offset = document.module.own_spans(structured)[0].end if structured else loop.header.block.span.end
        if visible.touches(offset):
            view = function.analysis(ssa_view)
            evolution, loop = view.function.analysis(scalar_evolution), view.loop(loop)
            if runs := trip_count(evolution.count(loop), loop):
                label = "runs once" if runs == "1" else f"runs {shortened(runs)} times"
                yield Hint(offset, label, describe_loop(document.module, evolution, loop))


HINTS = HintKind("trip-counts", "How often a loop runs, after its header.", trip_counts)

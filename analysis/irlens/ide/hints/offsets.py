"""The byte offset behind a `getelementptr` that selects a field."""

from collections.abc import Iterator

from irlens.ide.hints import Hint, HintKind
from irlens.ide.llvm.offsets import distance, place_computed_by
from irlens.ir.core import Function
from irlens.syntax.text import Span
from irlens.workspace.document import Document


def offsets(document: Document, function: Function, visible: Span) -> Iterator[Hint]:
    for op in function.walk() if document.language == "llvm" else ():
        place = place_computed_by(op) if visible.touches(function.start + op.end) else None
        if place and any(step.record for step in place.steps):
            yield Hint(op.span.end, f"{distance(place)} bytes")


HINTS = HintKind("offsets", "The byte offset of a `getelementptr` that selects a field.", offsets)

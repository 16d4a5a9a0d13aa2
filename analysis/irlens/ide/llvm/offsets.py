"""The byte offset of a `getelementptr`, in words and as an inlay hint."""

from collections.abc import Iterator

from irlens.ide.hints import Hint, HintKind
from irlens.ir.core import Function, Op
from irlens.ir.memory import Place
from irlens.syntax.text import Span
from irlens.workspace.document import Document


def place_computed_by(op: Op) -> Place | None:
    """None unless `op` is a `getelementptr` whose every step has a fixed size."""
    place = op.block.function.semantics.address(op) if op.name == "getelementptr" else None
    return place if place and all(step.stride is not None for step in place.steps) else None


def constant_bytes(place: Place) -> int:
    return sum(step.subscript * (step.stride or 0) for step in place.steps if isinstance(step.subscript, int))


def distance(place: Place) -> str:
    """In bytes, each term with its sign: `+ 24·%i + 8`."""
    terms = [
        f"+ {'' if step.stride == 1 else f'{step.stride}·'}{step.subscript.name}"
        for step in place.steps
        if not isinstance(step.subscript, int)
    ]
    constant = constant_bytes(place)
    if constant or not terms:
        terms.append(f"{'-' if constant < 0 else '+'} {abs(constant)}")
    return " ".join(terms)


def offsets(document: Document, function: Function, visible: Span) -> Iterator[Hint]:
    for op in function.walk():
        place = place_computed_by(op) if visible.touches(function.start + op.end) else None
        if place and any(step.record for step in place.steps):
            yield Hint(op.span.end, f"{distance(place)} bytes")


HINTS = HintKind("offsets", "The byte offset of a `getelementptr` that selects a field.", offsets)

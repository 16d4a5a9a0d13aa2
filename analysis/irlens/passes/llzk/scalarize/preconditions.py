"""Preconditions: a definition is split only in a chunk without errors, a local value in a sound function."""

from bisect import bisect_left

from irlens.ir.core import Function
from irlens.llzk.form import form_of
from irlens.llzk.module import LlzkModule
from irlens.llzk.ops.table import is_opaque
from irlens.llzk.verifier.context import Context
from irlens.passes.registry import Note
from irlens.syntax.text import Span


def error_in(module: LlzkModule, span: Span, subject: str = "the module") -> Note | None:
    findings = module.findings
    first, last = (bisect_left(findings, offset, key=lambda found: found.span.start) for offset in span)
    error = next((found for found in findings[first:last] if found.is_invalidity), None)
    if error is None:
        return None
    return Note(
        error.span, f"{subject} has an error on line {module.source.lines.line_of(error.span.start) + 1}"
    )


def broken_chunks(module: LlzkModule) -> dict[int, Note]:
    """The first error of each, by its index."""
    errors = (
        (chunk.index, error_in(module, Span(chunk.span.start, chunk.span.end + 1))) for chunk in module.chunks
    )
    return {index: error for index, error in errors if error}


def error_in_function(module: LlzkModule, function: Function) -> Note | None:
    """An op that uses something broken has no finding of its own, and is not verified."""
    if function is module.root:
        return error_in(module, function.span)
    if own := error_in(module, function.span, f"@{function.symbol}"):
        return own
    is_verified = Context(module.view_at(function.start), function).site.is_understood
    if is_verified and not function.has_errors and function.analysis(_is_sound):
        return None
    return Note(function.span, f"@{function.symbol} uses a definition that has an error")


def _is_sound(function: Function) -> bool:
    return all(form_of(op).is_sound or is_opaque(op.name) for op in (function, *function.walk()))

"""Documents from text."""

from pathlib import Path
from textwrap import dedent

from irlens.rules.check import check
from irlens.workspace.workspace import Workspace

CURSOR = "<|>"


def _flush_left(text):
    """From Python 3.14 on, `dedent` would take the CR out of empty lines."""
    return (text if "\r" in text else dedent(text)).lstrip("\n")


def document_of(text, language, settings=None):
    path = Path("fixture.ll" if language == "llvm" else "fixture.llzk")
    return Workspace(settings).open(path, _flush_left(text), language)


def with_cursor(text, language):
    """A document, and the offset at which its text had `<|>`."""
    ahead, behind = _flush_left(text).split(CURSOR)
    return document_of(ahead + behind, language), len(ahead.encode())


def findings_of(document):
    """The line, counted from 1, and the code of each finding."""
    return [(document.source.lines.line_of(found.span.start) + 1, found.code) for found in check(document)]

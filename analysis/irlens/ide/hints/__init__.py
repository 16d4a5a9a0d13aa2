"""Inlay hints. Each module here or in `ide/LANGUAGE` with a `HINTS` adds a kind, which users can turn off:

    HINTS = HintKind("trip-counts", "How often a loop runs, after its header.", trip_counts)

Hints are computed in the worker process.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function
from irlens.plugins import discover
from irlens.syntax.text import Span
from irlens.workspace.document import Document


class Hint(NamedTuple):
    offset: int
    """In the file."""
    label: str
    """Plain text, and short."""
    tooltip: str = ""
    """Markdown."""


class HintKind(NamedTuple):
    name: str
    summary: str
    hints: Callable[[Document, Function, Span], Iterable[Hint]]
    """Gets a function with a body, and the part of the file on screen. Hints outside it are dropped."""
    is_default: bool = True


def inlay_hints(document: Document, visible: Span, chosen: Mapping[str, bool]) -> list[Hint]:
    """`chosen` turns kinds on or off by name."""
    kinds = [kind for kind in hint_kinds(document.language) if chosen.get(kind.name, kind.is_default)]
    module = document.module
    shown = (module.load(f) for f in module.declared if f.start <= visible.end and visible.start <= f.end)
    found: list[Hint] = []
    for function in (function for function in shown if function.regions):
        for kind in kinds:
            try:
                found += (h for h in kind.hints(document, function, visible) if visible.touches(h.offset))
            except Exception:
                logging.getLogger(__name__).exception("%s hints failed in %s", kind.name, function.symbol)
    return sorted(found)


@cache
def hint_kinds(language: str) -> list[HintKind]:
    return [*discover(__name__, "HINTS", HintKind), *discover(f"irlens.ide.{language}", "HINTS", HintKind)]

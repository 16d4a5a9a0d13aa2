"""Pictures of the code at the cursor. Each module here or in `ide/LANGUAGE` that has a `VIEW` adds a kind:

    VIEW = View("cfg", draw)

Views are drawn in the worker process.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.plugins import discover
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES


class Picture(NamedTuple):
    """Has an SVG, a DOT graph or both. What leads to the source carries its line, as the editor shows it:
    `data-line="12"` in SVG, `id="line-12"` in DOT."""

    title: str
    svg: str | None = None
    dot: str | None = None
    parameters: Mapping[str, int] = {}
    """Each parameter that the user can change, with the value that was drawn."""
    data: Mapping[str, Any] = {}
    """The facts behind the picture, as JSON."""


class NothingToDrawError(Exception):
    """The message tells the user why, such as "The cursor is not in a function"."""


class View(NamedTuple):
    kind: str
    draw: Callable[[Cursor, Mapping[str, int]], Picture]
    """Gets the parameter values that the user chose; some may be missing, and some of another function."""
    lenses: Callable[[Document], Sequence[tuple[int, str, bool]]] = lambda document: ()
    """Each lens's offset and title, and whether the view has something to show there."""


@cache
def all_views() -> dict[str, View]:
    packages = (__name__, *(f"irlens.ide.{language}" for language in LANGUAGES))
    return {view.kind: view for package in packages for view in discover(package, "VIEW", View)}

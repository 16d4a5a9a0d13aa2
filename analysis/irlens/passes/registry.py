"""The pass registry: what a pass is, and where passes are found."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.core import Function
from irlens.plugins import discover, module_names, offered_by
from irlens.syntax.text import Edit, Span
from irlens.workspace.document import Document

_PACKAGES = ("irlens.passes", "irlens.passes.llvm", "irlens.passes.llzk")


class Options(NamedTuple):
    function: str | None = None
    """Only the function with this `Function.symbol`."""
    aggregates: Literal["copy", "alias"] = "copy"
    tile_size: int = 32
    original_line: Callable[[int], int] | None = None
    """Where earlier passes have changed the text: the line of the user's file that an offset comes from."""
    processes: int = 1
    """How many may share the functions of a large file. They are forks, so a server keeps to one."""


class Note(NamedTuple):
    """What a pass did or left alone, and why. The span is in the text that the pass was given."""

    span: Span
    message: str


class Rewrite(NamedTuple):
    edits: Sequence[Edit] = ()
    notes: Sequence[Note] = ()
    other_files: Mapping[Path, Sequence[Edit]] = {}


class DeclinedError(Exception):
    """The pass changes nothing at all, for the reason in the message."""

    def __init__(self, message: str, span: Span | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.span = span
        self.code = code
        """The rule whose finding this amounts to, such as `input-limit`."""


class Action(NamedTuple):
    """Cheap to offer. `rewrite` runs once it is chosen, on a copy of the same text, and may decline."""

    title: str
    rewrite: Callable[[Document], Rewrite]
    disabled_reason: str | None = None


class Pass(NamedTuple):
    """A module's `PASS`. It is run through `irlens.passes.runner`, which checks the result."""

    name: str
    summary: str
    languages: tuple[str, ...]
    run: Callable[[Document, Options], Rewrite] | None
    """Gets a document of its own, whose IR it may change. None for what is only a code action."""
    actions: Callable[[Document, int], Iterable[Action]] | None = None
    """What to offer at an offset. Must not change the IR."""
    lens: Callable[[Document, Function], Action | None] | None = None
    """What the pass can do for a whole function, titled with a count: "3 pods can be scalarized". Asked of
    every function with a body after each change, so count through `Function.analysis`."""
    preview: Callable[[Document, Function, Loop], str] | None = None
    """For a loop pass: what it would make of a nest, as C-like loops, or why it would leave it."""


def find_pass(name: str) -> Pass | None:
    """Imports no other pass."""
    module = name.replace("-", "_")
    package = next((package for package in _PACKAGES if module in module_names(package)), None)
    found = offered_by(f"{package}.{module}", "PASS", Pass) if package else None
    return found if found and found.name == name else None


def all_passes() -> list[Pass]:
    passes = (found for package in _PACKAGES for found in discover(package, "PASS", Pass))
    return sorted(passes, key=lambda found: found.name)

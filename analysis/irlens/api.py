"""The functions of `import irlens` that spare a script the workspace and the pass registry."""

from os import PathLike
from pathlib import Path
from typing import Any

from irlens.passes import runner
from irlens.passes.registry import Options, all_passes, find_pass
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES
from irlens.workspace.workspace import Workspace


def load(path: str | PathLike[str], language: str | None = None) -> Document:
    """Reads a file, with the settings above it. Raises `OSError`, or `ValueError` if it is not IR."""
    return Workspace().load(Path(path), language)


def parse(text: str, language: str, path: str | PathLike[str] = "input") -> Document:
    """Takes any text, however broken. Settings and includes are sought from `path`, which need not exist."""
    if language not in LANGUAGES:
        raise ValueError(f"the language is {' or '.join(map(repr, LANGUAGES))}, not {language!r}")
    return Workspace().open(Path(path), text, language)


def run_pass(document: Document, name: str, **options: Any) -> runner.Outcome:
    """Gives the edits and the new document, and writes no file. Raises `DeclinedError`."""
    chosen = find_pass(name)
    if chosen is None:
        known = ", ".join(found.name for found in all_passes() if found.run)
        raise ValueError(f"there is no pass {name!r}; there are {known}")
    return runner.run_pass(document, chosen, Options(**options))

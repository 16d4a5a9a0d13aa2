"""Finding the IR files under a folder, as `.gitignore` and the `exclude` setting allow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from os import fsdecode
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from irlens.syntax.encoding import decode, raw_bytes
from irlens.workspace.language import SUFFIXES
from irlens.workspace.workspace import Workspace, absolute


class _Patterns(NamedTuple):
    base: Path
    spec: GitIgnoreSpec


def source_files(
    workspace: Workspace, folder: Path, on_error: Callable[[OSError], object] = lambda error: None
) -> Iterator[Path]:
    """The files with one of our suffixes, by name. Hidden folders and links to folders are not entered.

    A pattern that covers `folder` itself does not count, since that was asked for by name.
    """
    root = absolute(folder)
    outer = [patterns for patterns in _outer_gitignores(root) if not _matches([patterns], root, True)]
    pending = [(folder, outer)]
    while pending:
        current, around = pending.pop()
        around = around + _patterns_in(absolute(current), ".gitignore")
        try:
            entries = sorted(current.iterdir())
        except OSError as error:
            on_error(error)
            continue
        excluded = [p for p in _excludes(workspace, current / "_") if not _matches([p], root, True)]
        inner = []
        for entry in entries:
            if entry.is_dir():
                is_wanted = not entry.name.startswith(".") and not entry.is_symlink()
                if is_wanted and not _matches(around + excluded, absolute(entry), True):
                    inner.append((entry, around))
            elif _is_source(entry) and not _matches(around + excluded, absolute(entry), False):
                yield entry
        pending += reversed(inner)


def is_excluded(workspace: Workspace, path: Path) -> bool:
    """Whether the `exclude` setting covers a file."""
    return _matches(_excludes(workspace, path), absolute(path), False)


def _is_source(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def _excludes(workspace: Workspace, path: Path) -> list[_Patterns]:
    settings = workspace.settings_for(path)
    if not settings.exclude:
        return []
    return [_Patterns(settings.file.parent if settings.file else Path.cwd(), _compiled(settings.exclude))]


def _outer_gitignores(folder: Path) -> list[_Patterns]:
    """Those of the repository around `folder`, the outermost first."""
    above = [folder, *folder.parents]
    top = next((index for index, parent in enumerate(above) if (parent / ".git").exists()), None)
    if top is None:
        return []
    found = _patterns_in(above[top], ".git/info/exclude")
    for parent in above[top:0:-1]:
        found += _patterns_in(parent, ".gitignore")
    return found


def _patterns_in(folder: Path, name: str) -> list[_Patterns]:
    try:
        text = fsdecode(raw_bytes(decode((folder / name).read_bytes())[0].decode()))
    except OSError:
        return []
    return [_Patterns(folder, _compiled(tuple(text.splitlines())))]


@lru_cache(maxsize=64)
def _compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    """As in git, a malformed pattern matches nothing."""
    spec = GitIgnoreSpec([])
    for line in lines:
        with suppress(ValueError):
            spec += GitIgnoreSpec.from_lines([line])
    return spec


def _matches(layers: Sequence[_Patterns], path: Path, is_folder: bool) -> bool:
    """The last layer that mentions the path decides."""
    for base, spec in reversed(layers):
        if path != base and path.is_relative_to(base):
            verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return verdict
    return False

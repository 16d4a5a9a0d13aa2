"""Finding the IR files under a folder, as `.gitignore` and the `exclude` setting allow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from os import fsdecode
from pathlib import Path

from pathspec import GitIgnoreSpec

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.encoding import decode, raw_bytes
from irlens.workspace.language import BINARY_SUFFIXES, SUFFIXES
from irlens.workspace.workspace import Workspace, absolute


class _Patterns(NamedTuple):
    base: Path
    spec: GitIgnoreSpec
    origin: str


def source_files(
    workspace: Workspace,
    folder: Path,
    on_error: Callable[[OSError], object] = lambda error: None,
    on_skip: Callable[[Path, str], object] = lambda path, reason: None,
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
            is_folder, suffix = entry.is_dir(), entry.suffix.lower()
            if not is_folder and not (suffix in SUFFIXES | BINARY_SUFFIXES and entry.is_file()):
                continue
            if origin := _matches(around + excluded, absolute(entry), is_folder):
                on_skip(entry, f"is covered by {origin}")
            elif is_folder and (entry.name.startswith(".") or entry.is_symlink()):
                on_skip(entry, "is a link" if entry.is_symlink() else "is hidden")
            elif is_folder:
                inner.append((entry, around))
            elif suffix in BINARY_SUFFIXES:
                on_skip(entry, "is binary")
            else:
                yield entry
        pending += reversed(inner)


def is_excluded(workspace: Workspace, path: Path) -> bool:
    """Whether the `exclude` setting covers a file."""
    return bool(_matches(_excludes(workspace, path), absolute(path), False))


def _excludes(workspace: Workspace, path: Path) -> list[_Patterns]:
    settings = workspace.settings_for(path)
    if not settings.exclude:
        return []
    return [
        _Patterns(
            settings.file.parent if settings.file else Path.cwd(),
            _compiled(settings.exclude),
            "the `exclude` setting",
        )
    ]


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
    return [_Patterns(folder, _compiled(tuple(text.splitlines())), str(folder / name))]


@lru_cache(maxsize=64)
def _compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    """As in git, a malformed pattern matches nothing."""
    spec = GitIgnoreSpec([])
    for line in lines:
        with suppress(ValueError):
            spec += GitIgnoreSpec.from_lines([line])
    return spec


def _matches(layers: Sequence[_Patterns], path: Path, is_folder: bool) -> str | None:
    """The origin of the patterns that cover the path. The last layer that mentions it decides."""
    for base, spec, origin in reversed(layers):
        if path != base and path.is_relative_to(base):
            verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return origin if verdict else None
    return None

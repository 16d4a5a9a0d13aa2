"""The search for the files that `check` is to read, and the reasons why there may be none."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from irlens.workspace.language import SUFFIXES
from irlens.workspace.workspace import Workspace, absolute
from irlens_server.cli import inputs
from irlens_server.cli.errors import file_error
from irlens_server.cli.terminal import tell

_MAX_REASONS = 5


class FileSearch:
    def __init__(self, arguments: Namespace, workspace: Workspace) -> None:
        self._arguments = arguments
        self._workspace = workspace
        self._skipped: list[tuple[Path, str]] = []
        self.unreadable: list[str] = []

    def files(self) -> list[Path]:
        """Each file once, however often it is named."""
        files: dict[Path, Path] = {}
        for path in self._arguments.paths:
            inputs.require_valid_settings(self._workspace, [path / "_" if path.is_dir() else path])
            for file in self._in_folder(path) if path.is_dir() else self._named(path):
                files.setdefault(absolute(file), file)
        inputs.require_valid_settings(self._workspace, files.values())
        return list(files.values())

    def tell_why_nothing(self, not_ours: Sequence[str]) -> None:
        skipped = (f"{path} {reason}" for path, reason in self._skipped if _holds_ir(path))
        reasons = list(islice(chain(not_ours, skipped), _MAX_REASONS + 1))
        places = ", ".join(str(absolute(path)) for path in self._arguments.paths)
        tell(
            "irlens: no file was checked"
            + (":" if reasons else f": {places} has no .ll, .llzk or .mlir file")
        )
        for reason in reasons[:_MAX_REASONS] + ["and more"] * (len(reasons) > _MAX_REASONS):
            tell(f"  {reason}")

    def _in_folder(self, folder: Path) -> Iterator[Path]:
        from irlens.workspace.files import source_files

        return source_files(
            self._workspace,
            folder,
            lambda error: self.unreadable.append(str(file_error("read", error.filename, error))),
            lambda path, reason: self._skipped.append((path, f"{reason}; name it to have it checked")),
        )

    def _named(self, path: Path) -> Iterator[Path]:
        if path != inputs.STDIN:
            try:
                path.stat()
            except OSError as error:
                self.unreadable.append(str(file_error("read", path, error)))
                return
        if self._arguments.force_exclude:
            from irlens.workspace.files import is_excluded

            if is_excluded(self._workspace, path):
                self._skipped.append((path, "is covered by the `exclude` setting"))
                return
        yield path


def _holds_ir(path: Path) -> bool:
    return not path.is_dir() or any(file.suffix.lower() in SUFFIXES for file in path.rglob("*"))

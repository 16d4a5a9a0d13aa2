"""Atomic writes: a failure leaves each file as it was."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from irlens.workspace.document import Document
from irlens.workspace.language import binary_language
from irlens_server.cli.errors import UsageError, file_error


def stored_form(document: Document) -> bytes:
    """The text in the encoding that its file had."""
    return document.encoding.encode(document.source.data)


def save(contents: Mapping[Path, bytes]) -> None:
    """Every file is written beside its place first, and moved there only when all are complete."""
    staged: list[tuple[Path, Path]] = []
    try:
        for path, data in contents.items():
            if path.exists() and not path.is_file():
                path.write_bytes(data)  # A device or a pipe cannot be replaced.
                continue
            target = path.resolve()
            handle, name = tempfile.mkstemp(prefix=".irlens-", dir=target.parent)
            staged.append((Path(name), target))
            with os.fdopen(handle, "wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(handle)
            _copy_permissions(target, Path(name))
        for draft, path in staged:
            draft.replace(path)
    except OSError as error:
        raise file_error("write", path, error) from error
    finally:
        for draft, _ in staged:
            draft.unlink(missing_ok=True)


def _copy_permissions(target: Path, draft: Path) -> None:
    if not target.exists():
        mask = os.umask(0)
        os.umask(mask)
        draft.chmod(0o666 & ~mask)
        return
    with target.open("rb") as stream:
        if binary_language(stream.read(4)):
            raise UsageError(f"cannot write {target}: it is bitcode or bytecode, and irlens writes only text")
    if not os.access(target, os.W_OK):
        raise UsageError(f"cannot write {target}: it is read-only")
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, target.stat().st_uid, target.stat().st_gid)
    shutil.copymode(target, draft)

"""Unified diffs that `patch -p0` accepts."""

from difflib import diff_bytes, unified_diff
from io import BytesIO
from os import fsencode

from irlens.syntax.encoding import raw_bytes
from irlens.workspace.document import Document


def difference(old: Document, new: Document) -> bytes:
    name = fsencode(old.path)
    before, after = (BytesIO(raw_bytes(document.source.data.decode())).readlines() for document in (old, new))
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in diff_bytes(unified_diff, before, after, name, name)
    )

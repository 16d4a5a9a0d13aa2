"""Content sniffing: what is named like IR but is something else gets one message, and not thousands."""

import re

from irlens.ir.findings import Finding
from irlens.syntax.encoding import readable
from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.workspace import too_large

_HEAD = 1 << 16
_BINARIES = {
    b"BC\xc0\xde": "LLVM bitcode, not text; `llvm-dis` turns it into text",
    b"\xde\xc0\x17\x0b": "LLVM bitcode, not text; `llvm-dis` turns it into text",
    b"ML\xefR": "MLIR bytecode, not text; `llzk-opt` turns it into text",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
}
_BANNER = re.compile(rb"(?<![^\r\n])(?:(?:; )?\*\*\*|// -----//) IR Dump (?:After|Before|At)[^\r\n]*")


def refusal(document: Document) -> Finding | None:
    """Why the file is not checked, if it is not."""
    data, megabytes = document.source.data, document.settings.budgets.file_megabytes
    if len(data) > megabytes << 20:
        return Finding("input-limit", Span(0, 0), too_large(megabytes))
    if kind := _binary_kind(data[:_HEAD]):
        return Finding("syntax-error", Span(0, 0), f"this file is {kind}")
    return _dump(document) if data.find(b" IR Dump ", 0, _HEAD) >= 0 else None


def _binary_kind(head: bytes) -> str | None:
    # An editor sends such a file as if it were Latin-1.
    start = readable(head[:16].decode(errors="ignore")).encode("latin-1", errors="replace")
    for magic, kind in _BINARIES.items():
        if start.startswith(magic):
            return kind
    # Strings and comments may hold a few odd bytes.
    controls = len(head) - len(head.translate(None, bytes(range(9)) + bytes(range(14, 27))))
    return "binary data, not text" if b"\0" in head and controls > 8 + len(head) // 50 else None


def _dump(document: Document) -> Finding | None:
    data = document.source.data
    banner = _BANNER.search(data)
    if banner is None:
        return None
    is_alone = _BANNER.search(data, banner.end()) is None
    if is_alone and not any(finding.is_invalidity for finding in document.module.findings):
        return None
    flag, scope = (
        ("--mlir-print-ir-after-all", "--mlir-print-ir-module-scope")
        if banner[0].startswith(b"//")
        else ("-print-after-all", "-print-module-scope")
    )
    message = (
        f"this is a dump of the IR between passes, as `{flag}` prints it, not one module; "
        f"dump with `{scope}` and keep only the text between two such banners"
    )
    return Finding("syntax-error", Span(*banner.span()), message)

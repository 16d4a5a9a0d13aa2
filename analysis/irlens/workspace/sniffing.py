"""Content sniffing: what is named like IR but is something else gets one message, and not thousands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from irlens.ir.findings import Finding
from irlens.syntax.encoding import readable
from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.language import binary_language, dump_language, language_by_name
from irlens.workspace.workspace import too_large

if TYPE_CHECKING:
    from irlens.workspace.dumps import PassDump

_HEAD = 1 << 16


def refusal(document: Document) -> Finding | None:
    """Why the file is not read as one module, if it is not."""
    data, megabytes = document.source.data, document.settings.budgets.file_megabytes
    if len(data) > megabytes << 20:
        return Finding("input-limit", Span(0, 0), too_large(megabytes))
    if document.read_error:
        return Finding("syntax-error", Span(0, 0), document.read_error)
    if kind := _binary_kind(data[:_HEAD]):
        return Finding("syntax-error", Span(0, 0), f"this file is {kind}")
    if dump := pass_dump(document):
        message = "this is a dump of the IR between passes, not one module; `irlens show passes` lists them"
        return Finding("syntax-error", dump.sections[0].banner.span, message)
    return None


def _binary_kind(head: bytes) -> str | None:
    # An editor sends such a file as if it were Latin-1.
    start = readable(head[:16].decode(errors="ignore")).encode("latin-1", errors="replace")
    if binary_language(start):
        return "bitcode or bytecode, not text; `llvm-dis` or `llzk-opt` turns it into text"
    if start.startswith(b"\x1f\x8b"):
        return "compressed with gzip; unpack it first"
    # Strings and comments may hold a few odd bytes.
    controls = len(head) - len(head.translate(None, bytes(range(9)) + bytes(range(14, 27))))
    return "binary data, not text" if b"\0" in head and controls > 8 + len(head) // 50 else None


def pass_dump(document: Document, is_certain: bool = True) -> PassDump | None:
    """With `is_certain`, a lone module under a banner is not a dump: it was cut out of one."""
    return document.analysis(_as_certain_dump if is_certain else _as_dump)


def _as_dump(document: Document) -> PassDump | None:
    language = dump_language(document.path, document.source.data)
    if language is None or len(document.source.data) > document.settings.budgets.file_megabytes << 20:
        return None
    from irlens.workspace.dumps import PassDump

    dump = PassDump(document, language)
    return dump if dump.sections else None


def _as_certain_dump(document: Document) -> PassDump | None:
    dump = document.analysis(_as_dump)
    if dump is None or len(dump.sections) > 1 or not language_by_name(document.path, document.source.data):
        return dump
    # An error inside a whole module is the user's editing. Any other comes of its being a dump.
    section = dump.sections[0]
    errors = (found.span.start for found in document.module.findings if found.is_invalidity)
    return None if all(section.is_module and section.body.span.touches(at) for at in errors) else dump

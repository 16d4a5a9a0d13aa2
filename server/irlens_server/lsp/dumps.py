"""Requests about a pass dump: one that has a place is answered in that section, as if it were a file."""

from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types as lsp

from irlens.workspace.dumps import DumpSection, PassDump
from irlens_server.lsp import extensions
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.diagnostics import visit
from irlens_server.lsp.server import IrlensServer

# Nothing that edits: a dump is a record.
_AT_A_POSITION = (
    lsp.TEXT_DOCUMENT_HOVER,
    lsp.TEXT_DOCUMENT_DEFINITION,
    lsp.TEXT_DOCUMENT_DECLARATION,
    lsp.TEXT_DOCUMENT_REFERENCES,
    lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
    extensions.VIEW,
)
_ON_THE_WHOLE = (
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
    lsp.TEXT_DOCUMENT_FOLDING_RANGE,
    extensions.AWAIT_ANALYSIS,
    extensions.PASS_CHANGE,
    extensions.LINE_ORIGIN,
)
# Some editors ask for the hints of a whole file.
_MAX_HINTED_SECTIONS = 12


async def answer_in_dump(
    server: IrlensServer,
    buffer: Buffer,
    dump: PassDump,
    method: str,
    params: Any,
    handle: Callable[[Buffer], Awaitable[Any]],
) -> Any:
    async def answer_in(section: DumpSection) -> Any:
        document = dump.aligned(section)
        try:
            return document and await handle(buffer.of_section(section.index, document))
        finally:
            visit(server, buffer, section.index)

    if method in _AT_A_POSITION:
        offset = server.positions(buffer).offset(params.position)
        section = dump.section_at(offset)
        return await answer_in(section) if section and section.body.span.touches(offset) else None
    if method == lsp.TEXT_DOCUMENT_INLAY_HINT:
        start, end = server.positions(buffer).span(params.range)
        shown = [
            section for section in dump.sections if start < section.span.end and section.span.start < end
        ]
        return [hint for section in shown[:_MAX_HINTED_SECTIONS] for hint in await answer_in(section) or ()]
    return await handle(buffer) if method in _ON_THE_WHOLE else None

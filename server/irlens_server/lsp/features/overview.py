"""The outline, workspace symbols, folding ranges, selection ranges, links and inlay hints."""

from lsprotocol import types as lsp

from irlens.ide import hints, outline, pass_dumps, structure
from irlens.ide.symbols import Kind, OutlineItem
from irlens.workspace.sniffing import pass_dump
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import Positions
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.kinds import KINDS
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.server import IrlensServer

routes = Routes()

# Sending more would hold up keystrokes, and editors give up at about this number themselves.
_MAX_ITEMS = 5000


@routes.document(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def document_symbols(
    server: IrlensServer, buffer: Buffer, params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    if pass_dump(buffer.document):
        items = await server.walk(buffer, pass_dumps.outline, _MAX_ITEMS)
    else:
        items = await server.walk(buffer, outline.outline)
    positions = server.positions(buffer)
    if server.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return [_symbol(positions, item) for item in items]
    return [
        _information(item.name, item.kind, container, lsp.Location(buffer.uri, positions.range(item.span)))
        for item, container in outline.flattened(items)
    ]


def _symbol(positions: Positions, item: OutlineItem) -> lsp.DocumentSymbol:
    return lsp.DocumentSymbol(
        name=item.name,
        kind=KINDS[item.kind].symbol,
        range=positions.range(item.span),
        selection_range=positions.range(item.name_span),
        detail=item.detail or None,
        children=[_symbol(positions, child) for child in item.children] or None,
    )


def _information(name: str, kind: Kind, container: str, place: lsp.Location) -> lsp.SymbolInformation:
    return lsp.SymbolInformation(
        name=name, kind=KINDS[kind].symbol, location=place, container_name=container or None
    )


@routes.method(lsp.WORKSPACE_SYMBOL)
async def workspace_symbols(
    server: IrlensServer, params: lsp.WorkspaceSymbolParams
) -> list[lsp.SymbolInformation]:
    with Progress(server, "Searching for symbols"):
        found = await server.across_files(None, outline.search, params.query)
    places = server.locations(match.location for match in found)
    return [_information(m.name, m.kind, m.container, place) for m, place in zip(found, places, strict=True)]


@routes.document(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
async def folding_ranges(
    server: IrlensServer, buffer: Buffer, params: lsp.FoldingRangeParams
) -> list[lsp.FoldingRange]:
    most = server.supports("text_document.folding_range.range_limit") or _MAX_ITEMS
    folds = pass_dumps.folds if pass_dump(buffer.document) else structure.folds
    return [
        lsp.FoldingRange(first, last, kind=lsp.FoldingRangeKind.Comment if is_comment else None)
        for first, last, is_comment in await server.walk(buffer, folds, most)
    ]


@routes.document(lsp.TEXT_DOCUMENT_SELECTION_RANGE)
def selection_ranges(
    server: IrlensServer, buffer: Buffer, params: lsp.SelectionRangeParams
) -> list[lsp.SelectionRange]:
    positions, found = server.positions(buffer), []
    for position in params.positions:
        *inner, outermost = structure.selections(server.cursor(buffer, position))
        selection = lsp.SelectionRange(positions.range(outermost))
        for span in reversed(inner):
            selection = lsp.SelectionRange(positions.range(span), selection)
        found.append(selection)
    return found


@routes.document(lsp.TEXT_DOCUMENT_INLAY_HINT)
async def inlay_hints(
    server: IrlensServer, buffer: Buffer, params: lsp.InlayHintParams
) -> list[lsp.InlayHint]:
    positions = server.positions(buffer)
    found = await server.in_worker(
        buffer, hints.inlay_hints, positions.span(params.range), server.options.inlay_hints
    )
    return [
        lsp.InlayHint(
            positions.position(hint.offset),
            hint.label,
            tooltip=lsp.MarkupContent(lsp.MarkupKind.Markdown, hint.tooltip) if hint.tooltip else None,
            padding_left=True,
        )
        for hint in found[:_MAX_ITEMS]
    ]

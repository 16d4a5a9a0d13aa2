"""Hover, definitions, references and calls."""

from functools import cache

from lsprotocol import types as lsp

from irlens.ide import call_hierarchy, hover, navigation
from irlens.ide.locations import Location
from irlens.ide.markdown import escape
from irlens.ide.navigator import navigator
from irlens.workspace.source_lines import SourceLine
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import File, markup, path_of
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.protocol import RequestFailedError
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.worker.jobs import at_cursor

routes = Routes()

_LAST = 100
_UNFINISHED = "The analysis of this function has not finished; hover again for more."


@routes.document(lsp.TEXT_DOCUMENT_HOVER)
async def on_hover(server: IrlensServer, buffer: Buffer, params: lsp.HoverParams) -> lsp.Hover | None:
    cursor = server.cursor(buffer, params.position)
    parts = hover.paragraphs(cursor, deep=False)
    name = cursor.occurrence or navigator(buffer.document).mention_at(cursor.offset)
    if hover.has_deep_sections(cursor):
        deep, apology = await _deep_paragraphs(server, buffer, cursor.offset)
        parts += deep or ([hover.Paragraph(_LAST, f"*{escape(apology)}*")] if parts and apology else [])
    if not parts:
        return None
    contents = markup(hover.join(parts), server.supports("text_document.hover.content_format"))
    return lsp.Hover(contents, name and server.positions(buffer).range(name.span))


async def _deep_paragraphs(
    server: IrlensServer, buffer: Buffer, offset: int
) -> tuple[list[hover.Paragraph], str]:
    """Or else why there are none."""
    try:
        deep = await server.in_worker_if_soon(buffer, at_cursor, offset, hover.paragraphs, True)
    except RequestFailedError as error:
        return [], f"Not analysed: {error.message}."
    return ([], _UNFINISHED) if deep is None else (deep, "")


@routes.document(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(server: IrlensServer, buffer: Buffer, params: lsp.DefinitionParams) -> lsp.Location | None:
    target = navigation.definition(server.cursor(buffer, params.position))
    if isinstance(target, SourceLine):
        start = lsp.Position(_from_zero(target.line), _from_zero(target.column))
        return lsp.Location(target.path.absolute().as_uri(), lsp.Range(start, start))
    return target and server.locations([target])[0]


def _from_zero(number: int) -> int:
    return min(max(number, 1), 2**31) - 1


@routes.document(lsp.TEXT_DOCUMENT_DECLARATION)
def declaration(server: IrlensServer, buffer: Buffer, params: lsp.DeclarationParams) -> lsp.Location | None:
    target = navigation.declaration(server.cursor(buffer, params.position))
    return target and server.locations([target])[0]


@routes.document(lsp.TEXT_DOCUMENT_REFERENCES)
async def references(server: IrlensServer, buffer: Buffer, params: lsp.ReferenceParams) -> list[lsp.Location]:
    cursor = server.cursor(buffer, params.position)
    if cursor.occurrence:
        found = navigation.references(cursor, in_other_files=False)
    else:
        with Progress(server, "Finding references"):
            found = await server.across_files(buffer, at_cursor, cursor.offset, navigation.references, True)
    return server.locations(
        r.location for r in found if params.context.include_declaration or not r.is_definition
    )


@routes.document(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
async def highlights(
    server: IrlensServer, buffer: Buffer, params: lsp.DocumentHighlightParams
) -> list[lsp.DocumentHighlight]:
    cursor, positions = server.cursor(buffer, params.position), server.positions(buffer)
    if cursor.occurrence:
        found = navigation.references(cursor, in_other_files=False)
    else:
        found = await server.walk(buffer, at_cursor, cursor.offset, navigation.references, False)
    kinds = {True: lsp.DocumentHighlightKind.Write, False: lsp.DocumentHighlightKind.Read}
    return [lsp.DocumentHighlight(positions.range(r.location.span), kinds[r.is_definition]) for r in found]


@routes.document(lsp.TEXT_DOCUMENT_DOCUMENT_LINK)
def links(server: IrlensServer, buffer: Buffer, params: lsp.DocumentLinkParams) -> list[lsp.DocumentLink]:
    positions = server.positions(buffer)
    found = navigator(buffer.document).links()
    return [lsp.DocumentLink(positions.range(span), target.resolve().as_uri()) for span, target in found]


@routes.document(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
def prepare_calls(
    server: IrlensServer, buffer: Buffer, params: lsp.CallHierarchyPrepareParams
) -> list[lsp.CallHierarchyItem] | None:
    routine = call_hierarchy.item_at(server.cursor(buffer, params.position))
    return routine and [_item(server.file(routine.path), routine)]


@routes.method(lsp.CALL_HIERARCHY_INCOMING_CALLS)
async def incoming_calls(
    server: IrlensServer, params: lsp.CallHierarchyIncomingCallsParams
) -> list[lsp.CallHierarchyIncomingCall]:
    found, file = (
        await server.across_files(None, call_hierarchy.callers, _place(server, params.item)),
        cache(server.file),
    )
    return [
        lsp.CallHierarchyIncomingCall(
            _item(file(caller.path), caller), [file(caller.path).positions.range(site) for site in sites]
        )
        for caller, sites in found
    ]


@routes.method(lsp.CALL_HIERARCHY_OUTGOING_CALLS)
async def outgoing_calls(
    server: IrlensServer, params: lsp.CallHierarchyOutgoingCallsParams
) -> list[lsp.CallHierarchyOutgoingCall]:
    place, file = _place(server, params.item), cache(server.file)
    return [
        lsp.CallHierarchyOutgoingCall(
            _item(file(callee.path), callee), [file(place.path).positions.range(site) for site in sites]
        )
        for callee, sites in await server.across_files(None, call_hierarchy.callees, place)
    ]


def _item(file: File, routine: call_hierarchy.CallHierarchyItem) -> lsp.CallHierarchyItem:
    return lsp.CallHierarchyItem(
        name=routine.name,
        kind=lsp.SymbolKind.Function,
        uri=file.uri,
        range=file.positions.range(routine.span),
        selection_range=file.positions.range(routine.name_span),
    )


def _place(server: IrlensServer, item: lsp.CallHierarchyItem) -> Location:
    path = path_of(item.uri)
    return Location(path, server.file(path).positions.span(item.selection_range))

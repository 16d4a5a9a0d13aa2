"""Text document synchronisation: open, change, save and close."""

from lsprotocol import types as lsp

from irlens.syntax.text import Edit, changed_part
from irlens.workspace.language import LANGUAGES, SUFFIXES
from irlens_server.lsp import diagnostics
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import path_of
from irlens_server.lsp.extensions import AWAIT_ANALYSIS, DocumentParams
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.features.session import reread_disk
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.worker.messages import Mirror

routes = Routes()


@routes.method(lsp.TEXT_DOCUMENT_DID_OPEN)
def did_open(server: IrlensServer, params: lsp.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    _close(server, item.uri)
    path, language_id = path_of(item.uri), str(getattr(item.language_id, "value", item.language_id))
    language = language_id if language_id in LANGUAGES else SUFFIXES.get(path.suffix.lower(), "llzk")
    document = server.files.open(path, item.text, language)
    server.buffers[item.uri] = Buffer(item.uri, language_id, item.version, document)
    server.worker.update(Mirror.open, item.uri, path, document.source.data, language)
    reread_disk(server)


@routes.method(lsp.TEXT_DOCUMENT_DID_CHANGE)
def did_change(server: IrlensServer, params: lsp.DidChangeTextDocumentParams) -> None:
    buffer = server.buffers.get(params.text_document.uri)
    if buffer is None:
        return
    for change in params.content_changes:
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            edit = Edit(*server.positions(buffer).span(change.range), change.text)
        else:
            edit = changed_part(buffer.document.source.data, change.text.encode(errors="replace"))
        buffer.edit(edit)
        server.worker.update(Mirror.edit, buffer.uri, edit)
    buffer.version, buffer.published = params.text_document.version, None
    server.note_edit(buffer.uri)


@routes.method(lsp.TEXT_DOCUMENT_DID_SAVE)
def did_save(server: IrlensServer, params: lsp.DidSaveTextDocumentParams) -> None:
    """Not every client watches files, so this is our cue to look."""
    reread_disk(server)
    if buffer := server.buffer(params.text_document.uri):
        diagnostics.verify(server, buffer)


@routes.method(lsp.TEXT_DOCUMENT_DID_CLOSE)
def did_close(server: IrlensServer, params: lsp.DidCloseTextDocumentParams) -> None:
    _close(server, params.text_document.uri)


@routes.document(AWAIT_ANALYSIS)
async def await_analysis(server: IrlensServer, buffer: Buffer, params: DocumentParams) -> dict[str, int]:
    await buffer.analysed()
    return {"version": buffer.version}


def _close(server: IrlensServer, uri: str) -> None:
    if buffer := server.buffers.pop(uri, None):
        buffer.stop_analysis()
        diagnostics.clear(server, buffer)
        server.files.forget(buffer.document.path)
        server.files.forget_files()
        server.worker.update(Mirror.close, uri)
        server.note_edit(uri)

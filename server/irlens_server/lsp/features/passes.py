"""Protocol extensions for the pass preview and the views."""

from collections.abc import Sequence
from typing import Any

from irlens.ide import actions
from irlens.passes.registry import Rewrite
from irlens.syntax.text import Edit, apply_edits
from irlens_server.lsp import extensions
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import Positions
from irlens_server.lsp.extensions import DocumentParams, PassParams, ViewParams
from irlens_server.lsp.features.actions import apply
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.protocol import RequestFailedError, StaleError
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.worker import jobs

routes = Routes()


@routes.document(extensions.PASSES)
async def passes(server: IrlensServer, buffer: Buffer, params: DocumentParams) -> list[dict[str, str]]:
    found = await server.in_worker(buffer, actions.pass_summaries)
    return [{"name": name, "summary": summary} for name, summary in found.items()]


@routes.document(extensions.PREVIEW_PASS)
async def preview_pass(server: IrlensServer, buffer: Buffer, params: PassParams) -> dict[str, Any]:
    try:
        rewrite, declined = await _run(server, buffer, params), None
    except RequestFailedError as error:
        rewrite, declined = Rewrite(), error.message
    return preview_of(server, buffer, rewrite, declined)


def preview_of(
    server: IrlensServer, buffer: Buffer, rewrite: Rewrite, declined: str | None
) -> dict[str, Any]:
    positions = server.positions(buffer)
    others = {server.file(path): edits for path, edits in rewrite.other_files.items() if edits}
    return {
        "version": buffer.version,
        "text": _edited(positions, rewrite.edits),
        "otherFiles": [{"uri": f.uri, "text": _edited(f.positions, edits)} for f, edits in others.items()],
        "notes": [{"range": positions.range(note.span), "message": note.message} for note in rewrite.notes],
        "summary": actions.summary_of_notes(buffer.document, rewrite.notes) or None,
        "edit": server.workspace_edit(buffer, rewrite) if rewrite.edits or others else None,
        "declined": declined,
    }


def _edited(file: Positions, edits: Sequence[Edit]) -> str:
    return apply_edits(file.lines.data, edits).decode()


@routes.command(extensions.APPLY_PASS)
async def apply_pass(server: IrlensServer, argument: object) -> None:
    params = server.protocol.structured(argument, PassParams)
    buffer = server.buffer(params.text_document.uri)
    if buffer is None or params.text_document.version not in (None, buffer.version):
        raise StaleError
    await apply(server, server.workspace_edit(buffer, await _run(server, buffer, params)))


@routes.document(extensions.VIEW)
async def view(server: IrlensServer, buffer: Buffer, params: ViewParams) -> dict[str, Any]:
    offset = server.positions(buffer).offset(params.position)
    picture = await server.in_worker(
        buffer, jobs.at_cursor, offset, jobs.draw, params.kind, params.parameters or {}
    )
    return {"version": buffer.version, **picture}


async def _run(server: IrlensServer, buffer: Buffer, params: PassParams) -> Rewrite:
    with Progress(server, f"Running {params.pass_}"):
        return await server.rewrite(buffer, actions.run_named_pass, params.pass_, params.function)

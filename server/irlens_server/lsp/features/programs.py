"""What needs an installed program: reading bitcode, previewing its pipelines, and its verdict on save."""

import asyncio
from typing import Any

from irlens.passes.registry import Note, Rewrite
from irlens.syntax.text import Span, changed_part
from irlens.workspace.outside_programs import ProgramError, run_pipeline
from irlens.workspace.workspace import Workspace
from irlens_server.lsp import extensions
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import path_of
from irlens_server.lsp.extensions import PipelineParams, UriParams
from irlens_server.lsp.features.passes import preview_of
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.protocol import RequestFailedError, StaleError
from irlens_server.lsp.server import IrlensServer

routes = Routes()


@routes.method(extensions.DISASSEMBLE)
async def disassemble(server: IrlensServer, params: UriParams) -> dict[str, str]:
    path = path_of(params.uri)
    workspace = Workspace()
    workspace.programs = server.options.programs
    try:
        document = await asyncio.to_thread(workspace.load, path)
    except (OSError, ValueError) as error:
        raise RequestFailedError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    if document.read_error:
        raise RequestFailedError(document.read_error)
    return {"text": document.source.data.decode(), "languageId": document.language}


@routes.document(extensions.PREVIEW_PIPELINE)
async def preview_pipeline(server: IrlensServer, buffer: Buffer, params: PipelineParams) -> dict[str, Any]:
    stamp, old = buffer.stamp, buffer.document.source.data
    try:
        with Progress(server, f"Running {params.pipeline}"):
            frozen, programs = buffer.document.copy(), server.options.programs
            new, declined = await asyncio.to_thread(run_pipeline, frozen, params.pipeline, programs), None
    except ProgramError as error:
        new, declined = old, str(error)
    if buffer.stamp != stamp:
        raise StaleError
    note = Note(Span(0, 0), "the program prints the whole module anew, without the file's comments")
    return preview_of(
        server, buffer, Rewrite([changed_part(old, new)], [note]) if new != old else Rewrite(), declined
    )

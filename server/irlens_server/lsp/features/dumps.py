"""Our own requests for stepping through a pass dump."""

from collections.abc import Callable
from typing import Any

from irlens.ide import pass_dumps
from irlens_server.lsp import extensions
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.extensions import PassChangeParams, PositionParams
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.worker.jobs import change_or_reason

routes = Routes()


@routes.document(extensions.PASS_CHANGE)
async def pass_change(server: IrlensServer, buffer: Buffer, params: PassChangeParams) -> dict[str, Any]:
    offset = server.positions(buffer).offset(params.position)
    return await _answer(server, buffer, pass_dumps.change_near, offset, params.direction)


@routes.document(extensions.LINE_ORIGIN)
async def line_origin(server: IrlensServer, buffer: Buffer, params: PositionParams) -> dict[str, Any]:
    offset = server.positions(buffer).offset(params.position)
    return await _answer(server, buffer, pass_dumps.line_origin, offset)


async def _answer(
    server: IrlensServer, buffer: Buffer, ask: Callable[..., pass_dumps.Change], *arguments: object
) -> dict[str, Any]:
    change = await server.walk(buffer, change_or_reason, ask, *arguments)
    if isinstance(change, str):
        return {"version": buffer.version, "message": change}
    return {
        "version": buffer.version,
        "function": change.function,
        "pass": change.pass_name,
        "message": change.message,
        "position": server.positions(buffer).position(change.offset),
        "before": change.before._asdict(),
        "after": change.after._asdict(),
    }

"""Semantic tokens: for a range, for a document, and as the change since the last."""

from uuid import uuid4

from lsprotocol import types as lsp

from irlens.ide.semantic_tokens import encoded_tokens
from irlens.syntax.text import Span, common_ends
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.kinds import KINDS, TOKEN_TYPES
from irlens_server.lsp.server import IrlensServer

routes = Routes()

_LEGEND = lsp.SemanticTokensLegend(TOKEN_TYPES, ["declaration"])
_TYPE_NUMBERS = {kind: TOKEN_TYPES.index(kinds.token) for kind, kinds in KINDS.items()}

# A larger document is coloured a screen at a time, since editors ask again after each keystroke.
_MAX_BYTES = 500_000
_SCREEN_BYTES = 30_000


@routes.document(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
async def in_range(
    server: IrlensServer, buffer: Buffer, params: lsp.SemanticTokensRangeParams
) -> lsp.SemanticTokens:
    return lsp.SemanticTokens(await _numbers(server, buffer, server.positions(buffer).span(params.range)))


@routes.document(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
async def in_document(server: IrlensServer, buffer: Buffer, params: object) -> lsp.SemanticTokens | None:
    size = len(buffer.document.source.data)
    if size > _MAX_BYTES:
        return None
    numbers = await _numbers(server, buffer, Span(0, size))
    buffer.tokens = lsp.SemanticTokens(numbers, result_id=str(uuid4()))
    return buffer.tokens


@routes.document(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, _LEGEND)
async def since_last(
    server: IrlensServer, buffer: Buffer, params: lsp.SemanticTokensDeltaParams
) -> lsp.SemanticTokens | lsp.SemanticTokensDelta | None:
    old, new = buffer.tokens, await in_document(server, buffer, params)
    if old is None or new is None or old.result_id != params.previous_result_id:
        return new
    head, tail = common_ends(old.data, new.data)
    change = lsp.SemanticTokensEdit(head, len(old.data) - head - tail, new.data[head : len(new.data) - tail])
    return lsp.SemanticTokensDelta([change] if old.data != new.data else [], new.result_id)


async def _numbers(server: IrlensServer, buffer: Buffer, span: Span) -> list[int]:
    if span.end - span.start <= _SCREEN_BYTES:
        return encoded_tokens(buffer.document, span, server.unit, _TYPE_NUMBERS)
    return await server.in_worker(buffer, encoded_tokens, span, server.unit, _TYPE_NUMBERS)

"""The parameters of our own requests and commands. docs/server.md describes them."""

from typing import Any, Literal

import attrs
from lsprotocol import types as lsp

PASSES = "irlens/passes"
PREVIEW_PASS = "irlens/previewPass"
VIEW = "irlens/view"
AWAIT_ANALYSIS = "irlens/awaitAnalysis"
PASS_CHANGE = "irlens/passChange"
LINE_ORIGIN = "irlens/lineOrigin"
DISASSEMBLE = "irlens/disassemble"
PREVIEW_PIPELINE = "irlens/previewPipeline"

APPLY_PASS = "irlens.applyPass"
APPLY_ACTION = "irlens.applyAction"
SHOW_VIEW = "irlens.showView"
"""The editor carries this one out."""


@attrs.define
class DocumentParams:
    text_document: lsp.TextDocumentIdentifier


@attrs.define
class PassParams:
    text_document: lsp.OptionalVersionedTextDocumentIdentifier
    pass_: str
    function: str | None = None


@attrs.define
class ViewParams(DocumentParams):
    kind: str
    position: lsp.Position
    parameters: dict[str, int] | None = None


@attrs.define
class PositionParams(DocumentParams):
    position: lsp.Position


@attrs.define
class PassChangeParams(PositionParams):
    direction: Literal["previous", "next", "current"]


@attrs.define
class UriParams:
    uri: str


@attrs.define
class PipelineParams(DocumentParams):
    pipeline: str


@attrs.define
class ActionTicket:
    """What the client hands back to have an action's edit computed."""

    uri: str
    stamp: int
    offset: int
    title: str
    function: str | None = None
    """Of a lens: the function by which it is found again after an edit."""


def _request_with(params: type) -> type[Any]:
    fields: dict[str, Any] = {"id": int | str, "method": str, "params": params, "jsonrpc": str}
    return attrs.make_class("Request", {name: attrs.field(type=kind) for name, kind in fields.items()})


REQUEST_TYPES = {
    PASSES: _request_with(DocumentParams),
    PREVIEW_PASS: _request_with(PassParams),
    VIEW: _request_with(ViewParams),
    AWAIT_ANALYSIS: _request_with(DocumentParams),
    PASS_CHANGE: _request_with(PassChangeParams),
    LINE_ORIGIN: _request_with(PositionParams),
    DISASSEMBLE: _request_with(UriParams),
    PREVIEW_PIPELINE: _request_with(PipelineParams),
}

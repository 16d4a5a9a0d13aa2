"""pygls's protocol, without its copy of each document and with an answer to every request."""

from __future__ import annotations

import json
from enum import Enum, EnumType
from typing import TYPE_CHECKING, Any, TypeVar

from cattrs import Converter, transform_error
from lsprotocol import types as lsp
from pygls.exceptions import (
    JsonRpcContentModified,
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol

from irlens_server.lsp.extensions import REQUEST_TYPES

if TYPE_CHECKING:
    from irlens_server.lsp.server import IrlensServer

T = TypeVar("T")

# pygls's documents split lines wrongly and are slow, and its commands cannot be cancelled.
_REPLACED = (
    lsp.TEXT_DOCUMENT_DID_OPEN,
    lsp.TEXT_DOCUMENT_DID_CHANGE,
    lsp.TEXT_DOCUMENT_DID_CLOSE,
    lsp.WORKSPACE_EXECUTE_COMMAND,
)


class RequestFailedError(JsonRpcException):
    """The request was understood, and the message tells the user why it cannot be met."""

    CODE = lsp.LSPErrorCodes.RequestFailed.value


class StaleError(JsonRpcContentModified):
    MESSAGE = "the document has changed since this was asked"


class IrlensProtocol(LanguageServerProtocol):
    _server: IrlensServer

    def __init__(self, server: IrlensServer, converter: Converter) -> None:
        super().__init__(server, converter)
        for kind in vars(lsp).values():
            if isinstance(kind, EnumType):
                converter.register_structure_hook(kind, _member_or_value)
        self.has_exited = False
        for method in _REPLACED:
            del self.fm.builtin_features[method]

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def get_message_type(self, method: str) -> type[Any] | None:
        return REQUEST_TYPES.get(method) or super().get_message_type(method)

    def structured(self, data: object, kind: type[T]) -> T:
        """JSON from the client as a `kind`. Raises `JsonRpcInvalidParams`."""
        try:
            return self._converter.structure(data, kind)
        except Exception as error:
            raise _invalid_params(error) from error

    def unstructured(self, value: object) -> Any:
        return self._converter.unstructure(value)

    def receive(self, body: bytes) -> None:
        try:
            message = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            return self._refuse(None, JsonRpcParseError.of(error))
        if not _is_well_formed(message):
            known = isinstance(message, dict) and isinstance(message.get("id"), int | str)
            return self._refuse(message["id"] if known else None, JsonRpcInvalidRequest())
        try:
            return self._dispatch(message)
        except JsonRpcException as error:
            if "method" in message and "id" in message:
                return self._refuse(message["id"], error)
            return self._server.log(f"Ignored {message.get('method', 'a response')}: {error.message}")

    def _dispatch(self, message: dict[str, Any]) -> None:
        method = message.get("method")
        if method == lsp.EXIT:
            self.has_exited = True
            return
        if self._shutdown:
            raise JsonRpcInvalidRequest("the server is shut down")
        if self._workspace is None and method != lsp.INITIALIZE:
            raise JsonRpcServerNotInitialized("the server is not initialized")
        if method != lsp.TEXT_DOCUMENT_DID_CHANGE:
            self._server.publish_changes()
        if method and not self.get_message_type(method):
            message["params"] = None  # pygls cannot take a method that it does not know without them.
        try:
            structured = self.structure_message(message)
        except JsonRpcException as error:
            raise _invalid_params(error.__cause__ or error) from error
        self.handle_message(structured)

    def _refuse(self, request: int | str | None, error: JsonRpcException) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": error.to_response_error()})


def _member_or_value(value: object, kind: type[Enum]) -> object:
    """A client may know a later protocol. Its new values equal no member, and so are ignored."""
    return next((member for member in kind if member.value == value), value)


def _is_well_formed(message: object) -> bool:
    return (
        isinstance(message, dict)
        and message.get("jsonrpc") == IrlensProtocol.VERSION
        and isinstance(message.get("id", 0), int | str)
        and (isinstance(message["method"], str) if "method" in message else "id" in message)
    )


def _invalid_params(error: BaseException) -> JsonRpcException:
    return JsonRpcInvalidParams(f"invalid parameters: {'; '.join(transform_error(error))}")

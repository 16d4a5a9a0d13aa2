"""Routing: decorators that declare request handlers apart from the server that runs them."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from irlens.workspace.sniffing import pass_dump
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.dumps import answer_in_dump
from irlens_server.lsp.server import IrlensServer

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Routes:
    def __init__(self) -> None:
        self._registrations: list[Callable[[IrlensServer], object]] = []

    def method(self, name: str, options: object = None) -> Callable[[Handler], Handler]:
        """For `handler(server, params)`."""
        return self._add(lambda server, handler: server.feature(name, options)(partial(handler, server)))

    def document(self, name: str, options: object = None) -> Callable[[Handler], Handler]:
        """For `handler(server, buffer, params)`. The answer about a document that is not ours is null."""
        return self._add(
            lambda server, handler: server.feature(name, options)(_with_buffer(server, name, handler))
        )

    def command(self, name: str) -> Callable[[Handler], Handler]:
        """For `async handler(server, argument)`."""
        return self._add(lambda server, handler: server.command(name)(partial(handler, server)))

    def register(self, server: IrlensServer) -> None:
        for registration in self._registrations:
            registration(server)

    def _add(self, register: Callable[[IrlensServer, Any], object]) -> Callable[[Handler], Handler]:
        def decorate(handler: Handler) -> Handler:
            self._registrations.append(lambda server: register(server, handler))
            return handler

        return decorate


def _with_buffer(server: IrlensServer, method: str, handler: Callable[..., Any]) -> Callable[..., Any]:
    async def handle(params: Any) -> Any:
        async def answer(buffer: Buffer) -> Any:
            result = handler(server, buffer, params)
            return await result if inspect.isawaitable(result) else result

        if buffer := server.buffer(params.text_document.uri):
            return await answer(buffer)
        buffer = server.buffers.get(params.text_document.uri)
        dump = pass_dump(buffer.document) if buffer else None
        return await answer_in_dump(server, buffer, dump, method, params, answer) if buffer and dump else None

    return handle

"""Progress of long work, for clients that show it."""

from __future__ import annotations

import asyncio
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from lsprotocol import types as lsp

if TYPE_CHECKING:
    from irlens_server.lsp.server import IrlensServer

# Shorter work would only make the status bar flicker.
_QUIET_SECONDS = 0.5


class Progress:
    """A context that the client hears of only if it lasts."""

    def __init__(self, server: IrlensServer, title: str) -> None:
        self._server = server
        self._title = title
        self._token = ""
        self._percentage: int | None = None
        self._is_shown = self._is_over = False

    def __enter__(self) -> Self:
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._create)
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._is_over = True
        if self._is_shown:
            self._send(lsp.WorkDoneProgressEnd())

    def report(self, done: int, total: int) -> None:
        before, self._percentage = self._percentage, 100 * done // total
        if self._is_shown and self._percentage != before:
            self._send(lsp.WorkDoneProgressReport(percentage=self._percentage))

    def _create(self) -> None:
        if self._server.supports("window.work_done_progress"):
            self._token = str(uuid4())
            created = self._server.window_work_done_progress_create(
                lsp.WorkDoneProgressCreateParams(self._token)
            )
            created.add_done_callback(self._begin)

    def _begin(self, created: Future[Any]) -> None:
        if not (self._is_over or created.cancelled() or created.exception()):
            self._is_shown = True
            self._send(lsp.WorkDoneProgressBegin(title=self._title, percentage=self._percentage))

    def _send(self, value: object) -> None:
        self._server.progress(lsp.ProgressParams(self._token, value))

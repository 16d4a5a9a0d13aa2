"""The server's state, and the few things that every handler needs of it."""

from __future__ import annotations

import asyncio
import logging
from asyncio import Future
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from irlens import __version__
from irlens.ide.cursor import Cursor
from irlens.ide.locations import Location
from irlens.passes.registry import Rewrite
from irlens.syntax.encoding import decode
from irlens.syntax.lines import ColumnUnit, LineIndex
from irlens.workspace.settings import Budgets
from irlens.workspace.sniffing import pass_dump, refusal
from irlens.workspace.workspace import Workspace, absolute
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import File, Positions
from irlens_server.lsp.diagnostics import publish
from irlens_server.lsp.options import EditorOptions
from irlens_server.lsp.protocol import IrlensProtocol, RequestFailedError, StaleError
from irlens_server.lsp.worker.handle import Worker, WorkerError
from irlens_server.lsp.worker.jobs import in_section
from irlens_server.lsp.worker.messages import Mirror, Update

T = TypeVar("T")

# How long a request that can do without the worker waits for it: as a rule, in a large document, and while
# it is known to be busy.
_PATIENCE_SECONDS = 5.0
_LARGE_PATIENCE_SECONDS = 0.07
_BUSY_PATIENCE_SECONDS = 0.004


@dataclass(eq=False)
class _Question:
    """A job of the worker that a request has asked for."""

    answer: Future[Any]
    uri: str | None
    """The document whose edits make the answer worthless; None for any."""
    is_stale: bool = False
    is_awaited: bool = True

    @property
    def is_open(self) -> bool:
        return self.is_awaited or not self.answer.done()


class IrlensServer(LanguageServer):
    protocol: IrlensProtocol

    def __init__(self) -> None:
        super().__init__("irlens", __version__, protocol_cls=IrlensProtocol)
        self.files = Workspace()
        self.buffers: dict[str, Buffer] = {}
        self.options = EditorOptions()
        self.worker = Worker(self._snapshot)
        self._has_changed = False
        self._questions: set[_Question] = set()

    # The client

    @property
    def unit(self) -> ColumnUnit:
        encoding = self.server_capabilities.position_encoding
        return cast(ColumnUnit, getattr(encoding, "value", encoding))

    def supports(self, capability: str) -> Any:
        """A client capability by its dotted path, or None."""
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def log(self, message: str) -> None:
        logging.getLogger(__name__).warning("%s", message)

    def tell(self, message: str, kind: lsp.MessageType = lsp.MessageType.Warning) -> None:
        self.window_show_message(lsp.ShowMessageParams(kind, f"irlens: {message}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        if not isinstance(error, JsonRpcException) or error.code == JsonRpcException.CODE:
            self.log("\n".join([str(error), *(getattr(error, "data", None) or {}).get("traceback", ())]))

    # Documents

    def buffer(self, uri: str) -> Buffer | None:
        """None for a document that is not open, is in neither of our languages, or is not one module."""
        buffer = self.buffers.get(uri)
        return buffer if buffer and buffer.is_ours and not refusal(buffer.document) else None

    def positions(self, buffer: Buffer) -> Positions:
        return Positions(buffer.document.source.lines, self.unit)

    def cursor(self, buffer: Buffer, position: lsp.Position) -> Cursor:
        return Cursor(buffer.document, self.positions(buffer).offset(position))

    def note_change(self) -> None:
        """To be called after any change to a file or a setting."""
        self._has_changed = True

    def note_edit(self, uri: str) -> None:
        """To be called instead when offsets that the worker has been asked about lose their meaning."""
        self._has_changed = True
        for question in self._questions:
            if question.uri in (uri, None):
                question.is_stale = True
                question.answer.cancel()

    def publish_changes(self) -> None:
        """Edited documents go first. The others may include them."""
        if self._has_changed:
            self._has_changed = False
            self.files.refresh()
            for buffer in sorted(self.buffers.values(), key=lambda buffer: buffer.published is not None):
                publish(self, buffer)

    def _snapshot(self) -> list[Update]:
        opened: list[Update] = [
            (Mirror.open, (uri, b.document.path, b.document.source.data, b.document.language))
            for uri, b in self.buffers.items()
        ]
        return [(Mirror.set_roots, (self.files.roots,)), *opened]

    # Other files

    def file(self, path: Path) -> File:
        """The open document at `path`, or else the file on disk."""
        for buffer in sorted(self.buffers.values(), key=lambda buffer: buffer.document.path != path):
            if buffer.document.path.resolve() == path.resolve():
                return File(buffer.uri, buffer.version, self.positions(buffer))
            dump = pass_dump(buffer.document) if buffer.document.path == path.parent else None
            if dump and (section := dump.aligned(dump.sections[int(path.name)])):
                return File(buffer.uri, buffer.version, Positions(section.source.lines, self.unit))
        try:
            lines = LineIndex(decode(path.read_bytes())[0])
        except OSError as error:
            raise RequestFailedError(f"cannot read {path}: {error.strerror}") from error
        return File(absolute(path).as_uri(), None, Positions(lines, self.unit))

    def locations(self, places: Iterable[Location]) -> list[lsp.Location]:
        file = cache(self.file)
        return [lsp.Location(file(path).uri, file(path).positions.range(span)) for path, span in places]

    def workspace_edit(self, buffer: Buffer, rewrite: Rewrite) -> lsp.WorkspaceEdit:
        """With each document's version if the client checks those, so that it refuses a stale edit."""
        files = {File(buffer.uri, buffer.version, self.positions(buffer)): rewrite.edits}
        files |= {self.file(path): edits for path, edits in rewrite.other_files.items()}
        changes = {file: file.positions.text_edits(edits) for file, edits in files.items()}
        if not self.supports("workspace.workspace_edit.document_changes"):
            return lsp.WorkspaceEdit({file.uri: edits for file, edits in changes.items()})
        versioned = [
            lsp.TextDocumentEdit(lsp.OptionalVersionedTextDocumentIdentifier(file.uri, file.version), edits)
            for file, edits in changes.items()
        ]
        return lsp.WorkspaceEdit(document_changes=versioned)

    # The worker

    async def in_worker(self, buffer: Buffer, job: Callable[..., T], *arguments: Any) -> T:
        """`job(document, *arguments)`. An edit to that document meanwhile makes it fail."""
        answer = self._submit(buffer, job, arguments)
        await self._wait_for(answer, buffer.uri)
        return _result_of(answer)

    async def across_files(self, buffer: Buffer | None, job: Callable[..., T], *arguments: Any) -> T:
        """Likewise, or `job(workspace, *arguments)`. An edit to any document makes it fail."""
        answer = self._submit(buffer, job, arguments)
        await self._wait_for(answer, None)
        return _result_of(answer)

    async def in_worker_if_soon(self, buffer: Buffer, job: Callable[..., T], *arguments: Any) -> T | None:
        """None if the worker takes too long. An idle worker goes on with it, so asking again may succeed."""
        large = (other for other in self.buffers.values() if other.is_large)
        is_busy = any(other.is_being_analysed or other.uri == self.worker.current_uri for other in large)
        answer = self._submit(buffer, job, arguments)
        patience = _LARGE_PATIENCE_SECONDS if buffer.is_large else _PATIENCE_SECONDS
        await self._wait_for(answer, buffer.uri, _BUSY_PATIENCE_SECONDS if is_busy else patience)
        if answer.done():
            return _result_of(answer)
        if is_busy:
            answer.cancel()
        return None

    async def rewrite(self, buffer: Buffer, job: Callable[..., Rewrite], *arguments: Any) -> Rewrite:
        """Runs a job whose edits must fit every file as it is now."""
        revision = self.files.revision
        rewrite = await self.across_files(buffer, job, *arguments)
        if rewrite.other_files and revision != self.files.revision:
            raise StaleError
        return rewrite

    async def walk(self, buffer: Buffer, job: Callable[..., T], *arguments: Any) -> T:
        """For a job whose cost grows with the file: at once on a small one, and else in the worker."""
        if buffer.is_large:
            return await self.in_worker(buffer, job, *arguments)
        return job(buffer.document, *arguments)

    def _submit(self, buffer: Buffer | None, job: Callable[..., T], arguments: tuple[Any, ...]) -> Future[T]:
        seconds = (buffer.document.settings.budgets if buffer else Budgets()).worker_seconds
        if buffer and buffer.section is not None:
            job, arguments = in_section, (buffer.section, job, *arguments)
        answer = self.worker.submit(job, buffer.uri if buffer else None, *arguments, seconds=seconds)
        # asyncio would log a failure that nobody waits for any more.
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        return answer

    async def _wait_for(self, answer: Future[Any], uri: str | None, seconds: float | None = None) -> None:
        question = _Question(answer, uri)
        self._questions = {other for other in self._questions if other.is_open} | {question}
        try:
            await asyncio.wait([answer], timeout=seconds)
        except asyncio.CancelledError:
            answer.cancel()
            raise
        finally:
            question.is_awaited = False
        if question.is_stale:
            raise StaleError


def _result_of(answer: Future[T]) -> T:
    try:
        return answer.result()
    except WorkerError as error:
        raise RequestFailedError(str(error)) from error

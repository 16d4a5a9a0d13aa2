"""The server's main loop: from the first message to the client's exit or death."""

import asyncio
import gc
import logging
import sys
from contextlib import suppress

from pygls.io_ import StdoutWriter

from irlens.ide import hover
from irlens.workspace.language import LANGUAGES
from irlens_server.lsp.features import register_features
from irlens_server.lsp.garbage_collection import Collector
from irlens_server.lsp.processes import is_alive
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.transport import read_messages

# The requests that follow a keystroke come closer together than a lull, and keystrokes closer than a pause.
_LULL_SECONDS = 0.02
_IDLE_SECONDS = 0.7


def serve() -> int:
    """The exit status, which is 0 only after a `shutdown` request."""
    logging.basicConfig(format="irlens: %(levelname)s: %(message)s", level=logging.WARNING)
    # pygls logs a traceback for each error response, also for those that only say "ask again".
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = IrlensServer()
    register_features(server)
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    sys.stdout = sys.stderr  # A stray print must not corrupt the protocol.
    with suppress(BrokenPipeError, KeyboardInterrupt):
        asyncio.run(_run(server))
    return 0 if server.protocol.is_shut_down else 1


async def _run(server: IrlensServer) -> None:
    try:
        await _handle_messages(server)
    finally:
        await server.worker.stop()


async def _handle_messages(server: IrlensServer) -> None:
    inbox = read_messages(sys.stdin.fileno())
    gc.disable()
    collector = Collector()
    patience = _IDLE_SECONDS
    while not server.protocol.has_exited:
        try:
            async with asyncio.timeout(patience):
                body = await inbox.get()
        except TimeoutError:
            if patience == _LULL_SECONDS:
                collector.collect_if_pressed()
            elif is_alive(server.process_id):
                await _use_pause(server, collector)
            else:
                return
            patience = _IDLE_SECONDS
            continue
        if body is None:
            return
        patience = _LULL_SECONDS
        server.protocol.receive(body)
        if inbox.empty():
            server.publish_changes()
            if collector.is_overdue:
                collector.collect_if_pressed()
        # An async handler reads the document before its first `await`, and so before the next edit.
        await asyncio.sleep(0)


async def _use_pause(server: IrlensServer, collector: Collector) -> None:
    for language in LANGUAGES:
        hover.sections(language)  # Imports them, which the first hover would otherwise wait for.
    collector.collect_while_idle()
    await server.worker.rest()

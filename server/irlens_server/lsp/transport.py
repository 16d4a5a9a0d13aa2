"""Reading the client's messages, on a thread of their own so that a backlog of edits shows as one."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO


def read_messages(descriptor: int) -> asyncio.Queue[bytes | None]:
    """The body of each message, and None at the end of the input."""
    inbox: asyncio.Queue[bytes | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError), open(descriptor, "rb", closefd=False) as stream:
                for body in _bodies(stream):
                    loop.call_soon_threadsafe(inbox.put_nowait, body)
            loop.call_soon_threadsafe(inbox.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return inbox


def _bodies(stream: BinaryIO) -> Iterator[bytes]:
    length = None
    while line := stream.readline():
        name, _, value = line.partition(b":")
        # `endswith`, so that we fall back into step after a body that was longer than it claimed.
        if name.lower().endswith(b"content-length") and value.strip().isdigit() and len(value) < 16:
            length = int(value)
        elif length is not None and not line.strip():
            yield _read_exactly(stream, length)
            length = None


def _read_exactly(stream: BinaryIO, length: int) -> bytes:
    """Reserves memory only for what arrives."""
    chunks = []
    while length and (chunk := stream.read(min(length, 1 << 20))):
        chunks.append(chunk)
        length -= len(chunk)
    return b"".join(chunks)

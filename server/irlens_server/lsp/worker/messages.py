"""The messages between the server and the worker, and the worker's mirror of the documents."""

import pickle
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Edit
from irlens.workspace.document import Document
from irlens.workspace.workspace import Workspace

HEADER = struct.Struct("<Q")


def framed(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


class Mirror:
    def __init__(self) -> None:
        self.workspace = Workspace()
        self.documents: dict[str, Document] = {}

    def open(self, uri: str, path: Path, data: bytes, language: str) -> None:
        self.documents[uri] = self.workspace.open(path, data.decode(), language)

    def edit(self, uri: str, edit: Edit) -> None:
        self.documents[uri].edit(edit)

    def close(self, uri: str) -> None:
        self.workspace.forget(self.documents.pop(uri).path)
        self.workspace.forget_files()

    def set_roots(self, roots: list[Path]) -> None:
        self.workspace.roots = roots

    def reload(self) -> None:
        self.workspace.reload_settings()


Update = tuple[Callable[..., None], tuple[Any, ...]]
"""A method of `Mirror`, and its arguments."""


class Request(NamedTuple):
    """Asks for `job(document, *arguments)`, or without a URI for `job(workspace, *arguments)`."""

    updates: list[Update]
    job: Callable[..., Any]
    uri: str | None
    arguments: tuple[Any, ...]


class Reply(NamedTuple):
    result: Any = None
    failure: str | None = None


def reply_for(error: Exception) -> Reply:
    return Reply(failure=f"irlens failed: {type(error).__name__}: {error}")

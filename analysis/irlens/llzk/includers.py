"""The include graph: which files include which."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from irlens.llzk.module import LlzkModule
from irlens.workspace.document import Document
from irlens.workspace.files import source_files
from irlens.workspace.language import SUFFIXES
from irlens.workspace.workspace import Workspace


def included_by(document: Document) -> list[Document]:
    """The files that `document` includes itself, as far as they exist."""
    module = document.module
    chunks = module.chunks if isinstance(module, LlzkModule) else ()
    paths = (symbol.op.attributes["path"] for chunk in chunks for symbol in chunk.symbols if symbol.included)
    return list(filter(None, map(document.include, paths)))


def _including_documents(workspace: Workspace) -> Iterator[Document]:
    """The open documents and the files under the roots that may include another. Only those are lowered."""
    opened = workspace.open_documents()
    yield from (document for document in opened if b"include.from" in document.source.data)
    seen = {document.path.resolve() for document in opened}
    for path in (path for root in workspace.roots for path in source_files(workspace, root)):
        if SUFFIXES[path.suffix.lower()] == "llzk" and path.resolve() not in seen:
            seen.add(path.resolve())
            with suppress(OSError, ValueError):
                with path.open("rb") as stream:
                    has_include = b"include.from" in workspace.read(stream, path, None).source.data
                if has_include:
                    yield workspace.load(path)


def connected_documents(document: Document, only_includers: bool = False) -> list[Document]:
    """`document`, then all that includes lead to from it, in either direction. It may be a private copy."""
    includers: dict[Path, list[Document]] = defaultdict(list)
    for includer in _including_documents(document.workspace):
        for included in included_by(includer):
            includers[included.path.resolve()].append(includer)
    connected, pending = {document.path.resolve(): document}, [document]
    for known in pending:
        for other in ([] if only_includers else included_by(known)) + includers[known.path.resolve()]:
            if other.path.resolve() not in connected:
                pending.append(connected.setdefault(other.path.resolve(), other))
    return pending

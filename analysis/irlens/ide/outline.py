"""The outline of a document, and the search for a symbol in the workspace."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import nsmallest
from itertools import accumulate
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.locations import Location
from irlens.ide.navigator import navigator
from irlens.ide.structure import extent
from irlens.ide.symbols import Kind, OutlineItem, matcher
from irlens.ir.module import Module
from irlens.workspace.document import Document
from irlens.workspace.files import source_files
from irlens.workspace.sniffing import refusal
from irlens.workspace.workspace import FileStamp, Workspace, stamp_of

_MAX_MATCHES = 200
# Editors ask for the outline after every pause in typing.
_MAX_BLOCKS = 1000


class Match(NamedTuple):
    name: str
    kind: Kind
    container: str
    location: Location
    written: str
    """The name in the text, which differs if `name` is demangled."""


def outline(document: Document) -> list[OutlineItem]:
    """The document's symbols, with each function's labelled blocks unless there are too many."""
    module, items = document.module, navigator(document).outline()
    counts = accumulate(len(region.blocks) for function in module.functions for region in function.regions)
    return items if any(count > _MAX_BLOCKS for count in counts) else _with_blocks(module, items)


def _with_blocks(module: Module, items: Sequence[OutlineItem]) -> list[OutlineItem]:
    return [
        item._replace(children=_blocks(module, item) or _with_blocks(module, item.children)) for item in items
    ]


def _blocks(module: Module, item: OutlineItem) -> list[OutlineItem]:
    function = module.function_at(item.name_span.start) if item.kind is Kind.FUNCTION else None
    labelled = (block for block in function.blocks() if block.start != block.end) if function else ()
    return [
        OutlineItem(block.name, Kind.BLOCK, extent(block), block.span) for block in labelled if block.name
    ]


def flattened(items: Sequence[OutlineItem]) -> Iterator[tuple[OutlineItem, str]]:
    """Each item in order, with the name of the one around it."""
    pending = [(item, "") for item in reversed(items)]
    while pending:
        item, container = pending.pop()
        yield item, container
        pending += [(child, item.name) for child in reversed(item.children)]


def search(workspace: Workspace, query: str) -> list[Match]:
    """The symbols of open documents and of the files under the roots, the closest matches first."""
    is_wanted, opened = matcher(query), workspace.open_documents()
    found = [match for document in opened for match in _symbols_of(document)]
    seen = {document.path.resolve() for document in opened}
    for path in (path for root in workspace.roots for path in source_files(workspace, root)):
        if path.resolve() not in seen:
            seen.add(path.resolve())
            found += _symbols_on_disk(workspace, path, stamp_of(path))
    # Editors filter the answer again, so each match goes by a name that fits the query.
    named = (match if is_wanted(match.name) else match._replace(name=match.written) for match in found)
    matches = (match for match in named if is_wanted(match.name))
    return nsmallest(_MAX_MATCHES, matches, key=lambda m: (query.lower() not in m.name.lower(), len(m.name)))


@lru_cache(maxsize=10_000)
def _symbols_on_disk(workspace: Workspace, path: Path, stamp: FileStamp) -> list[Match]:
    """The symbols are kept while the file is unchanged, and its IR is not."""
    try:
        with path.open("rb") as stream:
            return _symbols_of(workspace.read(stream, path, None))
    except (OSError, ValueError):
        return []


def _symbols_of(document: Document) -> list[Match]:
    if refusal(document):
        return []
    text = document.source.text
    return [
        Match(item.name, item.kind, container, Location(document.path, item.name_span), text(*item.name_span))
        for item, container in flattened(navigator(document).outline())
    ]

"""The call hierarchy: a function's callers and callees. Taking its address counts as a call."""

from collections import defaultdict
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.ide.demangle import demangled
from irlens.ide.locations import Location
from irlens.ide.navigator import Navigator, navigator
from irlens.ide.symbols import Kind, Mention, SymbolId
from irlens.ir.core import Function
from irlens.syntax.text import Span
from irlens.workspace.workspace import Workspace


class CallHierarchyItem(NamedTuple):
    name: str
    path: Path
    span: Span
    name_span: Span


class Call(NamedTuple):
    other: CallHierarchyItem
    sites: list[Span]
    """In the caller."""


def item_at(cursor: Cursor) -> CallHierarchyItem | None:
    """The function that is named under the cursor, or else the one around it."""
    language = navigator(cursor.document)
    mention = language.mention_at(cursor.offset)
    if mention and mention.symbol.kind is Kind.FUNCTION:
        return _named_by(language, mention)
    return _item(language, cursor.function) if cursor.function else None


def callers(workspace: Workspace, place: Location) -> list[Call]:
    language = navigator(workspace.load(place.path))
    name = language.mention_at(place.span.start)
    if name is None:
        return []
    calls = []
    for document in language.documents_that_may_mention(name.symbol):
        there = navigator(document)
        sites: dict[Function | None, list[Span]] = defaultdict(list)
        for mention in there.mentions_of(name.symbol):
            if not mention.is_definition:
                sites[there.module.function_at(mention.span.start)].append(mention.span)
        calls += [Call(_item(there, function), spans) for function, spans in sites.items() if function]
    return calls


def callees(workspace: Workspace, place: Location) -> list[Call]:
    language = navigator(workspace.load(place.path))
    function = language.module.function_at(place.span.start)
    sites: dict[SymbolId, list[Mention]] = defaultdict(list)
    for mention in language.mentions_in(function.span) if function else ():
        if mention.symbol.kind is Kind.FUNCTION and not mention.is_definition:
            sites[mention.symbol].append(mention)
    called = ((_named_by(language, mentions[0]), mentions) for mentions in sites.values())
    return [Call(callee, [mention.span for mention in mentions]) for callee, mentions in called if callee]


def _named_by(language: Navigator, mention: Mention) -> CallHierarchyItem | None:
    place = language.definition(mention)
    if place is None:
        return None
    there = language.navigator_of(place.path)
    function = there.module.function_at(place.span.start)
    return _item(there, function) if function else None


def _item(language: Navigator, function: Function) -> CallHierarchyItem:
    names = (
        m.span
        for m in language.mentions_in(function.span)
        if m.is_definition and m.symbol.kind is Kind.FUNCTION
    )
    name_span = next(names, Span(function.start, function.start))
    return CallHierarchyItem(
        demangled(function.symbol) or function.symbol, language.document.path, function.span, name_span
    )

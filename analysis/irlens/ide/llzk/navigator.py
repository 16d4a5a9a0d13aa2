"""LLZK's symbols, aliases, members and records, for navigation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice

from irlens.ide.cursor import Cursor
from irlens.ide.llzk import completion, expected_type, source_lines
from irlens.ide.llzk.definitions import KINDS, SYMBOL, Definition, Scope, name_in
from irlens.ide.llzk.glossary import GLOSSARY
from irlens.ide.llzk.records import Listing, listings
from irlens.ide.locations import Link, Location, SourceLine
from irlens.ide.markdown import shortened
from irlens.ide.navigator import Navigator
from irlens.ide.symbols import Candidate, Kind, Mention, OutlineItem, Symbol
from irlens.ir.core import Op, Type
from irlens.ir.form import OpSpec
from irlens.llzk import symbols
from irlens.llzk.attributes import quote, spell_symbol
from irlens.llzk.form import form_of
from irlens.llzk.includers import connected_documents
from irlens.llzk.module import LlzkModule
from irlens.llzk.ops.table import OPS
from irlens.llzk.parser.holes import STRING, SUFFIX
from irlens.llzk.types import LlzkType, PodType, StructType, spell
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Span
from irlens.workspace.document import Document

_MAX_CONTEXT_LENGTH = 500
_MAX_DECLARATION_LENGTH = 1500
_MAX_EXPANDED_TYPE_LENGTH = 80
_MAX_TYPE_LENGTH = 300
_MAX_PIECES = 100
_MAX_MEMBERS_SHOWN = 12

_PATH_BEFORE = re.compile(rf"(?:{SYMBOL}\s*::\s*)+$".encode())
_PART_BEFORE = re.compile(rb"(?:%[-\w$.#]+\s*\[|\b(?:member|record)_name\s*=)\s*$")
_RECORDS_BEFORE = re.compile(rb"\binitializedRecords\s*=\s*\[[^\]]*$")
_NAMING_STRING_BEFORE = re.compile(rb"_name\s*=\s*$|" + _RECORDS_BEFORE.pattern)
_ASSIGNED = re.compile(rb"\s*=")


class LlzkNavigator(Navigator):
    TOKENS = re.compile(rf"//[^\r\n]*|(?P<name>{SYMBOL}|{STRING}|(?<![-\w$.])[!#]{SUFFIX})".encode())
    OP_START = re.compile(rb"\s*(?:%[^=]*=\s*)?")
    GLOSSARY = GLOSSARY
    module: LlzkModule

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._listings: dict[Span, dict[int, Listing]] = {}

    def resolve(self, name: Span) -> Mention | None:
        text = self.text(name)
        if text[0] in "!#":
            return self._alias(name, text)
        before = self.data[max(0, name.start - _MAX_CONTEXT_LENGTH) : name.start]
        if text[0] == '"' and not _NAMING_STRING_BEFORE.search(before):
            return None
        op = self.module.op_at(name.start)
        scope = Scope.around(self.document, op, name.start)
        if op and op is scope.symbol.op and symbols.name_span(self.data, op) == name:
            return Mention(name, Definition(self.document, scope.symbol).as_symbol(), True)
        if op and self._names_a_part(op, name, before):
            return self._part(name, op, scope)
        if listing := self._listing_at(name, op):
            return Mention(name, self._record(name, listing.names), True)
        path = _PATH_BEFORE.search(before) if before.rstrip().endswith(b"::") else None
        found = text[0] == "@" and scope.find(
            self.text(Span(name.start - len(path[0] if path else ""), name.end))
        )
        return Mention(name, found.as_symbol()) if found else None

    def _alias(self, name: Span, text: str) -> Mention | None:
        whole = self._alias_span(text, name.start)
        if whole is None:
            return None
        defining = Span(whole.start, whole.start + len(text))
        kind = Kind.TYPE if text[0] == "!" else Kind.ATTRIBUTE
        return Mention(name, Symbol(kind, text, self.document.path, defining), name == defining)

    def _alias_span(self, name: str, offset: int) -> Span | None:
        chunk = self.module.chunk_at(offset)
        return chunk.aliases[name].span if name in chunk.aliases else chunk.locations.get(name)

    def _names_a_part(self, op: Op, name: Span, before: bytes) -> bool:
        """Whether this is the record or member that `op` reads, writes or initialises."""
        if form_of(op).intended.name == "pod.new":
            return bool(_ASSIGNED.match(self.data, name.end) or _RECORDS_BEFORE.search(before))
        return bool(op.operands and _PART_BEFORE.search(before))

    def _part(self, name: Span, op: Op, scope: Scope) -> Mention | None:
        holders = op.results if form_of(op).intended.name == "pod.new" else op.operands
        type, part = holders[0].type if holders else None, name_in(self.text(name))
        if isinstance(type, PodType) and part in type.record_types:
            return Mention(name, self._record(name, tuple(type.record_types)))
        member = isinstance(type, StructType) and scope.follow((*type.symbol.path, part))
        return Mention(name, member.as_symbol()) if member else None

    def _record(self, name: Span, siblings: tuple[str, ...]) -> Symbol:
        """Pod types have no names, so those with the same records count as one."""
        key = (self.module.chunk_at(name.start).index, siblings)
        return Symbol(Kind.RECORD, spell_symbol(name_in(self.text(name))), None, key)

    def _listing_at(self, name: Span, op: Op | None) -> Listing | None:
        if not self.data[name.end : name.end + 8].lstrip().startswith(b":"):
            return None
        statement = self._statement_at(name.start, op)
        if statement not in self._listings:
            self._listings[statement] = listings(self.data, statement)
        return self._listings[statement].get(name.start)

    def _statement_at(self, offset: int, op: Op | None) -> Span:
        """The op's own text, the alias or the label around an offset; or else the line."""
        if op:
            spans = [*self.module.own_spans(op), *(block.span for block in op.blocks())]
        else:
            spans = [alias.span for alias in self.module.chunk_at(offset).aliases.values()]
        lines = self.module.source.lines
        return next((span for span in spans if span.touches(offset)), lines.line_span(lines.line_of(offset)))

    def definition(self, mention: Mention) -> Location | None:
        home, key = mention.symbol.home, mention.symbol.key
        if home and isinstance(key, Span):
            return Location(home, key)
        listed = self._listing_for(mention)
        return listed and Location(self.document.path, listed.span)

    def _listing_for(self, record: Mention) -> Mention | None:
        """Where the record is declared: in the op itself, in an alias, or wherever else."""
        offset = record.span.start
        aliases = [alias.span for alias in self.module.chunk_at(offset).aliases.values()]
        near = map(self.mentions_in, [self._statement_at(offset, self.module.op_at(offset)), *aliases])
        mentions = chain([record], *near, self.mentions_of(record.symbol))
        return next((m for m in mentions if m.is_definition and m.symbol == record.symbol), None)

    def describe(self, mention: Mention) -> str:
        place = self.definition(mention)
        there = self.navigator_of(place.path) if place else None
        if place and isinstance(there, LlzkNavigator):
            return shortened(there._declaration(mention.symbol, place.span), _MAX_DECLARATION_LENGTH)
        return mention.symbol.name

    def _declaration(self, symbol: Symbol, name: Span) -> str:
        op = self.module.op_at(name.start)
        if symbol.kind is Kind.RECORD and (listing := self._listing_at(name, op)):
            return self.text(listing.span)
        if op is None:
            return self.text(self._alias_span(symbol.name, name.start) or name)
        if symbol.kind not in (Kind.STRUCT, Kind.TEMPLATE):
            return self._header(op)
        inner = self.module.symbol_around(op).members.values()
        fields = [member.op for member in inner if KINDS.get(member.kind) in (Kind.MEMBER, Kind.PARAMETER)]
        lines = [f"  {self._header(field)}" for field in fields[:_MAX_MEMBERS_SHOWN]]
        if len(fields) > _MAX_MEMBERS_SHOWN:
            lines.append(f"  // and {len(fields) - _MAX_MEMBERS_SHOWN} more")
        return "\n".join([f"{self._header(op)} {{", *lines, "}"]) if lines else self._header(op)

    def _header(self, op: Op) -> str:
        text = self.text(self.module.own_spans(op)[0])
        return " ".join((text.removesuffix("{") if op.regions else text).split())

    def outline(self) -> list[OutlineItem]:
        items: list[OutlineItem] = []
        for chunk in self.module.chunks:
            for name, alias in chunk.aliases.items():
                kind, start = Kind.TYPE if name[0] == "!" else Kind.ATTRIBUTE, alias.span.start
                detail = shortened(self.text(alias.span).partition("=")[2].strip(), 60)
                items.append(OutlineItem(name, kind, alias.span, Span(start, start + len(name)), detail))
            inner: dict[symbols.Symbol | None, list[OutlineItem]] = {chunk.top: items}
            for symbol in chunk.symbols:
                siblings = inner[symbol.parent]
                inner[symbol] = [] if symbol.name else siblings
                if symbol.name:
                    siblings.append(self._outline_item(symbol, inner[symbol]))
        return sorted(items, key=lambda item: item.span)

    def _outline_item(self, symbol: symbols.Symbol, children: Sequence[OutlineItem]) -> OutlineItem:
        defined = Definition(self.document, symbol)
        name = spell_symbol(symbol.name)
        return OutlineItem(name, defined.kind, symbol.op.span, defined.span, defined.detail, children)

    def spell(self, kind: Kind, wanted: str, old: str) -> str:
        if old[0] in '"@':
            return quote(wanted) if old[0] == '"' else spell_symbol(wanted)
        if not re.fullmatch(SUFFIX, wanted) or (old[0] in "!#" and "." in wanted):
            raise DeclinedError(f"{old[0]}{wanted} is not a legal name")
        return old[0] + wanted

    def spell_type(self, type: Type, offset: int) -> str:
        """In full if that is short. Otherwise its parts go by their aliases."""
        whole = spell(type, most=_MAX_EXPANDED_TYPE_LENGTH + 1)
        if len(whole) <= _MAX_EXPANDED_TYPE_LENGTH or not isinstance(type, LlzkType):
            return whole
        describe = self.module.view_at(offset).describe
        pieces = (describe(p) if isinstance(p, Type) else str(p) for p in islice(type.pieces(), _MAX_PIECES))
        return shortened("".join(pieces), _MAX_TYPE_LENGTH)

    def documents_that_may_mention(self, symbol: Symbol) -> Iterable[Document]:
        is_alias = symbol.kind in (Kind.TYPE, Kind.ATTRIBUTE)
        return [self.document] if is_alias else connected_documents(self.document)

    def links(self) -> list[Link]:
        links = []
        for op in (symbol.op for chunk in self.module.chunks for symbol in chunk.symbols if symbol.included):
            target = self.document.include(op.attributes["path"])
            strings = (s for s in self.TOKENS.finditer(self.data, *op.span) if s[0].startswith(b'"'))
            path = next((s for s in strings if name_in(s[0].decode()) == op.attributes["path"]), None)
            if target and path:
                links.append(Link(Span(path.start() + 1, path.end() - 1), target.path))
        return links

    def source_line(self, cursor: Cursor) -> SourceLine | None:
        return source_lines.source_line(self.document, self.module, cursor.offset)

    def op_specs(self) -> Mapping[str, OpSpec]:
        return OPS

    def ops_at(self, cursor: Cursor, before: str) -> Iterable[OpSpec]:
        return completion.ops_at(cursor, before)

    def wants_label(self, before: str, word: str) -> bool:
        return word.startswith("^")

    def candidates(self, cursor: Cursor, before: str, word: str) -> Iterable[Candidate]:
        return completion.candidates(cursor, self.module, before, word)

    def fitting(self, cursor: Cursor, before: str) -> Callable[[Type], bool]:
        return expected_type.fitting(cursor, before)

"""Navigation in LLZK: symbols, aliases, members and records."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice

from irlens.ide.cursor import Cursor
from irlens.ide.llzk import completion, expected_type
from irlens.ide.llzk.definitions import KINDS, Definition, Scope
from irlens.ide.llzk.glossary import GLOSSARY
from irlens.ide.llzk.names import Name, names_of
from irlens.ide.local_names import block_at
from irlens.ide.locations import Link, Location
from irlens.ide.markdown import shortened
from irlens.ide.navigator import WIDE_CHARACTER, Navigator
from irlens.ide.symbols import Candidate, Kind, Mention, OutlineItem, SymbolId
from irlens.ide.tokens import OpPrefix
from irlens.ir.core import UNKNOWN, Op, Type
from irlens.ir.form import OpSpec
from irlens.llzk import symbols
from irlens.llzk.attributes import quote, spell_symbol
from irlens.llzk.form import NameRole, form_of
from irlens.llzk.includers import connected_documents
from irlens.llzk.module import LlzkModule
from irlens.llzk.ops.table import OPS
from irlens.llzk.parser.holes import SUFFIX
from irlens.llzk.parser.lexer import NAME_STARTS, SOURCE_TOKEN
from irlens.llzk.types import LlzkType, PodType, StructType, spell
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Span
from irlens.workspace.document import Document

_MAX_DECLARATION_LENGTH = 1500
_MAX_EXPANDED_TYPE_LENGTH = 80
_MAX_TYPE_LENGTH = 300
_MAX_PIECES = 100
_MAX_MEMBERS_SHOWN = 12
_SYMBOL_TABLES = frozenset({"builtin.module", "poly.template", "struct.def"})


class LlzkNavigator(Navigator):
    TOKENS = re.compile(rf"(?P<comment>//[^\r\n]*)|{WIDE_CHARACTER}|".encode() + SOURCE_TOKEN)
    SIGILS = NAME_STARTS.encode()
    GLOSSARY = GLOSSARY
    module: LlzkModule

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._names_of = cache(partial(names_of, self.module))

    def resolve(self, name: Span) -> Mention | None:
        text = self.text(name)
        if text[0] in "!#":
            return self._alias(name, text)
        op = self.module.op_at(name.start)
        if op is None and text[0] == '"':
            return None
        role, path = self._names_around(name.start, op).get(name, (None, ()))
        if isinstance(role, PodType):
            return Mention(name, self._record(name, path[-1], role), True)
        scope = Scope.around(self.document, op, name.start)
        if role is NameRole.DEFINITION and op is scope.symbol.op:
            return Mention(name, Definition(self.document, scope.symbol).as_symbol(), True)
        if role is NameRole.FIELD and op:
            return self._field(name, path[-1], op, scope)
        found = scope.find(path) if path and text[0] == "@" else None
        return found and Mention(name, found.as_symbol())

    def _names_around(self, offset: int, op: Op | None) -> dict[Span, Name]:
        """Those of `op`, or without one those of the alias that is defined at `offset`."""
        aliases = (alias.span for alias in self.module.chunk_at(offset).aliases.values())
        owner = op or next((span for span in aliases if span.touches(offset)), None)
        return self._names_of(owner) if owner else {}

    def _alias(self, name: Span, text: str) -> Mention | None:
        whole = self.module.chunk_at(name.start).alias_span(text)
        if whole is None:
            return None
        defining = Span(whole.start, whole.start + len(text))
        kind = Kind.TYPE if text[0] == "!" else Kind.ATTRIBUTE
        return Mention(name, SymbolId(kind, text, self.document.path, defining), name == defining)

    def _field(self, name: Span, field: str, op: Op, scope: Scope) -> Mention | None:
        holders = op.results if form_of(op).intended.name == "pod.new" else op.operands
        type = holders[0].type if holders else None
        if type is UNKNOWN and holders is op.operands:  # It comes from a broken or opaque op.
            type = op.form.operand_types[0]
        if isinstance(type, PodType) and field in type.record_types:
            return Mention(name, self._record(name, field, type))
        member = isinstance(type, StructType) and scope.follow((*type.symbol.path, field))
        return Mention(name, member.as_symbol()) if member else None

    def _record(self, name: Span, record: str, pod: PodType) -> SymbolId:
        """Pod types have no names, so those with the same records count as one."""
        key = (self.module.chunk_at(name.start).index, tuple(pod.record_types))
        return SymbolId(Kind.RECORD, spell_symbol(record), None, key)

    def definition(self, mention: Mention) -> Location | None:
        home, key = mention.symbol.home, mention.symbol.key
        if home and isinstance(key, Span):
            return Location(home, key)
        listed = self._declaration_of_record(mention)
        return listed and Location(self.document.path, listed.span)

    def _declaration_of_record(self, record: Mention) -> Mention | None:
        """Where the record is declared: in the op itself, in an alias, or wherever else."""
        offset = record.span.start
        aliases = [alias.span for alias in self.module.chunk_at(offset).aliases.values()]
        own = filter(None, map(self.resolve, self._names_around(offset, self.module.op_at(offset))))
        near = [own, *map(self.mentions_in, aliases)]
        mentions = chain([record], *near, self.mentions_of(record.symbol))
        return next((m for m in mentions if m.is_definition and m.symbol == record.symbol), None)

    def describe(self, mention: Mention) -> str:
        place = self.definition(mention)
        there = self.navigator_of(place.path) if place else None
        if place and isinstance(there, LlzkNavigator):
            return shortened(there._declaration(mention.symbol, place.span), _MAX_DECLARATION_LENGTH)
        return mention.symbol.name

    def _declaration(self, symbol: SymbolId, name: Span) -> str:
        op = self.module.op_at(name.start)
        pod, path = self._names_around(name.start, op).get(name, (None, ()))
        if isinstance(pod, PodType):
            return f"{symbol.name}: {self.module.view_at(name.start).describe(pod.record_types[path[-1]])}"
        if op is None:
            return self.text(self.module.chunk_at(name.start).alias_span(symbol.name) or name)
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

    def documents_that_may_mention(self, symbol: SymbolId) -> Iterable[Document]:
        is_alias = symbol.kind in (Kind.TYPE, Kind.ATTRIBUTE)
        return [self.document] if is_alias else connected_documents(self.document)

    def links(self) -> list[Link]:
        links = []
        for op in (symbol.op for chunk in self.module.chunks for symbol in chunk.symbols if symbol.included):
            target = self.document.include(op.attributes["path"])
            path = symbols.name_span(self.data, op, NameRole.FILE)
            if target:
                links.append(Link(Span(path.start + 1, path.end - 1), target.path))
        return links

    def op_specs(self) -> Mapping[str, OpSpec]:
        return OPS

    def ops_at(self, cursor: Cursor, before: OpPrefix) -> Iterable[OpSpec]:
        specs = (spec for spec in OPS.values() if spec.results or not before.results)
        wants_declaration = block_at(cursor) is None
        return (spec for spec in specs if wants_declaration != _SYMBOL_TABLES.isdisjoint(spec.parents))

    def wants_label(self, before: OpPrefix, word: str) -> bool:
        return word.startswith("^")

    def candidates(self, cursor: Cursor, before: OpPrefix, word: str) -> Iterable[Candidate]:
        return completion.candidates(cursor, self.module, before, word)

    def fitting(self, cursor: Cursor, before: OpPrefix) -> Callable[[Type], bool]:
        return expected_type.fitting(cursor, before)

"""Symbol resolution: which definition a path names, and in which file."""

from collections.abc import Iterator, Sequence
from typing import Self

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.symbols import Kind, SymbolId
from irlens.ir.core import Function, Op, Type
from irlens.llzk import symbols
from irlens.llzk.attributes import SymbolRef, spell_symbol, unquote
from irlens.llzk.chunk import Chunk
from irlens.llzk.module import LlzkModule, module_of
from irlens.syntax.text import Span
from irlens.workspace.document import Document

KINDS = {
    "builtin.module": Kind.MODULE,
    "include.from": Kind.MODULE,
    "poly.template": Kind.TEMPLATE,
    "poly.param": Kind.PARAMETER,
    "poly.expr": Kind.PARAMETER,
    "struct.def": Kind.STRUCT,
    "struct.member": Kind.MEMBER,
    "function.def": Kind.FUNCTION,
    "verif.contract": Kind.FUNCTION,
    "global.def": Kind.GLOBAL,
}


def name_in(text: str) -> str:
    """The name that `@name`, `@"name"` or `"name"` writes."""
    text = text.removeprefix("@")
    return unquote(text) if text.startswith('"') else text


def path_ending(tokens: Sequence[str]) -> list[str]:
    """The parts of the path `@a::@b` with which the tokens end."""
    start = len(tokens) - 1
    while start >= 2 and tokens[start - 1] == "::":
        start -= 2
    return [name_in(part) for part in tokens[start::2]]


class Definition(NamedTuple):
    document: Document
    symbol: symbols.Symbol

    @property
    def kind(self) -> Kind:
        return KINDS.get(self.symbol.kind, Kind.GLOBAL)

    @property
    def span(self) -> Span:
        # The generic form may give the name after the body.
        is_late = isinstance(self.symbol.op, Function) and self.symbol.form.is_generic
        return symbols.name_span(
            self.document.source.data, self.symbol.lowered() if is_late else self.symbol.op
        )

    @property
    def type(self) -> Type | None:
        attributes = self.symbol.op.attributes
        type = attributes.get("function_type") or attributes.get("type") or attributes.get("type_opt")
        return type if isinstance(type, Type) else None

    @property
    def detail(self) -> str:
        view = module_of(self.document).view_at(self.symbol.op.span.start)
        return view.describe(self.type) if self.type else ""

    def as_symbol(self) -> SymbolId:
        return SymbolId(self.kind, spell_symbol(self.symbol.name), self.document.path, self.span)

    def table(self) -> "Definition":
        """What holds its members: for an include, the other file's module."""
        included = self.symbol.included and self.document.include(self.symbol.op.attributes["path"])
        if included and isinstance(included.module, LlzkModule):
            return Definition(included, included.module.chunks[0].module)
        return self

    def members(self) -> Iterator["Definition"]:
        table = self.table()
        return (Definition(table.document, member) for member in table.symbol.members.values())

    def follow(self, path: Sequence[str]) -> "Definition | None":
        found = self
        for name in path:
            table = found.table()
            if name not in table.symbol.members:
                return None
            found = Definition(table.document, table.symbol.members[name])
        return found


class Scope(NamedTuple):
    """Where a path is written: inside `symbol`, or in an alias, which may be used anywhere in its chunk."""

    document: Document
    chunk: Chunk
    symbol: symbols.Symbol

    @classmethod
    def around(cls, document: Document, op: Op | None, offset: int) -> Self:
        module = module_of(document)
        chunk = module.chunk_at(offset)
        return cls(document, chunk, module.symbol_around(op) if op else chunk.top)

    def roots(self) -> list[Definition]:
        if root := self.symbol.root:
            return [Definition(self.document, root)]
        marked = [module for module in self.chunk.top.members.values() if module.root]
        return [Definition(self.document, root) for root in (self.chunk.module, *marked)]

    def parameters(self) -> list[Definition]:
        """Those that a path of one part may name."""
        anywhere = self.chunk.symbols if self.symbol is self.chunk.top else ()
        found = [Definition(self.document, symbol) for symbol in anywhere]
        for document, symbol in (Definition(self.document, self.symbol), *self._contract_target()):
            if template := symbol.enclosing("poly.template"):
                found += Definition(document, template).members()
        return [definition for definition in found if definition.kind is Kind.PARAMETER]

    def _contract_target(self) -> list[Definition]:
        """A contract sees the parameters of what it is about."""
        path = self.symbol.op.attributes.get("target")
        target = self.follow(path.path) if isinstance(path, SymbolRef) else None
        return [target] if target else []

    def follow(self, path: Sequence[str]) -> Definition | None:
        return next(filter(None, (root.follow(path) for root in self.roots())), None)

    def find(self, path: Sequence[str]) -> Definition | None:
        if found := self.follow(path):
            return found
        parameters = [parameter for parameter in self.parameters() if [parameter.symbol.name] == list(path)]
        return parameters[0] if len(set(parameters)) == 1 else None

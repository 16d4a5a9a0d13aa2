"""One of the independent parts into which `// -----` cuts a file."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Type
from irlens.ir.findings import Finding
from irlens.llzk.attributes import Field, OtherAttribute
from irlens.llzk.incremental import Run
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import spell
from irlens.syntax.text import Span
from irlens.workspace.cache import World

_MAX_IN_MESSAGE_LENGTH = 120


class Alias(NamedTuple):
    value: Any
    span: Span
    """Of the whole definition, which starts with the name."""
    epoch: int


class Chunk(World):
    """Code inside a function learns of anything outside it through `ask` alone, or the cache goes stale.

    An alias must be defined before its uses. So that this takes no offsets, the text is counted in *epochs*:
    a new one starts with each alias that follows an op.
    """

    def __init__(self, index: int, start: int, root: Op) -> None:
        super().__init__()
        self.index = index
        self.span = Span(start, start)
        self.aliases: dict[str, Alias] = {}
        self.locations: dict[str, Run] = {}
        """The aliases of locations, each with its run. They may be used before they are defined."""
        self.has_broken_text = False
        """Something outside its functions could not be read, and may have been meant as a definition."""
        self.findings: list[Finding] = []
        """Of lowering what lies outside its functions."""
        self.fields: dict[str, Field] = {}
        self.ops: list[Op] = []
        """Those at the top level."""
        self.top = Symbol("", root, None)
        self.symbols: list[Symbol] = []
        """Every definition at any depth, in the order of the text."""
        self.symbol_of: dict[Op, Symbol] = {}
        self.epochs: list[int] = [start]
        """The offset at which each starts."""

    @property
    def module(self) -> Symbol:
        """The chunk's one top-level module, or else the implied one around everything."""
        only = self.symbol_of.get(self.ops[0]) if len(self.ops) == 1 else None
        return only if only and only.kind == "builtin.module" else self.top

    def view_at(self, offset: int) -> "ChunkView":
        return ChunkView(self, bisect_right(self.epochs, offset) - 1)

    def alias_value(self, name: str, epoch: int) -> Any:
        if name in self.locations:
            return OtherAttribute("loc")
        alias = self.aliases.get(name)
        return alias.value if alias and alias.epoch <= epoch else None

    def alias_names(self, epoch: int) -> tuple[str, ...]:
        return tuple(name for name, alias in self.aliases.items() if alias.epoch <= epoch)

    def type_aliases(self, epoch: int) -> dict[Type, str]:
        """The first alias of each type."""
        visible = [(a.value, name) for name, a in self.aliases.items() if name[0] == "!" and a.epoch <= epoch]
        return dict(reversed(visible))

    def field(self, name: str) -> Field | None:
        return self.fields.get(name)

    def missing_locations(self, names: frozenset[str]) -> frozenset[str]:
        return frozenset() if self.has_broken_text else names.difference(self.locations)

    def alias_span(self, name: str) -> Span | None:
        """Of the whole definition."""
        if run := self.locations.get(name):
            return run.locations[name].shifted(run.start)
        return self.aliases[name].span if name in self.aliases else None


class ChunkView(NamedTuple):
    """A chunk's definitions as an op of some epoch sees them. Every lookup is recorded."""

    chunk: Chunk
    epoch: int

    def alias(self, name: str) -> Any:
        return self.chunk.ask(Chunk.alias_value, name, self.epoch)

    def alias_names(self) -> Iterable[str]:
        return self.chunk.ask(Chunk.alias_names, self.epoch)

    def field(self, name: str) -> Field | None:
        return self.chunk.ask(Chunk.field, name)

    def spell(self, type: Type) -> str:
        """A type as the file would write it, with its aliases."""
        return spell(type, self.chunk.ask(Chunk.type_aliases, self.epoch).get)

    def describe(self, type: Type) -> str:
        """Like `spell`, cut to suit a message."""
        return spell(type, self.chunk.ask(Chunk.type_aliases, self.epoch).get, _MAX_IN_MESSAGE_LENGTH)

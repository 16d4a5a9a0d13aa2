"""The LLVM module: one version of a file, whose functions are lowered on demand."""

from __future__ import annotations

import gc
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Region
from irlens.ir.findings import Finding, internal_error
from irlens.ir.form import Form
from irlens.ir.module import DebugLocation, Module
from irlens.ir.names import undefined_name
from irlens.llvm import debug_info
from irlens.llvm.block_addresses import BlockAddress
from irlens.llvm.cascading_errors import without_cascades
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.incremental import Item
from irlens.llvm.instructions.table import DECLARE, DEFINE, MODULE
from irlens.llvm.lowering import lower, lower_printed
from irlens.llvm.parser.lexer import canonical, symbol_of
from irlens.llvm.semantics import LLVMSemantics
from irlens.llvm.spelling import LLVMSpelling
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.top_level import Definition, Fragment, Placed
from irlens.llvm.verifier.entities import EntityVerifier, late_directives, name_span, redefinitions
from irlens.syntax.source import Source
from irlens.syntax.text import Span, byte_length
from irlens.workspace.cache import FunctionStore, Question

if TYPE_CHECKING:
    from irlens.ir.source_names import SourceNames

_UNREAD_SEMANTICS = LLVMSemantics(DataLayout())
# Ops take twenty times the memory of their text. Of a larger file, those of a third as much text are kept.
_MAX_RESIDENT_BYTES = 6_000_000


class LLVMFunction(Function):
    """Its ops may be dropped, and are then made again when `regions` is asked for."""

    bytes_lowered: ClassVar[int] = 0
    """By all functions so far. It tells when it is worth looking for ops to drop."""

    def __init__(self, item: Item) -> None:
        form = Form(DEFINE if item.data.startswith(b"define") else DECLARE)
        self.global_name = item.section.definitions[0].name
        super().__init__(form, symbol_of(self.global_name), _UNREAD_SEMANTICS, 0, 0)
        self.text = Fragment(item.data)
        self.header = item.section.data
        self.body = item.body
        self.is_printed = item.is_printed
        self.lowered_against: SymbolTable | None = None
        self.lookups: dict[Question, Any] = {}
        self.lowering_count = 0

    @property
    def regions(self) -> Sequence[Region]:
        if self._regions is None:
            assert self.lowered_against
            self.lower(self.lowered_against)
        return self._regions or ()

    @regions.setter
    def regions(self, regions: Sequence[Region]) -> None:
        self._regions: Sequence[Region] | None = regions

    @property
    def is_resident(self) -> bool:
        return bool(self._regions)

    @property
    def revision(self) -> object:
        return self.lowering_count

    def drop_ops(self) -> None:
        self._regions = None

    def lower(self, scope: SymbolTable) -> None:
        self.regions = ()
        LLVMFunction.bytes_lowered += len(self.text.data)
        try:
            if self.is_printed:
                lower_printed(self, self.text.data, len(self.header), scope)
            else:
                lower(self, self.text.data, len(self.header), scope, self.body)
        except Exception as error:
            self.regions = ()
            self.findings = [internal_error(Span(0, len(self.header)), "reading this function", error)]

    @property
    def has_body(self) -> bool:
        """Known before it is loaded."""
        return self.is_printed or self.body is not None

    def look_up(self, lookup: Callable[[SymbolTable, str], Any], name: str) -> Any:
        """For an analysis, which is dropped when the answer changes."""
        assert self.lowered_against
        return self.lookups.setdefault((lookup, (name,)), lookup(self.lowered_against, name))


class Entity(NamedTuple):
    """Something defined outside functions, or a function."""

    kind: str
    """`function`, `global`, `type`, `metadata`, `attribute_group` or `comdat`."""
    name: str
    span: Span
    """Of a function, its header."""
    name_span: Span


class LLVMModule(Module):
    def __init__(
        self,
        source: Source,
        scope: SymbolTable,
        sections: list[Placed],
        functions: list[LLVMFunction],
        store: FunctionStore[bytes, LLVMFunction],
        verifier: EntityVerifier,
    ) -> None:
        self.scope = scope
        """Answers for `named_type`, `global_named`, `signature` and `attribute_group`."""
        self.layout = scope.layout()
        self.uses_typed_pointers = scope.is_typed
        root = Function(Form(MODULE), "", LLVMSemantics(self.layout), 0, len(source.data))
        super().__init__(source, root, LLVMSpelling(source.data, scope))
        self._sections = sections
        self._functions = functions
        self._store = store
        self._verifier = verifier
        self._next_drop = 0
        self.declared = list(functions)
        root.regions = [Region(root, 0, root.end)]
        block = Block("", root.regions[0], 0, 0)
        root.regions[0].blocks.append(block)
        block.ops = list(functions)
        for function in functions:
            function.block = block

    def load(self, function: Function) -> Function:
        if isinstance(function, LLVMFunction) and function.lowered_against is not self.scope:
            function.lookups = self._store.refresh(self.scope, function, lambda: self._lower(function))
            function.lowered_against = self.scope
        return function

    def _lower(self, function: LLVMFunction) -> None:
        function.forget_analyses()
        function.semantics = LLVMSemantics(self.scope.layout())
        function.lowering_count += 1
        function.lower(self.scope)

    def drop_bodies(self, forget: Callable[[Function], None]) -> None:
        if len(self.source.data) > _MAX_RESIDENT_BYTES and LLVMFunction.bytes_lowered >= self._next_drop:
            # Looking visits every function, so it waits for an eighth of the text that may be kept.
            self._next_drop = LLVMFunction.bytes_lowered + _MAX_RESIDENT_BYTES // 24
            _drop_if_many([function for function in self._functions if function.is_resident], forget)

    def source_names(self, function: Function) -> SourceNames:
        return function.analysis(_source_names)

    def location_of(self, op: Op) -> DebugLocation | None:
        return debug_info.location_of(self, self.scope, op)

    def location_at(self, offset: int) -> DebugLocation | None:
        """Loads no function if it can help it."""
        if not self.source.contains(b"!DI"):
            return None
        function = self.declared_at(offset)
        has_op_per_line = isinstance(function, LLVMFunction) and function.is_printed
        node = has_op_per_line and debug_info.attached_on_line(self, offset)
        return debug_info.location(self.scope, node) if node else super().location_at(offset)

    def location_written_at(self, offset: int) -> DebugLocation | None:
        return debug_info.location_written_at(self, self.scope, offset)

    def _collect_findings(self) -> list[Finding]:
        if len(self.source.data) > _MAX_RESIDENT_BYTES:
            self._load_without_keeping()
        found = [*super()._collect_findings(), *self._bad_block_addresses()]
        return without_cascades(found, self.source, self.declared)

    def _top_level_findings(self) -> list[Finding]:
        found = [*late_directives(self._sections), *redefinitions(self._sections, self.scope)]
        by_section = self._verifier.by_section(self.scope)
        for offset, section in self._sections if by_section else ():
            found += (finding.shifted(offset) for finding in by_section.get(section, ()))
        return found

    def _load_without_keeping(self) -> None:
        """Nobody can hold the ops of a function that is first loaded here."""
        batch: list[LLVMFunction] = []
        for function in self._functions:
            if not function.lowered_against and function not in self.findings_from_elsewhere:
                self.load(function)
                batch.append(function)
                if not len(batch) % 64 and _drop_if_many(batch, Function.forget_analyses):
                    batch.clear()

    def _bad_block_addresses(self) -> Iterator[Finding]:
        blocks: dict[str, dict[str, int]] = {}
        for address in self.block_addresses():
            target = self.scope.global_named(address.function)
            if not target or not target.kind:
                continue
            if address.function not in blocks:
                owners = (f for f in self.functions if f.symbol == symbol_of(address.function))
                names = (canonical(block.name) for owner in owners for block in owner.blocks())
                blocks[address.function] = {name: index for index, name in enumerate(names)}
            if address.block not in blocks[address.function]:
                message = f"{address.function} has no block {address.block}"
                yield undefined_name(address.span, address.block, blocks[address.function], message)
            elif blocks[address.function][address.block] == 0:
                yield Finding("invalid-op", address.span, "the entry block has no address")

    def block_addresses(self) -> Iterator[BlockAddress]:
        texts = [*((f.start, f.text) for f in self._functions), *self._sections]
        for offset, text in texts:
            for address in text.block_addresses:
                yield address._replace(span=address.span.shifted(offset))

    @cached_property
    def symbols(self) -> dict[str, Entity]:
        """In the order of the text, by `canonical` name with its sigil: `@f`, `%T`, `!7`, `#0`, `$c`."""
        found: dict[str, Entity] = {}
        for offset, section in self._sections:
            for definition in section.definitions:
                if definition.spelled and definition.kind != "directive":
                    found.setdefault(definition.name, _entity(offset, definition))
        return found

    def defines_at(self, offset: int) -> bool:
        """Whether the name that starts here is that of a definition."""
        index = bisect_right(self._sections, offset, key=lambda placed: placed[0])
        start, section = self._sections[index - 1]
        index = bisect_right(section.definitions, offset - start, key=lambda found: found.name_start)
        return index > 0 and start + section.definitions[index - 1].name_start == offset

    def symbol(self, name: str) -> Entity | None:
        """One of `symbols`, without the work of listing all."""
        return next((_entity(at, s.by_name[name]) for at, s in self._sections if name in s.by_name), None)


def _drop_if_many(functions: list[LLVMFunction], forget: Callable[[Function], None]) -> bool:
    if sum(len(function.text.data) for function in functions) <= _MAX_RESIDENT_BYTES // 3:
        return False
    for function in functions:
        function.drop_ops()
        forget(function)
    gc.collect(1)  # Ops form cycles, and both the server and the command line keep the collector off.
    return True


def _source_names(function: Function) -> SourceNames:
    from irlens.llvm.source_names import LLVMSourceNames

    own = cast(LLVMFunction, function)  # or its SSA view, which has its attributes
    return LLVMSourceNames(function, own.text.data, own.look_up)


def _entity(offset: int, definition: Definition) -> Entity:
    start = offset + definition.start
    span = Span(start, start + byte_length(definition.text))
    return Entity(
        definition.kind.removesuffix("_definition"), definition.name, span, name_span(offset, definition)
    )

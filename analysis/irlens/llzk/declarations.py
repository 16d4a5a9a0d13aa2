"""Lowering what lies outside functions: chunks, aliases, symbol tables, and the heads of functions."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from irlens.ir.core import Block, Function, Op, Region, Value
from irlens.ir.findings import Finding
from irlens.ir.names import redefined_name
from irlens.llzk.aliases import define_alias
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.brace_recovery import stray_brace
from irlens.llzk.chunk import Chunk, ChunkView
from irlens.llzk.incremental import Place
from irlens.llzk.lowering import OPERATION, REGIONS, FormMemo, Lowering, Statement
from irlens.llzk.ops.spec import BROKEN
from irlens.llzk.semantics import SEMANTICS
from irlens.llzk.symbols import Symbol, name_span
from irlens.syntax.text import Span
from irlens.workspace.cache import FunctionStore

_member_without_holes = re.compile(rb"struct\.member [^%^(]*").fullmatch


class FunctionKey(NamedTuple):
    place: Place
    text: bytes


class Head(NamedTuple):
    """What it takes to lower a function's body later."""

    statement: Statement
    view: ChunkView
    key: FunctionKey


class DeclarationLowering(Lowering):
    def __init__(
        self,
        data: bytes,
        root: Function,
        memo: FormMemo,
        store: FunctionStore[FunctionKey, Function],
        open_include: Callable[[str], Symbol | None],
    ) -> None:
        self.chunks = [Chunk(0, 0, root)]
        super().__init__(data, ChunkView(self.chunks[0], 0), memo, root)
        self.heads: dict[Function, Head] = {}
        self._store = store
        self._open_include = open_include
        self._table = self.chunks[0].top
        self._location_uses: list[tuple[str, Statement, int]] = []

    def lower_file(self, tree: Node) -> None:
        region = Region(self.function, 0, len(self.data))
        self.function.regions = [region]
        region.blocks.append(Block("", region, 0, 0))
        nodes, first = tree.named_children, 0
        for index, node in enumerate(nodes):
            if node.type == "chunk_separator":
                self._lower_chunk(nodes[first:index], node.start_byte)
                self.chunks.append(Chunk(len(self.chunks), node.end_byte, self.function))
                first = index + 1
        self._lower_chunk(nodes[first:], len(self.data))

    def _lower_chunk(self, nodes: list[Node], end: int) -> None:
        chunk, block = self.chunks[-1], self.function.regions[0].blocks[0]
        chunk.span = Span(chunk.span.start, end)
        self._table, self.scopes = chunk.top, self.new_scopes()
        self.view, self.forms = ChunkView(chunk, 0), {}
        first, earlier_findings, is_after_op = len(block.ops), len(self.findings), False
        with self.scopes.region(lambda use, value: False):
            for node in nodes:
                kind = node.type
                if kind == "operation":
                    self.lower_op(self.read(node), block)
                    is_after_op = True
                elif kind == "alias_definition":
                    self._lower_alias(Span(*node.byte_range), is_after_op)
                    is_after_op = False
                elif kind == "stray_brace":
                    self.findings.append(stray_brace(node.start_byte))
                elif kind == "block_label":
                    span = Span(node.start_byte, node.start_byte + 1)
                    self.findings.append(
                        Finding("syntax-error", span, "expected an op, found a block's label")
                    )
        self.scopes.finish()
        chunk.ops = block.ops[first:]
        chunk.has_broken_text |= any(f.code == "syntax-error" for f in self.findings[earlier_findings:])
        for use in self._location_uses:
            super().use_location(*use)
        chunk.findings = self.findings[earlier_findings:]
        self._location_uses.clear()

    def _lower_alias(self, span: Span, starts_epoch: bool) -> None:
        chunk = self.view.chunk
        if starts_epoch:
            chunk.epochs.append(span.start)
            self.view, self.forms = chunk.view_at(span.start), {}
        self.findings += define_alias(chunk, self.data[span.start : span.end].decode(), span, self.view.epoch)

    def use_location(self, name: str, statement: Statement, hole: int) -> None:
        """Its alias may still be to come."""
        self._location_uses.append((name, statement, hole))

    def lower_statements(self, nodes: Iterable[Node], block: Block) -> None:
        for node in nodes:
            if node.kind_id != OPERATION:
                block = self.lower_other(node, block)
            elif not self._lower_member(node, block):
                self.lower_op(self.read(node), block)

    def _lower_member(self, node: Node, block: Block) -> bool:
        """Structs have thousands of members, which are lowered on every keystroke and need few steps."""
        start, end = node.byte_range
        if not _member_without_holes(self.data, start, end) or node.child_by_field_id(REGIONS):
            return False
        form = self.form(self.data[start:end].decode())
        if not form.is_plain or form.fields:
            return False
        block.ops.append(Op(form, [], block, start, end))
        self._declare(block.ops[-1])
        return True

    def is_ordered(self, region: Region, use: Op, value: Value) -> bool:
        """In a symbol table, order does not matter."""
        return region.op not in self.view.chunk.symbol_of and super().is_ordered(region, use, value)

    def lower_op(self, statement: Statement, block: Block) -> Op:
        form, chunk = statement.form, self.view.chunk
        for field in form.fields:
            chunk.fields.setdefault(field.name, field)
        chunk.has_broken_text |= form.intended is BROKEN
        if form.intended.is_function:
            return self._declare_function(statement, block)
        op = super().lower_op(statement, block)
        if "sym_name" in form.attributes and op not in chunk.symbol_of:
            self._declare(op)
        return op

    def lower_regions(self, op: Op, statement: Statement) -> None:
        form = statement.form
        if not (form.intended.is_symbol_table or "sym_name" in form.attributes):
            super().lower_regions(op, statement)
            return
        outer = self._table, self.scopes
        self._table, self.scopes = self._declare(op), self.new_scopes()
        self.scopes.excused = outer[1].excused
        super().lower_regions(op, statement)
        self.scopes.finish()
        self._table, self.scopes = outer

    def _declare_function(self, statement: Statement, block: Block) -> Function:
        start, end = statement.span
        path = (*self._table.path, str(statement.form.attributes.get("sym_name", "")))
        key = FunctionKey((self.view.chunk.index, self.view.epoch, path), self.data[start:end])
        name = "::".join(filter(None, path))
        function = self._store.claim(key, lambda: Function(statement.form, name, SEMANTICS, start, end))
        function.form, function.block, function.start, function.end = statement.form, block, start, end
        block.ops.append(function)
        if statement.form.spec.is_opaque:  # Its body may have ended up outside it.
            self.scopes.excused.update(statement.pieces[1::2])
        self._declare(function)
        self.heads[function] = Head(statement, self.view, key)
        return function

    def _declare(self, op: Op) -> Symbol:
        chunk, attributes = self.view.chunk, op.form.attributes
        name = attributes.get("sym_name")
        symbol = Symbol(name if isinstance(name, str) else "", op, self._table)
        chunk.symbols.append(symbol)
        chunk.symbol_of[op] = symbol
        if isinstance(path := attributes.get("path"), str) and op.name == "include.from":
            symbol.included = partial(self._open_include, path)
        first = self._table.members.setdefault(symbol.name, symbol) if symbol.name else symbol
        if first is not symbol and not (op.form.spec.is_opaque or first.op.form.spec.is_opaque):
            spans = [name_span(self.data, defined.op) for defined in (symbol, first)]
            self.findings.append(redefined_name(spans[0], spell_symbol(symbol.name), spans[1]))
        return symbol

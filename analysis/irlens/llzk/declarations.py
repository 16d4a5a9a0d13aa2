"""Declaration lowering: chunks, aliases, symbol tables and the heads of functions, without their bodies."""

from collections.abc import Callable, Sequence
from functools import partial

from tree_sitter import Node

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Region, Value
from irlens.ir.findings import Finding
from irlens.ir.names import redefined_name
from irlens.llzk.aliases import define_alias
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.brace_recovery import stray_brace
from irlens.llzk.chunk import Chunk, ChunkView
from irlens.llzk.form import form_of
from irlens.llzk.incremental import Place, Run, Runs
from irlens.llzk.lowering import OPERATION, FormMemo, Lowering, Statement
from irlens.llzk.ops.spec import BROKEN
from irlens.llzk.semantics import SEMANTICS
from irlens.llzk.symbols import Symbol, name_span
from irlens.syntax.text import Span
from irlens.workspace.cache import FunctionStore

_MAX_RUN_BYTES = 30_000
"""An edit inside a run has all of it read again."""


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
        runs: Runs,
        open_include: Callable[[str], Symbol | None],
    ) -> None:
        self.chunks = [Chunk(0, 0, root)]
        super().__init__(data, ChunkView(self.chunks[0], 0), memo, root)
        self.heads: dict[Function, Head] = {}
        self._store = store
        self._open_include = open_include
        self._table = self.chunks[0].top
        self._runs, self._earlier_runs = runs, runs.copy()
        runs.clear()
        self._is_after_op = False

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
        first, earlier_findings, self._is_after_op = len(block.ops), len(self.findings), False
        with self.scopes.region(lambda use, value: False):
            self.lower_statements(nodes, block)
        self.scopes.finish()
        chunk.ops = block.ops[first:]
        chunk.has_broken_text |= any(f.code == "syntax-error" for f in self.findings[earlier_findings:])
        self.check_locations()
        chunk.findings = self.findings[earlier_findings:]

    def lower_statements(self, nodes: Sequence[Node], block: Block) -> None:
        index, is_top = 0, block.region.op is self.function
        while index < len(nodes):
            node = nodes[index]
            if is_top and self._is_after_op and node.type == "aliases":
                self.view.chunk.epochs.append(node.start_byte)
                self.view, self.forms, self._is_after_op = self.view.chunk.view_at(node.start_byte), {}, False
            if self._is_run_item(node, is_top):
                index += self._reuse_run(nodes, index, block) or self._lower_run(nodes, index, block)
            else:
                block, index = self._lower_statement(node, block, Run(0)), index + 1

    def _lower_statement(self, node: Node, block: Block, run: Run) -> Block:
        span = Span(*node.byte_range)
        if node.kind_id == OPERATION:
            self.lower_op(self.read(node), block)
            self._is_after_op = True
        elif block.region.op is not self.function:
            return self.lower_other(node, block)
        elif node.type == "aliases":
            for span in (Span(*alias.byte_range) for alias in node.named_children if not alias.is_extra):
                text = self.data[span.start : span.end].decode()
                self.findings += define_alias(self.view.chunk, text, span, self.view.epoch, run)
        elif node.type == "stray_brace":
            self.findings.append(stray_brace(span.start))
        elif node.type == "block_label":
            message = "expected an op, found a block's label"
            self.findings.append(Finding("syntax-error", Span(span.start, span.start + 1), message))
        return block

    def _is_run_item(self, node: Node, is_top: bool) -> bool:
        return node.type == "aliases" if is_top else self.data.startswith(b"struct.member @", node.start_byte)

    def _run_key(self, node: Node) -> tuple[Place, bytes]:
        return (self.view.chunk.index, self.view.epoch, self._table.path), self.data[
            node.start_byte : node.end_byte
        ]

    def _lower_run(self, nodes: Sequence[Node], first: int, block: Block) -> int:
        """Gives the number of its statements. It ends where one of the last version starts."""
        chunk, run, is_top = self.view.chunk, Run(nodes[first].start_byte), block.region.op is self.function
        before = len(block.ops), len(self.findings), len(self.location_uses), len(chunk.aliases)

        def lower() -> None:
            self.forms = {}  # so that what they depend on is looked up again
            for node in (nodes[index] for index in range(first, len(nodes))):
                if run.count and (
                    node.end_byte > run.start + _MAX_RUN_BYTES
                    or not self._is_run_item(node, is_top)
                    or (self._earlier_runs and self._run_key(node) in self._earlier_runs)
                ):
                    break
                self._lower_statement(node, block, run)
                run.count += 1

        run.lookups = chunk.record(lower)[1]
        ops, run.location_uses = block.ops[before[0] :], self.location_uses[before[2] :]
        forms = [form_of(op) for op in ops]
        is_reusable = all(
            form.is_plain and form.spec.name == "struct.member" and not form.fields for form in forms
        )
        if is_reusable and (len(self.findings), len(chunk.aliases)) == before[1::2]:
            run.text = self.data[run.start : nodes[first + run.count - 1].end_byte]
            run.members = {op.attributes["sym_name"]: chunk.symbol_of[op] for op in ops}
            if all(self._table.members.get(name) is symbol for name, symbol in run.members.items()):
                self._runs[self._run_key(nodes[first])] = run
        return run.count

    def _reuse_run(self, nodes: Sequence[Node], first: int, block: Block) -> int:
        """Gives the number of its statements, or 0."""
        key, start, chunk, table = (
            self._run_key(nodes[first]),
            nodes[first].start_byte,
            self.view.chunk,
            self._table,
        )
        run = self._earlier_runs.pop(key, None)
        if not (
            run
            and self.data.startswith(run.text, start)
            and nodes[min(first + run.count, len(nodes)) - 1].end_byte == start + len(run.text)
            and table.members.keys().isdisjoint(run.members.keys())
            and all(
                names.keys().isdisjoint(run.locations.keys()) for names in (chunk.locations, chunk.aliases)
            )
            and chunk.confirms(run.lookups)
        ):
            return 0
        shift, run.start, self._runs[key] = start - run.start, start, run
        for symbol in run.members.values():
            op = symbol.op
            op.block, op.start, op.end = block, op.start + shift, op.end + shift
            symbol.parent, symbol.root, chunk.symbol_of[op] = table, table.root, symbol
        block.ops += [symbol.op for symbol in run.members.values()]
        table.members |= run.members
        chunk.symbols += run.members.values()
        chunk.locations |= dict.fromkeys(run.locations, run)
        self.location_uses += run.location_uses
        return run.count

    def missing_locations(self, names: frozenset[str]) -> frozenset[str]:
        """Not through `ask`, which would keep the answer although a repaired brace may yet change it."""
        return self.view.chunk.missing_locations(names)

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

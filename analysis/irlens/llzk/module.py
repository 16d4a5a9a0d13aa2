"""One version of an LLZK file, lowered."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding, internal_error
from irlens.ir.module import DebugLocation, Module
from irlens.llzk import locations
from irlens.llzk.brace_recovery import with_balanced_braces
from irlens.llzk.cascading_errors import without_cascades
from irlens.llzk.chunk import Chunk, ChunkView
from irlens.llzk.declarations import DeclarationLowering, FunctionKey, Head
from irlens.llzk.form import LlzkForm
from irlens.llzk.incremental import LoweredBody, Place, Runs
from irlens.llzk.lowering import FormMemo, Lowering
from irlens.llzk.ops.table import OPS
from irlens.llzk.semantics import SEMANTICS
from irlens.llzk.spelling import LlzkSpelling
from irlens.llzk.symbols import Symbol, op_name_span
from irlens.llzk.verifier.walk import verify_declarations, verify_function
from irlens.syntax.source import Source
from irlens.workspace.cache import FunctionStore
from irlens.workspace.document import Document

if TYPE_CHECKING:
    from irlens.ir.source_names import SourceNames


class LlzkModule(Module):
    def __init__(
        self,
        source: Source,
        memo: FormMemo,
        store: FunctionStore[FunctionKey, Function],
        bodies: dict[Place, LoweredBody],
        runs: Runs,
        open_include: Callable[[str], Symbol | None],
    ) -> None:
        root = Function(LlzkForm(OPS["builtin.module"]), "", SEMANTICS, 0, len(source.data))
        repaired, self._brace_faults = with_balanced_braces(source)
        lowering = DeclarationLowering(repaired.data, root, memo, store, runs, open_include)
        lowering.lower_file(repaired.tree.root_node)
        lowering.release()
        self.chunks: list[Chunk] = lowering.chunks
        super().__init__(source, root, LlzkSpelling(source, memo, partial(_view_at, self.chunks)))
        self.declared = list(lowering.heads)
        self._heads = lowering.heads
        self._unverified = dict(lowering.heads)
        for chunk in self.chunks:
            chunk.top.lower = self._lower
            chunk.has_broken_text |= any(chunk.span.touches(f.span.start) for f in self._brace_faults)
        self._data = repaired.data
        self._memo = memo
        self._store = store
        self._bodies = bodies
        """The last one that was lowered at each place, in any version."""
        for place in bodies.keys() - {head.key.place for head in self._heads.values()}:
            del bodies[place]

    def chunk_at(self, offset: int) -> Chunk:
        return _chunk_at(self.chunks, offset)

    def view_at(self, offset: int) -> ChunkView:
        return _view_at(self.chunks, offset)

    def symbol_around(self, op: Op) -> Symbol:
        """The symbol that `op` defines, or else the innermost one that holds it."""
        chunk = self.chunk_at((op if isinstance(op, Function) else op.block.function).start or op.start)
        while op not in chunk.symbol_of and op is not self.root:
            op = op.parent
        return chunk.symbol_of.get(op, chunk.top)

    def load(self, function: Function) -> Function:
        if head := self._unverified.pop(function, None):
            verify_function(self, head.view, self._lower(function))
        return function

    def _lower(self, function: Function) -> Function:
        """Apart from verifying, which may need the bodies of other functions, and depends on more."""
        head = self._heads.pop(function, None)
        if head:
            self._store.refresh(head.view.chunk, function, lambda: self._lower_body(function, head))
            if not self._heads:
                # In no cycle, a replaced module frees its text at once, for the next edit to reuse.
                for chunk in self.chunks:
                    chunk.top.lower = lambda lowered: lowered
        return function

    def _lower_body(self, function: Function, head: Head) -> None:
        function.findings, function.regions = [], ()
        function.forget_analyses()
        try:
            lookups = head.view.chunk.record(lambda: self._read_body(function, head))[1]
            self._bodies[head.key.place] = LoweredBody(function, head.key.text, lookups)
        except Exception as error:
            place = op_name_span(self._data, function).shifted(-function.start)
            function.regions = ()
            function.findings.append(internal_error(place, "reading this function", error))

    def _read_body(self, function: Function, head: Head) -> None:
        statement, chunk = head.statement, head.view.chunk
        lowering = Lowering(self._data, head.view, self._memo, function)
        earlier = self._bodies.pop(head.key.place, None)
        if earlier and earlier.function not in chunk.symbol_of and chunk.confirms(earlier.lookups):
            lowering.spare_ops = earlier.spare_ops()
        lowering.note(function, lowering.reread(statement))
        lowering.lower_regions(function, statement)
        lowering.scopes.finish()
        lowering.check_locations()
        lowering.release()
        if statement.form.is_generic and not any(block.ops or block.name for block in function.blocks()):
            function.regions = ()

    def source_names(self, function: Function) -> "SourceNames":
        from irlens.llzk.source_names import LlzkSourceNames

        return function.analysis(LlzkSourceNames)

    def location_of(self, op: Op) -> DebugLocation | None:
        return locations.location_of(self, self.chunk_at(op.span.start), op)

    def location_at(self, offset: int) -> DebugLocation | None:
        """Loads no function if it can help it."""
        return super().location_at(offset) if self.source.contains(b"loc(") else None

    def location_written_at(self, offset: int) -> DebugLocation | None:
        return locations.location_written_at(self, self.chunk_at(offset), offset)

    def _collect_findings(self) -> list[Finding]:
        findings = super()._collect_findings()
        findings += (found for chunk in self.chunks for found in verify_declarations(self, chunk))
        return without_cascades(findings, self._brace_faults, self.source.lines, self.chunk_at)


def _chunk_at(chunks: list[Chunk], offset: int) -> Chunk:
    return chunks[bisect_right(chunks, offset, key=lambda chunk: chunk.span.start) - 1]


def _view_at(chunks: list[Chunk], offset: int) -> ChunkView:
    return _chunk_at(chunks, offset).view_at(offset)


def module_of(document: Document) -> LlzkModule:
    module = document.module
    assert isinstance(module, LlzkModule)
    return module

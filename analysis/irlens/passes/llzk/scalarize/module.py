"""Splitting what a scope covers, in one file and in those that use its definitions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from irlens.flow.budget import OutOfBudgetError
from irlens.flow.sharing.aliased_writes import aliased_writes
from irlens.ir.core import Function, Op, Type
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import ArrayType, PodType, TypeVariable
from irlens.passes.llzk.scalarize.builder import Builder
from irlens.passes.llzk.scalarize.cleanup import clean_up
from irlens.passes.llzk.scalarize.commit import Committer
from irlens.passes.llzk.scalarize.draft import CAST, QUANTIFIERS, WRITES, Node, draft_of, substitute, walk
from irlens.passes.llzk.scalarize.interfaces import (
    CROSSINGS,
    FUNCTIONS,
    Crossing,
    Interfaces,
    KeptDefinitionError,
    families,
)
from irlens.passes.llzk.scalarize.layouts import Layout, UnsplittableError
from irlens.passes.llzk.scalarize.parallel_arrays import quantifier_to_loop
from irlens.passes.llzk.scalarize.plan import READS, Plan
from irlens.passes.llzk.scalarize.splitter import Splitter
from irlens.passes.registry import DeclinedError, Note
from irlens.passes.rewriter import Rewriter
from irlens.syntax.text import Edit, Span

NOTHING = Span(0, 0)


class Scope(NamedTuple):
    """What is split is what starts in these spans, and what is read out of it or stored in it."""

    definitions: Span = NOTHING
    allocations: Span = NOTHING
    is_strict: bool = False
    """The user picked one thing, so if that cannot be split, nothing is."""


class Result(NamedTuple):
    edits: dict[LlzkModule, list[Edit]]
    notes: list[Note]


class _Drafts(NamedTuple):
    interfaces: Interfaces
    functions: dict[Symbol, Node]
    notes: list[Note]


class ModuleSplitter:
    """`users` are the files that include `home`, directly or not. `run` changes the IR of all."""

    def __init__(self, home: LlzkModule, users: list[LlzkModule], layout: Layout, scope: Scope) -> None:
        self._home = home
        self._layout = layout
        self._scope = scope
        self._symbols = {m: [s for chunk in m.chunks for s in chunk.symbols] for m in (home, *users)}
        self._family_of = families(symbol for symbols in self._symbols.values() for symbol in symbols)
        picked = (s for s in self._symbols[home] if _starts_in(s.op, scope.definitions))
        self._chosen = {relative: None for symbol in picked for relative in self._family_of(symbol)}
        self._has_invariants = any(b"verif.invariant" in module.source.data for module in self._symbols)
        self._notes: list[Note] = []

    def run(self) -> Result:
        drafts = self.draft()
        edits = {}
        for module, symbols in self._symbols.items():
            rewriter = Rewriter(module)
            for symbol in filter(drafts.functions.__contains__, symbols):
                Committer(rewriter, drafts.interfaces, symbol).update_function(drafts.functions[symbol])
            for symbol in symbols:
                if symbol in drafts.interfaces.chosen and symbol.kind not in FUNCTIONS:
                    Committer(rewriter, drafts.interfaces, symbol).split_storage()
            edits[module] = rewriter.finish()
        return Result(edits, sorted({*self._notes, *drafts.notes}))

    def draft(self) -> _Drafts:
        """Changes no IR. Raises `DeclinedError` if `run` would."""
        while True:
            try:
                return self._attempt()
            except UnsplittableError as error:
                span = self._span_of(error.op)
                if self._scope.is_strict or not self._layout.splits(error.type):
                    raise DeclinedError(str(error), span) from error
                self._layout.keep(error.type)
                described = self._home.view_at(span.start).describe(error.type)
                self._notes.append(Note(span, f"{described} stays whole: {error}"))
            except KeptDefinitionError as error:
                span = self._span_of(error.symbol.op)
                if self._scope.is_strict:
                    raise DeclinedError(str(error), span) from error
                for relative in self._family_of(error.symbol):
                    self._chosen.pop(relative, None)
                self._notes.append(Note(span, f"@{error.symbol.name} stays whole: {error}"))

    def _span_of(self, op: Op) -> Span:
        """An op of another file has no place in this one."""
        function = op if isinstance(op, Function) else op.block.function
        return op.span if function is self._home.root or function in self._home.declared else NOTHING

    def _attempt(self) -> _Drafts:
        drafts = _Drafts(Interfaces(self._layout, self._chosen), {}, [])
        for module, symbols in self._symbols.items():
            for symbol in filter(drafts.interfaces.chosen.__contains__, symbols):
                drafts.interfaces.check(symbol, self._family_of(symbol), module.view_at(symbol.op.span.start))
        for module, symbols in self._symbols.items():
            for symbol in symbols:
                if isinstance(symbol.op, Function) and self._is_concerned(
                    module, symbol.op, drafts.interfaces
                ):
                    drafts.functions[symbol] = self._split(module, symbol, drafts)
        return drafts

    def _is_concerned(self, module: LlzkModule, function: Function, interfaces: Interfaces) -> bool:
        start, end = self._scope.allocations
        if not interfaces.chosen and not (start < function.end and function.start < end):
            return False
        # A value that is not split itself may still unify with a definition's type that is.
        may_fit = mentions(module.load(function), lambda t: isinstance(t, ArrayType | PodType | TypeVariable))
        return may_fit or module.symbol_around(function) in interfaces.chosen

    def _split(self, module: LlzkModule, symbol: Symbol, drafts: _Drafts) -> Node:
        draft = described_draft(symbol.lowered(), self._has_invariants)
        was_used = {operand for node in walk(draft) for operand in node.operands}
        if module is self._home:
            plan = self._plan(draft, symbol, drafts.interfaces, self._scope.allocations)
            drafts.notes.extend(
                (*_rebuilds(plan), *self._refusals(plan), *_lost_writes(symbol.lowered(), plan))
            )
        else:
            plan = self._plan(draft, symbol, drafts.interfaces, NOTHING)
        try:
            splitter = Splitter(draft, plan)
        except UnsplittableError:
            # Once the type is kept whole, no plan comes across the values that made this necessary.
            self._notes += self._refusals(plan) if module is self._home else ()
            raise
        substitute(draft, splitter.state.replacements)
        clean_up(draft, splitter.builder.copies, was_used)
        _refuse_ragged_uses(draft, splitter)
        return draft

    def _plan(self, draft: Node, symbol: Symbol, interfaces: Interfaces, allocations: Span) -> Plan:
        crossings = {
            node: crossing
            for node in walk(draft)
            if node.name in CROSSINGS
            and interfaces.chosen
            and (crossing := interfaces.crossing(node.source, symbol))
        }
        if symbol in interfaces.chosen:
            crossings[draft] = Crossing(
                (), interfaces.split_types(symbol.op.attributes["function_type"].inputs)
            )
        while True:
            plan = Plan(draft, self._layout, crossings, lambda op: _starts_in(op, allocations))
            if not _replace_quantifiers(draft, plan):
                return plan

    def _refusals(self, plan: Plan) -> Iterator[Note]:
        for web, (op, reason) in plan.refusals.items():
            value = plan.webs[web][0]
            definer = plan.merges.definers[value]
            follows_its_container = definer.name in READS and definer.source is op
            if _starts_in(definer.source, self._scope.allocations) and not follows_its_container:
                yield Note(op.span, f"{value.name or 'the result'} stays whole: {reason}")


def _rebuilds(plan: Plan) -> Iterator[Note]:
    for value, node in plan.rebuilds():
        yield Note(node.source.span, f"{value.name} is rebuilt, because {node.name} needs it whole")


def _lost_writes(function: Function, plan: Plan) -> Iterator[Note]:
    """Once its container is split, no rule can warn of such a write any more."""
    if not any(map(plan.is_split, plan.webs)):
        return
    try:
        writes = function.analysis(aliased_writes).by_op
    except OutOfBudgetError:
        yield Note(function.span, "too large to look for writes that rely on aggregates being shared")
        return
    for op, aliased in ((op, found[0]) for op, found in writes.items() if found):
        written, stale = aliased.write.place.base, aliased.place.base
        if plan.is_split(written) or plan.is_split(stale):
            lost = f"this write to {written.name} may not reach {stale.name}"
            yield Note(op.span, f"{lost} as it does in LLZK's interpreter; see `--aggregates alias`")


def mentions(function: Function, is_sought: Callable[[Type], bool]) -> bool:
    ops = (function, *function.walk())
    types = {type for form in {op.form for op in ops} for type in (*form.result_types, *form.operand_types)}
    return any(map(is_sought, types))


def described_draft(function: Function, has_invariants: bool) -> Node:
    draft = draft_of(function)
    for node in walk(draft):
        if node.bodies and "loop_label" in node.source.attributes:
            node.is_described = has_invariants
    return draft


def _starts_in(op: Op, span: Span) -> bool:
    return span.start <= op.span.start < span.end


def _replace_quantifiers(draft: Node, plan: Plan) -> bool:
    """Gives whether there were any over split arrays."""
    is_changed = False
    for body in [body for node in (draft, *walk(draft)) for body in node.bodies][::-1]:
        builder = Builder(plan.layout, draft.source)
        for node in body.nodes:
            if node.name in QUANTIFIERS and plan.is_split(node.operands[0]):
                quantifier_to_loop(builder, node)
                is_changed = True
            builder.keep(node)
        body.nodes = builder.nodes
    return is_changed


def _refuse_ragged_uses(draft: Node, splitter: Splitter) -> None:
    """In parallel arrays all elements have arrays of one length, which only indexing does not notice."""
    ragged = splitter.arrays.ragged
    for node in walk(draft) if ragged else ():
        for operand in filter(ragged.__contains__, node.operands):
            if node.name not in (*READS, *WRITES, CAST):
                reason = f"the arrays in its elements may differ in length, and {node.name} takes one whole"
                raise UnsplittableError(ragged[operand], node.source, reason)
            if node.name in ("array.extract", CAST):
                ragged[node.results[0]] = ragged[operand]

"""The module-level driver: splits what a scope covers, in one file and in those that use its definitions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from irlens.flow.budget import OutOfBudgetError
from irlens.flow.sharing.aliased_writes import aliased_writes
from irlens.ir.core import Function, Op, Type
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import ArrayType, PodType, TypeVariable
from irlens.passes.llzk.scalarize.builder import LeafBuilder
from irlens.passes.llzk.scalarize.cleanup import Cleanup
from irlens.passes.llzk.scalarize.interfaces import (
    FUNCTIONS,
    Crossing,
    Interfaces,
    KeptDefinitionError,
    families,
)
from irlens.passes.llzk.scalarize.layouts import Layout, UnsplittableError
from irlens.passes.llzk.scalarize.op_kinds import (
    CAST,
    QUANTIFIERS,
    READS,
    WRITES,
)
from irlens.passes.llzk.scalarize.parallel_arrays import quantifier_to_loop
from irlens.passes.llzk.scalarize.plan import Plan
from irlens.passes.llzk.scalarize.signatures import restate_signature
from irlens.passes.llzk.scalarize.splitter import Splitter
from irlens.passes.llzk.updater import OpUpdater
from irlens.passes.registry import DeclinedError, Note
from irlens.passes.rewriter import Rewriter, before
from irlens.syntax.text import Span

NOTHING = Span(0, 0)


class Scope(NamedTuple):
    """What is split is what starts in these spans, and what is read out of it or stored in it."""

    definitions: Span = NOTHING
    allocations: Span = NOTHING
    is_strict: bool = False
    """The user picked one thing, so if that cannot be split, nothing is."""


def split_modules(
    load: Callable[[], list[LlzkModule]], layout: Layout, scope: Scope
) -> tuple[list[Rewriter], list[Note]]:
    """`load` gives fresh IR of a file and of those that include it, directly or not. Each gets a rewriter."""
    kept: list[Note] = []
    while True:
        home, *users = load()
        splitter = _ModuleSplitter(home, users, layout, scope)
        try:
            return splitter.run(), sorted({*kept, *splitter.notes})
        except UnsplittableError as error:
            span = splitter.span_of(error.op)
            if scope.is_strict or not layout.splits(error.type):
                raise DeclinedError(str(error), span) from error
            layout.keep(error.type)
            described = home.view_at(span.start).describe(error.type)
            # Once the type is kept whole, no plan comes across the values that made this necessary.
            kept += (Note(span, f"{described} stays whole: {error}"), *splitter.pending_refusals)


class _ModuleSplitter:
    def __init__(self, home: LlzkModule, users: list[LlzkModule], layout: Layout, scope: Scope) -> None:
        self.notes: list[Note] = []
        self.pending_refusals: list[Note] = []
        """Of the function that is being split."""
        self._home = home
        self._layout = layout
        self._scope = scope
        self._symbols = {
            s: module for module in (home, *users) for chunk in module.chunks for s in chunk.symbols
        }
        self._rewriters = {module: Rewriter(module) for module in (home, *users)}
        self._family_of = families(self._symbols)
        self._has_invariants = any(b"verif.invariant" in module.source.data for module in self._rewriters)

    def run(self) -> list[Rewriter]:
        interfaces, functions = self._choose_definitions()
        for symbol, crossings in functions.items():
            self._split(symbol.op, self._symbols[symbol], crossings)
        for symbol in self._symbols:
            if symbol in interfaces.chosen and symbol.kind not in FUNCTIONS:
                _split_storage(self._rewriters[self._symbols[symbol]], symbol, interfaces)
        return list(self._rewriters.values())

    def span_of(self, op: Op) -> Span:
        """An op of another file has no place in this one."""
        function = op if isinstance(op, Function) else op.block.function
        return op.span if function is self._home.root or function in self._home.declared else NOTHING

    def _choose_definitions(self) -> tuple[Interfaces, dict[Symbol, dict[Op, Crossing]]]:
        """Those that can be split, and the functions concerned with their crossings. Changes no IR."""
        scope, symbols = self._scope, self._symbols
        picked = (
            s for s, module in symbols.items() if module is self._home and _starts_in(s.op, scope.definitions)
        )
        chosen = {relative: None for symbol in picked for relative in self._family_of(symbol)}
        while True:
            interfaces = Interfaces(self._layout, chosen)
            try:
                for symbol in interfaces.chosen:
                    interfaces.check(
                        symbol, self._family_of(symbol), symbols[symbol].view_at(symbol.op.span.start)
                    )
                return interfaces, {
                    s: interfaces.crossings_in(s) for s in symbols if self._is_concerned(s, interfaces)
                }
            except KeptDefinitionError as error:
                span = self.span_of(error.symbol.op)
                if scope.is_strict:
                    raise DeclinedError(str(error), span) from error
                for relative in self._family_of(error.symbol):
                    chosen.pop(relative, None)
                self.notes.append(Note(span, f"@{error.symbol.name} stays whole: {error}"))

    def _is_concerned(self, symbol: Symbol, interfaces: Interfaces) -> bool:
        function, (start, end) = symbol.op, self._scope.allocations
        if not isinstance(function, Function) or not (
            interfaces.chosen or (start < function.end and function.start < end)
        ):
            return False
        # A value that is not split itself may still unify with a definition's type that is.
        self._symbols[symbol].load(function)
        return symbol in interfaces.chosen or mentions(
            function, lambda t: isinstance(t, ArrayType | PodType | TypeVariable)
        )

    def _split(self, function: Op, module: LlzkModule, crossings: dict[Op, Crossing]) -> None:
        rewriter, is_home = self._rewriters[module], module is self._home
        assert isinstance(function, Function)
        if not function.regions:
            if function in crossings:
                restate_signature(rewriter, function, self._layout, ())
            return
        builder = LeafBuilder(rewriter, function, self._layout)
        cleanup, allocations = Cleanup(function, builder), self._scope.allocations if is_home else NOTHING
        plan = None
        while plan is None or _replace_quantifiers(function, plan, builder):
            plan = Plan(
                function,
                self._layout,
                crossings,
                lambda op: _starts_in(builder.in_text(op), allocations),
                self._has_invariants,
            )
        if is_home:
            self.pending_refusals = list(self._refusals(plan, builder))
            self.notes += (*_rebuilds(plan, builder), *self.pending_refusals, *_lost_writes(function, plan))
        splitter = Splitter(function, plan, builder)
        self.pending_refusals = []
        cleanup.run(splitter.disposable)
        _refuse_ragged_uses(function, splitter)

    def _refusals(self, plan: Plan, builder: LeafBuilder) -> Iterator[Note]:
        for web, (op, reason) in plan.refusals.items():
            value = plan.webs[web][0]
            definer = plan.merges.definers[value]
            follows_its_container = definer.name in READS and definer is op
            if _starts_in(builder.in_text(definer), self._scope.allocations) and not follows_its_container:
                yield Note(builder.in_text(op).span, f"{value.name or 'the result'} stays whole: {reason}")


def _split_storage(rewriter: Rewriter, symbol: Symbol, interfaces: Interfaces) -> None:
    """A member or a global."""
    op = symbol.op
    builder, leaves = OpUpdater(rewriter, before(op)), interfaces.layout.leaves(op.attributes["type"])
    for name, leaf in zip(interfaces.leaf_names(symbol), leaves, strict=True):
        builder.move_to(op)
        if leaf.is_carrier:
            attributes = {key: text for key, text in builder.style.attributes.items() if key != "signal"}
            builder.style = builder.style._replace(attributes=attributes)
        builder.create(op.name, (), inherits=True, sym_name=name, type=leaf.type)
    rewriter.erase(op)


def _rebuilds(plan: Plan, builder: LeafBuilder) -> Iterator[Note]:
    for value, op in plan.rebuilds():
        yield Note(builder.in_text(op).span, f"{value.name} is rebuilt, because {op.name} needs it whole")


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


def _starts_in(op: Op, span: Span) -> bool:
    return span.start <= op.span.start < span.end


def _replace_quantifiers(function: Op, plan: Plan, builder: LeafBuilder) -> bool:
    """Gives whether there were any over split arrays."""
    found = dict.fromkeys(
        op for op in function.walk() if op.name in QUANTIFIERS and plan.is_split(op.operands[0])
    )
    for block in dict.fromkeys(op.block for op in found):
        with builder.inside(block):
            for op in block.ops:
                quantifier_to_loop(builder, op) if op in found else builder.pass_over(op)
    builder.rewriter.settle()
    return bool(found)


def _refuse_ragged_uses(function: Op, splitter: Splitter) -> None:
    """In parallel arrays all elements have arrays of one length, which only indexing does not notice."""
    ragged = splitter.arrays.ragged
    for op in function.walk() if ragged else ():
        for operand in filter(ragged.__contains__, op.operands):
            if op.name not in (*READS, *WRITES, CAST):
                reason = f"the arrays in its elements may differ in length, and {op.name} takes one whole"
                raise UnsplittableError(ragged[operand], splitter.builder.in_text(op), reason)
            if op.name in ("array.extract", CAST):
                ragged[op.results[0]] = ragged[operand]

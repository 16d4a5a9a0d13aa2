"""The module-level driver: splits what a scope covers, in one file and in those that use its definitions."""

from collections.abc import Callable, Collection, Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function, Op, Type
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import ArrayType, FunctionType, PodType, TypeVariable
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
from irlens.passes.llzk.scalarize.notes import UnwrittenReads, lost_writes, rebuilds, refusals
from irlens.passes.llzk.scalarize.op_kinds import CAST, QUANTIFIERS, READS, WRITES, branches_on, own_ops
from irlens.passes.llzk.scalarize.parallel_arrays import quantifier_to_loop
from irlens.passes.llzk.scalarize.plan import Plan
from irlens.passes.llzk.scalarize.preconditions import error_in_function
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
    broken_chunks: Collection[int] = ()
    """Only the local values of their sound functions are split."""


def split_modules(
    load: Callable[[], list[LlzkModule]], layout: Layout, scope: Scope, init_steps: int = 0
) -> tuple[list[Rewriter], list[Note]]:
    """`load` gives fresh IR of a file and of those that include it, directly or not. Each gets a rewriter.

    With `init_steps`, the findings that the split hides are noted, before all else.
    """
    kept: list[Note] = []
    while True:
        home, *users = load()
        splitter = _ModuleSplitter(home, users, layout, scope, init_steps)
        try:
            return splitter.run(), sorted(splitter.hidden) + sorted({*kept, *splitter.notes})
        except UnsplittableError as error:
            span = splitter.span_of(error.op)
            if scope.is_strict or not layout.splits(error.type):
                raise DeclinedError(str(error), span) from error
            layout.keep(error.type)
            described = home.view_at(span.start).describe(error.type)
            # Once the type is kept whole, no plan comes across the values that made this necessary.
            kept += (Note(span, f"{described} stays whole: {error}"), *splitter.pending_refusals)


class _ModuleSplitter:
    def __init__(
        self, home: LlzkModule, users: list[LlzkModule], layout: Layout, scope: Scope, init_steps: int
    ) -> None:
        self.notes: list[Note] = []
        self.hidden: list[Note] = []
        self.pending_refusals: list[Note] = []
        """Of the function that is being split."""
        self._home = home
        self._layout = layout
        self._scope = scope
        self._init_steps = init_steps
        self._rewriters = {module: Rewriter(module) for module in (home, *users)}
        self._symbols = {
            symbol: module
            for module in self._rewriters
            for chunk in module.chunks
            if module is not home or chunk.index not in scope.broken_chunks
            for symbol in chunk.symbols
        }
        self._family_of = families(self._symbols)
        self._has_invariants = any(b"verif.invariant" in module.source.data for module in self._rewriters)

    def run(self) -> list[Rewriter]:
        interfaces, functions = self._choose_definitions()
        for (function, module), crossings in functions.items():
            if function.regions:
                self._split(function, module, crossings)
            elif function in crossings:
                restate_signature(self._rewriters[module], function, self._layout, ())
        for symbol, module in self._symbols.items():
            if symbol in interfaces.chosen and symbol.kind not in FUNCTIONS:
                _split_storage(self._rewriters[module], symbol, interfaces)
        return list(self._rewriters.values())

    def span_of(self, op: Op) -> Span:
        """An op of another file has no place in this one."""
        function = op if isinstance(op, Function) else op.block.function
        return op.span if function is self._home.root or function in self._home.declared else NOTHING

    def _choose_definitions(self) -> tuple[Interfaces, dict[tuple[Function, LlzkModule], dict[Op, Crossing]]]:
        """Those that can be split, and the functions concerned with their crossings. Changes no IR."""
        scope, symbols = self._scope, self._symbols
        picked = (s for s in symbols if symbols[s] is self._home and _starts_in(s.op, scope.definitions))
        chosen = {relative: None for symbol in picked for relative in self._family_of(symbol)}
        concerned = [(f, module) for module in self._rewriters for f in self._concerned(module, bool(chosen))]
        while True:
            interfaces = Interfaces(self._layout, chosen)
            try:
                for symbol in interfaces.chosen:
                    view = symbols[symbol].view_at(symbol.op.span.start)
                    interfaces.check(symbol, self._family_of(symbol), view)
                return interfaces, {place: interfaces.crossings_in(*place) for place in concerned}
            except KeptDefinitionError as error:
                span = self.span_of(error.symbol.op)
                if scope.is_strict:
                    raise DeclinedError(str(error), span) from error
                for relative in self._family_of(error.symbol):
                    chosen.pop(relative, None)
                self.notes.append(Note(span, f"@{error.symbol.name} stays whole: {error}"))

    def _concerned(self, module: LlzkModule, has_definitions: bool) -> Iterator[Function]:
        """The root comes last, and stands for the ops outside all functions."""
        (start, end), broken = (
            self._scope.allocations,
            self._scope.broken_chunks if module is self._home else (),
        )
        for function in (*module.declared, module.root):
            is_covered = has_definitions or (start < function.end and function.start < end)
            # A value that is not split itself may still unify with a definition's type that is.
            if not (is_covered and mentions(module.load(function), _may_be_aggregate)):
                continue
            is_suspect = module.chunk_at(function.start).index in broken or (
                function is module.root and broken
            )
            if error := error_in_function(module, function) if is_suspect else None:
                self.notes += [error] if mentions(function, self._layout.is_composite) else ()
            else:
                yield function

    def _split(self, function: Function, module: LlzkModule, crossings: dict[Op, Crossing]) -> None:
        builder, is_home = LeafBuilder(self._rewriters[module], function, self._layout), module is self._home
        cleanup, in_text = Cleanup(function, builder), builder.in_text

        def is_wanted(op: Op) -> bool:
            is_own = op is function or op.block.function is function
            return is_home and is_own and _starts_in(in_text(op), self._scope.allocations)

        plan = Plan(function, self._layout, crossings, is_wanted, self._has_invariants)
        unwritten = None
        if (
            is_home
            and self._init_steps
            and function is not module.root
            and any(map(plan.is_split, plan.webs))
        ):
            self.hidden += lost_writes(function, plan)
            unwritten = UnwrittenReads(function, self._init_steps)
        while _replace_quantifiers(function, plan, builder):
            plan = Plan(function, self._layout, crossings, is_wanted, self._has_invariants)
        self.pending_refusals = list(refusals(plan, is_wanted, in_text))
        self.notes += (*self.pending_refusals, *(rebuilds(plan, in_text) if is_home else ()))
        if not (crossings or any(map(plan.is_split, plan.webs))):
            return
        guards = branches_on(function, lambda read: plan.has_variables(read.operands[0]))
        splitter = Splitter(function, plan, builder)
        self.pending_refusals = []
        cleanup.remove_needless_ops(splitter.disposable)
        _refuse_ragged_uses(function, splitter)
        cleanup.simplify_branches(splitter.disposable, guards)
        self.hidden += unwritten.hidden(in_text) if unwritten else ()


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


def mentions(function: Function, is_sought: Callable[[Type], bool]) -> bool:
    """In its signature, or in an op that is in no other function."""
    forms = {op.form for op in own_ops(function)}
    types = {type for form in forms for type in (*form.result_types, *form.operand_types)}
    signature = function.attributes.get("function_type")
    return any(map(is_sought, (*types, *(signature.parts() if isinstance(signature, FunctionType) else ()))))


def _may_be_aggregate(type: Type) -> bool:
    return isinstance(type, ArrayType | PodType | TypeVariable)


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

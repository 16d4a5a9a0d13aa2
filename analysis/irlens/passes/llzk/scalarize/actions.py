"""Code actions: one local value, one member or global, one signature with its callers, or the module."""

from collections.abc import Callable, Iterator
from functools import partial

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function, Op, Value
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import module_of
from irlens.llzk.symbols import Symbol
from irlens.passes.edit_composition import Rounds
from irlens.passes.llzk.scalarize.driver import split_chunks, split_scope
from irlens.passes.llzk.scalarize.interfaces import CALLS, FUNCTIONS, STORAGE_ACCESSES, declared, target_of
from irlens.passes.llzk.scalarize.layouts import Layout
from irlens.passes.llzk.scalarize.module import Scope, mentions, split_modules
from irlens.passes.llzk.scalarize.op_kinds import ALLOCATIONS
from irlens.passes.llzk.scalarize.plan import Plan, Refusal
from irlens.passes.llzk.scalarize.preconditions import broken_chunks, error_in_function
from irlens.passes.registry import Action, DeclinedError, Rewrite
from irlens.syntax.text import Span
from irlens.workspace.document import Document

_MAX_TRIED = 200_000


class _Local(NamedTuple):
    """The first value of a web, the op that makes it, and what keeps it whole."""

    value: Value
    definer: Op
    refusal: Refusal | None


class Actions:
    def __init__(self, new_layout: Callable[[], Layout]) -> None:
        self._new_layout = new_layout

    def at(self, document: Document, offset: int) -> Iterator[Action]:
        module, layout = module_of(document), self._new_layout()
        op = module.op_at(offset)
        if op is None or not any(span.touches(offset) for span in module.own_spans(op)):
            return
        error = broken_chunks(module).get(module.chunk_at(offset).index)
        reason = error.message if error else None
        actions = [*self._for_values(document, op, offset), *self._for_definition(document, op, reason)]
        yield from actions
        chunk = module.chunk_at(offset)
        is_on_module = op.name == "builtin.module" and any(
            isinstance(symbol.op, Function) and mentions(module.load(symbol.op), layout.is_composite)
            for symbol in chunk.symbols
        )
        if actions or is_on_module:
            title = f"Scalarize all {layout.noun}s in the module"
            yield Action(title, partial(self._split_chunk, chunk.index), reason)

    def lens(self, document: Document, function: Function) -> Action | None:
        if error_in_function(module_of(document), function):
            return None
        found = {local.value: local for local in self._locals(document, function).values()}
        count = sum(local.refusal is None and local.definer.name in ALLOCATIONS for local in found.values())
        title = f"{count} {self._new_layout().noun}{'s' * (count != 1)} can be scalarized"
        scope, trials = Scope(allocations=function.span), function.analysis(_trials)
        if count and self not in trials:
            # Each trial changes only its own function, so all of one version share a copy.
            copies = document.analysis(_trial_copies)
            copy = copies[self] if self in copies else copies.setdefault(self, document.copy())
            trials[self] = self._failure(document, copy, scope._replace(is_strict=True)) is None
        return Action(title, partial(self._split, scope)) if count and trials[self] else None

    def _for_values(self, document: Document, op: Op, offset: int) -> Iterator[Action]:
        module, layout = module_of(document), self._new_layout()
        pointed = [found.target for found in module.own_occurrences(op) if found.span.touches(offset)]
        values = (v for v in (*pointed, *op.operands, *op.results) if isinstance(v, Value))
        value = next((value for value in values if layout.is_composite(value.type)), None)
        if value is None or isinstance(op, Function):
            return
        error = error_in_function(module, op.block.function)
        local = None if error else self._locals(document, op.block.function).get(value)
        if local is None:
            title, scope = f"Scalarize {layout.noun} {value.name}", Scope()
            yield Action(
                title,
                partial(self._split, scope),
                error.message if error else f"the {layout.noun} has too many leaves",
            )
            return
        refusal, start = local.refusal, local.definer.span.start
        reason = refusal and f"{refusal.reason} (line {module.line(refusal.op)})"
        scope = Scope(allocations=Span(start, start + 1), is_strict=True)
        yield self._tried(f"Scalarize {layout.noun} {local.value.name}", document, scope, reason)

    def _for_definition(self, document: Document, op: Op, error: str | None) -> Iterator[Action]:
        module, layout = module_of(document), self._new_layout()
        place = module.symbol_around(op)
        if not place.form.is_sound or op.form.spec.is_opaque:
            return
        is_use = op.name in CALLS + STORAGE_ACCESSES and not error
        symbol = target_of(op, place) if is_use else place if place.op is op else None
        if symbol is None or not any(map(layout.is_composite, declared(symbol))):
            return
        if symbol not in module.chunk_at(op.span.start).symbols:
            error = "it is defined in an included file"
        start = symbol.op.span.start
        scope = Scope(definitions=Span(start, start + 1), is_strict=True)
        yield self._tried(_title(symbol, layout.noun), document, scope, error)

    def _tried(self, title: str, document: Document, scope: Scope, reason: str | None) -> Action:
        return Action(
            title, partial(self._split, scope), reason or self._failure(document, document.copy(), scope)
        )

    def _failure(self, document: Document, copy: Document, scope: Scope) -> str | None:
        """In a large file, what only a trial shows is found out once the action is chosen."""
        try:
            if len(document.source.data) <= _MAX_TRIED:
                scope = scope._replace(broken_chunks=broken_chunks(module_of(document)))
                split_modules(lambda: [module_of(copy)], self._new_layout(), scope)
        except DeclinedError as error:
            return str(error)
        return None

    def _locals(self, document: Document, function: Function) -> dict[Value, _Local]:
        return function.analysis(
            self._survey_described if b"verif.invariant" in document.source.data else self._survey
        )

    def _survey(self, function: Function, has_invariants: bool = False) -> dict[Value, _Local]:
        layout = self._new_layout()
        if not mentions(function, layout.is_composite):
            return {}
        try:
            plan = Plan(function, layout, {}, lambda op: True, has_invariants)
        except DeclinedError:  # too many leaves
            return {}
        found: dict[Value, _Local] = {}
        for web, values in plan.webs.items():
            definer = plan.merges.definers[values[0]]
            refusal = plan.refusals.get(web)
            if refusal is None and definer.name not in ALLOCATIONS:
                refusal = Refusal(definer, "it is split along with what it is read from")
            found |= dict.fromkeys(values, _Local(values[0], definer, refusal))
        return found

    def _survey_described(self, function: Function) -> dict[Value, _Local]:
        return self._survey(function, has_invariants=True)

    def _split(self, scope: Scope, document: Document) -> Rewrite:
        return split_scope(Rounds(document), scope, self._new_layout())

    def _split_chunk(self, index: int, document: Document) -> Rewrite:
        return split_chunks(Rounds(document), range(index, index + 1), self._new_layout())


def _trials(function: Function) -> dict[Actions, bool]:
    """Whether what each pass's lens offers has worked."""
    return {}


def _trial_copies(document: Document) -> dict[Actions, Document]:
    return {}


def _title(symbol: Symbol, noun: str) -> str:
    name = spell_symbol(symbol.name)
    if symbol.kind in FUNCTIONS:
        return f"Scalarize the {noun}s in the signature of {name}, and its callers"
    return f"Scalarize {noun} {'member' if symbol.kind == 'struct.member' else 'global'} {name}"

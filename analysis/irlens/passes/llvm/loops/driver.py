"""Applying a loop pass to every nest of a file, or offering it for the loop at the cursor."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function
from irlens.passes.expander import ExpansionError
from irlens.passes.llvm.edits import llvm_module
from irlens.passes.llvm.loops.plan import Plan, Request
from irlens.passes.registry import Action, DeclinedError, Note, Options, Pass, Rewrite
from irlens.passes.rounds import Rounds
from irlens.poly import NotModelledError
from irlens.poly.detection.region_tree import loop_op
from irlens.syntax.text import Edit
from irlens.workspace.document import Document


class LoopPass(NamedTuple):
    title: str
    """Of the code action."""
    plan: Callable[[Request], Plan]
    """Raises `NotModelledError` to refuse."""
    least_depth: int = 1
    """A loop with fewer levels is passed over without a word."""
    least_inner_depth: int = 1
    """The same for the loops in one that was refused."""

    def as_pass(self, name: str, summary: str) -> Pass:
        return Pass(name, summary, ("llvm",), self._run, self._actions)

    def _planned(
        self, document: Document, function: Function, loop: Loop, options: Options, is_chosen: bool
    ) -> Plan:
        if find_spec("islpy") is None:
            raise DeclinedError("islpy is not installed", code="analysis-limit")
        from irlens.poly.budget import limited

        operations = _STEPS * document.settings.budgets.isl_operations
        with limited(operations):
            return self.plan(Request(document.module, function, loop, operations, options, is_chosen))

    def _edits(self, document: Document, plan: Plan) -> list[Edit]:
        from irlens.passes.llvm.loops.versioning import rewrite_nest
        from irlens.poly.budget import limited

        try:
            with limited(plan.scop.operations):
                return rewrite_nest(llvm_module(document), plan)
        except ExpansionError as error:
            raise NotModelledError(f"a value cannot be computed anew: {error}") from None

    def _run(self, document: Document, options: Options) -> Rewrite:
        """Each round rebuilds one nest in every function that has some left."""
        rounds, notes, pending = Rounds(document), [], {}
        for index, function in enumerate(document.module.functions):
            if options.function in (None, function.symbol) and function.regions:
                if not function.has_errors:
                    pending[index] = _places(function.analysis(loops).outermost)
                else:
                    header = document.module.own_spans(function)[0]
                    notes.append(Note(header, f"@{function.symbol} is left as it is: it has errors"))
        while pending := {index: places for index, places in pending.items() if places}:
            module, spoilt = rounds.document.module, rounds.document
            edits: list[Edit] = []
            for index, places in pending.items():
                function = module.load(module.declared[index])
                rewrite = self._rebuild_last(rounds.document, function, places, options)
                edits += rewrite.edits
                notes += (Note(rounds.original_span(span), message) for span, message in rewrite.notes)
            # Several functions may ask for the same declaration.
            rounds.add(dict.fromkeys(edits))
            if rounds.document is spoilt:
                rounds.document = spoilt.copy()
        return Rewrite(rounds.edits, sorted(notes))

    def _rebuild_last(
        self, document: Document, function: Function, places: list[int], options: Options
    ) -> Rewrite:
        """Takes nests from the end of `places` until the IR changes, which moves no block before them."""
        by_place = {loop.header.index: loop for loop in function.analysis(loops).loops}
        notes: list[Note] = []
        plan = None
        while places and not plan:
            loop = by_place.get(places.pop())
            if loop is None or _depth(loop) < self.least_depth:
                continue
            span = loop_op(loop).span
            try:
                plan = self._planned(document, function, loop, options, is_chosen=False)
                return Rewrite(self._edits(document, plan), notes)
            except NotModelledError as refusal:
                message = f"the loop {loop.header.name} is left as it is: {refusal}"
                notes.append(Note(refusal.op.span if refusal.op else span, message))
                places += _places([c for c in loop.children if _depth(c) >= self.least_inner_depth])
                places.sort()
        return Rewrite([], notes)

    def _actions(self, document: Document, offset: int) -> Iterator[Action]:
        found = _chosen(document, offset)
        if found is None:
            return
        function, loop = found
        while loop.parent and _depth(loop) < self.least_depth:
            loop = loop.parent
        if _depth(loop) >= self.least_depth:
            rewrite = partial(self._rewrite_chosen, loop.header.block.ops[0].span.start)
            try:
                self._planned(document, function, loop, Options(), is_chosen=True)
            except (NotModelledError, DeclinedError) as refusal:
                yield Action(self.title.format(loop=loop.header.name), rewrite, str(refusal))
            else:
                yield Action(self.title.format(loop=loop.header.name), rewrite)

    def _rewrite_chosen(self, offset: int, document: Document) -> Rewrite:
        found = _chosen(document, offset)
        assert found is not None
        try:
            return Rewrite(self._edits(document, self._planned(document, *found, Options(), is_chosen=True)))
        except NotModelledError as refusal:
            raise DeclinedError(str(refusal)) from None


_STEPS = 4
"""Modelling, dependences, scalars and code generation each get isl's budget for a nest."""


def _chosen(document: Document, offset: int) -> tuple[Function, Loop] | None:
    """The innermost loop around an offset, in a function without errors."""
    function = document.module.function_at(offset)
    if function is None or not function.regions or function.has_errors:
        return None
    above = [node for node in function.flow.nodes if node.block.span.start <= offset]
    loop = function.analysis(loops).loop_of.get(above[-1]) if above else None
    return (function, loop) if loop else None


def _places(nests: list[Loop]) -> list[int]:
    return sorted(loop.header.index for loop in nests)


def _depth(loop: Loop) -> int:
    """The number of levels from a loop to the deepest in it."""
    depth, level = 0, [loop]
    while level:
        depth, level = depth + 1, [child for outer in level for child in outer.children]
    return depth

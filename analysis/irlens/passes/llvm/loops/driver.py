"""The loop pass manager: runs a pass on every nest of a file, or offers it for the loop at the cursor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op
from irlens.passes.edit_composition import Rounds
from irlens.passes.llvm.edits import llvm_module
from irlens.passes.llvm.loops.plan import FALLBACK, Plan, Request
from irlens.passes.registry import Action, DeclinedError, Note, Options, Pass, Rewrite
from irlens.poly import NotModelledError, require_isl
from irlens.poly.detection.scop_detection import require_time
from irlens.syntax.text import Edit, Span
from irlens.workspace.document import Document

if TYPE_CHECKING:
    from irlens.passes.llvm.loops.alias_scopes import NewMetadata

_STEPS = 4
"""Modelling, dependences, scalars and code generation each get isl's budget for a nest."""


class LoopPass(NamedTuple):
    title: str
    """Of the code action."""
    planner: str
    """The function of `planning`, which is imported only when it is needed."""
    least_depth: int = 1
    """A loop with fewer levels is passed over without a word."""
    least_inner_depth: int = 1
    """The same for the loops in one that was refused."""
    takes_whole_nest: bool = False
    """Its action is for the outermost loop at the cursor that it accepts, and not the innermost."""

    def as_pass(self, name: str, summary: str) -> Pass:
        return Pass(name, summary, ("llvm",), self._run, self._actions, preview=self._preview)

    def _plan(
        self, document: Document, function: Function, loop: Loop, options: Options, is_chosen: bool = False
    ) -> Plan:
        """Raises `NotModelledError` to refuse."""
        require_isl()
        require_time(function)
        from irlens.poly.budget import limited

        def line(op: Op) -> int:
            return options.original_line(op.span.start) if options.original_line else document.module.line(op)

        planner: Callable[[Request], Plan] = getattr(import_module(f"{__package__}.planning"), self.planner)
        operations = _STEPS * document.settings.budgets.isl_operations
        with limited(operations):
            return planner(
                Request(llvm_module(document), function, loop, operations, options, is_chosen, line)
            )

    def _run(self, document: Document, options: Options) -> Rewrite:
        """A round rebuilds all the nests that it can from one analysis. That is mostly all of them."""
        try:
            require_isl()
        except NotModelledError as error:
            raise DeclinedError(str(error), code="analysis-limit") from None
        from irlens.passes.llvm.loops.alias_scopes import NewMetadata

        rounds, notes, pending = Rounds(document), [], {}
        for index, function in enumerate(document.module.functions):
            if options.function in (None, function.symbol) and function.regions:
                if not function.has_errors:
                    pending[index] = _Worklist(_places(function.analysis(loops).outermost), {})
                else:
                    header = document.module.own_spans(function)[0]
                    notes.append(Note(header, f"@{function.symbol} is left as it is: it has errors"))

        def line(offset: int) -> int:
            first = rounds.original_span(Span(offset, offset)).start
            return (
                options.original_line(first)
                if options.original_line
                else document.source.lines.line_of(first) + 1
            )

        while pending := {index: work for index, work in pending.items() if work.places}:
            module, spoilt = llvm_module(rounds.document), rounds.document
            metadata, edits = NewMetadata(module), list[Edit]()
            for index, work in pending.items():
                function = module.load(module.declared[index])
                rewrite = self._rebuild(
                    spoilt, function, work, options._replace(original_line=line), metadata
                )
                edits += rewrite.edits
                notes += (Note(rounds.original_span(span), message) for span, message in rewrite.notes)
            # Several functions may ask for the same declaration.
            rounds.add([*dict.fromkeys(edits), *metadata.edits()])
            if rounds.document is spoilt and any(work.places for work in pending.values()):
                rounds.document = spoilt.copy()
        return Rewrite(rounds.edits, sorted(set(notes)))

    def _rebuild(
        self, document: Document, function: Function, work: _Worklist, options: Options, metadata: NewMetadata
    ) -> Rewrite:
        """Takes nests from the end of the worklist, since rebuilding one moves no block before it."""
        from irlens.passes.llvm.loops.versioning import NestRewriter

        by_place = {loop.header.index: loop for loop in function.analysis(loops).loops}
        rewriter, places = NestRewriter(llvm_module(document), function, metadata), list(work.places)
        notes: list[Note] = []
        while places:
            loop = by_place.get(place := places.pop())
            if loop is None or _depth(loop) < self.least_depth or _is_fallback(loop):
                continue
            try:
                if place in work.failures:
                    raise work.failures[place]
                plan = self._plan(document, function, loop, options)
            except NotModelledError as refusal:
                message = f"the loop {loop.header.name} is left as it is: {refusal}"
                notes.append(Note((refusal.op or loop.op).span, message))
                places = sorted(
                    places + _places([c for c in loop.children if _depth(c) >= self.least_inner_depth])
                )
                continue
            if not rewriter.can_take(plan):
                places.append(place)
                break
            notes += _notes(document, plan)
            try:
                rewriter.add(plan)
            except NotModelledError as failure:
                # The IR is half rewritten, so the next round starts this function again.
                work.failures[place] = NotModelledError(str(failure))
                return Rewrite()
        work.places[:] = places
        return Rewrite(rewriter.finish(), notes)

    def _actions(self, document: Document, offset: int) -> Iterator[Action]:
        found = _chosen(document, offset)
        if found is None:
            return
        function, loop = found
        around = [loop]
        while around[-1].parent:
            around.append(around[-1].parent)
        around = [loop for loop in around if _depth(loop) >= self.least_depth]
        refused = []
        for loop in reversed(around) if self.takes_whole_nest else around[:1]:
            rewrite = partial(self._rewrite_chosen, loop.header.block.ops[0].span.start)
            title = self.title.format(loop=loop.header.name)
            try:
                plan = self._plan(document, function, loop, Options(), is_chosen=True)
            except NotModelledError as refusal:
                refused.append(Action(title, rewrite, str(refusal)))
            else:
                yield Action(f"{title} ({_loss(plan.slowdown)})" if plan.slowdown else title, rewrite)
                return
        yield from refused[:1]

    def _preview(self, document: Document, function: Function, loop: Loop) -> str:
        from irlens.poly.budget import limited
        from irlens.poly.printing.ast_listing import loops_text

        try:
            plan = self._plan(document, function, loop, Options())
            with limited(plan.scop.operations):
                text = loops_text(plan.order, plan.context, plan.scop, plan.scalars, document.module)
        except NotModelledError as refusal:
            return f"// left as it is: {refusal}"
        return "\n".join([*(f"// {note.message}" for note in _notes(document, plan)), text])

    def _rewrite_chosen(self, offset: int, document: Document) -> Rewrite:
        from irlens.passes.llvm.loops.alias_scopes import NewMetadata
        from irlens.passes.llvm.loops.versioning import NestRewriter

        found, module = _chosen(document, offset), llvm_module(document)
        assert found is not None
        rewriter = NestRewriter(module, found[0], metadata := NewMetadata(module))
        try:
            plan = self._plan(document, *found, Options(), is_chosen=True)
            notes = list(_notes(document, plan))
            rewriter.add(plan)
        except NotModelledError as refusal:
            raise DeclinedError(str(refusal)) from None
        return Rewrite([*rewriter.finish(), *metadata.edits()], notes)


class _Worklist(NamedTuple):
    places: list[int]
    """The positions of the headers of the nests that are left, in ascending order."""
    failures: dict[int, NotModelledError]
    """For those whose code could not be generated."""


def _notes(document: Document, plan: Plan) -> Iterator[Note]:
    function, loop = plan.scop.region
    assert loop is not None
    if remark := plan.remark or (plan.slowdown and f"is rebuilt, and is {_loss(plan.slowdown)}"):
        yield Note(loop.op.span, f"the loop {loop.header.name} {remark}")
    if "optnone" in function.attributes.get("function_attributes", ()):
        message = (
            f"@{function.symbol} is optnone, so LLVM will not optimise the new loops: remove that attribute"
        )
        yield Note(document.module.own_spans(function)[0], message)


def _loss(slowdown: float) -> str:
    return f"expected to be {slowdown:.1f} times slower"


def _is_fallback(loop: Loop) -> bool:
    """Whether it is the old version of a nest, which runs only where the check for the new one fails."""
    entries = (node.ops[-1] for node in loop.header.predecessors if node not in loop.nodes)
    return any(
        FALLBACK in op.attributes.get("attachments", ()) and op.labels[-1] is loop.header.block
        for op in entries
    )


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

"""Puts the checker's results into words: those of the source program, where the IR tells them."""

from collections.abc import Iterator, Sequence

from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.results import BadAccess, Decision, Initialisation, Limit, Scenario
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.findings import Finding, Fix, Related
from irlens.ir.memory import Place
from irlens.ir.module import Module
from irlens.ir.source_names import SourceNames
from irlens.memory_checker.grouping import by_cause
from irlens.syntax.text import Edit

_MAX_REPEATS = 8
_MANGLED = ("_Z", "_R", "?")


class Renderer:
    """Offsets count from the start of `function`, even those in its callees."""

    def __init__(self, function: Function, graph: CallGraph) -> None:
        assert graph.module
        self._function = function
        self._graph = graph
        self._module = graph.module

    def findings(self, found: Initialisation) -> list[Finding]:
        groups = by_cause(found.accesses, self._is_variable)
        limits = (limit_hint(limit, self._module) for limit in found.limits)
        return [*(self._finding(first, others) for first, *others in groups), *limits]

    def when(self, scenario: Scenario) -> str:
        """As ` when %go is false (as for %n = 0)`; empty if there is nothing to tell."""
        decisions = " and ".join(
            dict.fromkeys(self._outcome(each) + self._where(each.op) for each in scenario.decisions)
        )
        inputs = " and ".join(
            dict.fromkeys(f"{self._name(each)} = {number}" for each, number in scenario.inputs)
        )
        if decisions and decisions.replace(" == ", " = ").replace(" is ", " = ") == inputs:
            return f" when {decisions}"
        if decisions:
            return f" when {decisions} (as for {inputs})" if inputs else f" when {decisions}"
        return f" for {inputs}" if inputs else ""

    def decision_notes(self, scenario: Scenario, consequence: str) -> Iterator[Related]:
        for each in scenario.decisions:
            yield from self._note(each.op, f"{consequence} when {self._outcome(each, 'this')}")

    def _finding(self, access: BadAccess, others: Sequence[BadAccess]) -> Finding:
        span = access.op.local_span.shifted(self._distance(access.op) or 0)
        notes = list(self._notes(access))
        for other in others[:_MAX_REPEATS]:
            subject, verb = self._subject(other)
            notes += self._note(other.op, f"for the same reason, {subject} {verb} {other.action} here")
        return Finding(_code(access), span, self._message(access, others), tuple(notes), self._fixes(access))

    def _message(self, access: BadAccess, others: Sequence[BadAccess]) -> str:
        (subject, verb), when = self._subject(access), self.when(access.scenario)
        where = self._where(access.op)
        if access.countdown is not None:
            members = (
                self._graph.member_of(each.op) for each in (access, *others) if each.countdown is not None
            )
            component = next(filter(None, members), f"the subcomponent in {subject}")
            return f"{component} never runs: its count ends at {access.countdown:,}{when}"
        if access.bounds and access.cell_count < access.size:
            whole = f"{self._whole(access)} ({access.bounds})"
            share = f"only {access.cell_count:,} of the {access.size:,} bytes"
            return f"{share} that are {access.action}{where} lie inside {whole}{when}"
        if access.bounds:
            fault = f"but lies outside {self._whole(access)} ({access.bounds})"
        elif access.scenario.decisions or not access.is_certain:
            fault = "but not written" if when else "but not written on some paths"
        elif access.is_never_written:
            fault = "but never written"
        else:
            fault = f"before {'it is' if verb == 'is' else 'they are'} written"
        return f"{subject} {verb} {access.action}{where} {fault}{when}"

    def _subject(self, access: BadAccess) -> tuple[str, str]:
        """The cells, and the form of "to be" that goes with them."""
        whole, part, others = self._whole(access), access.part, access.cell_count - access.size
        if access.is_bit_field:
            return f"a bit-field of {whole}", "is"
        if part is None:
            return f"an element of {whole}", "is"
        name = self._source_name(access, access.size) or whole + part
        if name == f"*{whole}" and not access.has_fixed_size:
            name = f"{whole}[0]"
        if others < 0 and not access.bounds:
            verb = "is" if access.cell_count == 1 else "are"
            return f"{access.cell_count} of the {access.size} bytes of {name}", verb
        if others > 0:
            return f"{name} and {others:,} more {'leaf' if others == 1 else 'leaves'}", "are"
        return f"record {record} of {whole}" if (record := _record(access)) else name, "is"

    def _whole(self, access: BadAccess) -> str:
        names = self._names(access.object)
        own = names.memory(Place(access.object)) if names else None
        if own and (own.isidentifier() or self._is_aggregate(access)):
            return own
        names = self._names(access.place.base) if access.place else None
        pointer = names.expression(access.place.base) if names and access.place else None
        return pointer or access.object.name or "this value"

    def _source_name(self, access: BadAccess, size: int) -> str | None:
        if access.place is None or not access.place.steps or self._is_aggregate(access):
            return None
        names, offset = self._names(access.place.base), access.place.steps[0].subscript
        return (
            names.memory(Place(access.place.base), size, offset)
            if names and isinstance(offset, int)
            else None
        )

    def _is_aggregate(self, access: BadAccess) -> bool:
        return self._function.semantics.parts(access.object.type) is not None

    def _is_variable(self, access: BadAccess) -> bool:
        return not self._is_aggregate(access) and self._whole(access) != access.object.name

    def _notes(self, access: BadAccess) -> Iterator[Related]:
        for call in access.calls:
            yield from self._note(call, "through this call")
        if isinstance(created := access.object.owner, Op):
            state = (
                ""
                if access.bounds
                else f" without {record}"
                if (record := _record(access))
                else ", unwritten"
            )
            names = self._names(access.object)
            name = names.memory(Place(access.object)) if names and self._is_variable(access) else None
            yield from self._note(
                created, f"{f'{name} is ' if name and name.isidentifier() else ''}created here{state}"
            )
        yield from self.decision_notes(access.scenario, "the write is skipped")
        if access.untaken_branch:
            is_waiting = access.countdown is not None
            why = (
                "it would run here, once all its inputs are assigned"
                if is_waiting
                else "this branch never leads to the write"
            )
            yield from self._note(access.untaken_branch, why)
        elif access.short_loop:
            loop, count = access.short_loop
            yield from self._note(loop, f"this loop writes other elements, in its {_times(count)}")
        for loop, iteration in access.iterations:
            if iteration or not access.is_never_written:
                yield from self._note(
                    loop, f"it happens in iteration {iteration:,} of this loop, counting from 0"
                )

    def _fixes(self, access: BadAccess) -> tuple[Fix, ...]:
        """Only where no instance of the read can see a value, which the fix would throw away."""
        op = access.op
        if (
            access.action != "read"
            or not access.is_always_unwritten
            or access.countdown is not None
            or not op.results
        ):
            return ()
        result, semantics = op.results[0], self._function.semantics
        text = semantics.arbitrary_value(self._module.spelling.type_text(result.type, op.block))
        if text is None:
            return ()
        edit = Edit(*op.local_span, f"{result.name} = {text}" if result.name else text)
        return (Fix(f"Make the value arbitrary on purpose, with {text.split()[0]}", (edit,)),)

    def _where(self, op: Op) -> str:
        symbol = op.block.function.symbol
        return (
            "" if self._distance(op) == 0 else f" in {'a callee' if symbol.startswith(_MANGLED) else symbol}"
        )

    def _outcome(self, decision: Decision, article: str = "a") -> str:
        if decision.iterations is not None:
            course = f"ends after {_times(decision.iterations)}" if decision.iterations else "does not run"
            return f"{article} loop {course}"
        names, condition = self._names(decision.condition), decision.condition
        if decision.is_boolean:
            said = names.condition(condition, bool(decision.case)) if names else None
            return said or f"{condition.name or 'the condition'} is {'true' if decision.case else 'false'}"
        name = self._name(condition) or "the condition"
        return f"{name} matches no case" if decision.case is None else f"{name} is {decision.case}"

    def _name(self, value: Value | str) -> str:
        if isinstance(value, str):
            return value
        names = self._names(value)
        return (names and names.expression(value)) or value.name

    def _names(self, value: Value) -> SourceNames | None:
        owner = value.owner
        function = (
            owner.function if isinstance(owner, Block) else owner.block.function if owner else self._function
        )
        return self._module.source_names(function) if self._distance(function) is not None else None

    def _note(self, op: Op, message: str) -> Iterator[Related]:
        if (distance := self._distance(op)) is not None:
            yield Related(op.head_span.shifted(distance), message)

    def _distance(self, op: Op) -> int | None:
        """To the start of the function that holds the op. None if that is in another file."""
        function = op if isinstance(op, Function) else op.block.function
        if function.form is self._function.form and function.symbol == self._function.symbol:
            return 0  # It may be the function's SSA view.
        is_here = self._module.function_at(function.start) is function
        return self._graph.distance(self._function, function) if is_here else None


def limit_hint(limit: Limit, module: Module) -> Finding:
    op = limit.op
    span = module.own_spans(op)[0].shifted(-op.start) if isinstance(op, Function) else op.head_span
    return Finding("analysis-limit", span, limit.message)


def _times(count: int) -> str:
    return f"{count:,} iteration{'s' * (count != 1)}"


def _code(access: BadAccess) -> str:
    if access.bounds:
        return "out-of-bounds"
    if access.action != "read":
        return "uninit-escape"
    return "uninit-read" if access.is_certain else "maybe-uninit-read"


def _record(access: BadAccess) -> str | None:
    return access.op.block.function.semantics.record_name(access.part or "")

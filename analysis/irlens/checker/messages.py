"""Puts the checker's results into words."""

from collections.abc import Iterator

from irlens.flow.initialisation.results import BadAccess, Decision, Initialisation, Limit, Scenario
from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding, Fix, Related
from irlens.ir.module import Module
from irlens.syntax.text import Edit


def render(found: Initialisation, function: Function, module: Module) -> list[Finding]:
    return [
        *(
            Finding(
                _code(each), each.op.local_span, _message(each), tuple(_notes(each)), _fixes(each, module)
            )
            for each in found.accesses
        ),
        *(limit_hint(limit, module) for limit in found.limits),
    ]


def limit_hint(limit: Limit, module: Module) -> Finding:
    op = limit.op
    span = module.own_spans(op)[0].shifted(-op.start) if isinstance(op, Function) else op.head_span
    return Finding("analysis-limit", span, limit.message)


def when(scenario: Scenario) -> str:
    """As ` when %go is false (as for %n = 0)`; empty if there is nothing to tell."""
    decisions = " and ".join(dict.fromkeys(map(_outcome, scenario.decisions)))
    inputs = " and ".join(
        f"{each if isinstance(each, str) else each.name} = {n}" for each, n in scenario.inputs
    )
    if decisions:
        return f" when {decisions} (as for {inputs})" if inputs else f" when {decisions}"
    return f" for {inputs}" if inputs else ""


def decision_notes(scenario: Scenario, consequence: str) -> Iterator[Related]:
    return (
        Related(each.op.head_span, f"{consequence} when {_outcome(each, 'this')}")
        for each in scenario.decisions
    )


def _outcome(decision: Decision, article: str = "a") -> str:
    if decision.iterations is not None:
        course = f"ends after {_times(decision.iterations)}" if decision.iterations else "does not run"
        return f"{article} loop {course}"
    name = decision.condition.name or "the condition"
    if decision.is_boolean:
        return f"{name} is {'true' if decision.case else 'false'}"
    return f"{name} matches no case" if decision.case is None else f"{name} is {decision.case}"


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


def _subject(access: BadAccess) -> tuple[str, str]:
    """The cells, and the form of "to be" that goes with them."""
    name, part, others = access.object.name or "this value", access.part, access.cell_count - access.size
    if part is None:
        return f"an element of {name}", "is"
    if others < 0:
        verb = "is" if access.cell_count == 1 else "are"
        return f"{access.cell_count} of the {access.size} bytes of {name}{part}", verb
    if others > 0:
        return f"{name}{part} and {others:,} more {'leaf' if others == 1 else 'leaves'}", "are"
    return f"record {record} of {name}" if (record := _record(access)) else name + part, "is"


def _message(access: BadAccess) -> str:
    subject, verb = _subject(access)
    if access.bounds:
        fault = f"but lies outside {access.object.name} ({access.bounds})"
    elif access.scenario.decisions or not access.is_certain:
        fault = "but not written" if any(access.scenario) else "but not written on some paths"
    elif access.is_never_written:
        fault = "but never written"
    else:
        fault = f"before {'it is' if verb == 'is' else 'they are'} written"
    return f"{subject} {verb} {access.action} {fault}{when(access.scenario)}"


def _notes(access: BadAccess) -> Iterator[Related]:
    if isinstance(created := access.object.owner, Op):
        state = (
            "" if access.bounds else f" without {record}" if (record := _record(access)) else ", unwritten"
        )
        yield Related(created.head_span, f"created here{state}")
    yield from decision_notes(access.scenario, "the write is skipped")
    if access.untaken_branch:
        yield Related(access.untaken_branch.head_span, "this branch never leads to the write")
    elif access.short_loop:
        loop, count = access.short_loop
        yield Related(loop.head_span, f"this loop writes other elements, in its {_times(count)}")
    for loop, iteration in access.iterations:
        if iteration or not access.is_never_written:
            yield Related(
                loop.head_span, f"it happens in iteration {iteration:,} of this loop, counting from 0"
            )


def _fixes(access: BadAccess, module: Module) -> tuple[Fix, ...]:
    """Only where no instance of the read can see a value, which the fix would throw away."""
    op = access.op
    if access.action != "read" or not access.is_always_unwritten or not op.results:
        return ()
    text = op.block.function.semantics.arbitrary_value(
        module.spelling.type_text(op.results[0].type, op.block)
    )
    if text is None:
        return ()
    edit = Edit(*op.local_span, f"{op.results[0].name} = {text}" if op.results[0].name else text)
    return (Fix(f"Make the value arbitrary on purpose, with {text.split()[0]}", (edit,)),)

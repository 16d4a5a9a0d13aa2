"""What the rules on unwritten cells share: running the analysis, and putting its faults into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding, Fix, Related
from irlens.syntax.text import Span
from irlens.workspace.document import Document

if TYPE_CHECKING:
    from irlens.flow.initialisation.faults import Decision, Fault, Initialisation, Scenario


def analysed(function: Function, document: Document) -> Initialisation:
    from irlens.flow.initialisation import initialisation

    return initialisation(function, document.settings.budgets.init_steps)


def findings(code: str, function: Function, document: Document) -> Iterator[Finding]:
    """Those of one of the three rules among which the faults are divided."""
    exact = _exact(function, document)
    faults = analysed(function, document).faults
    told = {finding.span for finding in exact if finding.code != "analysis-limit"}
    # That a read could not be analysed exactly is no news beside its warning.
    warned = {fault.op.local_span for fault in faults} - told
    yield from (finding for finding in exact if finding.code == code and finding.span not in warned)
    for fault in faults:
        if fault.op.local_span not in told and code == (
            "uninit-escape" if fault.how else "uninit-read" if fault.is_certain else "maybe-uninit-read"
        ):
            related = tuple(_notes(fault, document))
            yield Finding(code, fault.op.local_span, _message(fault), related, _fixes(fault, document))


def _exact(function: Function, document: Document) -> list[Finding]:
    """What the polyhedral model says of the ops that are undecided, or whose element is not known."""
    found = analysed(function, document)
    vague = (fault.op for fault in found.faults if fault.part is None and not fault.is_always_unwritten)
    if ops := (*found.undecided, *vague):
        from irlens.rules.unwritten_in_loops import exact_findings

        return exact_findings(function, ops, document.settings.budgets.isl_operations)
    return []


def head(op: Op) -> Span:
    """An op's text up to its first region."""
    return Span(op.start, op.regions[0].start) if op.regions else op.local_span


def when(scenario: Scenario) -> str:
    """As ` when %go is false (as for %n = 0)`; empty if there is nothing to tell."""
    decisions = " and ".join(dict.fromkeys(map(_outcome, scenario.decisions)))
    arguments = ", ".join(f"{argument.name} = {number}" for argument, number in scenario.arguments)
    if decisions and arguments:
        return f" when {decisions} (as for {arguments})"
    return f" when {decisions or arguments}" if decisions or arguments else ""


def decision_notes(scenario: Scenario, consequence: str) -> Iterator[Related]:
    return (
        Related(head(each.op), f"{consequence} when {_outcome(each, 'this')}") for each in scenario.decisions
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


def _subject(fault: Fault) -> tuple[str, str]:
    """The cells, and the form of "to be" that goes with them."""
    name, part, others = fault.object.name or "this value", fault.part, fault.cell_count - fault.size
    if part is None:
        return f"an element of {name}", "is"
    if others < 0:
        return (
            f"{fault.cell_count} of the {fault.size} bytes of {name}{part}",
            "is" if fault.cell_count == 1 else "are",
        )
    if others > 0:
        return f"{name}{part} and {others:,} more {'leaf' if others == 1 else 'leaves'}", "are"
    is_record = (
        fault.op.block.function.semantics.cell_name == "leaf" and part[:1] == "." and part[1:].isidentifier()
    )
    return f"record @{part[1:]} of {name}" if is_record else name + part, "is"


def _message(fault: Fault) -> str:
    (subject, verb), action = _subject(fault), fault.how or "read"
    if fault.scenario.decisions or fault.scenario.arguments or not fault.is_certain:
        return f"{subject} {verb} {action} but not written{when(fault.scenario) or ' on some paths'}"
    if fault.is_never_written:
        return f"{subject} {verb} {action} but never written"
    return f"{subject} {verb} {action} before {'it is' if verb == 'is' else 'they are'} written"


def _notes(fault: Fault, document: Document) -> Iterator[Related]:
    if isinstance(created := fault.object.owner, Op):
        subject = _subject(fault)[0]
        missing = f" without {subject.split()[1]}" if subject.startswith("record @") else ", unwritten"
        yield Related(head(created), f"created here{missing}")
    yield from decision_notes(fault.scenario, "the write is skipped")
    if fault.untaken_branch:
        yield Related(head(fault.untaken_branch), "this branch never leads to the write")
    elif fault.short_loop:
        loop, count = fault.short_loop
        yield Related(head(loop), f"this loop writes other elements, in its {_times(count)}")
    for loop, iteration in fault.iterations:
        if iteration or not fault.is_never_written:
            yield Related(head(loop), f"it happens in iteration {iteration:,} of this loop, counting from 0")


def _fixes(fault: Fault, document: Document) -> tuple[Fix, ...]:
    """Only where no instance of the read can see a value, which the fix would throw away."""
    if document.language != "llzk" or fault.how or not fault.is_always_unwritten:
        return ()
    from irlens.llzk.fixes import arbitrary_value

    edit = arbitrary_value(document.module, fault.op).shifted(-fault.op.block.function.start)
    return (Fix("Make the value arbitrary on purpose, with llzk.nondet", (edit,)),)

"""The findings of the constraint rules."""

from collections.abc import Iterator

from irlens.constraints.llzk.circuit import Circuit, circuit_of
from irlens.constraints.llzk.instance import Instance
from irlens.constraints.llzk.pretty import assignment_list, line_of, sentence, short_number, signal_list
from irlens.constraints.system import SELF, SignalKind, SignalPath
from irlens.ir.core import Op
from irlens.ir.findings import Finding, Related
from irlens.llzk.symbols import name_span
from irlens.syntax.text import Span
from irlens.workspace.document import Document


def findings(code: str, document: Document) -> Iterator[Finding]:
    """Of all instantiations of a template, the first that has a finding at a place gives it."""
    circuit, by_place = circuit_of(document), dict[Span, Finding]()
    for instance in circuit.instances():
        for finding in _CHECKS[code](circuit, instance):
            if finding.span not in by_place or by_place[finding.span].is_hint > finding.is_hint:
                by_place[finding.span] = finding
    return iter(by_place.values())


def _head(circuit: Circuit, op: Op) -> Span:
    return circuit.module.own_spans(op)[0]


def _member_span(circuit: Circuit, instance: Instance, path: SignalPath) -> Span:
    return name_span(circuit.module.source.data, instance.struct.members[str(path[1])].op)


def _in_instance(instance: Instance) -> str:
    return f"in {instance.title}, " if instance.parameters else ""


def _is_reported(circuit: Circuit, instance: Instance) -> bool:
    return circuit.holds(instance.struct) and instance.counterexample is not None


def _is_settled(circuit: Circuit, instance: Instance) -> bool:
    """It is proved, or only its subcomponents are at fault. That spares the search for a counterexample."""
    if instance.proof.is_complete:
        return True
    innermost_first = reversed(instance.descendants())
    return any(_is_reported(circuit, c) for c in innermost_first) and instance.is_determined_by_components


def _under_constrained(circuit: Circuit, instance: Instance) -> Iterator[Finding]:
    if _is_settled(circuit, instance):
        return
    counterexample, diagnosis = instance.counterexample, instance.diagnosis
    if counterexample is None or diagnosis is None:
        return
    culprit = diagnosis.component and circuit.instance_for(diagnosis.component)
    if culprit and _is_reported(circuit, culprit):
        return
    first, second = (short_number(instance, values[diagnosis.output]) for values in counterexample.values)
    inputs = assignment_list(instance, counterexample.values[0])
    message = f"{_in_instance(instance)}{instance.name(diagnosis.output)} can be {first} or {second}"
    message += f"{inputs and f' for {inputs}'}: {sentence(circuit, diagnosis.cause)}"
    ops = [op for op in diagnosis.cause if isinstance(op, Op) and circuit.holds_op(op)]
    notes = tuple(Related(_head(circuit, op), "the cause is here") for op in ops)
    if is_hint := circuit.is_harmless(instance):
        message += "; but every struct that uses it is proved determined"
    yield Finding(
        "under-constrained",
        _member_span(circuit, instance, diagnosis.output),
        message,
        notes,
        is_hint=is_hint,
    )


def _over_constrained(circuit: Circuit, instance: Instance) -> Iterator[Finding]:
    if (rejection := instance.rejection) is None:
        return
    callers = {op.block.function for op in rejection.stack}
    if any(
        c.key.function in callers and circuit.holds(c.struct) and c.rejection for c in instance.components
    ):
        return
    constraint, *calls = [op for op in rejection.stack if circuit.holds_op(op)]
    notes = [Related(call.span, "called from here") for call in calls]
    inputs = assignment_list(instance, rejection.inputs)
    given = inputs and f" for {inputs}"
    if rejection.accepts_nothing:
        message = f"the constraints of {instance.title} accept no input;{given} this {rejection.failure}"
    else:
        message = f"{_in_instance(instance)}this constraint rejects the computed witness{given}"
        if rejection.disagreement:
            path, assignment, computed, accepted = rejection.disagreement
            message += f": {line_of(circuit, assignment)} assigns {instance.name(path)}"
            message += f" = {short_number(instance, computed)}"
            message += f", but the constraints accept {short_number(instance, accepted)}"
            notes += [Related(assignment.span, "assigned here")] if circuit.holds_op(assignment) else []
        else:
            message += ", but accepts another"
    yield Finding("over-constrained", constraint.span, message, tuple(notes))


def _unconstrained_signals(circuit: Circuit, instance: Instance) -> Iterator[Finding]:
    system, idle = instance.system, dict[SignalPath, list[SignalPath]]()
    mentioned = system.mentions()
    for signal, (kind, path) in enumerate(() if system.gaps else system.signals):
        if kind in (SignalKind.INPUT, SignalKind.PRIVATE) and signal not in mentioned:
            idle.setdefault(path[: 1 + (path[0] == SELF)], []).append(path)
    for root, paths in idle.items():
        kind_name, verb = "member" if root[0] == SELF else "input", "is"
        if len(paths) > 1:
            kind_name, verb = f"{kind_name}s", "are"
        message = (
            f"{_in_instance(instance)}{kind_name} {signal_list(instance, paths)} {verb} in no constraint"
        )
        span = (
            _member_span(circuit, instance, root) if root[0] == SELF else _input_span(circuit, instance, root)
        )
        yield Finding("unconstrained-signal", span, message)


def _input_span(circuit: Circuit, instance: Instance, path: SignalPath) -> Span:
    function = instance.key.function
    argument = function.arguments[int(path[0]) - (function.attributes["sym_name"] == "product")]
    return next(found.span for found in circuit.module.occurrences(function) if found.target is argument)


def _limits(circuit: Circuit, instance: Instance) -> Iterator[Finding]:
    if limit := not _is_settled(circuit, instance) and instance.limit:
        message = f"{instance.title} may be under-constrained: its analysis stopped, because {limit}"
        yield Finding("analysis-limit", name_span(circuit.module.source.data, instance.struct.op), message)


_CHECKS = {
    "under-constrained": _under_constrained,
    "over-constrained": _over_constrained,
    "unconstrained-signal": _unconstrained_signals,
    "analysis-limit": _limits,
}

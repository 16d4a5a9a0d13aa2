"""Pretty-printing of signals, values and verdicts, for findings, hovers and `show constraints`."""

from collections.abc import Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.llzk.circuit import Circuit
from irlens.constraints.llzk.counterexamples import Counterexample
from irlens.constraints.llzk.instance import Instance, Verdict
from irlens.constraints.llzk.witnesses import Values
from irlens.constraints.propagation import Argument
from irlens.constraints.system import SELF, Phrase, SignalKind, SignalPath
from irlens.ir.core import Op

_MAX_LISTED = 6
_MAX_DIGITS = 24
_ARGUMENTS = {
    Argument.INPUT: "it equals an input",
    Argument.CONSTANT: "the constraint at {} makes it a constant",
    Argument.SOLVED: "the constraint at {} can be solved for it",
    Argument.DIGIT: "it is a digit of the sum at {}, which cannot wrap",
    Argument.DIVISION: "the constraint at {} is a division whose remainder is less than its divisor",
    Argument.DEPENDENCY: "the op at {} makes it a function of what is determined",
    Argument.CASES: "it has one value whether or not its factor at {} is zero",
    Argument.ALGEBRA: "two values for it would contradict the constraints",
    Argument.ENUMERATION: "all witnesses were enumerated",
    Argument.CONTRADICTION: "the constraint at {} accepts no witness at all",
}


def line_of(circuit: Circuit, op: Op) -> str:
    return f"line {circuit.module.line(op)}" if circuit.holds_op(op) else "a line of an included file"


def sentence(circuit: Circuit, phrase: Phrase) -> str:
    return "".join(part if isinstance(part, str) else line_of(circuit, part) for part in phrase)


def why_unique(instance: Instance, signal: int) -> Phrase | None:
    if (reason := instance.proof.reasons.get(signal)) is None:
        return None
    before, _, after = _ARGUMENTS[reason.argument].partition("{}")
    if reason.op and reason.op.name == "function.call" and reason.argument is Argument.DEPENDENCY:
        return "the subcomponent called at ", reason.op, " is proved to determine it"
    return (before, reason.op, after) if reason.op else (before,)


def why_verdict(instance: Instance) -> Phrase:
    if instance.verdict is Verdict.DETERMINED:
        count = len(instance.system.of_kind(SignalKind.OUTPUT))
        proved = {0: "it has no output", 1: "its output is proved unique"}.get(
            count, f"all {count} outputs are proved unique"
        )
        return (proved + " in every built-in field" * (count > 0 and not instance.is_field_named),)
    if instance.diagnosis:
        return instance.diagnosis.cause
    reason, op = instance.doubt
    return (reason, " (", op, ")") if op else (reason,)


def short_number(instance: Instance, number: int) -> str:
    spelled = instance.system.ring.spell_number(number)
    return spelled if len(spelled) <= _MAX_DIGITS else f"{spelled[:8]}…{spelled[-6:]}"


def _listed(items: Sequence[str], count: int) -> str:
    return ", ".join(items) + (f" and {count - len(items)} more" if count > len(items) else "")


def assignment_list(instance: Instance, values: Values) -> str:
    """The inputs, as in `a = 1, b[0] = 2`."""
    paths = [path for path in values if path[0] != SELF]
    return _listed(
        [f"{instance.name(p)} = {short_number(instance, values[p])}" for p in paths[:_MAX_LISTED]], len(paths)
    )


def signal_list(instance: Instance, paths: Sequence[SignalPath]) -> str:
    return _listed([instance.name(path) for path in paths[:3]], len(paths))


class Row(NamedTuple):
    """One signal in the two witnesses of a counterexample."""

    path: SignalPath
    name: str
    role: str
    """`input`, `output` or `private`."""
    first: int
    second: int


def side_by_side(instance: Instance, counterexample: Counterexample) -> list[Row]:
    """The differences come first, outputs ahead of the rest; then the inputs, then all that is equal."""
    first, second = counterexample.values
    outputs = {instance.system.signals[signal].path for signal in instance.system.of_kind(SignalKind.OUTPUT)}
    rows = [
        Row(
            path,
            instance.name(path),
            "output" if path in outputs else "private" if path[0] == SELF else "input",
            value,
            second.get(path, 0),
        )
        for path, value in first.items()
    ]
    return sorted(
        rows, key=lambda row: (row.first == row.second, ("input", "output", "private").index(row.role))
    )

"""The report of `show constraints`: each struct's verdict, as JSON and as text."""

from collections.abc import Collection, Iterator
from typing import Any

from irlens.constraints.llzk.circuit import Circuit, circuit_of
from irlens.constraints.llzk.instance import Instance, Verdict
from irlens.constraints.llzk.prefilter import TOO_LARGE
from irlens.constraints.llzk.pretty import line_of, sentence, side_by_side, why_verdict
from irlens.ir.core import Function
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.symbols import Symbol
from irlens.workspace.document import Document

_EFFORT = 10
_MAX_ROWS = 20


class Report:
    def __init__(
        self, document: Document, functions: Collection[Function] | None, with_equations: bool
    ) -> None:
        """Of the structs that hold these functions, or else of all."""
        self._circuit, self._with_equations = circuit_of(document, _EFFORT), with_equations
        chosen = {function.parent for function in functions or ()}
        structs = [struct for struct in self._circuit.structs if functions is None or struct.op in chosen]
        self._instances = [instance for struct in structs for instance in self._circuit.instances(struct)]
        self._skipped = [struct for struct in structs if struct in self._circuit.skipped]

    def as_json(self) -> list[dict[str, Any]]:
        entries = [
            _entry(self._circuit, instance.struct) | self._details(instance) for instance in self._instances
        ]
        return entries + [_entry(self._circuit, struct) for struct in self._skipped]

    def _details(self, instance: Instance) -> dict[str, Any]:
        found = instance.counterexample
        return {
            "parameters": instance.parameters,
            "is_main": instance in self._circuit.mains,
            "verdict": instance.verdict,
            "reason": sentence(self._circuit, why_verdict(instance)),
            "counterexample": found and {"inputs": found.inputs, "witnesses": found.witnesses},
        } | ({"equations": list(_equations(instance))} if self._with_equations else {})

    def lines(self) -> Iterator[str]:
        for instance in self._instances:
            main = " (main)" * (instance in self._circuit.mains)
            reason = sentence(self._circuit, why_verdict(instance))
            yield f"{instance.title}{main} is {instance.verdict}: {reason}"
            yield from (f"  {line}" for line in (_equations(instance) if self._with_equations else ()))
            yield from (f"  {line}" for line in _differences(instance))
        yield from (f"{spell_symbol(s.name)} is {Verdict.UNKNOWN}: {TOO_LARGE}" for s in self._skipped)


def _entry(circuit: Circuit, struct: Symbol) -> dict[str, Any]:
    """As it is for a struct that was not analysed."""
    mains = (module.resolve(module.op.attributes["llzk.main"].symbol.path) for module in circuit.programs)
    return {
        "name": struct.name,
        "parameters": {},
        "line": circuit.module.line(struct.op),
        "is_main": struct in mains,
        "verdict": Verdict.UNKNOWN,
        "reason": TOO_LARGE,
        "counterexample": None,
    }


def _equations(instance: Instance) -> Iterator[str]:
    system, circuit, name = instance.system, instance.circuit, instance.signal_name
    for polynomial, op, _ in system.constraints:
        yield f"{system.ring.spell_equation(polynomial, name, None)}  ({line_of(circuit, op)})"
    for result, operands, _, op in system.applications:
        yield f"{name(result)} = {op.name}({', '.join(map(name, operands))})  ({line_of(circuit, op)})"
    for call in system.calls:
        yield f"the constraints of {instance.name(call.path)}  ({line_of(circuit, call.op)})"


def _differences(instance: Instance) -> Iterator[str]:
    """A counterexample's inputs, and the members on which its witnesses differ."""
    rows = side_by_side(instance, instance.counterexample) if instance.counterexample else []
    inputs, differences = [r for r in rows if r.role == "input"], [r for r in rows if r.first != r.second]
    width = max((len(row.name) for row in inputs[:_MAX_ROWS] + differences[:_MAX_ROWS]), default=0)
    for part in (inputs, differences):
        for row in part[:_MAX_ROWS]:
            values = map(instance.system.ring.spell_number, dict.fromkeys((row.first, row.second)))
            yield f"{row.role:<7} {row.name:<{width}} = {' or '.join(values)}"
        if len(part) > _MAX_ROWS:
            yield f"and {len(part) - _MAX_ROWS} more; --format json has them all"

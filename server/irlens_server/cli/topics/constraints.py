"""Whether each LLZK struct's constraints determine its public members, with a counterexample where not.

--function names a struct by one of its functions, as in Decoder::constrain. The budget is ten times that of
`irlens check`.
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from irlens.constraints.llzk.circuit import Circuit, circuit_of
from irlens.constraints.llzk.instance import Instance, Verdict
from irlens.constraints.llzk.prefilter import TOO_LARGE
from irlens.constraints.llzk.wording import line_of, sentence, side_by_side, why_verdict
from irlens.ir.core import Function
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol
from irlens.workspace.document import Document
from irlens_server.cli.errors import InputError
from irlens_server.cli.terminal import printable

FORMATS = ("text", "json")
_EFFORT = 10
_MAX_ROWS = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--equations", action="store_true", help="also list each struct's constraints")


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    if not isinstance(document.module, LlzkModule):
        raise InputError(f"{document.path}: only LLZK has constraints")
    circuit, chosen = circuit_of(document, _EFFORT), {function.parent for function in functions}
    instances = [i for i in circuit.instances() if not arguments.function or i.struct.op in chosen]
    skipped = [struct for struct in circuit.skipped if not arguments.function or struct.op in chosen]
    if arguments.format == "json":
        reports = [_report(instance, arguments.equations) for instance in instances]
        return json.dumps({"structs": reports + [_skipped(circuit, struct) for struct in skipped]})
    lines = [line for instance in instances for line in _lines(instance, arguments.equations)]
    lines += (f"{spell_symbol(struct.name)} is {Verdict.UNKNOWN}: {TOO_LARGE}" for struct in skipped)
    return "\n".join(map(printable, lines))


def _skipped(circuit: Circuit, struct: Symbol) -> dict[str, Any]:
    return {
        "name": struct.name,
        "parameters": {},
        "line": circuit.module.line(struct.op),
        "is_main": any(
            m.resolve(m.op.attributes["llzk.main"].symbol.path) is struct for m in circuit.programs
        ),
        "verdict": Verdict.UNKNOWN,
        "reason": TOO_LARGE,
        "counterexample": None,
    }


def _report(instance: Instance, with_equations: bool) -> dict[str, Any]:
    found = instance.counterexample
    return {
        "name": instance.struct.name,
        "parameters": instance.parameters,
        "line": instance.circuit.module.line(instance.struct.op),
        "is_main": instance in instance.circuit.mains,
        "verdict": instance.verdict,
        "reason": sentence(instance.circuit, why_verdict(instance)),
        "counterexample": found and {"inputs": found.inputs, "witnesses": found.witnesses},
    } | ({"equations": list(_equations(instance))} if with_equations else {})


def _equations(instance: Instance) -> Iterator[str]:
    system, circuit = instance.system, instance.circuit
    for polynomial, op, _ in system.constraints:
        equation = system.ring.spell_equation(polynomial, instance.signal_name, None)
        yield f"{equation}  ({line_of(circuit, op)})"
    for result, operands, _, op in system.applications:
        listed = ", ".join(map(instance.signal_name, operands))
        yield f"{instance.signal_name(result)} = {op.name}({listed})  ({line_of(circuit, op)})"
    for call in system.calls:
        yield f"the constraints of {instance.name(call.path)}  ({line_of(circuit, call.op)})"


def _lines(instance: Instance, with_equations: bool) -> Iterator[str]:
    main = " (main)" * (instance in instance.circuit.mains)
    yield f"{instance.title}{main} is {instance.verdict}: {sentence(instance.circuit, why_verdict(instance))}"
    if with_equations:
        yield from (f"  {equation}" for equation in _equations(instance))
    if instance.verdict is not Verdict.UNDER_CONSTRAINED or instance.counterexample is None:
        return
    rows = [
        row
        for row in side_by_side(instance, instance.counterexample)
        if row.role == "input" or row.first != row.second
    ]
    inputs, differences = (
        [row for row in rows if (row.role == "input") == wanted] for wanted in (True, False)
    )
    width = max(len(row.name) for row in inputs[:_MAX_ROWS] + differences[:_MAX_ROWS])
    for part in (inputs, differences):
        for row in part[:_MAX_ROWS]:
            values = map(instance.system.ring.spell_number, dict.fromkeys((row.first, row.second)))
            yield f"  {row.role:<7} {row.name:<{width}} = {' or '.join(values)}"
        if len(part) > _MAX_ROWS:
            yield f"  and {len(part) - _MAX_ROWS} more; --format json has them all"

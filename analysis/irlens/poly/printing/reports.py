"""SCoPs and zones as plain data, with the lines of the current text."""

from collections.abc import Callable, Iterator
from typing import Any

import islpy as isl

from irlens.flow.ssa_view import in_ssa_view, ssa_view
from irlens.ir.core import Function, Op
from irlens.ir.memory import Copy, Load
from irlens.ir.module import Module
from irlens.poly.analysis.array_dataflow import Source
from irlens.poly.analysis.value_instances import UNKNOWN
from irlens.poly.budget import limited
from irlens.poly.detection.failure_limit import FailureLimit
from irlens.poly.detection.scop_detection import scop_at, scops
from irlens.poly.model import (
    Access,
    Array,
    ArrayKind,
    Assumption,
    AssumptionKind,
    NotModelledError,
    Region,
    Statement,
)
from irlens.poly.printing.notation import between, line_name, relation_text, set_text, sources_text, text_of
from irlens.poly.printing.pretty import PrettyPrinter
from irlens.poly.scop import Scop

Report = dict[str, Any]


def scop_reports(function: Function, module: Module, operations: int) -> list[Report]:
    return _each_scop(function, module, operations, _scop)


def zone_reports(function: Function, module: Module, operations: int) -> list[Report]:
    return _each_scop(function, module, operations, _zones)


def read_reports(function: Function, module: Module, operations: int) -> Iterator[Report]:
    """Each has a `source`, or a `reason` why it has none."""
    failures = FailureLimit()
    for op in function.walk():
        if any(isinstance(effect, Load | Copy) for effect in function.semantics.effects(op)):
            try:
                with failures.asking_about(op):
                    found = _read(in_ssa_view(op), module, operations)
            except NotModelledError as error:
                found = {"source": None, "reason": _failure(error, module)}
            yield {"line": module.line(op), **found}


def assumption_text(assumption: Assumption, scop: Scop) -> str:
    if assumption.holds is None or assumption.kind is AssumptionKind.NOT_NEGATIVE:
        return assumption.claim
    statement = scop.statement_of(assumption.op)
    is_reached = statement and assumption.kind is not AssumptionKind.FINITE
    given = statement.domain.params() if statement and is_reached else scop.context
    condition = PrettyPrinter(scop, is_assumed=False).parameters(assumption.holds, given)
    return f"{assumption.claim} ({condition})" if condition else assumption.claim


def doubt(read: Access, sources: list[Source], scop: Scop, line: Callable[[Op], str]) -> str | None:
    """Why it is not known which write each instance of a read sees."""
    reasons = dict(reversed(scop.obstacles))
    assert read.op is not None
    if read.is_repeated:
        assert read.statement.obstacle is not None
        branch, reason = read.statement.obstacle
        return f"its loop is not modelled: at {line(branch)}, {reason}"
    if not read.is_exact and not (len(sources) == 1 and sources[0].instances.is_single_valued()):
        return f"it is not known which element it reads: {reasons.get(read.op, 'its address varies')}"
    for write, _, is_certain in sources:
        if write and write.op and not is_certain and not (write.is_exact and write.is_certain):
            return f"{line(write.op)} may write it: {_why_uncertain(write, scop)}"
    return None


def _why_uncertain(write: Access, scop: Scop) -> str:
    if not write.is_direct and getattr(write.effect, "place", None):
        return f"what it writes may overlap {write.array.label}"
    if write.statement.obstacle and not write.is_certain:
        return write.statement.obstacle.reason
    return next((reason for op, reason in scop.obstacles if op is write.op), "what it does is not known")


def _read(op: Op, module: Module, operations: int) -> Report:
    function = op.block.function
    if op not in function.flow.node_of:
        raise NotModelledError("it is inside an op that is not understood")
    scop = scop_at(function, function.flow.node_of[op], operations)
    reads = [access for access in scop.accesses_of(op) if not access.is_write]
    with limited(operations):
        found = [(read, scop.zones.sources(read)) for read in reads]
        reasons = (doubt(*each, scop, lambda op: f"line {module.line(op)}") for each in found)
        reason = next(filter(None, reasons), None)
        text = sources_text(reads[0], [source for _, sources in found for source in sources], module)
        assumptions = [assumption_text(assumption, scop) for assumption in scop.assumptions]
    if reason:
        return {"source": None, "reason": reason}
    if scop.region.loop and (scop.region.loop.parent or "Entry" in text):
        reason = f"it is modelled only within {_region_name(scop.region, module)}"
        return {"source": None, "reason": reason, "source_in_nest": text, "assumptions": assumptions}
    return {"source": text, "assumptions": assumptions}


def _each_scop(
    function: Function, module: Module, operations: int, describe: Callable[[Scop, Module], Report]
) -> list[Report]:
    reports = []
    for region, scop in scops(function.analysis(ssa_view).function, operations):
        report: Report = {"region": _region_name(region, module)}
        try:
            if isinstance(scop, NotModelledError):
                raise scop
            report |= describe(scop, module)
        except NotModelledError as error:
            report["reason"] = _failure(error, module)
        reports.append(report)
    return reports


def _region_name(region: Region, module: Module) -> str:
    if region.loop is None:
        return "the function"
    return f"the loop {module.node_name(region.loop.header)} (line {module.line(region.loop.op)})"


def _failure(error: NotModelledError, module: Module) -> str:
    return f"at line {module.line(error.op)}, {error}" if error.op else str(error)


def _scop(scop: Scop, module: Module) -> Report:
    with limited(scop.operations):
        scalars = scop.scalars.accesses
        arrays = dict.fromkeys([*scop.arrays, *(a.array for own in scalars.values() for a in own)])
        return {
            "parameters": {parameter.name: parameter.label for parameter in scop.parameters},
            "arrays": {array.name: _array_text(array) for array in arrays},
            "assumptions": [
                {
                    "line": module.line(each.op),
                    "claim": each.claim,
                    "holds": None if each.holds is None else text_of(each.holds),
                }
                for each in (*scop.assumptions, *scop.range_checks())
            ],
            "obstacles": [{"line": module.line(op), "reason": reason} for op, reason in scop.obstacles],
            "statements": [_statement(s, scop, module) for s in scop.statements if s.accesses or scalars[s]],
        }


def _array_text(array: Array) -> str:
    if array.kind in (ArrayKind.VALUE, ArrayKind.PHI):
        return f"the {array.kind.name.lower()} {array.label}"
    strides = [
        "·".join([*(text_of(f).rpartition("[(")[2][:-4] for f in s.factors), str(s.cells)])
        for s in array.strides
    ]
    return f"{array.label}, with strides {', '.join(strides)}" if strides else array.label


def _statement(statement: Statement, scop: Scop, module: Module) -> Report:
    accesses = sorted(
        statement.accesses + scop.scalars.accesses[statement], key=lambda access: access.position
    )

    def text(relation: isl.Map) -> str:
        return relation_text([relation.gist_domain(statement.domain)])

    return {
        "name": statement.name,
        "blocks": [module.node_name(node) for node in statement.nodes],
        "domain": set_text(statement.domain),
        "schedule": text(scop.schedule(statement)),
        "accesses": [
            {
                "line": module.line(access.op) if access.op else None,
                "kind": access.kind.name.lower().replace("_", "-"),
                "relation": text(access.relation),
            }
            for access in accesses
        ],
    }


def _zones(scop: Scop, module: Module) -> Report:
    """Known content is given span by span, which reads better than `Zones.known_content`."""
    arrays = [array for array in scop.arrays if array.kind is ArrayKind.MEMORY]
    names: dict[str, str] = {}
    contents = []
    for array in arrays:
        with limited(scop.operations):
            spans = [_span(access, scop, module, names) for access in scop.zones.accesses(array)]
        names[array.name] = array.label
        contents.append({"array": array.name, "spans": [span for span in spans if span]})
    return {"known_content": contents, "names": dict(sorted(names.items()))}


def _span(access: Access, scop: Scop, module: Module, names: dict[str, str]) -> Report | None:
    zones = scop.zones
    if access.is_write:
        value = zones.values.written(access)
    elif access.value and access.is_exact and access.is_certain:
        value = zones.values.of(access.value, access.statement)
    else:
        return None
    name = value.get_tuple_name(isl.dim_type.out) or UNKNOWN
    elements = access.relation.intersect_range(zones.fit_elements(access.array))
    if name == UNKNOWN or access.op is None or elements.is_empty():
        return None
    if held := zones.values.meanings[name].value:
        names[name] = held.name
    holds = elements.range_product(value).set_tuple_name(isl.dim_type.in_, line_name(access, module))
    span = {
        "line": module.line(access.op),
        "by": "write" if access.is_write else "load",
        "holds": relation_text([holds]),
    }
    if access.is_write:
        ends = zones.successors(access)
        span["until"] = relation_text(between(s.instances.reverse(), access, end, module) for end, s in ends)
    return span

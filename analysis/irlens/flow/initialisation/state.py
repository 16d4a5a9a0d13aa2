"""The state of each part of an object at one point of a function."""

from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from irlens.flow.budget import Budget
from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.program import Program
from irlens.flow.initialisation.slice import Probe, Slice
from irlens.flow.initialisation.symbolic_executor import Executable, SymbolicExecutor
from irlens.flow.initialisation.terms import FOREIGN, TOP, UNWRITTEN, Plain, alternatives
from irlens.flow.initialisation.trace import Glimpse
from irlens.ir.core import Function, Op, Type, Value

_STEPS = 60_000


class State(Enum):
    UNWRITTEN = auto()
    WRITTEN = auto()
    MIXED = auto()  # it differs between paths or iterations
    UNKNOWN = auto()


class Stretch(NamedTuple):
    start: int
    end: int
    state: State
    number: int | None
    """What the cells hold, if that is always the same number."""


def state_at(function: Function, value: Value, op: Op) -> tuple[Type, list[Stretch]] | None:
    """The aggregate that `value` names, after `op`. If `op` has regions: where it takes or defines `value`.

    None if it is no object of the function's own, or `op` never runs. Raises `OutOfBudgetError`.
    """
    if function.semantics.domain(value.type):
        return None
    probe, known = _probe(function, value, op), function.analysis(_states)
    if probe and probe not in known:
        known[probe] = _state(function, probe)
    return known[probe] if probe else None


def _states(function: Function) -> dict[Probe, tuple[Type, list[Stretch]] | None]:
    return {}


def _state(function: Function, probe: Probe) -> tuple[Type, list[Stretch]] | None:
    slice = Slice(function, Program(CallGraph()), {}, probe=probe)
    if not slice.watched:
        return None
    memory = SymbolicExecutor(Executable(slice), Budget(_STEPS)).run()
    looks = memory.record.looks
    if len({(look.type, look.runs[-1][1]) for look in looks}) != 1:
        return None
    return looks[0].type, _parts(looks, memory.conditions.is_overtaxed)


def _probe(function: Function, value: Value, op: Op) -> Probe | None:
    graph = function.flow
    if op in graph.node_of:
        return Probe(value, graph.node_of[op], op)
    if value in graph.merges and value not in op.operands:
        return Probe(value, graph.merges[value][0], None)
    for header in (node for node in graph.nodes if node.loop_op is op):
        before = header.predecessors[0]
        return Probe(value, before, before.ops[-1] if before.ops else None)
    return None


def _parts(looks: list[Glimpse], is_all_in_doubt: bool) -> list[Stretch]:
    bounds = sorted({bound for look in looks for run in look.runs for bound in run[:2]})
    position = {bound: index for index, bound in enumerate(bounds)}
    seen: list[set[Plain | None]] = [set() for _ in bounds[1:]]
    for start, end, content, is_in_doubt in {(*r, look.is_in_doubt) for look in looks for r in look.runs}:
        covered = seen[position[start] : position[end]]
        for _, plain in alternatives(content):
            is_unknown = plain in (TOP, FOREIGN) and (is_in_doubt or is_all_in_doubt)
            is_cut = len(covered) > 1 and plain not in (0, UNWRITTEN)
            for each in covered:
                each.add(None if is_unknown else TOP if is_cut else plain)
    parts: list[Stretch] = []
    for (start, end), plains in zip(pairwise(bounds), seen, strict=True):
        only = next(iter(plains)) if len(plains) == 1 else None
        part = Stretch(start, end, _state_of(plains), only if isinstance(only, int) else None)
        if parts and parts[-1][2:] == part[2:] and not part.number:
            part = part._replace(start=parts.pop().start)
        parts.append(part)
    return parts


def _state_of(plains: set[Plain | None]) -> State:
    if None in plains:
        return State.UNKNOWN
    if UNWRITTEN not in plains:
        return State.WRITTEN
    return State.MIXED if len(plains) > 1 else State.UNWRITTEN

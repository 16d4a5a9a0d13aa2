"""The state of each part of an object at one point of a function."""

from enum import Enum, auto
from itertools import pairwise

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.budget import Budget
from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.inline_policy import InlinePolicy
from irlens.flow.initialisation.slice import Criterion, Slice
from irlens.flow.initialisation.symbolic_executor import Executable, SymbolicExecutor
from irlens.flow.initialisation.terms import FOREIGN, TOP, UNWRITTEN, Plain, alternatives
from irlens.flow.initialisation.trace import CellDump
from irlens.ir.core import Function, Op, Type, Value

_STEPS = 60_000


class State(Enum):
    UNWRITTEN = auto()
    WRITTEN = auto()
    MIXED = auto()  # it differs between paths or iterations
    UNKNOWN = auto()


class CellRange(NamedTuple):
    start: int
    end: int
    state: State
    number: int | None
    """What the cells hold, if that is always the same number."""


def state_at(function: Function, value: Value, op: Op) -> tuple[Type, list[CellRange]] | None:
    """The aggregate that `value` names, after `op`. If `op` has regions: where it takes or defines `value`.

    None if it is no object of the function's own, or `op` never runs. Raises `OutOfBudgetError`.
    """
    if function.semantics.domain(value.type):
        return None
    criterion, known = _criterion(function, value, op), function.analysis(_states)
    if criterion and criterion not in known:
        known[criterion] = _state(function, criterion)
    return known[criterion] if criterion else None


def _states(function: Function) -> dict[Criterion, tuple[Type, list[CellRange]] | None]:
    return {}


def _state(function: Function, criterion: Criterion) -> tuple[Type, list[CellRange]] | None:
    slice = Slice(function, InlinePolicy(CallGraph()), {}, criterion=criterion)
    if not slice.watched:
        return None
    memory = SymbolicExecutor(Executable(slice), Budget(_STEPS)).run()
    dumps = memory.record.dumps
    if len({(dump.type, dump.runs[-1][1]) for dump in dumps}) != 1:
        return None
    return dumps[0].type, _parts(dumps, memory.conditions.has_forgotten)


def _criterion(function: Function, value: Value, op: Op) -> Criterion | None:
    graph = function.flow
    if op in graph.node_of:
        return Criterion(value, graph.node_of[op], op)
    if value in graph.merges and value not in op.operands:
        return Criterion(value, graph.merges[value][0], None)
    for header in (node for node in graph.nodes if node.loop_op is op):
        before = header.predecessors[0]
        return Criterion(value, before, before.ops[-1] if before.ops else None)
    return None


def _parts(dumps: list[CellDump], is_all_in_doubt: bool) -> list[CellRange]:
    bounds = sorted({bound for dump in dumps for run in dump.runs for bound in run[:2]})
    position = {bound: index for index, bound in enumerate(bounds)}
    seen: list[set[Plain | None]] = [set() for _ in bounds[1:]]
    for start, end, content, is_in_doubt in {(*r, dump.is_in_doubt) for dump in dumps for r in dump.runs}:
        covered = seen[position[start] : position[end]]
        for _, plain in alternatives(content):
            is_unknown = plain in (TOP, FOREIGN) and (is_in_doubt or is_all_in_doubt)
            is_cut = len(covered) > 1 and plain not in (0, UNWRITTEN)
            for each in covered:
                each.add(None if is_unknown else TOP if is_cut else plain)
    parts: list[CellRange] = []
    for (start, end), plains in zip(pairwise(bounds), seen, strict=True):
        only = next(iter(plains)) if len(plains) == 1 else None
        part = CellRange(start, end, _state_of(plains), only if isinstance(only, int) else None)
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

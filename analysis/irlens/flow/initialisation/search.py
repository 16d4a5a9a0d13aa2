"""The search for bad accesses in a function that definite assignment could not clear."""

from collections.abc import Hashable

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.concrete_execution import ConcreteExecution
from irlens.flow.initialisation.definite_assignment import DefiniteAssignment
from irlens.flow.initialisation.inline_policy import MAX_LINES_IF_THOROUGH, InlinePolicy, Suspects
from irlens.flow.initialisation.reporter import Reporter
from irlens.flow.initialisation.results import BadAccess, Initialisation, Limit, Scenario
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_executor import Executable, SymbolicExecutor
from irlens.flow.sharing.aliased_writes import AliasedWrites, aliased_writes
from irlens.ir.calls import Call
from irlens.ir.core import Constant, Function, Op
from irlens.ir.memory import Load

_MAX_CALLERS = 12


def search(function: Function, graph: CallGraph, assigned: DefiniteAssignment, steps: int) -> Initialisation:
    try:
        shared = function.analysis(aliased_writes) if assigned.changes_parts else None
        if not (assigned.suspects or (shared and shared.by_op)):
            return Initialisation(indexed=tuple(assigned.indexed))
        root = Slice(function, InlinePolicy(graph), assigned.suspects, shared)
        found, decided = _execute(root, shared, steps)
        if found.accesses and _gains_from_thoroughness(root):
            found, decided = _execute(
                Slice(function, InlinePolicy(graph, is_thorough=True), assigned.suspects, shared),
                shared,
                steps,
            )
    except OutOfBudgetError as error:
        return Initialisation(limits=(_limit(function, str(error)),), indexed=tuple(assigned.indexed))
    found = found._replace(indexed=tuple(op for op in assigned.indexed if op not in decided))
    return found._replace(
        accesses=_as_really_called(function, graph, assigned.suspects, found.accesses, steps)
    )


def _gains_from_thoroughness(root: Slice) -> bool:
    thorough = InlinePolicy(root.policy.graph, is_thorough=True)
    has_callees = any(
        isinstance(call, Call) and thorough.callee(call) for call in root.effects.others.values()
    )
    loads = (effect for op in root.function.walk() for effect in root.function.semantics.effects(op))
    return has_callees or any(
        isinstance(each, Load) and isinstance(each.place.base, Constant) for each in loads
    )


def _execute(root: Slice, shared: AliasedWrites | None, steps: int) -> tuple[Initialisation, set[Op]]:
    """What is found, and the ops of which it is decided whether they stay within bounds."""
    executable, budget = Executable(root), Budget(steps)
    memory = SymbolicExecutor(executable, budget).run()
    reporter = Reporter(root, memory)
    lost_writes, verdicts = tuple(reporter.lost_writes()), reporter.verdicts()
    record, has_aliased_writes = memory.record, bool(shared and shared.by_op)
    concrete = ConcreteExecution(executable, reporter, record, budget.spent)
    if not has_aliased_writes:
        verdicts = concrete.settle(verdicts)
    stored_too_early = {link.op for lost in lost_writes for link in lost.aliased.links}
    accesses = [
        each.access for each in verdicts.values() if each.access and each.access.op not in stored_too_early
    ]
    doubts = [key for key, each in verdicts.items() if each.is_in_doubt and not each.access]
    limits = []
    if has_aliased_writes or any(not key.is_about_bounds for key in doubts):
        limits += [
            _limit(loop.op, why)
            for loop, why in record.cut_short.items()
            if loop.op.block.function is root.function
        ]
    if any(verdicts[key].was_forgotten for key in doubts):
        limits.append(_limit(root.function, "its branch conditions are too entangled"))
    if record.has_dropped_paths and any(not key.is_about_bounds for key in doubts):
        limits.append(_limit(root.function, "it has a cycle with several entries"))
    undecided = [
        key.op
        for key in doubts
        if not (key.call or key.is_about_bounds or has_aliased_writes) and concrete.is_worth_refining
    ]
    in_bounds = [
        key.op
        for key, each in verdicts.items()
        if key.is_about_bounds and (each.access or not each.is_in_doubt)
    ]
    return Initialisation(tuple(accesses), lost_writes, tuple(limits[:1]), tuple(undecided)), set(in_bounds)


def _as_really_called(
    function: Function, graph: CallGraph, suspects: Suspects, accesses: tuple[BadAccess, ...], steps: int
) -> tuple[BadAccess, ...]:
    """What depends on the arguments of an internal function counts only if some caller gives it those."""
    open_ops = {access.op for access in accesses if access.depends_on_arguments}
    callers = graph.callers(function) if open_ops else None
    if not callers:
        return accesses
    confirmed: dict[Op, tuple[Op, ...]] = {}
    pending: list[tuple[Hashable, set[Hashable]]] = [(key, {graph.key(function)}) for key in callers]
    for index, (key, route) in enumerate(pending):
        caller = graph.callee(key, MAX_LINES_IF_THOROUGH)
        if index >= _MAX_CALLERS or open_ops <= confirmed.keys():
            break
        if caller is None or key in route:
            continue
        policy = InlinePolicy(graph, is_thorough=True)
        policy.focus[function], policy.route = suspects, route
        try:
            seen = [
                each
                for each in _execute(Slice(caller, policy, {}), None, steps // 20)[0].accesses
                if each.op in open_ops
            ]
        except OutOfBudgetError:
            continue
        outer = graph.callers(caller) if any(each.depends_on_arguments for each in seen) else None
        pending += [(each, route | {key}) for each in outer or ()]
        for each in seen:
            if not (outer and each.depends_on_arguments):
                confirmed.setdefault(each.op, each.calls)
    return tuple(
        access._replace(calls=confirmed[access.op], scenario=Scenario(access.scenario.decisions))
        if access.op in confirmed
        else access
        for access in accesses
        if access.op in confirmed or not access.depends_on_arguments
    )


def _limit(op: Op, reason: str) -> Limit:
    unfinished = (
        "this function was not analysed" if isinstance(op, Function) else "this loop was not followed"
    )
    return Limit(op, f"unwritten reads may be missed: {unfinished} to its end, because {reason}")

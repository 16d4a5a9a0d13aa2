"""The full analysis of a function that the survey could not clear."""

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.definite_assignment import DefiniteAssignment
from irlens.flow.initialisation.reporter import Reporter
from irlens.flow.initialisation.results import BadAccess, Initialisation, Limit
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_executor import SymbolicExecutor
from irlens.flow.sharing.aliased_writes import aliased_writes
from irlens.ir.core import Function, Op


def analyse(function: Function, survey: DefiniteAssignment, steps: int) -> Initialisation:
    faults: dict[Op, BadAccess] = {}
    try:
        shared = function.analysis(aliased_writes) if survey.changes_parts else None
        if not (survey.suspects or (shared and shared.by_op)):
            return Initialisation()
        program = Slice(function, survey.suspects, shared)
        machine = SymbolicExecutor(program, Budget(steps))
        machine.run()
        judge = Reporter(program, machine.memory)
        lost_writes = tuple(judge.lost_writes())
        stored_too_early = {link.op for lost in lost_writes for link in lost.aliased.links}
        for fault in judge.faults():
            if fault.op not in stored_too_early:
                faults.setdefault(fault.op, fault)
    except OutOfBudgetError as error:
        return Initialisation(tuple(faults.values()), (), (_limit(function, str(error)),))
    record = machine.memory.record
    limits = [_limit(loop.op, reason) for loop, reason in record.cut_short.items()]
    if machine.memory.conditions.is_overtaxed:
        limits.append(_limit(function, "its branch conditions are too entangled"))
    doubtful = {op: None for (op, _), use in record.uses.items() if use.is_in_doubt and op not in faults}
    undecided = () if shared and shared.by_op else tuple(doubtful)
    return Initialisation(tuple(faults.values()), lost_writes, tuple(limits[:1]), undecided)


def _limit(op: Op, reason: str) -> Limit:
    unfinished = (
        "this function was not analysed" if isinstance(op, Function) else "this loop was not followed"
    )
    return Limit(op, f"unwritten reads may be missed: {unfinished} to its end, because {reason}")

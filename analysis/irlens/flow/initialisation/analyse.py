"""The full analysis of a function that the survey could not clear."""

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.faults import Fault, Initialisation, Limit
from irlens.flow.initialisation.judge import Judge, loop_op
from irlens.flow.initialisation.machine import Machine
from irlens.flow.initialisation.program import Program
from irlens.flow.initialisation.survey import Survey
from irlens.flow.sharing.echoes import sharing
from irlens.ir.core import Function, Op


def analyse(function: Function, survey: Survey, steps: int) -> Initialisation:
    faults: dict[Op, Fault] = {}
    try:
        shared = function.analysis(sharing) if survey.changes_parts else None
        if not (survey.suspects or (shared and shared.echoes)):
            return Initialisation()
        watched = [value for values in survey.suspects.values() for value in values]
        program = Program(function, watched, shared)
        machine = Machine(program, Budget(steps), survey.suspects, shared.echoes if shared else {})
        machine.run()
        judge = Judge(program, machine.memory)
        lost_writes = tuple(judge.lost_writes())
        stored_too_early = {link.op for lost in lost_writes for link in lost.echo.links}
        for fault in judge.faults():
            if fault.op not in stored_too_early:
                faults.setdefault(fault.op, fault)
    except OutOfBudgetError as error:
        return Initialisation(tuple(faults.values()), (), (Limit(None, str(error)),))
    limits = [Limit(loop_op(loop), reason) for loop, reason in machine.memory.record.cut_short.items()]
    return Initialisation(tuple(faults.values()), lost_writes, tuple(limits[:1]))

"""Optimization remarks: what stays whole or is rebuilt, and which findings the split hides."""

from collections.abc import Callable, Iterator

from irlens.flow.budget import OutOfBudgetError
from irlens.flow.initialisation import initialisation
from irlens.flow.initialisation.results import BadAccess
from irlens.flow.sharing.aliased_writes import aliased_writes
from irlens.ir.core import Function, Op
from irlens.passes.llzk.scalarize.op_kinds import READS
from irlens.passes.llzk.scalarize.plan import Plan
from irlens.passes.registry import Note

InText = Callable[[Op], Op]


def refusals(plan: Plan, is_wanted: Callable[[Op], bool], in_text: InText) -> Iterator[Note]:
    for web, (op, reason) in plan.refusals.items():
        value = plan.webs[web][0]
        definer = plan.merges.definers[value]
        follows_its_container = definer.name in READS and definer is op
        if is_wanted(definer) and not follows_its_container:
            yield Note(in_text(op).span, f"{value.name or 'the result'} stays whole: {reason}")


def rebuilds(plan: Plan, in_text: InText) -> Iterator[Note]:
    for value, op in plan.rebuilds():
        yield Note(in_text(op).span, f"{value.name} is rebuilt, because {op.name} needs it whole")


def lost_writes(function: Function, plan: Plan) -> Iterator[Note]:
    """Once a container on its way is split, no rule can warn of such a write any more."""
    try:
        writes = function.analysis(aliased_writes).by_op
    except OutOfBudgetError:
        yield Note(function.span, "too large to look for writes that rely on aggregates being shared")
        return
    for op, found in writes.items():
        hidden = (
            each
            for each in found
            for link in each.links
            if plan.is_split(link.move.place.base) or plan.is_split(link.move.part)
        )
        if aliased := next(hidden, None):
            lost = f"this write to {aliased.write.place.base.name} may not reach {aliased.place.base.name}"
            yield Note(op.span, f"{lost} as it does in LLZK's interpreter; see `--aggregates alias`")


class UnwrittenReads:
    """Made before the split, after which an unwritten leaf looks like a deliberate `llzk.nondet`."""

    def __init__(self, function: Function, steps: int) -> None:
        self._function = function
        self._steps = steps
        self._before = [(set(_reads_leading_to(access.op)), _note(access)) for access in self._accesses()]

    def _accesses(self) -> list[BadAccess]:
        return [found for found in initialisation(self._function, self._steps).accesses if not found.bounds]

    def hidden(self, in_text: InText) -> list[Note]:
        """An unwritten element of an array that remains is still reported, perhaps where it is taken out."""
        self._function.forget_analyses()
        still = {in_text(access.op) for access in self._accesses()} if self._before else set()
        return [note for reads, note in self._before if still.isdisjoint(reads)]


def _reads_leading_to(op: Op) -> Iterator[Op]:
    yield op
    while op.name in READS and isinstance(source := op.operands[0].owner, Op) and source.name in READS:
        yield (op := source)


def _note(access: BadAccess) -> Note:
    leaf = f"an element of {access.object.name}" if access.part is None else access.object.name + access.part
    state = "while unwritten" if access.is_certain else "and may be unwritten"
    return Note(
        access.op.span, f"{leaf} is {access.action} {state}; that is now an llzk.nondet, with no warning"
    )

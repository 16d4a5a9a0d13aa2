"""Following a value back through the ops and merges that only pass it on or move a pointer."""

from collections.abc import Callable, Sequence

from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Place, Step
from irlens.ir.semantics import Operator

Steps = tuple[Step, ...] | None
"""None where they differ from path to path."""


def passed_on(function: Function, value: Value) -> Sequence[Place]:
    """What `value` may be another name for, or an address within. Empty for a value that is new."""
    if merge := function.flow.merges.get(value):
        return [Place(incoming) for incoming in merge[1].incoming]
    if not isinstance(value.owner, Op):
        return ()
    if place := function.semantics.address(value.owner):
        return (place,)
    computation = function.semantics.computation(value.owner)
    if computation and computation.operator is Operator.COPY:
        return (Place(computation.operands[0]),)
    if computation and computation.operator is Operator.SELECT:
        return [Place(operand) for operand in computation.operands[1:]]
    return ()


def origins(function: Function, value: Value, is_known: Callable[[Value], bool]) -> dict[Value, Steps]:
    """The values that are new or known, from which `value` may come, and the steps from each to it."""
    found: dict[Value, Steps] = {}
    seen: dict[Value, Steps] = {value: ()}
    pending = [value]
    while pending:
        current = pending.pop()
        steps = seen[current]
        places = () if is_known(current) else passed_on(function, current)
        if not places:
            found[current] = steps
        for place in places:
            longer = None if steps is None else place.steps + steps
            if place.base not in seen or seen[place.base] not in (longer, None):
                seen[place.base] = None if place.base in seen else longer
                pending.append(place.base)
    return found

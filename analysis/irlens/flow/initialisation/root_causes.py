"""Root causes of unwritten cells: a branch that never leads to their write, or a loop that stops short."""

from functools import cached_property

from irlens.flow.arithmetic import signed
from irlens.flow.dominators import dominators
from irlens.flow.initialisation.local_effects import LocalEffect, object_of
from irlens.flow.initialisation.results import BadAccess
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_memory import Memory
from irlens.flow.initialisation.terms import narrow
from irlens.flow.initialisation.trace import Failure
from irlens.flow.loops import loops
from irlens.ir.core import Op, Type, Value
from irlens.ir.flow import Branch, Node
from irlens.ir.memory import Copy, Load, Place, Step, Store
from irlens.ir.semantics import Operator


class RootCauses:
    def __init__(self, slice: Slice, memory: Memory) -> None:
        self._slice = slice
        self._function = slice.function
        self._memory = memory
        self._record = memory.record

    def explained(self, access: BadAccess, effect: LocalEffect, failure: Failure) -> BadAccess:
        branch = self._untaken_branch(effect.place, failure) if isinstance(effect, Load) else None
        return access._replace(
            untaken_branch=branch.op if branch else None,
            countdown=self._countdown(branch, failure) if branch else None,
            short_loop=self._filling_loops.get(self._slice.effects.set_of(access.object)),
        )

    def _untaken_branch(self, place: Place, failure: Failure) -> Branch | None:
        for alias_set, node in self._stores_that_never_ran.get((place.base.type, place.steps), ()):
            if failure.storage.source or alias_set is self._slice.effects.set_of(place.base):
                while node not in self._record.visited:
                    node = self._function.analysis(dominators).parent[node]
                return node.branch
        return None

    def _countdown(self, branch: Branch, failure: Failure) -> int | None:
        """Where the branch tests `count - 1 == 0` for a record beside the cells: what that record holds."""
        semantics, value = self._function.semantics, branch.condition
        for operator, constant in ((Operator.EQ, 0), (Operator.SUB, 1)):
            found = semantics.computation(value.owner) if value and isinstance(value.owner, Op) else None
            if (
                not found
                or found.operator is not operator
                or semantics.constant(found.operands[1]) != constant
            ):
                return None
            value = found.operands[0]
        for load in semantics.effects(value.owner) if value and isinstance(value.owner, Op) else ():
            if isinstance(load, Load) and load.place.base.type is failure.storage.type and load.place.steps:
                layout = self._memory.layout
                offset = (layout.place(load.place)[0] if layout else load.place).steps[0].subscript
                if isinstance(offset, int) and offset < failure.storage.size:
                    content = failure.storage.runs(offset, offset + 1)[0][2]
                    count, domain = (
                        narrow(self._memory.conditions, content, failure.condition),
                        semantics.domain(load.value.type),
                    )
                    return signed(count, domain) if isinstance(count, int) and domain else None
        return None

    @cached_property
    def _stores_that_never_ran(self) -> dict[tuple[Type, tuple[Step, ...]], list[tuple[Value, Node]]]:
        found: dict[tuple[Type, tuple[Step, ...]], list[tuple[Value, Node]]] = {}
        for alias_set, effects in self._slice.effects.by_set.items():
            for op, effect in effects:
                node = self._function.flow.node_of[op]
                is_direct = isinstance(effect, Store) and (
                    effect.place.steps or effect.place.base is alias_set
                )
                if is_direct and isinstance(effect, Store) and node not in self._record.visited:
                    found.setdefault((effect.place.base.type, effect.place.steps), []).append(
                        (alias_set, node)
                    )
        return found

    @cached_property
    def _filling_loops(self) -> dict[Value | None, tuple[Op, int]]:
        """For an alias set, the one loop of constant length that writes its elements."""
        found: dict[Value | None, tuple[Op, int]] = {}
        for alias_set in self._slice.watched:
            around = {
                self._function.analysis(loops).loop_of.get(self._function.flow.node_of[op])
                for op, effect in self._slice.effects.by_set[alias_set]
                if isinstance(effect, (Store, Copy)) and self._is_indexed(effect)
            }
            if len(around) == 1 and (loop := around.pop()) and loop in self._record.trip_counts:
                is_tested_last = any(node in loop.latches for node, _ in loop.exits)
                found[alias_set] = (loop.op, self._record.trip_counts[loop] + is_tested_last)
        return found

    def _is_indexed(self, write: Store | Copy) -> bool:
        semantics, owner = self._function.semantics, object_of(write).owner
        place = write.place if isinstance(write, Store) else write.target
        address = semantics.address(owner) if isinstance(owner, Op) else None
        subscripts = [step.subscript for step in place.steps + (address.steps if address else ())]
        return any(isinstance(each, Value) and semantics.constant(each) is None for each in subscripts)

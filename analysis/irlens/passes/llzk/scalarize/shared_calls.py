"""Call summaries of the storage that would be shared if aggregates were not copied."""

from collections import Counter
from collections.abc import Iterator, Mapping

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.loops import loops
from irlens.flow.sharing.accesses import PathOp
from irlens.flow.sharing.aliased_writes import AliasedWrites
from irlens.ir.core import Function, Op, Value
from irlens.llzk.module import LlzkModule
from irlens.llzk.types import TypeVariable, is_aggregate
from irlens.passes.llzk.scalarize.interfaces import target_of

_MOVES = (PathOp.TAKE, PathOp.PUT)


def sharing_calls(module: LlzkModule, shared: Mapping[Function, AliasedWrites]) -> Iterator[tuple[Op, str]]:
    """The calls for which it may matter, each with what may happen."""
    summaries: dict[Op, _Summary] = {
        function: _Summary(function, found) for function, found in shared.items()
    }
    calls = [
        (caller, call, summaries[target.op])
        for caller in summaries.values()
        for call in caller.calls
        if (target := target_of(call, module.symbol_around(caller.function))) and target.op in summaries
    ]
    while sum(caller.learn(call, callee) for caller, call, callee in calls):
        pass
    for caller, call, callee in calls:
        yield from ((call, what) for what in _hazards(caller, call, callee))


def _hazards(caller: "_Summary", call: Op, callee: "_Summary") -> Iterator[str]:
    name = call.attributes["callee"]
    if callee.returns_twins() and caller.writes_after(call):
        yield f"a later write may change several parts of what {name} returns"
    for parameter, operand in zip(callee.function.arguments, call.operands, strict=False):
        if parameter in callee.changed_arguments and caller.outlives(call, operand):
            yield f"{name} changes {operand.name}"
        if callee.returns(parameter) and caller.writes_after(call) and caller.outlives(call, operand):
            yield f"a later write may change both {operand.name} and what {name} returns"


class _Summary:
    """A function's alias sets, each container's joined with those of its parts, as if nothing were copied."""

    def __init__(self, function: Function, found: AliasedWrites) -> None:
        self.function = function
        self.accesses = found.accesses
        self.changed_arguments = found.changed_arguments
        aliases = function.analysis(AliasAnalysis)
        self._objects = aliases.underlying_objects
        self._sets = aliases.alias_sets(aliases.pointers())
        ops = [op for node in function.flow.reverse_postorder for op in node.ops]
        self.calls = [op for op in ops if op.name == "function.call"]
        self._returns = [op for op in ops if op.name == "function.return"]
        for access in (access for accesses in found.accesses.values() for access in accesses):
            self._join(*filter(None, (access.place.base, access.value)))
        self._twins = self._parts_stored_twice()
        """Values whose group may hold one piece of storage in two places."""

    def learn(self, call: Op, callee: "_Summary") -> bool:
        """Takes in what is known of a callee's results. Gives whether that was news."""
        pairs = zip(callee.function.arguments, call.operands, strict=False)
        returned = [operand for parameter, operand in pairs if callee.returns(parameter)]
        has_twins, twins = callee.returns_twins(), len(self._twins)
        if not (returned or has_twins):
            return False
        groups = {self._join(value) for value in (*returned, *call.results)} - {None}
        self._join(*returned, *call.results)
        self._twins.update(call.results if has_twins or len(returned) > 1 else ())
        return len(groups) > 1 or len(self._twins) > twins

    def returns(self, value: Value) -> bool:
        group = self._join(value)
        return group is not None and any(self._join(v) is group for op in self._returns for v in op.operands)

    def returns_twins(self) -> bool:
        groups = ([group for group in map(self._join, op.operands) if group] for op in self._returns)
        return any(len(set(each)) < len(each) for each in groups) or any(map(self.returns, self._twins))

    def _join(self, *values: Value) -> Value | None:
        """Gives what stands for the values' group."""
        held = [v for v in values if is_aggregate(v.type) or isinstance(v.type, TypeVariable)]
        for value in held:
            self._sets.join(held[0], value)
        return self._sets.find(held[0]) if held else None

    def _is_repeated(self, op: Op) -> bool:
        return self.function.flow.node_of[op] in self.function.analysis(loops).loop_of

    def _parts_stored_twice(self) -> set[Value]:
        """One that was taken out of a container counts as stored once."""
        homes: Counter[Value] = Counter()
        for op, accesses in self.accesses.items():
            for kind, _, part, *_ in accesses:
                for root in self._objects(part) if part and kind in _MOVES else ():
                    homes[root] += 1 if self._is_made_for(op, root) else 2
        return {root for root, count in homes.items() if count > 1}

    def _is_made_for(self, op: Op, root: Value) -> bool:
        """Whether each run of the op meets new storage under this name."""
        graph, loop_of = self.function.flow, self.function.analysis(loops).loop_of
        home = graph.defining_node(root)
        return (home and loop_of.get(home)) is loop_of.get(graph.node_of[op])

    def writes_after(self, call: Op) -> bool:
        """Whether anything in the group of a call's results may be written after it."""
        web, is_later = self._join(*call.results), self._is_repeated(call)
        for op, accesses in self.accesses.items() if web else ():
            written = (a.place.base for a in accesses if a.kind in (PathOp.WRITE, PathOp.PUT))
            if is_later and any(value not in op.results and self._join(value) is web for value in written):
                return True
            is_later = is_later or op is call
        return False

    def outlives(self, call: Op, operand: Value) -> bool:
        """Whether anything but this call may yet see the operand's storage."""
        roots = set(self._objects(operand))

        def is_named(value: Value | None) -> bool:
            return value is not None and not roots.isdisjoint(self._objects(value))

        if any(root in self.function.arguments or not self._is_made_for(call, root) for root in roots):
            return True
        if sum(map(is_named, call.operands)) > 1:
            return True
        is_later = False
        for op, accesses in self.accesses.items():
            for kind, (base, _, _), part, *_ in accesses:
                is_carried = self._is_repeated(call) and len(self._objects(base)) > 1
                if is_named(part) or (is_named(base) and (is_later or is_carried or kind in _MOVES)):
                    return True
            is_later = is_later or op is call
        return False

"""The inlining policy: which calls an execution follows."""

from collections.abc import Hashable, Mapping, Sequence

from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.definite_assignment import summary_of
from irlens.flow.initialisation.summaries import MAX_CALLEE_LINES, MAX_SUMMARY_DEPTH, Summary
from irlens.ir.calls import Call, Exit, Return
from irlens.ir.core import Constant, Function, Op, Value
from irlens.ir.memory import Store

Suspects = Mapping[Op, Sequence[Value]]
"""The ops to check, with the objects concerned."""

_MAX_LINES_FOR_A_NUMBER = 60
MAX_LINES_IF_THOROUGH = 4_000


class InlinePolicy:
    """The first search follows the short callees that get a local object. What it finds is then confirmed by
    a *thorough* one, which also follows longer ones, and those that may end the policy.
    """

    def __init__(self, graph: CallGraph, is_thorough: bool = False) -> None:
        self.graph = graph
        self.is_thorough = is_thorough
        self.focus: dict[Function, Suspects] = {}
        """Callees whose own suspects are checked too, with the arguments that they get."""
        self.route: set[Hashable] = set()
        """The keys of the functions through which those are called."""
        self.stored: set[object] = set()
        """`LocalEffects.stored` of all the functions so far."""

    def summary(self, call: Call) -> Summary | None:
        """None if the call is not followed."""
        if isinstance(call.callee, Value):
            return Summary(allocates=False)
        found = summary_of(self.graph, call.callee)
        return Summary() if found is None and self.is_thorough and self.callee(call) else found

    def callee(self, call: Call) -> Function | None:
        if isinstance(call.callee, Value):
            return None
        return self.graph.callee(call.callee, MAX_LINES_IF_THOROUGH if self.is_thorough else MAX_CALLEE_LINES)

    def follows_result(self, call: Call) -> bool:
        return not isinstance(call.callee, Value) and bool(
            self.graph.callee(call.callee, MAX_CALLEE_LINES if self.is_thorough else _MAX_LINES_FOR_A_NUMBER)
        )

    def decides_reach(self, call: Call) -> bool:
        """Whether the call leads to a callee in focus, or may not return."""
        if isinstance(call.callee, Value):
            return False
        return call.callee in self.route or (
            self.is_thorough and self.graph.ask(_may_stop, call.callee, MAX_SUMMARY_DEPTH)
        )

    def is_determined(self, location: object) -> bool:
        """Whether what a load gives is the program's own doing, and so not just any number."""
        if location in self.stored or not isinstance(location, Constant):
            return location in self.stored
        return self.graph.is_constant(location) or (self.is_thorough and self.graph.is_never_stored(location))

    def note_stores(self, call: Call) -> None:
        """Those to globals, in a callee that need not be executed."""
        if self.is_thorough and not isinstance(call.callee, Value):
            self.stored |= self.graph.ask(_stored_globals, call.callee, 2)

    def never_returns(self, call: Call) -> bool:
        callee = self.callee(call)
        ends = (node.ops[-1] for node in callee.flow.reverse_postorder if node.ops) if callee else ()
        return bool(callee) and not any(_returns(self.graph, op) for op in ends)


def _may_stop(graph: CallGraph, key: Hashable, depth: int) -> bool:
    """Whether some path through a function ends in no return."""
    function = graph.callee(key, MAX_CALLEE_LINES)
    if function is None:
        function, depth = graph.callee(key, MAX_LINES_IF_THOROUGH), 0
    for node in function.flow.reverse_postorder if function else ():
        if not node.successors and not (node.ops and _returns(graph, node.ops[-1])):
            return True
        for op in node.ops if depth else ():
            if op.block.function.semantics.assumption(op):
                return True
            for effect in graph.effects(op, ()):
                if isinstance(effect, Exit) or (
                    isinstance(effect, Call)
                    and not isinstance(effect.callee, Value)
                    and graph.ask(_may_stop, effect.callee, depth - 1)
                ):
                    return True
    return False


def _stored_globals(graph: CallGraph, key: Hashable, depth: int) -> frozenset[Value]:
    found: set[Value] = set()
    function = graph.callee(key, MAX_CALLEE_LINES)
    for op in function.walk() if function else ():
        for effect in graph.effects(op, op.block.function.semantics.effects(op)):
            if isinstance(effect, Store) and isinstance(effect.place.base, Constant):
                found.add(effect.place.base)
            elif isinstance(effect, Call) and depth and not isinstance(effect.callee, Value):
                found |= graph.ask(_stored_globals, effect.callee, depth - 1)
    return frozenset(found)


def _returns(graph: CallGraph, op: Op) -> bool:
    return any(isinstance(effect, Return) for effect in graph.effects(op, ()))

"""SSA construction, after Cytron et al.: the value that each load of a variable gives, and the phis for that.

`sroa` and `mem2reg` write the result into the text, and the SSA view shows it to analyses.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.dominators import Dominators
from irlens.ir.core import Value
from irlens.ir.flow import Node


class VariableAccess(NamedTuple):
    variable: Value
    """Any value that stands for the variable."""
    value: Value
    """What is stored, or the load's result."""
    is_load: bool = False


class Phi(Value):
    """It has its variable's name, and no owner."""

    __slots__ = ("incoming", "node", "variable")

    def __init__(self, variable: Value, initial: Value, node: Node) -> None:
        super().__init__(variable.name, initial.type, None)
        self.variable = variable
        self.node = node
        self.incoming: dict[Node, Value] = {}
        """By reachable predecessor."""


def sole_value(phi: Phi, values: set[Value]) -> Value | None:
    return next(iter(values)) if len(values) == 1 else None


class SSAConstruction:
    """`accesses` are those of each node in order, and `initial` is what each variable holds on entry.

    `simplify` gives what may replace a phi of some values. A load that would give an `opaque` value stays,
    and gives the variable's value from there on.
    """

    def __init__(
        self,
        tree: Dominators,
        accesses: Mapping[Node, Sequence[VariableAccess]],
        initial: Mapping[Value, Value],
        simplify: Callable[[Phi, set[Value]], Value | None] = sole_value,
        opaque: Container[Value] = (),
    ) -> None:
        self.phis: dict[Node, list[Phi]] = {}
        """With those that turn out to be replaced, or to be needed by nothing."""
        self.loads: list[Value] = []
        """Those that are replaced."""
        self._becomes: dict[Value, Value] = {}
        self._place_phis(tree, accesses, initial)
        self._rename(tree, accesses, dict(initial), opaque)
        self._simplify([phi for node in tree.order for phi in self.phis.get(node, ())], simplify)

    def resolved(self, value: Value) -> Value:
        """What a load or a phi is replaced by. Any other value is itself."""
        path = []
        while value in self._becomes:
            path.append(value)
            value = self._becomes[value]
        for step in path:
            self._becomes[step] = value
        return value

    def phis_behind(self, loads: Iterable[Value]) -> set[Phi]:
        """The phis that are needed to replace these loads."""
        pending, needed = list(loads), set[Phi]()
        while pending:
            value = self.resolved(pending.pop())
            if isinstance(value, Phi) and value.owner is None and value not in needed:
                needed.add(value)
                pending += value.incoming.values()
        return needed

    def _place_phis(
        self,
        tree: Dominators,
        accesses: Mapping[Node, Sequence[VariableAccess]],
        initial: Mapping[Value, Value],
    ) -> None:
        writers: dict[Value, set[Node]] = {variable: set() for variable in initial}
        readers: dict[Value, list[Node]] = {variable: [] for variable in initial}
        for node in filter(tree.is_reachable, accesses):
            for variable, _, is_load in accesses[node]:
                if not is_load:
                    writers[variable].add(node)
                elif node not in writers[variable]:
                    readers[variable].append(node)
        for variable, nodes in readers.items():
            if nodes:
                # No read sees past a write that dominates them all. Exact liveness would be quadratic.
                top = tree.lowest_above(writers[variable], nodes)
                for join in tree.iterated_frontier(writers[variable], top):
                    self.phis.setdefault(join, []).append(Phi(variable, initial[variable], join))

    def _rename(
        self,
        tree: Dominators,
        accesses: Mapping[Node, Sequence[VariableAccess]],
        current: dict[Value, Value],
        opaque: Container[Value],
    ) -> None:
        """Walks the dominator tree. A dictionary on the stack restores what a subtree has overwritten."""
        pending: list[Node | dict[Value, Value]] = list(tree.order[:1])
        while pending:
            node = pending.pop()
            if isinstance(node, dict):
                current.update(node)
                continue
            overwritten: dict[Value, Value] = {}
            merged = [VariableAccess(phi.variable, phi) for phi in self.phis.get(node, ())]
            for variable, value, is_load in (*merged, *accesses.get(node, ())):
                if is_load and current[variable] not in opaque:
                    self._becomes[value] = current[variable]
                    self.loads.append(value)
                else:
                    overwritten.setdefault(variable, current[variable])
                    current[variable] = value
            for successor in node.successors:
                for phi in self.phis.get(successor, ()):
                    phi.incoming[node] = current[phi.variable]
            pending += [overwritten, *tree.children[node]]

    def _simplify(self, phis: list[Phi], simplify: Callable[[Phi, set[Value]], Value | None]) -> None:
        while True:
            for phi in phis:
                if only := simplify(phi, set(map(self.resolved, phi.incoming.values())) - {phi}):
                    self._becomes[phi] = only
            remaining = [phi for phi in phis if phi not in self._becomes]
            if len(remaining) == len(phis):
                return
            phis = remaining

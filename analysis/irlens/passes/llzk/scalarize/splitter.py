"""Replacing values by their leaves, in one walk through a function.

The leaves of a pod, and of an array that `array-to-scalar` splits, are variables: a write gives one a new SSA
value. An array in such a variable is a snapshot that nothing changes: it is copied on its way in and out.
"""

from collections.abc import Iterable, Sequence

from irlens.ir.core import Type, Value
from irlens.llzk.types import ArrayType, PodType
from irlens.passes.llzk.scalarize.builder import Builder, MapArguments, leaf_value, map_arguments
from irlens.passes.llzk.scalarize.constraints import split_constraint
from irlens.passes.llzk.scalarize.crossings import split_arguments, split_crossing
from irlens.passes.llzk.scalarize.draft import ALLOCATIONS, BRANCHES, CAST, WRITES, Body, Node, bundles_of
from irlens.passes.llzk.scalarize.layouts import PodLayout, map_count
from irlens.passes.llzk.scalarize.parallel_arrays import ParallelArrays
from irlens.passes.llzk.scalarize.plan import ACCESSES, Plan
from irlens.passes.llzk.scalarize.state import State, Variable

_Sending = dict[Node, tuple[int, list[Value]]]
"""For each op that hands values on: the position of the first, and what received them before the split."""


class Splitter:
    def __init__(self, function: Node, plan: Plan) -> None:
        self.builder = Builder(plan.layout, function.source)
        self.state = State(plan, self.builder)
        self.arrays = ParallelArrays(self.state)
        self._plan = plan
        self._layout = plan.layout
        self._written: dict[Node, dict[Variable, None]] = {}
        self._changes = 0
        self._collect_writes(function)
        for body in function.bodies:
            with self.builder.nested() as nodes:
                if body is function.bodies[0] and function in plan.crossings:
                    split_arguments(self.state, body, plan.crossings[function].outputs)
                self._split_all(body.nodes)
            body.nodes = nodes

    def _collect_writes(self, node: Node) -> dict[Variable, None]:
        written = self._written[node] = {}
        for inner in (inner for body in node.bodies for inner in body.nodes):
            if inner.bodies:
                written.update(self._collect_writes(inner))
            elif inner.name in WRITES and self._has_variables(inner.operands[0]):
                origin = self._plan.merges.origin(inner.operands[0])
                first, type = self._accessed(inner)
                written.update(((origin, first + n), None) for n in range(len(self._layout.leaves(type))))
        return written

    def _has_variables(self, value: Value) -> bool:
        return self._layout.has_variables(value.type) and self._plan.is_split(value)

    def _accessed(self, node: Node) -> tuple[int, Type]:
        part = self._layout.accessed(node, self._plan.constants)
        assert part is not None
        return part

    def _split_all(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.builder.source = node.source
            if node.bodies:
                self._split_regions(node)
            elif self._split(node):
                self._changes += 1
            else:
                node.operands[:] = map(self.state.whole, node.operands)
                self.builder.keep(node)

    def _split(self, node: Node) -> bool:
        plan = self._plan
        if node in plan.crossings:
            split_crossing(self.state, node, plan.crossings[node])
        elif node.name in ACCESSES and plan.is_split(node.operands[0]):
            (self._access if self._has_variables(node.operands[0]) else self.arrays.access)(node)
        elif node.name in ALLOCATIONS and plan.is_split(node.results[0]):
            self.state.define(node.results[0], self._allocate(node))
        elif node.name in (CAST, "arith.select") and plan.is_split(node.results[0]):
            self._hand_on(node)
        elif node.name.startswith("constrain.") and plan.splits_constraint(node):
            split_constraint(self.state, node)
        else:
            return False
        return True

    def _access(self, node: Node) -> None:
        state, container = self.state, node.operands[0]
        if node.name == "array.len":
            assert isinstance(container.type, ArrayType) and container.type.shape
            length = container.type.shape[self._plan.constants.of(node.operands[1]) or 0]
            state.define(node.results[0], [self.builder.index(length)])
            return
        first, type = self._accessed(node)
        leaves, part = state.variables(container), slice(first, first + len(self._layout.leaves(type)))
        if node.results:
            result = node.results[0]
            found = self.builder.convert(leaves[part], type, result.type, result.name)
            state.define(result, self._moved(found, result.type, result.name))
        else:
            value = node.operands[-1]
            given = self._moved(state.leaves(value), value.type, value.name)
            leaves[part] = self.builder.convert(given, value.type, type, value.name)

    def _moved(self, values: list[Value], type: Type, hint: str) -> list[Value]:
        """The leaves of something that enters or leaves a record."""
        if not isinstance(type, ArrayType):
            return values
        pairs = zip(values, self._layout.leaves(type), strict=True)
        return [self.builder.copy(value, leaf_value(hint, leaf).name) for value, leaf in pairs]

    def _allocate(self, node: Node) -> list[Value]:
        result, state = node.results[0], self.state
        given = node.operands[: len(node.operands) - len(node.map_operands)]
        if node.name == "array.new" and given:
            if self._layout.has_variables(result.type):
                return [state.leaves(element)[0] for element in given]
            return self.arrays.from_elements(result, given)
        sizes = None if node.name == "llzk.nondet" else map_arguments(node)
        leaves = self._unwritten(result.type, result.name, sizes)
        for name, value in zip(node.source.attributes.get("initializedRecords", ()), given, strict=True):
            assert isinstance(self._layout, PodLayout) and isinstance(result.type, PodType)
            first, _ = self._layout.record(result.type, name)
            record = self._moved(state.leaves(value), value.type, value.name)
            leaves[first : first + len(record)] = record
        return leaves

    def _unwritten(self, type: Type, hint: str, sizes: list[MapArguments] | None) -> list[Value]:
        """Takes from `sizes` what the type's own affine maps need."""
        if isinstance(type, PodType) and self._layout.is_composite(type):
            return [v for name, part in type.records for v in self._unwritten(part, f"{hint}_{name}", sizes)]
        own = None if sizes is None else [sizes.pop(0) for _ in range(map_count(type))]
        return [
            self.builder.unwritten(leaf_value(hint, leaf), own, True) for leaf in self._layout.leaves(type)
        ]

    def _hand_on(self, node: Node) -> None:
        state, result = self.state, node.results[0]
        if self._is_another_name(result):
            return
        if node.name == CAST:
            value = node.operands[0]
            state.define(
                result, self.builder.convert(state.leaves(value), value.type, result.type, result.name)
            )
            return
        condition, *choices = node.operands
        merged = state.new_leaves(result)
        for leaf, *pair in zip(merged, *map(state.leaves, choices), strict=True):
            self.builder.emit(node.name, [condition, *pair], leaf, inherits=True)
        state.define(result, merged)

    def _is_another_name(self, merge: Value) -> bool:
        return self._plan.is_split(merge) and self._plan.merges.origin(merge) is not merge

    def _split_regions(self, node: Node) -> None:
        """What the regions write of outer variables is handed on, behind what the op handed on before."""
        bundles, changes = bundles_of(node), self._changes
        carried = [variable for variable in self._written[node] if self.state.is_defined(variable[0])]
        sending = {sender: (first, bundle.received) for bundle in bundles for sender, first in bundle.senders}
        receiving = {id(values): first for bundle in bundles for values, first in bundle.receivers}
        before = self.state.values_of(carried)
        self._send(node, sending, carried)
        for body in node.bodies:
            self.state.assign(carried, before)
            with self.builder.nested() as nodes, self.arrays.inside(None if node.name in BRANCHES else node):
                self._receive(body.arguments, receiving, carried)
                self._split_body(body, sending, carried)
            body.nodes = nodes
        self._receive(node.results, receiving, carried)
        node.is_disposable = self._changes > changes and node.name != "scf.while" and not node.is_described
        self.builder.keep(node)

    def _split_body(self, body: Body, sending: _Sending, carried: Sequence[Variable]) -> None:
        if not body.nodes or body.nodes[-1] not in sending:
            self._split_all(body.nodes)
            return
        *nodes, end = body.nodes
        self._split_all(nodes)
        self.builder.source = end.source
        self._send(end, sending, carried)
        self.builder.keep(end)

    def _send(self, node: Node, sending: _Sending, carried: Sequence[Variable]) -> None:
        if node not in sending:
            return
        first, receivers = sending[node]
        sent: list[Value] = []
        for value, receiver in zip(node.operands[first:], receivers, strict=True):
            if not self._is_another_name(receiver):
                sent += self.state.leaves(value) if self._plan.is_split(value) else [value]
        node.operands[first:] = sent + self.state.values_of(carried)

    def _receive(self, values: list[Value], receiving: dict[int, int], carried: Sequence[Variable]) -> None:
        if id(values) not in receiving:
            return
        first, state = receiving[id(values)], self.state
        received: list[Value] = []
        for value in values[first:]:
            if not self._plan.is_split(value):
                received.append(value)
            elif not self._is_another_name(value):
                state.define(value, state.new_leaves(value))
                received += state.leaves(value)
        fresh = [leaf_value(origin.name, self._layout.leaves(origin.type)[n]) for origin, n in carried]
        state.assign(carried, fresh)
        values[first:] = received + fresh

"""SSA construction: replaces values by their leaves, in one walk through a function.

The leaves of a pod, and of an array that `array-to-scalar` splits, are variables: a write gives one a new SSA
value. An array in such a variable is a snapshot that nothing changes: it is copied on its way in and out.
"""

from collections.abc import Iterable, Sequence

from irlens.ir.core import Function, Op, Type, Value
from irlens.llzk.region_branch import BRANCHES, BranchPoint, edges_of, forwarded, inputs
from irlens.llzk.types import ArrayType, PodType
from irlens.passes.llzk.scalarize.builder import LeafBuilder, MapArguments, leaf_value, map_arguments
from irlens.passes.llzk.scalarize.constraints import split_constraint
from irlens.passes.llzk.scalarize.crossings import split_arguments, split_crossing
from irlens.passes.llzk.scalarize.layouts import PodLayout, map_count
from irlens.passes.llzk.scalarize.op_kinds import (
    ACCESSES,
    ALLOCATIONS,
    CAST,
    WRITES,
    passes_values,
    value_operands,
)
from irlens.passes.llzk.scalarize.parallel_arrays import ParallelArrays
from irlens.passes.llzk.scalarize.plan import Plan
from irlens.passes.llzk.scalarize.state import State, Variable


class Splitter:
    def __init__(self, function: Op, plan: Plan, builder: LeafBuilder) -> None:
        self.builder = builder
        self.state = State(plan, builder)
        self.arrays = ParallelArrays(self.state)
        self.disposable: set[Op] = set()
        """The ops with regions that may go if splitting has left them empty."""
        self._plan = plan
        self._layout = plan.layout
        self._written: dict[Op, dict[Variable, None]] = {}
        self._changes = 0
        self._unwritten_scalars: dict[Value, Op] = {}
        """By their allocation. Most are overwritten before any use, so their ops are made last."""
        self._collect_writes(function)
        for number, block in enumerate(function.blocks()):
            with builder.inside(block):
                if not number and isinstance(function, Function) and function in plan.crossings:
                    split_arguments(self.state, function, plan.crossings[function].outputs)
                self._split_all(block.ops)
        builder.rewriter.settle()
        used = (
            {operand for op in function.walk() for operand in op.operands} if self._unwritten_scalars else ()
        )
        for leaf in filter(used.__contains__, self._unwritten_scalars):
            builder.move_to(self._unwritten_scalars[leaf])
            builder.unwritten(leaf, None, inherits=True)

    def _collect_writes(self, op: Op) -> dict[Variable, None]:
        written = self._written[op] = {}
        for inner in (inner for block in op.blocks() for inner in block.ops):
            if inner.regions:
                written.update(self._collect_writes(inner))
            elif inner.name in WRITES and self._plan.has_variables(inner.operands[0]):
                origin = self._plan.merges.origin(inner.operands[0])
                first, type = self._accessed(inner)
                written.update(((origin, first + n), None) for n in range(len(self._layout.leaves(type))))
        return written

    def _accessed(self, op: Op) -> tuple[int, Type]:
        part = self._layout.accessed(op, self._plan.constants)
        assert part is not None
        return part

    def _split_all(self, ops: Iterable[Op]) -> None:
        for op in ops:
            if op.regions:
                self._split_regions(op)
            elif op in self._plan.crossings or any(map(self._plan.is_split, (*op.operands, *op.results))):
                self.builder.move_to(op)
                self._split(op)
            else:
                self.builder.pass_over(op)

    def _split(self, op: Op) -> None:
        plan = self._plan
        if op in plan.crossings:
            split_crossing(self.state, op, plan.crossings[op])
        elif op.name in ACCESSES and plan.is_split(op.operands[0]):
            (self._access if self._plan.has_variables(op.operands[0]) else self.arrays.access)(op)
        elif op.name in ALLOCATIONS and plan.is_split(op.results[0]):
            self.state.define(op.results[0], self._allocate(op))
        elif op.name in (CAST, "arith.select") and plan.is_split(op.results[0]):
            self._hand_on(op)
        elif op.name.startswith("constrain.") and plan.splits_constraint(op):
            split_constraint(self.state, op)
        else:
            self.builder.update(op, list(map(self.state.whole, op.operands)), op.results)
            self.builder.pass_over(op)
            return
        self._changes += 1
        if op not in plan.crossings:
            self.builder.rewriter.erase(op)

    def _access(self, op: Op) -> None:
        state, container = self.state, op.operands[0]
        if op.name == "array.len":
            assert isinstance(container.type, ArrayType) and container.type.shape
            length = container.type.shape[self._plan.constants.of(op.operands[1]) or 0]
            state.define(op.results[0], [self.builder.index(length)])
            return
        first, type = self._accessed(op)
        leaves, part = state.variables(container), slice(first, first + len(self._layout.leaves(type)))
        if op.results:
            result = op.results[0]
            found = self.builder.recast(leaves[part], type, result.type, result.name)
            state.define(result, self._moved(found, result.type, result.name))
        else:
            value = op.operands[-1]
            given = self._moved(state.leaves(value), value.type, value.name)
            leaves[part] = self.builder.recast(given, value.type, type, value.name)

    def _moved(self, values: list[Value], type: Type, hint: str) -> list[Value]:
        """The leaves of something that enters or leaves a record."""
        if not isinstance(type, ArrayType):
            return values
        pairs = zip(values, self._layout.leaves(type), strict=True)
        return [self.builder.copy(value, leaf_value(hint, leaf).name) for value, leaf in pairs]

    def _allocate(self, op: Op) -> list[Value]:
        result, state = op.results[0], self.state
        given = value_operands(op)
        if op.name == "array.new" and given:
            if self._layout.has_variables(result.type):
                return [state.leaves(element)[0] for element in given]
            return self.arrays.from_elements(result, given)
        sizes = None if op.name == "llzk.nondet" else map_arguments(op)
        leaves = self._unwritten(result.type, result.name, sizes)
        for name, value in zip(op.attributes.get("initializedRecords", ()), given, strict=True):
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
        leaves = [leaf_value(hint, leaf) for leaf in self._layout.leaves(type)]
        for leaf in leaves:
            if isinstance(leaf.type, ArrayType):
                self.builder.unwritten(leaf, own, inherits=True)
            else:
                self._unwritten_scalars[leaf] = self.builder.source
        return leaves

    def _hand_on(self, op: Op) -> None:
        state, result = self.state, op.results[0]
        if self._is_another_name(result):
            return
        if op.name == CAST:
            value = op.operands[0]
            state.define(
                result, self.builder.recast(state.leaves(value), value.type, result.type, result.name)
            )
            return
        condition, *choices = op.operands
        merged = state.new_leaves(result)
        for leaf, *pair in zip(merged, *map(state.leaves, choices), strict=True):
            self.builder.create(op.name, [condition, *pair], leaf, inherits=True)
        state.define(result, merged)

    def _is_another_name(self, merge: Value) -> bool:
        return self._plan.is_split(merge) and self._plan.merges.origin(merge) is not merge

    def _split_regions(self, op: Op) -> None:
        """What the regions write of outer variables is passed on, behind what the op passed on before."""
        state, changes = self.state, self._changes
        carried = [variable for variable in self._written[op] if state.is_defined(variable[0])]
        edges = edges_of(op) if passes_values(op) else []
        receivers = {source: inputs(targets[0]) for sources, targets, _ in edges for source in sources}
        targets = {target for each in edges for target in each.targets}
        before, received = state.values_of(carried), dict[BranchPoint, list[Value]]()
        sent: dict[BranchPoint, list[Value]] = (
            {op: self._sent(op, receivers[op], carried)} if op in receivers else {}
        )
        for block in op.blocks():
            state.assign(carried, before)
            region = block.region
            with self.builder.inside(block), self.arrays.inside(None if op.name in BRANCHES else op):
                if region in targets:
                    received[region] = self._received(region, carried)
                self._split_all(inner for inner in block.ops if not (edges and inner.form.spec.is_terminator))
                if edges:
                    sent[region] = self._sent(region, receivers[region], carried)
        if edges:
            self.builder.reconnect(op, sent, {**received, op: self._received(op, carried)})
        if self._changes > changes and op.name != "scf.while" and not self._plan.is_described(op):
            self.disposable.add(op)

    def _sent(
        self, source: BranchPoint, receivers: Sequence[Value], carried: Sequence[Variable]
    ) -> list[Value]:
        sent: list[Value] = []
        for value, receiver in zip(forwarded(source), receivers, strict=True):
            if not self._is_another_name(receiver):
                sent += self.state.leaves(value) if self._plan.is_split(value) else [value]
        return sent + self.state.values_of(carried)

    def _received(self, target: BranchPoint, carried: Sequence[Variable]) -> list[Value]:
        state, received = self.state, list[Value]()
        for value in inputs(target):
            if not self._plan.is_split(value):
                received.append(value)
            elif not self._is_another_name(value):
                state.define(value, state.new_leaves(value))
                received += state.leaves(value)
        fresh = [leaf_value(origin.name, self._layout.leaves(origin.type)[n]) for origin, n in carried]
        state.assign(carried, fresh)
        return received + fresh

"""Arrays of pods, as one array per leaf. These stay real arrays, and are changed in place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from irlens.ir.core import Type, Value
from irlens.llzk.types import I1, INDEX, NONE, ArrayType
from irlens.passes.llzk.scalarize.builder import Builder, leaf_value
from irlens.passes.llzk.scalarize.draft import Body, Node
from irlens.passes.llzk.scalarize.layouts import (
    UnsplittableError,
    indices_of,
    is_dynamic,
    map_count,
    positions,
)
from irlens.passes.llzk.scalarize.plan import rank
from irlens.passes.llzk.scalarize.state import State


class _Load(NamedTuple):
    """Where and when a leaf was read. Storing it back to the same place, still untouched, does nothing."""

    array: Value
    indices: tuple[Value, ...]
    stores: int
    loop: Node | None


class ParallelArrays:
    def __init__(self, state: State) -> None:
        self.ragged: dict[Value, Type] = {}
        """Leaves of open shape that were taken out of an array of pods, each with that array's type."""
        self._state = state
        self._builder = state.builder
        self._loads: dict[Value, _Load] = {}
        self._stores: Counter[Value] = Counter()
        self._loop: Node | None = None

    @contextmanager
    def inside(self, loop: Node | None) -> Iterator[None]:
        outer, self._loop = self._loop, loop or self._loop
        yield
        self._loop = outer

    def access(self, node: Node) -> None:
        if node.name == "array.len":
            array, dimension = node.operands
            is_fixed = self._state.plan.constants.of(dimension) is not None
            measured = measurable(self._state, array, is_fixed)
            self._builder.emit(node.name, [measured, dimension], *node.results, inherits=True)
        elif node.results:
            self._read(node)
        else:
            self._write(node)

    def _read(self, node: Node) -> None:
        array, indices, result = node.operands[0], indices_of(node), node.results[0]
        type = self._part_type(node, result)
        leaves = load_leaves(self._state, array, indices, result.name, inherits=True)
        for leaf, source in zip(leaves, self._state.variables(array), strict=False):
            if node.name == "array.read":
                self._loads[leaf] = self._now(array, source, indices)
                if is_dynamic(leaf.type):
                    self.ragged[leaf] = array.type
        self._state.define(result, self._builder.convert(leaves, type, result.type, result.name))

    def _write(self, node: Node) -> None:
        array, indices, value = node.operands[0], indices_of(node), node.operands[-1]
        type = self._part_type(node, value)
        leaves = self._builder.conform(self._state.leaves(value), value.type, type, value.name)
        for target, leaf in zip(self._state.variables(array), leaves, strict=False):
            if self._loads.get(leaf) != self._now(array, target, indices):
                self._builder.store(target, indices, leaf, inherits=True)
        self._stores[self._state.plan.web(array)] += 1

    def _part_type(self, node: Node, value: Value) -> Type:
        array = node.operands[0].type
        assert isinstance(array, ArrayType)
        type = array.indexed(len(indices_of(node)))
        if not self._state.layout.are_congruent(type, value.type):
            raise UnsplittableError(array, node.source, "an element is accessed at a type with other leaves")
        return type

    def _now(self, array: Value, leaf_array: Value, indices: Sequence[Value]) -> _Load:
        return _Load(leaf_array, tuple(indices), self._stores[self._state.plan.web(array)], self._loop)

    def from_elements(self, array: Value, elements: Sequence[Value]) -> list[Value]:
        columns = list(zip(*map(self._state.leaves, elements), strict=True))
        arrays = self._state.new_leaves(array)
        for result, column in zip(arrays, columns or [()], strict=True):
            if column and not isinstance(column[0].type, ArrayType):
                self._builder.emit("array.new", column, result, inherits=True)
                continue
            sizes = {tuple(self._builder.sizes.get(leaf, ())) for leaf in column if map_count(leaf.type)}
            if len(sizes) > 1:
                reason = "the arrays in its elements may differ in length"
                raise UnsplittableError(array.type, self._builder.source, reason)
            self._builder.unwritten(result, sizes.pop() if sizes else (), inherits=True)
            for position, leaf in zip(positions(array.type), column, strict=False):
                self._builder.store(result, [self._builder.index(n) for n in position], leaf)
        return arrays


def load_leaves(
    state: State, array: Value, indices: Sequence[Value], hint: str, inherits: bool = False
) -> list[Value]:
    """Of the element or subarray at some indices. They line up with the array's, whose carrier comes last."""
    assert isinstance(array.type, ArrayType)
    pairs = zip(state.variables(array), state.layout.leaves(array.type.indexed(len(indices))), strict=False)
    return [
        state.builder.load(source, indices, leaf_value(hint, leaf).name, inherits) for source, leaf in pairs
    ]


def measurable(state: State, array: Value, is_dimension_fixed: bool = True) -> Value:
    """An array with the dimensions of an array of pods, and further ones only if none can ask for those."""
    assert isinstance(array.type, ArrayType)
    leaves = state.variables(array)
    alike = [leaf for leaf in leaves if rank(leaf.type) == rank(array.type)]
    if alike or is_dimension_fixed:
        return alike[-1] if alike else leaves[0]
    shape = Value(f"{array.name}_shape", ArrayType(array.type.dimensions, NONE), None)
    return state.builder.unwritten(shape, ())


def quantifier_to_loop(builder: Builder, node: Node) -> None:
    """A quantifier has one argument, so over parallel arrays it becomes a loop over their indices."""
    (array,), (body,), is_universal = node.operands, node.bodies, node.name == "bool.forall"
    builder.source, hint = node.source, node.results[0].name or "holds"
    zero, one = builder.index(0), builder.index(1)
    length = builder.compute("array.len", [array, zero], f"{array.name}_length", INDEX)
    start = builder.compute(
        "arith.constant", (), *(("true", I1, "true") if is_universal else ("false", I1, "false"))
    )
    counter, so_far = Value("i", INDEX, None), Value(f"{hint}_so_far", I1, None)
    (element,), (*nodes, end) = body.arguments, body.nodes
    with builder.nested() as inner:
        builder.emit("array.extract" if rank(element.type) else "array.read", [array, counter], element)
        inner += nodes
        builder.source = end.source
        verdict = builder.compute(
            "bool.and" if is_universal else "bool.or", [so_far, *end.operands], hint, I1
        )
        builder.emit("scf.yield", [verdict])
    node.name, node.operands = "scf.for", [zero, length, one, start]
    node.bodies = [Body(body.block, [counter, so_far], inner)]

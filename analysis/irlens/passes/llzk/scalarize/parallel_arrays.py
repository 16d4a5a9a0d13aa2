"""Array of structures to structure of arrays: an array of pods becomes one real array per leaf."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Type, Value
from irlens.llzk.types import I1, INDEX, NONE, ArrayType
from irlens.passes.llzk.scalarize.builder import LeafBuilder, leaf_value
from irlens.passes.llzk.scalarize.layouts import (
    UnsplittableError,
    indices_of,
    is_dynamic,
    map_count,
    positions,
)
from irlens.passes.llzk.scalarize.plan import rank
from irlens.passes.llzk.scalarize.state import State
from irlens.passes.rewriter import at_start


class _Load(NamedTuple):
    """Where and when a leaf was read. Storing it back to the same place, still untouched, does nothing."""

    array: Value
    indices: tuple[Value, ...]
    stores: int
    loop: Op | None


class ParallelArrays:
    def __init__(self, state: State) -> None:
        self.ragged: dict[Value, Type] = {}
        """Leaves of open shape that were taken out of an array of pods, each with that array's type."""
        self._state = state
        self._builder = state.builder
        self._loads: dict[Value, _Load] = {}
        self._stores: Counter[Value] = Counter()
        self._loop: Op | None = None

    @contextmanager
    def inside(self, loop: Op | None) -> Iterator[None]:
        outer, self._loop = self._loop, loop or self._loop
        yield
        self._loop = outer

    def access(self, op: Op) -> None:
        if op.name == "array.len":
            array, dimension = op.operands
            is_fixed = self._state.plan.constants.of(dimension) is not None
            measured = measurable(self._state, array, is_fixed)
            self._builder.create(op.name, [measured, dimension], *op.results, inherits=True)
        elif op.results:
            self._read(op)
        else:
            self._write(op)

    def _read(self, op: Op) -> None:
        array, indices, result = op.operands[0], indices_of(op), op.results[0]
        type = self._part_type(op, result)
        leaves = load_leaves(self._state, array, indices, result.name, inherits=True)
        for leaf, source in zip(leaves, self._state.variables(array), strict=False):
            if op.name == "array.read":
                self._loads[leaf] = self._now(array, source, indices)
                if is_dynamic(leaf.type):
                    self.ragged[leaf] = array.type
        self._state.define(result, self._builder.recast(leaves, type, result.type, result.name))

    def _write(self, op: Op) -> None:
        array, indices, value = op.operands[0], indices_of(op), op.operands[-1]
        type = self._part_type(op, value)
        leaves = self._builder.conform(self._state.leaves(value), value.type, type, value.name)
        for target, leaf in zip(self._state.variables(array), leaves, strict=False):
            if self._loads.get(leaf) != self._now(array, target, indices):
                self._builder.store(target, indices, leaf, inherits=True)
        self._stores[self._state.plan.web(array)] += 1

    def _part_type(self, op: Op, value: Value) -> Type:
        array = op.operands[0].type
        assert isinstance(array, ArrayType)
        type = array.indexed(len(indices_of(op)))
        if not self._state.layout.are_congruent(type, value.type):
            raise UnsplittableError(array, op, "an element is accessed at a type with other leaves")
        return type

    def _now(self, array: Value, leaf_array: Value, indices: Sequence[Value]) -> _Load:
        return _Load(leaf_array, tuple(indices), self._stores[self._state.plan.web(array)], self._loop)

    def from_elements(self, array: Value, elements: Sequence[Value]) -> list[Value]:
        columns = list(zip(*map(self._state.leaves, elements), strict=True))
        arrays = self._state.new_leaves(array)
        for result, column in zip(arrays, columns or [()], strict=True):
            if column and not isinstance(column[0].type, ArrayType):
                self._builder.create("array.new", column, result, inherits=True)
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


def quantifier_to_loop(builder: LeafBuilder, op: Op) -> None:
    """A quantifier has one argument, so over parallel arrays it becomes a loop over their indices."""
    (array,), (block,), is_universal = op.operands, op.blocks(), op.name == "bool.forall"
    (element,), end, hint = block.arguments, block.ops[-1], op.results[0].name or "holds"
    builder.move_to(op)
    zero, one = builder.index(0), builder.index(1)
    operands = [zero, builder.length(array, 0), one, builder.boolean(is_universal)]
    counter, so_far = Value("i", INDEX, None), Value(f"{hint}_so_far", I1, None)
    builder.update(op, operands, op.results, {block: [counter, so_far]}, "scf.for")
    builder.move_to(op, at_start(block))
    builder.create("array.extract" if rank(element.type) else "array.read", [array, counter], element)
    builder.move_to(end)
    verdict = builder.compute("bool.and" if is_universal else "bool.or", [so_far, *end.operands], hint, I1)
    builder.create("scf.yield", [verdict])
    builder.rewriter.erase(end)

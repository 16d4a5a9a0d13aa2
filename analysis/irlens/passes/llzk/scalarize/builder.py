"""Builds the ops that stand in for one on aggregates: loads, stores, copies and casts of leaves."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import NOWHERE, Block, Op, Type, Value
from irlens.llzk.form import MapGroup, form_of
from irlens.llzk.types import I1, INDEX, NONE, ArrayType, PodType
from irlens.passes.llzk.scalarize.layouts import Layout, Leaf, UnsplittableError, map_count, positions
from irlens.passes.llzk.scalarize.op_kinds import CAST
from irlens.passes.llzk.updater import OpUpdater
from irlens.passes.rewriter import Point, Rewriter, at_start


class MapArguments(NamedTuple):
    """What one affine map is given."""

    group: MapGroup
    operands: tuple[Value, ...]


def map_arguments(op: Op) -> list[MapArguments]:
    operands = iter(op.operands[form_of(op).value_count :])
    return [MapArguments(group, tuple(islice(operands, sum(group)))) for group in form_of(op).map_groups]


def leaf_value(name: str, leaf: Leaf) -> Value:
    return Value("_".join((name, *leaf.path)), leaf.type, None)


class LeafBuilder(OpUpdater):
    def __init__(self, rewriter: Rewriter, scope: Op, layout: Layout) -> None:
        super().__init__(rewriter, at_start(next(scope.blocks())))
        self.layout = layout
        self.source = scope
        """The op that is being replaced."""
        self._sources: dict[Op, Op] = {}
        self.copies: list[Op] = []
        """Those that `copy` made. Most are needless, and `cleanup` finds out which."""
        self.sizes: dict[Value, Sequence[MapArguments]] = {}
        """How arrays were sized, where that is known."""
        self._indices: ChainMap[int, Value] = ChainMap()

    def move_to(self, op: Op, point: Point | None = None) -> None:
        super().move_to(op, point)
        self.source = self.in_text(op)

    def in_text(self, op: Op) -> Op:
        """The op itself, or for a new one, the one that it stems from."""
        return self._sources.get(op, op)

    def create(self, *arguments: Any, **named: Any) -> Op:
        op = super().create(*arguments, **named)
        self._sources[op] = self.source
        return op

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        """What is built in a block is not used after it."""
        self.move_to(block.region.op, at_start(block))
        self._indices = self._indices.new_child()
        yield
        self._indices = self._indices.parents

    def pass_over(self, op: Op) -> None:
        """Notes what later ops can reuse of one that stays."""
        if op.name == "arith.constant" and op.results[0].type is INDEX and op.start != NOWHERE:
            self._indices[op.attributes["value"]] = op.results[0]
        elif op.name == "array.new":
            self.sizes[op.results[0]] = map_arguments(op)

    def index(self, number: int) -> Value:
        if number not in self._indices:
            self._indices[number] = self.compute("arith.constant", (), f"c{number}", INDEX, value=number)
        return self._indices[number]

    def length(self, array: Value, dimension: int) -> Value:
        return self.compute("array.len", [array, self.index(dimension)], f"{array.name}_length", INDEX)

    def boolean(self, truth: bool) -> Value:
        return self.compute("arith.constant", (), str(truth).lower(), I1, value=truth)

    def cast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self.compute(CAST, [value], value.name, type)

    def copy(self, value: Value, hint: str) -> Value:
        """`array.extract` without indices copies a whole array. Nothing else that is a leaf can change."""
        if not isinstance(value.type, ArrayType) or value.type.element is NONE:
            return value
        result = Value(hint, value.type, None)
        self.copies.append(self.create("array.extract", [value], result))
        if value in self.sizes:
            self.sizes[result] = self.sizes[value]
        return result

    def load(self, array: Value, indices: Sequence[Value], hint: str, inherits: bool = False) -> Value:
        assert isinstance(array.type, ArrayType)
        type = array.type.indexed(len(indices))
        name = "array.extract" if isinstance(type, ArrayType) else "array.read"
        return self.compute(name, [array, *indices], hint, type, inherits=inherits)

    def store(self, array: Value, indices: Sequence[Value], value: Value, inherits: bool = False) -> None:
        assert isinstance(array.type, ArrayType)
        if array.type.element is not NONE:
            value = self.cast(value, array.type.indexed(len(indices)))
            name = "array.insert" if isinstance(value.type, ArrayType) else "array.write"
            self.create(name, [array, *indices, value], inherits=inherits)

    def unwritten(self, result: Value, sizes: Sequence[MapArguments] | None, inherits: bool = False) -> Value:
        """`array.new` for an array if `sizes` has all that it takes, or else `llzk.nondet`."""
        if not isinstance(result.type, ArrayType) or sizes is None or len(sizes) != map_count(result.type):
            self.create("llzk.nondet", (), result, inherits=inherits)
            return result
        operands = [operand for size in sizes for operand in size.operands]
        self.create("array.new", operands, result, groups=[size.group for size in sizes], inherits=inherits)
        self.sizes[result] = sizes
        return result

    def conform(self, leaves: Sequence[Value], type: Type, like: Type, hint: str) -> list[Value]:
        """The leaves of a `type`, with the carriers that the type `like` has."""
        return self.rearrange(leaves, self.layout.leaves(type), self.layout.leaves(type, like), hint)

    def rearrange(
        self, values: Sequence[Value], given: list[Leaf], wanted: list[Leaf], hint: str
    ) -> list[Value]:
        if given is wanted:
            return list(values)
        known = {leaf.key: value for leaf, value in zip(given, values, strict=True)}
        return [known.get(leaf.key) or self.unwritten(leaf_value(hint, leaf), ()) for leaf in wanted]

    def recast(self, leaves: Sequence[Value], type: Type, target: Type, hint: str) -> list[Value]:
        """The leaves of a `type` as those of the congruent type `target`."""
        if type is target:
            return list(leaves)
        values = self.conform(leaves, type, target, hint)
        return [self.cast(v, leaf.type) for v, leaf in zip(values, self.layout.leaves(target), strict=True)]

    def unpack(self, value: Value) -> list[Value]:
        """Reads the leaves of a whole value."""
        type = value.type
        if not self.layout.is_composite(type):
            return [value]
        if not self.layout.can_unpack(type):
            raise UnsplittableError(
                type, self.source, f"{value.name} stays whole, and holds an array of pods"
            )
        if isinstance(type, PodType):
            records = (
                self.compute("pod.read", [value], f"{value.name}_{n}", t, record_name=n)
                for n, t in type.records
            )
            return [leaf for record in records for leaf in self.unpack(record)]
        return [
            self.load(value, [self.index(n) for n in position], "_".join((value.name, *map(str, position))))
            for position in positions(type)
        ]

    def pack(self, leaves: Iterator[Value], type: Type, hint: str) -> Value:
        """Builds a whole value from the next of some leaves."""
        if not self.layout.is_composite(type):
            return next(leaves)
        if not self.layout.can_rebuild(type):
            reason = f"{hint} is needed whole, and a value of its type cannot be rebuilt from its leaves"
            raise UnsplittableError(type, self.source, reason)
        if isinstance(type, PodType):
            records = [self.pack(leaves, part, f"{hint}_{name}") for name, part in type.records]
            return self.compute("pod.new", records, hint, type, initializedRecords=tuple(type.record_types))
        return self.compute("array.new", list(islice(leaves, self.layout.size(type))), hint, type)

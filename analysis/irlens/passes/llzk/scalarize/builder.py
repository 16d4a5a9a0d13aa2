"""Making the nodes that stand in for an op."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from irlens.ir.core import Op, Type, Value
from irlens.llzk.form import MapGroup
from irlens.llzk.types import INDEX, NONE, ArrayType, PodType
from irlens.passes.llzk.scalarize.draft import CAST, Node
from irlens.passes.llzk.scalarize.layouts import Layout, Leaf, UnsplittableError, map_count, positions


class MapArguments(NamedTuple):
    """What one affine map is given."""

    group: MapGroup
    operands: tuple[Value, ...]


def map_arguments(node: Node) -> list[MapArguments]:
    operands = iter(node.map_operands)
    return [MapArguments(group, tuple(islice(operands, sum(group)))) for group in node.groups]


def leaf_value(name: str, leaf: Leaf) -> Value:
    return Value("_".join((name, *leaf.path)), leaf.type, None)


class Builder:
    """Appends to `nodes`, on behalf of the op `source`."""

    def __init__(self, layout: Layout, source: Op) -> None:
        self.layout = layout
        self.source = source
        self.nodes: list[Node] = []
        self.copies: list[Node] = []
        """Those that `copy` made. Most are needless, and `cleanup` finds out which."""
        self.sizes: dict[Value, Sequence[MapArguments]] = {}
        """How arrays were sized, where that is known."""
        self._indices: ChainMap[int, Value] = ChainMap()

    @contextmanager
    def nested(self) -> Iterator[list[Node]]:
        """Builds the nodes of a body."""
        outer = self.nodes, self.source, self._indices
        self.nodes, self._indices = [], self._indices.new_child()
        yield self.nodes
        self.nodes, self.source, self._indices = outer

    def keep(self, node: Node) -> None:
        self.nodes.append(node)
        if node.name == "arith.constant" and node.results[0].type is INDEX and not node.is_new:
            self._indices[node.source.attributes["value"]] = node.results[0]
        elif node.name == "array.new":
            self.sizes[node.results[0]] = map_arguments(node)

    def emit(self, name: str, operands: Sequence[Value], *results: Value, inherits: bool = False) -> Node:
        node = Node(name, list(operands), list(results), self.source, inherits=inherits)
        self.nodes.append(node)
        return node

    def compute(self, name: str, operands: Sequence[Value], hint: str, type: Type, *detail: str) -> Value:
        result = Value(hint, type, None)
        self.emit(name, operands, result).detail = detail
        return result

    def index(self, number: int) -> Value:
        if number not in self._indices:
            self._indices[number] = self.compute("arith.constant", (), f"c{number}", INDEX, str(number))
        return self._indices[number]

    def cast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self.compute(CAST, [value], value.name, type)

    def copy(self, value: Value, hint: str) -> Value:
        """`array.extract` without indices copies a whole array. Nothing else that is a leaf can change."""
        if not isinstance(value.type, ArrayType) or value.type.element is NONE:
            return value
        result = self.compute("array.extract", [value], hint, value.type)
        self.copies.append(self.nodes[-1])
        if value in self.sizes:
            self.sizes[result] = self.sizes[value]
        return result

    def load(self, array: Value, indices: Sequence[Value], hint: str, inherits: bool = False) -> Value:
        assert isinstance(array.type, ArrayType)
        result = Value(hint, array.type.indexed(len(indices)), None)
        name = "array.extract" if isinstance(result.type, ArrayType) else "array.read"
        self.emit(name, [array, *indices], result, inherits=inherits)
        return result

    def store(self, array: Value, indices: Sequence[Value], value: Value, inherits: bool = False) -> None:
        assert isinstance(array.type, ArrayType)
        if array.type.element is not NONE:
            value = self.cast(value, array.type.indexed(len(indices)))
            name = "array.insert" if isinstance(value.type, ArrayType) else "array.write"
            self.emit(name, [array, *indices, value], inherits=inherits)

    def unwritten(self, result: Value, sizes: Sequence[MapArguments] | None, inherits: bool = False) -> Value:
        """`array.new` for an array if `sizes` has all that it takes, or else `llzk.nondet`."""
        if not isinstance(result.type, ArrayType) or sizes is None or len(sizes) != map_count(result.type):
            self.emit("llzk.nondet", (), result, inherits=inherits)
            return result
        operands = [operand for size in sizes for operand in size.operands]
        self.emit("array.new", operands, result, inherits=inherits).groups = [size.group for size in sizes]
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

    def convert(self, leaves: Sequence[Value], type: Type, target: Type, hint: str) -> list[Value]:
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
            records = (self.compute("pod.read", [value], f"{value.name}_{n}", t, n) for n, t in type.records)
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
            return self.compute("pod.new", records, hint, type, *type.record_types)
        return self.compute("array.new", list(islice(leaves, self.layout.size(type))), hint, type)

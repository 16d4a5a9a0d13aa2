"""Type conversion: the leaves that each of the two passes flattens a type into."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import accumulate, count, product
from math import prod

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.constant_folding import ConstantFolder
from irlens.ir.core import Op, Type, Value
from irlens.llzk.attributes import DYNAMIC, AffineMap
from irlens.llzk.types import NONE, ArrayType, PodType, StructType
from irlens.passes.registry import DeclinedError

MAX_LEAVES = 100_000
MAX_LEAVES_IN_FUNCTION = 2_000_000
"""Of all the values that are split in it."""

LeafKey = tuple[tuple[str, ...], bool]


class Leaf(NamedTuple):
    path: tuple[str, ...]
    type: Type
    is_carrier: bool = False
    """It holds no data, only the dimensions of an array of pods."""
    is_extra: bool = False
    """It is a carrier beside that array's other leaves, rather than all that is left of it."""

    @property
    def key(self) -> LeafKey:
        return self.path, self.is_carrier


class UnsplittableError(Exception):
    """Values of this type must stay whole everywhere."""

    def __init__(self, type: Type, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.type = type
        self.op = op


class Layout(ABC):
    noun: str

    def __init__(self) -> None:
        self._kept: set[Type] = set()
        self._verdicts: dict[Type, bool] = {}
        self._leaves: dict[tuple[Type, Type], list[Leaf]] = {}

    @abstractmethod
    def is_composite(self, type: Type) -> bool:
        """Whether this is the kind of type that the pass is about."""

    @abstractmethod
    def has_variables(self, type: Type) -> bool:
        """Whether writes to such a value replace SSA values, rather than change arrays in place."""

    @abstractmethod
    def are_congruent(self, left: Type, right: Type) -> bool:
        """Whether two types that unify have the same leaves, carriers aside."""

    @abstractmethod
    def accessed(self, op: Op, constants: ConstantFolder) -> tuple[int, Type] | None:
        """The first leaf and the type of the part that a read or write names, if that is fixed."""

    @abstractmethod
    def size(self, type: Type) -> int:
        """No less than the number of leaves, and found without listing them."""

    @abstractmethod
    def argument_suffix(self, leaf: Leaf) -> str: ...

    @abstractmethod
    def symbol_names(self, name: str, leaf: Leaf, numbers: Iterator[int]) -> Iterator[str]:
        """Names for a leaf of a member or global, the best first. `numbers` runs through its struct."""

    @abstractmethod
    def _list_leaves(self, type: Type, like: Type) -> list[Leaf]: ...

    def keep(self, type: Type) -> None:
        self._kept.add(type)
        self._verdicts.clear()

    def splits(self, type: Type) -> bool:
        if type not in self._verdicts:
            parts = type.parts() if isinstance(type, ArrayType | PodType) else ()
            holds_kept = any(self.is_composite(part) and not self.splits(part) for part in parts)
            self._verdicts[type] = self.is_composite(type) and type not in self._kept and not holds_kept
        return self._verdicts[type]

    def leaves(self, type: Type, like: Type | None = None) -> list[Leaf]:
        """With carriers where the congruent type `like` has them. Any other type is its own one leaf."""
        key = (type, like or type)
        if key not in self._leaves:
            self.limit(type)
            self._leaves[key] = self._list_leaves(*key) if self.is_composite(type) else [Leaf((), type)]
        return self._leaves[key]

    def limit(self, type: Type, op: Op | None = None) -> None:
        if self.is_composite(type) and self.size(type) > MAX_LEAVES:
            message = f"this {self.noun} has more than {MAX_LEAVES:,} leaves"
            raise DeclinedError(message, op.span if op else None, "input-limit")

    def can_unpack(self, type: Type) -> bool:
        """Whether the leaves of a whole value can be read without a loop."""
        if isinstance(type, PodType):
            return all(self.can_unpack(part) for part in set(type.parts()))
        return self.has_variables(type) or not self.is_composite(type)

    def can_rebuild(self, type: Type) -> bool:
        """`pod.new` would want the operands of any affine maps, which are not known."""
        is_pod = isinstance(type, PodType)
        return self.can_unpack(type) and not (is_pod and any(map_count(x.type) for x in self.leaves(type)))


class PodLayout(Layout):
    """A pod flattens depth first. An array of pods becomes parallel arrays, outer dimensions first."""

    noun = "pod"

    def __init__(self) -> None:
        super().__init__()
        self._sizes: dict[Type, int] = {}
        self._offsets: dict[Type, dict[str, int]] = {}

    def is_composite(self, type: Type) -> bool:
        return isinstance(type.element if isinstance(type, ArrayType) else type, PodType)

    def has_variables(self, type: Type) -> bool:
        return isinstance(type, PodType)

    def are_congruent(self, left: Type, right: Type) -> bool:
        if left is right:
            return True
        if isinstance(left, PodType | ArrayType) and isinstance(right, type(left)):
            return all(map(self.are_congruent, left.parts(), right.parts()))
        return not isinstance(left, PodType | ArrayType) and not isinstance(right, PodType | ArrayType)

    def accessed(self, op: Op, constants: ConstantFolder) -> tuple[int, Type] | None:
        pod = op.operands[0].type
        return self.record(pod, op.attributes["record_name"]) if isinstance(pod, PodType) else None

    def record(self, pod: PodType, name: str) -> tuple[int, Type]:
        if pod not in self._offsets:
            firsts = accumulate((len(self.leaves(type)) for type in pod.parts()), initial=0)
            self._offsets[pod] = dict(zip(pod.record_types, firsts, strict=False))
        return self._offsets[pod][name], pod.record_types[name]

    def size(self, type: Type) -> int:
        if type not in self._sizes:
            parts = type.parts() if isinstance(type, ArrayType | PodType) else ()
            self._sizes[type] = max(1, sum(map(self.size, parts)))
        return self._sizes[type]

    def argument_suffix(self, leaf: Leaf) -> str:
        return "".join("." + step for step in leaf.path)

    def symbol_names(self, name: str, leaf: Leaf, numbers: Iterator[int]) -> Iterator[str]:
        joined = "_".join((name, *leaf.path))
        yield joined
        yield from (f"{joined}_{number}" for number in count())

    def _list_leaves(self, type: Type, like: Type) -> list[Leaf]:
        if isinstance(type, PodType) and isinstance(like, PodType):
            return [
                leaf._replace(path=(name, *leaf.path))
                for (name, part), other in zip(type.records, like.parts(), strict=True)
                for leaf in self.leaves(part, other)
            ]
        assert isinstance(type, ArrayType) and isinstance(like, ArrayType)
        inner, shape = self.leaves(type.element, like.element), ArrayType(type.dimensions, NONE)
        if not inner:
            return [Leaf((), shape, True)]
        leaves = [leaf._replace(type=_array_of(type, leaf.type)) for leaf in inner]
        if is_dynamic(like) and sum(not isinstance(leaf.type, ArrayType) for leaf in inner) != 1:
            leaves.append(Leaf(("shape",), shape, True, True))
        return leaves


class ArrayLayout(Layout):
    """An array of static shape flattens in row-major order. Arrays of pods are the other pass's."""

    noun = "array"

    def is_composite(self, type: Type) -> bool:
        if not isinstance(type, ArrayType) or type.shape is None:
            return False
        return type.element is not NONE and not isinstance(type.element, PodType) and all(type.shape)

    def has_variables(self, type: Type) -> bool:
        return self.is_composite(type)

    def are_congruent(self, left: Type, right: Type) -> bool:
        if self.is_composite(left) and self.is_composite(right):
            return shape_of(left) == shape_of(right)
        return not isinstance(left, PodType | ArrayType) and not isinstance(right, PodType | ArrayType)

    def accessed(self, op: Op, constants: ConstantFolder) -> tuple[int, Type] | None:
        array, indices = op.operands[0].type, indices_of(op)
        assert isinstance(array, ArrayType)
        shape, first = shape_of(array), 0
        for value, size in zip(indices, shape, strict=False):
            index = constants.of(value)
            if index is None or index >= size:
                return None
            first = first * size + index
        return first * prod(shape[len(indices) :]), array.indexed(len(indices))

    def size(self, type: Type) -> int:
        return prod(shape_of(type))

    def argument_suffix(self, leaf: Leaf) -> str:
        return "".join(f"[{step}]" for step in leaf.path)

    def symbol_names(self, name: str, leaf: Leaf, numbers: Iterator[int]) -> Iterator[str]:
        return (f"{name}_{number}" for number in numbers)

    def _list_leaves(self, type: Type, like: Type) -> list[Leaf]:
        assert isinstance(type, ArrayType)
        return [Leaf(tuple(map(str, index)), type.element) for index in positions(type)]


def shape_of(type: Type) -> tuple[int, ...]:
    assert isinstance(type, ArrayType) and type.shape is not None
    return type.shape


def positions(type: Type) -> Iterator[tuple[int, ...]]:
    return product(*map(range, shape_of(type)))


def indices_of(op: Op) -> list[Value]:
    return op.operands[1:-1] if not op.results else op.operands[1:]


def is_dynamic(type: Type) -> bool:
    dimensions = type.dimensions if isinstance(type, ArrayType) else ()
    return any(size is DYNAMIC or isinstance(size, AffineMap) for size in dimensions)


def map_count(type: Type) -> int:
    """How many groups of map operands it takes to make an array or struct."""
    parameters = type.parameters if isinstance(type, StructType) else None
    sizes = type.dimensions if isinstance(type, ArrayType) else parameters or ()
    return sum(isinstance(size, AffineMap) for size in sizes)


def _array_of(outer: ArrayType, leaf: Type) -> ArrayType:
    if isinstance(leaf, ArrayType):
        return ArrayType(outer.dimensions + leaf.dimensions, leaf.element)
    return ArrayType(outer.dimensions, leaf)

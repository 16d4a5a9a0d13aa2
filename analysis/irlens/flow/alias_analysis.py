"""Alias analysis: the objects that a pointer or an aggregate may name, as in LLVM's BasicAA.

It follows values back through merges, selects, casts and address computations, but not through memory.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property

from irlens.flow.arithmetic import signed
from irlens.flow.union_find import UnionFind
from irlens.ir.core import UNKNOWN, Function, Op, Value
from irlens.ir.memory import Allocate, Capture, Place, Step, Store
from irlens.ir.semantics import DomainKind, Operator, Semantics

Path = tuple[Step, ...]

ANY_INDEX = Value("", UNKNOWN, None)
"""Stands for a subscript from an earlier iteration."""


class Overlap(Enum):
    """Whether two paths agree as far as the shorter one goes."""

    NO = auto()
    MAYBE = auto()
    YES = auto()


class AliasGraph:
    """`sources` gives the values that a value may be another name for. One without any is an *object*."""

    def __init__(self, sources: Callable[[Value], Sequence[Value]]) -> None:
        self._sources = sources
        self._objects: dict[Value, tuple[Value, ...]] = {}

    def underlying_objects(self, value: Value) -> tuple[Value, ...]:
        if value not in self._objects:
            found: dict[Value, None] = {}
            seen, pending = {value}, [value]
            for current in pending:
                if current in self._objects:
                    found |= dict.fromkeys(self._objects[current])
                elif sources := self._sources(current):
                    pending += [source for source in dict.fromkeys(sources) if source not in seen]
                    seen.update(sources)
                else:
                    found[current] = None
            self._objects[value] = tuple(found) or (value,)
        return self._objects[value]

    def alias_sets(self, values: Iterable[Value]) -> UnionFind[Value]:
        """Joins each of `values` with its sources."""
        sets = UnionFind[Value]()
        for value in values:
            for source in self._sources(value):
                sets.join(source, value)
        return sets


def wrapped_offset(offset: int, pointer: Value, semantics: Semantics) -> int:
    """Offsets wrap at the width of a pointer's index. An aggregate has no domain, and its offsets do not."""
    domain = None if -128 <= offset < 128 else semantics.domain(pointer.type)
    return signed(offset % (1 << domain.bits), domain) if domain else offset


class AliasAnalysis(AliasGraph):
    """Ask through `function.analysis(AliasAnalysis)`."""

    def __init__(self, function: Function) -> None:
        super().__init__(self._sources_of)
        self._function = function
        self._semantics = function.semantics
        self._keys: dict[Value, Hashable] = {}

    def _sources_of(self, value: Value) -> Sequence[Value]:
        if places := passed_on(self._function, value):
            return [place.base for place in places]
        operand = self._semantics.reinterpreted(value.owner) if isinstance(value.owner, Op) else None
        return (operand,) if operand else ()

    def pointers(self) -> list[Value]:
        """The reachable merges and results that are no plain numbers, and so may name an object."""
        found = []
        for node in self._function.flow.reverse_postorder:
            for value in [m.value for m in node.merges] + [op.results[0] for op in node.ops if op.results]:
                domain = self._semantics.domain(value.type)
                if domain is None or domain.kind is DomainKind.POINTER:
                    found.append(value)
        return found

    def resolve(self, place: Place) -> Place:
        """The same place, from as far back as address computations lead."""
        seen = set()
        while place.base not in seen and isinstance(place.base.owner, Op):
            seen.add(place.base)  # Code that cannot be reached may compute an address from itself.
            if earlier := self._semantics.address(place.base.owner):
                is_in_bounds = earlier.is_in_bounds and place.is_in_bounds
                place = Place(earlier.base, earlier.steps + place.steps, is_in_bounds)
        return place

    def allocation(self, value: Value) -> Allocate | None:
        if isinstance(value.owner, Op) and value not in self._function.flow.merges:
            for effect in self._semantics.effects(value.owner):
                if isinstance(effect, Allocate) and effect.value is value:
                    return effect
        return None

    def is_private(self, value: Value) -> bool:
        """Whether unknown code and unknown pointers cannot reach what `value` names."""
        return all(self._is_exclusive(o) and o not in self._captured for o in self.underlying_objects(value))

    def may_alias(self, one: Value, other: Value) -> bool:
        objects = self.underlying_objects
        return any(self._may_be_same(a, b) for a in objects(one) for b in objects(other))

    def overlap(self, first: Path, second: Path) -> Overlap:
        """Compares two paths from one object."""
        result = Overlap.YES
        for a, b in zip(first, second, strict=False):
            if a.record is not None:
                if a.record != b.record:
                    return Overlap.NO
                continue
            left, right = self._key(a.subscript), self._key(b.subscript)
            if left != right and isinstance(left, int) and isinstance(right, int):
                return Overlap.NO
            if left != right or left is ANY_INDEX:
                result = Overlap.MAYBE
        return result

    def _may_be_same(self, one: Value, other: Value) -> bool:
        if one is other:
            return True
        if self._is_identified(one) and self._is_identified(other):
            return False
        arguments = self._function.arguments
        return not any(
            self._is_exclusive(a) and (b in arguments or a not in self._captured)
            for a, b in ((one, other), (other, one))
        )

    def _is_identified(self, value: Value) -> bool:
        return bool(self.allocation(value) or self._semantics.origin(value))

    def _is_exclusive(self, value: Value) -> bool:
        origin = self._semantics.origin(value)
        return origin.is_exclusive if origin else bool(self.allocation(value))

    @cached_property
    def _captured(self) -> set[Value]:
        """The objects whose address is stored, or given to code that may keep it."""
        captured: set[Value] = set()
        for node in self._function.flow.reverse_postorder:
            for op in node.ops:
                for effect in self._semantics.effects(op):
                    if isinstance(effect, Store) or (isinstance(effect, Capture) and effect.may_keep):
                        captured.update(self.underlying_objects(effect.value))
        return captured

    def _key(self, subscript: Value | int, depth: int = 6) -> Hashable:
        """Equal for subscripts that are computed alike, looking at most `depth` ops back."""
        if isinstance(subscript, int):
            return subscript
        if subscript not in self._keys:
            key: Hashable = self._semantics.constant(subscript)
            if key is None:
                owner, key = subscript.owner, subscript
                computation = self._semantics.computation(owner) if isinstance(owner, Op) else None
                if computation and depth and subscript not in self._function.flow.merges:
                    operands = [self._key(operand, depth - 1) for operand in computation.operands]
                    key = (computation.operator, computation.symbol, *operands)
            self._keys[subscript] = key
        return self._keys[subscript]


def passed_on(function: Function, value: Value) -> Sequence[Place]:
    """What `value` may be another name for, or an address within, with its cells numbered alike."""
    if merge := function.flow.merges.get(value):
        return [Place(incoming) for incoming in merge[1].incoming]
    if not isinstance(value.owner, Op):
        return ()
    if place := function.semantics.address(value.owner):
        return (place,)
    computation = function.semantics.computation(value.owner)
    if computation and computation.operator is Operator.COPY:
        return (Place(computation.operands[0]),)
    if computation and computation.operator is Operator.SELECT:
        return [Place(operand) for operand in computation.operands[1:]]
    return ()


def origins(function: Function, value: Value, is_known: Callable[[Value], bool]) -> dict[Value, Path | None]:
    """The objects and known values that `value` may come from, each with the path to it, if there is one."""
    found: dict[Value, Path | None] = {}
    seen: dict[Value, Path | None] = {value: ()}
    pending = [value]
    while pending:
        current = pending.pop()
        steps = seen[current]
        places = () if is_known(current) else passed_on(function, current)
        if not places:
            found[current] = steps
        for place in places:
            longer = None if steps is None else place.steps + steps
            if place.base not in seen or seen[place.base] not in (longer, None):
                seen[place.base] = None if place.base in seen else longer
                pending.append(place.base)
    return found

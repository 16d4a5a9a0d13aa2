"""What ops do to aggregates, by path rather than by cell."""

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from irlens.flow.underlying_objects import origins
from irlens.ir.core import UNKNOWN, Function, Op, Value
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Place, Size, Step, Store

Path = tuple[Step, ...]

ANY_INDEX = Value("", UNKNOWN, None)
"""Stands for a subscript from an earlier iteration."""


class Kind(Enum):
    CREATE = auto()
    READ = auto()
    WRITE = auto()
    TAKE = auto()
    PUT = auto()


class Access(NamedTuple):
    kind: Kind
    place: Place
    value: Value | None = None
    """The aggregate that is taken or put, or the scalar that is written."""
    size: Size = None
    is_slice: bool = False


def accesses(function: Function, op: Op) -> list[Access]:
    """In the order in which they happen."""
    moves = function.semantics.moves(op)
    found: list[Access] = []
    sizes: dict[Value, Size] = {}
    for effect in function.semantics.effects(op):
        match effect:
            case Allocate(value):
                found.append(Access(Kind.CREATE, Place(value)))
            case Load(place):
                found.append(Access(Kind.READ, place))
            case EscapeByValue(value) | Capture(value):
                found.append(Access(Kind.READ, Place(value)))
            case Store(place, size, value) | Fill(place, size, value) if place.base not in op.results:
                found.append(Access(Kind.WRITE, place, value, size))
            case Copy(_, source, size) if moves:
                sizes[source.base] = size
            case Copy(target, source, size):
                found += (Access(Kind.READ, source), Access(Kind.WRITE, target, None, size))
    for part, place, is_store, is_slice in moves:
        found.append(Access(Kind.PUT if is_store else Kind.TAKE, place, part, sizes.get(part), is_slice))
    return found


class Overlap(Enum):
    """Whether two paths agree as far as the shorter one goes."""

    NO = auto()
    MAYBE = auto()
    YES = auto()


class Names:
    """Sees through the several names of one aggregate, and of one subscript."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._roots: dict[Value, tuple[Value, ...]] = {}
        self._keys: dict[Value, Hashable] = {}

    def roots(self, value: Value) -> tuple[Value, ...]:
        """The values that first named the storage which `value` may name."""
        if value not in self._roots:
            pending, seen, roots = [value], {value}, dict[Value, None]()
            while pending:
                for origin in origins(self._function, pending.pop(), self._roots.__contains__):
                    operand = self._retyped(origin)
                    if operand is None:
                        roots |= dict.fromkeys(self._roots.get(origin, (origin,)))
                    elif operand not in seen:
                        seen.add(operand)
                        pending.append(operand)
            self._roots[value] = tuple(roots)
        return self._roots[value]

    def _retyped(self, value: Value) -> Value | None:
        """The operand of a cast that numbers its cells anew, which matters to no path."""
        op = value.owner
        if not (isinstance(op, Op) and op.form.spec.is_pure and len(op.operands) == 1):
            return None
        effects = self._function.semantics.effects(op)
        return op.operands[0] if any(isinstance(effect, Capture) for effect in effects) else None

    def overlap(self, first: Path, second: Path) -> Overlap:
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

    def _key(self, subscript: Value | int, depth: int = 6) -> Hashable:
        """Equal for subscripts that are computed alike, looking at most `depth` ops back."""
        if isinstance(subscript, int):
            return subscript
        if subscript not in self._keys:
            semantics = self._function.semantics
            key: Hashable = semantics.constant(subscript)
            if key is None:
                computation = (
                    semantics.computation(subscript.owner) if isinstance(subscript.owner, Op) else None
                )
                if computation and depth and subscript not in self._function.flow.merges:
                    operands = [self._key(operand, depth - 1) for operand in computation.operands]
                    key = (computation.operator, computation.symbol, *operands)
                else:
                    key = subscript
            self._keys[subscript] = key
        return self._keys[subscript]

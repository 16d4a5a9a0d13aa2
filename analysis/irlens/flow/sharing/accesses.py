"""Access paths: what ops do to aggregates, by path rather than by cell."""

from enum import Enum, auto
from typing import NamedTuple

from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Place, Size, Store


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

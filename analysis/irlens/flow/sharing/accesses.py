"""Access paths: what ops do to aggregates, by path rather than by cell."""

from enum import Enum, auto

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Place, Size, Store


class PathOp(Enum):
    CREATE = auto()
    READ = auto()
    WRITE = auto()
    TAKE = auto()
    PUT = auto()


class PathAccess(NamedTuple):
    kind: PathOp
    place: Place
    value: Value | None = None
    """The aggregate that is taken or put, or the scalar that is written."""
    size: Size = None
    is_slice: bool = False


def accesses(function: Function, op: Op) -> list[PathAccess]:
    """In the order in which they happen."""
    moves = function.semantics.moves(op)
    found: list[PathAccess] = []
    sizes: dict[Value, Size] = {}
    for effect in function.semantics.effects(op):
        match effect:
            case Allocate(value):
                found.append(PathAccess(PathOp.CREATE, Place(value)))
            case Load(place):
                found.append(PathAccess(PathOp.READ, place))
            case EscapeByValue(value) | Capture(value):
                found.append(PathAccess(PathOp.READ, Place(value)))
            case Store(place, size, value) | Fill(place, size, value) if place.base not in op.results:
                found.append(PathAccess(PathOp.WRITE, place, value, size))
            case Copy(_, source, size) if moves:
                sizes[source.base] = size
            case Copy(target, source, size):
                found += (PathAccess(PathOp.READ, source), PathAccess(PathOp.WRITE, target, None, size))
    for part, place, is_store, is_slice in moves:
        found.append(
            PathAccess(PathOp.PUT if is_store else PathOp.TAKE, place, part, sizes.get(part), is_slice)
        )
    return found

"""Raw accesses: the reads and writes of a statement in order, before they have access relations."""

from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.dominators import dominators
from irlens.flow.loops import loops
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import (
    Allocate,
    Capture,
    Clobber,
    Copy,
    Effect,
    EscapeByValue,
    Fill,
    Load,
    Place,
    Reset,
    Size,
    Store,
)
from irlens.poly.model import Statement


class RawAccess(NamedTuple):
    statement: Statement
    node: Node
    op: Op
    effect: Effect
    is_write: bool
    place: Place | None
    """None for all the memory that unknown code can reach."""
    size: Size = None
    value: Value | None = None

    @property
    def is_whole(self) -> bool:
        """It is of the whole object that the place lies in."""
        return isinstance(self.effect, Allocate | Reset | EscapeByValue | Capture)


def raw_accesses(statement: Statement, function: Function) -> list[RawAccess]:
    """In an order in which they can happen. In a hidden loop any write may come before any read."""
    found = [
        RawAccess(statement, node, op, effect, *what)
        for node in statement.nodes
        for op in node.ops
        for effect in function.semantics.effects(op)
        for what in _parts(_without_write(effect) if op.form.spec.is_pure else effect)
    ]
    if not statement.obstacle:
        return found
    hidden = {raw.node: _hidden_loop(raw.node, statement, function) or raw.node for raw in found}
    rank = {node: index for index, node in enumerate(statement.nodes)}

    def order(raw: RawAccess) -> tuple[int, bool]:
        return rank[hidden[raw.node]], is_repeated(raw, function) and not raw.is_write

    return sorted(found, key=order)


def is_repeated(raw: RawAccess, function: Function) -> bool:
    return _hidden_loop(raw.node, raw.statement, function) is not None


def is_certain(raw: RawAccess, function: Function) -> bool:
    """Whether it happens exactly once each time that its statement runs to its end."""
    nodes, dominates = raw.statement.nodes, function.analysis(dominators).dominates
    if len(nodes) == 1 or is_repeated(raw, function):
        return not is_repeated(raw, function)
    inside = set(nodes)
    last = [node for node in nodes if not node.successors or not inside.issuperset(node.successors)]
    return all(dominates(raw.node, node) for node in last)


def _hidden_loop(node: Node, statement: Statement, function: Function) -> Node | None:
    """The header of the outermost loop around a node that lies within its statement."""
    header, loop = None, function.analysis(loops).loop_of.get(node)
    while statement.obstacle and loop and loop not in statement.loops:
        header, loop = loop.header, loop.parent
    return header


def _without_write(effect: Effect) -> Effect:
    """An op such as `ptrtoint` lets later code reach an object, but writes nothing itself."""
    return effect._replace(may_write=False) if isinstance(effect, Capture) else effect


def _parts(effect: Effect) -> Iterator[tuple[bool, Place | None, Size, Value | None]]:
    match effect:
        case Load() | Store():
            yield isinstance(effect, Store), effect.place, effect.size, effect.value
            if not effect.is_simple:
                yield from _parts(Clobber())
        case Fill():
            yield True, effect.place, effect.size, effect.value
        case Copy():
            yield False, effect.source, effect.size, None
            yield True, effect.target, effect.size, None
        case Allocate() | Reset() | EscapeByValue():
            yield not isinstance(effect, EscapeByValue), Place(effect.value), None, None
        case Capture() | Clobber():
            place = Place(effect.value) if isinstance(effect, Capture) else None
            yield False, place, None, None
            if effect.may_write:
                yield True, place, None, None

"""The change log of a pass, from which both the new op lists and the text edits follow."""

from collections.abc import Iterable, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Value


class Point(NamedTuple):
    """A place for new ops. Those inserted at the same point keep the order of their insertion."""

    anchor: Op | Block
    is_behind: bool

    @property
    def block(self) -> Block:
        return self.anchor if isinstance(self.anchor, Block) else self.anchor.block


def before(op: Op) -> Point:
    return Point(op, False)


def after(op: Op) -> Point:
    return Point(op, True)


def at_start(block: Block) -> Point:
    return Point(block, False)


def at_end(block: Block) -> Point:
    return Point(block, True)


class Changes:
    def __init__(self) -> None:
        self.functions: dict[Function, None] = {}
        self.first_ops: dict[Block, list[Op]] = {}
        """The ops that each block with insertions or erasures had in the text."""
        self.inserted: dict[Point, list[Op]] = {}
        self.anchors: set[Op | Block] = set()
        """Those of the points in `inserted`."""
        self.erased: set[Op | Block] = set()
        self.texts: dict[Op, str] = {}
        """The own text of new and restated ops. Their holes are filled when they are printed."""
        self.reworded: dict[Op | Block, None] = {}
        """Ops whose own text, and blocks whose label, must be printed anew."""
        self.unnamed: dict[Value | Block, None] = {}
        """New values and blocks. Their names are only hints until the end, when it is known which survive."""

    def insert(self, point: Point, ops: Iterable[Op]) -> None:
        self.inserted.setdefault(point, []).extend(ops)
        self.anchors.add(point.anchor)

    def ops_at(self, point: Point) -> list[Op]:
        return self.with_insertions(self.inserted[point]) if point in self.inserted else []

    def with_insertions(self, ops: Sequence[Op]) -> list[Op]:
        """Those of `ops` that are not erased, amid what was inserted around them."""
        if self.anchors.isdisjoint(ops):
            return [op for op in ops if op not in self.erased]
        found, pending = [], [(op, op not in self.anchors) for op in reversed(ops)]
        while pending:
            op, is_expanded = pending.pop()
            if not is_expanded:
                pending += [(new, False) for new in reversed(self.inserted.get(after(op), ()))]
                pending.append((op, True))
                pending += [(new, False) for new in reversed(self.inserted.get(before(op), ()))]
            elif op not in self.erased:
                found.append(op)
        return found

    def current_ops(self, block: Block) -> list[Op]:
        ops = self.with_insertions(self.first_ops[block])
        return (
            [*self.ops_at(at_start(block)), *ops, *self.ops_at(at_end(block))]
            if block in self.anchors
            else ops
        )

"""A function's ops in a shape that is cheap to change: no text, and every terminator spelled out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from irlens.ir.core import Block, Op, Value
from irlens.llzk.form import MapGroup, form_of

BRANCHES = ("scf.if", "scf.execute_region", "scf.index_switch")
LOOPS = ("scf.for", "scf.while")
QUANTIFIERS = ("bool.forall", "bool.exists")
ALLOCATIONS = ("pod.new", "array.new", "llzk.nondet")
WRITES = ("pod.write", "array.write", "array.insert")
CAST = "poly.unifiable_cast"


@dataclass(eq=False, slots=True)
class Node:
    """An op to be. A value without an owner is new, and its name only a hint."""

    name: str
    operands: list[Value]
    results: list[Value]
    source: Op
    """The op that it stems from, and whose place and location it takes."""
    is_new: bool = True
    """Otherwise it is `source` itself, though perhaps with other operands and results."""
    inherits: bool = False
    """It does for one leaf what `source` did for all, and so gets its attributes."""
    detail: tuple[str, ...] = ()
    """What the text of a new op names: its records, member, symbol path, predicate or constant."""
    groups: Sequence[MapGroup] = ()
    bodies: Sequence[Body] = ()
    is_disposable: bool = False
    """It is a region op that may go if splitting leaves it empty."""
    is_described: bool = False
    """It is a loop whose carried values a `verif.invariant` lists, so they must stay as they are."""

    @property
    def map_operands(self) -> list[Value]:
        return self.operands[len(self.operands) - sum(map(sum, self.groups)) :]


@dataclass(eq=False, slots=True)
class Body:
    block: Block | None
    """None for an `else` that was not written."""
    arguments: list[Value] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)


class Bundle(NamedTuple):
    """A list of values that an `scf` op hands on. Each end has them from some position on."""

    receivers: list[tuple[list[Value], int]]
    senders: list[tuple[Node, int]]

    @property
    def received(self) -> list[Value]:
        values, first = self.receivers[0]
        return values[first:]

    def slots(self) -> Iterator[tuple[list[Value], list[Value]]]:
        """For each position, the values that receive and those that are sent."""
        for slot in range(len(self.received)):
            sent = [node.operands[first + slot] for node, first in self.senders]
            yield [values[first + slot] for values, first in self.receivers], sent


def draft_of(op: Op) -> Node:
    node = Node(op.name, list(op.operands), list(op.results), op, False, groups=form_of(op).map_groups)
    if op.regions:
        bodies = [Body(b, list(b.arguments), [draft_of(inner) for inner in b.ops]) for b in op.blocks()]
        if op.name == "scf.if" and len(bodies) == 1:
            bodies.append(Body(None))
        for body in bodies if op.name in ("scf.if", "scf.for", "scf.index_switch") else ():
            if not (body.nodes and body.nodes[-1].name == "scf.yield"):
                body.nodes.append(Node("scf.yield", [], [], op))
        node.bodies = bodies
    return node


def walk(node: Node) -> Iterator[Node]:
    """Every node nested in this one, in the order of the text."""
    pending = [iter(body.nodes) for body in reversed(node.bodies)]
    while pending:
        for inner in pending[-1]:
            yield inner
            if inner.bodies:
                pending += [iter(body.nodes) for body in reversed(inner.bodies)]
                break
        else:
            pending.pop()


def has_jumps(node: Node) -> bool:
    return any(len(region.blocks) > 1 for region in node.source.regions) and not node.is_new


def bundles_of(node: Node) -> list[Bundle]:
    if node.name not in BRANCHES + LOOPS or has_jumps(node):
        return []
    ends = [body.nodes[-1] for body in node.bodies]
    if node.name in BRANCHES:
        return [Bundle([(node.results, 0)], [(end, 0) for end in ends])]
    if node.name == "scf.for":
        return [Bundle([(node.bodies[0].arguments, 1), (node.results, 0)], [(node, 3), (ends[0], 0)])]
    test, step = node.bodies
    return [
        Bundle([(test.arguments, 0)], [(node, 0), (ends[1], 0)]),
        Bundle([(step.arguments, 0), (node.results, 0)], [(ends[0], 1)]),
    ]


def is_new(value: Value) -> bool:
    return value.owner is None


def substitute(function: Node, replacements: Mapping[Value, Value]) -> None:
    """A replacement may itself be replaced."""
    final: dict[Value, Value] = {}
    for old in replacements:
        chain = [old]
        while chain[-1] in replacements and chain[-1] not in final:
            chain.append(replacements[chain[-1]])
        last = chain.pop()
        final.update(dict.fromkeys(chain, final.get(last, last)))
    for node in walk(function) if final else ():
        node.operands[:] = [final.get(operand, operand) for operand in node.operands]

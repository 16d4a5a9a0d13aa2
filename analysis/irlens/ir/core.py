"""Operations, blocks, regions and values.

Offsets inside a function count from the function's start, so that an edit elsewhere leaves them valid.
`Op.span` and `Block.span` give offsets in the file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from irlens.syntax.text import Span

if TYPE_CHECKING:
    from irlens.ir.findings import Finding
    from irlens.ir.flow import FlowGraph
    from irlens.ir.form import Form
    from irlens.ir.semantics import Semantics

T = TypeVar("T")

NOWHERE = -1
"""The offset of something that a pass made, and that is in no text yet."""


class Type:
    """Languages intern their types: compare with `is`. `str` gives a spelling that parses."""

    __slots__ = ()


class _UnknownType(Type):
    def __str__(self) -> str:
        return "<unknown>"


UNKNOWN: Type = _UnknownType()
"""The type of what an opaque or broken op defines. It fits everywhere, so one mistake gives one error."""


class Value:
    """`name` is what a use writes, sigil included. An undefined name lowers to a value without an owner."""

    __slots__ = ("name", "owner", "type")

    def __init__(self, name: str, type: Type, owner: Op | Block | None) -> None:
        self.name = name
        self.type = type
        self.owner = owner

    def __repr__(self) -> str:
        return self.name


class Constant(Value):
    """An operand that is written in place, as `42`, `undef` or `@global`. Its name is that text."""

    __slots__ = ()


class Op:
    """`labels` are the blocks that the op names: a branch's targets, a phi's predecessors."""

    __slots__ = ("block", "end", "form", "labels", "operands", "regions", "results", "start")

    def __init__(self, form: Form, operands: list[Value], block: Block, start: int, end: int) -> None:
        self.form = form
        self.operands = operands
        self.results: Sequence[Value] = ()
        self.labels: Sequence[Block] = ()
        self.regions: Sequence[Region] = ()
        self.block = block
        self.start = start
        self.end = end

    @property
    def name(self) -> str:
        return self.form.spec.name

    @property
    def attributes(self) -> Mapping[str, Any]:
        return self.form.attributes

    @property
    def parent(self) -> Op:
        return self.block.region.op

    @property
    def local_span(self) -> Span:
        """Counts from the start of the function that holds the op."""
        return Span(self.start, self.end)

    @property
    def head_span(self) -> Span:
        """`local_span` up to the first region."""
        return Span(self.start, self.regions[0].start) if self.regions else self.local_span

    @property
    def span(self) -> Span:
        base = self.block.function.start
        return Span(base + self.start, base + self.end)

    def ancestors(self) -> Iterator[Op]:
        """The ops that hold this one, innermost first, up to and including its function."""
        op = self
        while not isinstance(op, Function):
            op = op.parent
            yield op

    def walk(self) -> Iterator[Op]:
        """Every op nested in this one, in the order of the text."""
        pending = [iter(block.ops) for block in reversed(list(self.blocks()))]
        while pending:
            for op in pending[-1]:
                yield op
                if op.regions:
                    pending += [iter(block.ops) for block in reversed(list(op.blocks()))]
                    break
            else:
                pending.pop()

    def blocks(self) -> Iterator[Block]:
        """The blocks of this op's own regions."""
        for region in self.regions:
            yield from region.blocks

    def __repr__(self) -> str:
        return f"<{self.name} at {self.start}>"


class Block:
    """`name` is what a branch to it writes. `start` and `end` cover the label, and are equal without one."""

    __slots__ = ("arguments", "end", "function", "name", "ops", "region", "start")

    def __init__(self, name: str, region: Region, start: int, end: int) -> None:
        self.name = name
        self.region = region
        self.function: Function = region.function
        self.arguments: list[Value] = []
        self.ops: list[Op] = []
        self.start = start
        self.end = end

    @property
    def span(self) -> Span:
        base = self.function.start
        return Span(base + self.start, base + self.end)

    def __repr__(self) -> str:
        return self.name or "<entry>"


class Region:
    """`start` and `end` cover what lies between the braces. There is at least one block."""

    __slots__ = ("blocks", "end", "function", "op", "start")

    def __init__(self, op: Op, start: int, end: int) -> None:
        self.op = op
        self.function: Function = op if isinstance(op, Function) else op.block.function
        self.blocks: list[Block] = []
        self.start = start
        self.end = end


class Function(Op):
    """The unit of lowering, analysis and caching. It outlives edits that neither touch it nor what it uses.

    `start` and `end` are offsets in the current file. `findings` are those of lowering and verifying, and
    count from `start`. A declaration has no region. What lies outside all functions belongs to a module's
    `root`, a function that starts at 0.
    """

    __slots__ = ("_analyses", "findings", "semantics", "symbol")

    def __init__(self, form: Form, symbol: str, semantics: Semantics, start: int, end: int) -> None:
        # `block` is set when the function is placed in a module.
        self.form = form
        self.operands = []
        self.results = self.labels = self.regions = ()
        self.start = start
        self.end = end
        self.symbol = symbol
        """The name for `--function`, without sigils: `main`, `Mul::compute`."""
        self.semantics = semantics
        self.findings: list[Finding] = []
        self._analyses: dict[Callable[[Function], Any], Any] = {}

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def arguments(self) -> Sequence[Value]:
        return self.regions[0].blocks[0].arguments if self.regions else ()

    @property
    def has_body(self) -> bool:
        return bool(self.regions)

    @property
    def revision(self) -> object:
        """Differs after each time that it has had to be lowered anew. Only for a function with a body."""
        return self.regions[0]

    @property
    def has_errors(self) -> bool:
        return any(finding.is_invalidity for finding in self.findings)

    @property
    def flow(self) -> FlowGraph:
        return self.analysis(_flow_of)

    def analysis(self, compute: Callable[[Function], T]) -> T:
        """`compute(self)`, computed once. The result must hold no offsets in the file, and no lines."""
        if compute not in self._analyses:
            self._analyses[compute] = compute(self)
        result: T = self._analyses[compute]
        return result

    def forget_analyses(self) -> None:
        self._analyses.clear()


def _flow_of(function: Function) -> FlowGraph:
    return function.semantics.flow(function)


def users(function: Function) -> dict[Value, list[Op]]:
    """The ops that use each value, once per operand. Ask through `function.analysis(users)`."""
    found: dict[Value, list[Op]] = {}
    for op in function.walk():
        for operand in op.operands:
            if operand in found:
                found[operand].append(op)
            else:
                found[operand] = [op]
    return found

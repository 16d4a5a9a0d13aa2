"""Incremental lowering: what one version of a file hands on to the next, so that it is not read again."""

from bisect import bisect_right
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op
from irlens.llzk.form import LlzkForm
from irlens.llzk.symbols import Symbol
from irlens.syntax.text import Span
from irlens.workspace.cache import Question

Place = tuple[int, int, tuple[str, ...]]
"""A function's chunk, epoch and path."""

_MAX_SPARE_OPS = 48
"""An edit to one of a group has all of them read again."""


class LoweredBody(NamedTuple):
    function: Function
    text: bytes
    lookups: dict[Question, Any]
    """While they hold, the same text is read as the same form."""

    def spare_ops(self) -> dict[bytes, "SpareOps"]:
        """By the text of their first. The function is of no use once they are taken."""
        ops, text = list(self.function.walk()), self.text
        plain = {
            f for f in {op.form for op in ops} if isinstance(f, LlzkForm) and f.is_plain and not f.braces
        }
        afters = (bisect_right(ops, f.span.start, key=lambda op: op.start) for f in self.function.findings)
        faulty = {ops[after - 1] for after in afters if after}
        groups: list[list[Op]] = []
        block = None
        for op in ops:
            if op.form not in plain or op in faulty:
                block = None
            elif op.block is block and len(groups[-1]) < _MAX_SPARE_OPS:
                groups[-1].append(op)
            else:
                groups.append([op])
                block = op.block
        return {text[g[0].start : g[0].end]: SpareOps(text[g[0].start : g[-1].end], g) for g in groups}


class SpareOps(NamedTuple):
    """Plain ops that follow each other and had no finding."""

    text: bytes
    ops: list[Op]


class Run:
    """Members, or aliases of locations, that follow each other. A file may have tens of thousands."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.text = b""
        self.count = 0
        """Of its statements."""
        self.lookups: dict[Question, Any] = {}
        self.members: dict[str, Symbol] = {}
        self.locations: dict[str, Span] = {}
        """They count from `start`."""
        self.location_uses: list[tuple[str, Op | Block]] = []


Runs = dict[tuple[Place, bytes], Run]
"""Those without a finding, by their table's place and the text of their first statement."""

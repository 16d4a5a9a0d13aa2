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


class LoweredBody(NamedTuple):
    function: Function
    text: bytes
    lookups: dict[Question, Any]
    """While they hold, the same text is read as the same form."""

    def spare_ops(self) -> dict[bytes, Op]:
        """By their text, the plain ops that had no finding. The function is of no use once they are taken."""
        ops, text = list(self.function.walk()), self.text
        plain = {
            f for f in {op.form for op in ops} if isinstance(f, LlzkForm) and f.is_plain and not f.braces
        }
        spare = {text[op.start : op.end]: op for op in ops if op.form in plain}
        for finding in self.function.findings:
            if after := bisect_right(ops, finding.span.start, key=lambda op: op.start):
                spare.pop(text[ops[after - 1].start : ops[after - 1].end], None)
        return spare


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

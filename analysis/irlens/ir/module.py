"""The module: one version of a file, lowered."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.findings import Finding
from irlens.ir.flow import Node
from irlens.ir.form import REGION, Role
from irlens.ir.spelling import Spelling
from irlens.process_pool import MIN_BYTES_TO_SHARE, parallel_map
from irlens.syntax.source import Source
from irlens.syntax.text import Span, byte_length

if TYPE_CHECKING:
    from irlens.ir.source_names import SourceNames

R = TypeVar("R")


class Occurrence(NamedTuple):
    """A name of a value or block in the file."""

    span: Span
    target: Value | Block
    is_definition: bool


class DebugLocation(NamedTuple):
    """A place in the source program, as the IR spells it. Both numbers count from 1; 0 is unknown."""

    file: str
    line: int
    column: int
    folder: str = ""


class Module(ABC):
    """Declarations are read at once, and a function's body when it is first asked for.

    Functions are handed on from one version to the next, so a module is of no use once its file is edited.
    """

    def __init__(self, source: Source, root: Function, spelling: Spelling) -> None:
        self.source = source
        self.root = root
        """Holds the file's top-level ops."""
        self.spelling = spelling
        self.declared: list[Function] = []
        """The functions in the order of the text. Only their symbols and spans count before `load`."""
        self.findings_from_elsewhere: dict[Function, list[Finding]] = {}
        """Of the root and the functions that another process has verified, so that `findings` need not."""

    @abstractmethod
    def load(self, function: Function) -> Function:
        """Lowers and verifies one of `declared`, unless that is done, and returns it."""

    @abstractmethod
    def source_names(self, function: Function) -> SourceNames:
        """What is looked up through it counts as a dependency of the function, so answers may be cached."""

    @abstractmethod
    def location_of(self, op: Op) -> DebugLocation | None: ...

    def location_at(self, offset: int) -> DebugLocation | None:
        """That of the op at `offset`."""
        op = self.op_at(offset)
        return self.location_of(op) if op else None

    @abstractmethod
    def location_written_at(self, offset: int) -> DebugLocation | None:
        """What the `!dbg` or `loc(...)` at `offset` says."""

    def drop_bodies(self, forget: Callable[[Function], None]) -> None:  # noqa: B027
        """May drop the ops of functions to bound memory, to make them again when they are asked for.

        `forget` is then called to drop a function's analyses.
        """

    @cached_property
    def functions(self) -> list[Function]:
        return [self.load(function) for function in self.declared]

    @cached_property
    def findings(self) -> list[Finding]:
        """What is wrong with the file's syntax, names and types."""
        return sorted(self._collect_findings(), key=lambda finding: finding.span)

    def _collect_findings(self) -> list[Finding]:
        outer = self.findings_from_elsewhere.get(self.root)
        found = [*(self._top_level_findings() if outer is None else outer)]
        for function in self.declared:
            known = self.findings_from_elsewhere.get(function)
            found += (
                f.shifted(function.start) for f in (self.load(function).findings if known is None else known)
            )
        return found

    @property
    def has_top_level_errors(self) -> bool:
        return any(finding.is_invalidity for finding in self._top_level_findings())

    def _top_level_findings(self) -> list[Finding]:
        """Those outside every function."""
        return self.root.findings

    def map_functions(
        self, work: Callable[[Function], R], functions: Sequence[Function], processes: int
    ) -> list[R]:
        """`work` of `root` or some of `declared`, each loaded. In a large file, processes share them."""
        if processes == 1 or len(self.source.data) < MIN_BYTES_TO_SHARE:
            return [work(self.load(function)) for function in functions]

        def run(function: Function) -> tuple[list[Finding], R | None]:
            if function is self.root:
                return self._top_level_findings(), work(function) if function in functions else None
            return self.load(function).findings, work(function)

        # With debug info, verifying the top level is among the longest tasks.
        largest_first = sorted(dict.fromkeys([self.root, *functions]), key=lambda f: f.start - f.end)
        done = dict(zip(largest_first, parallel_map(run, largest_first, processes), strict=True))
        self.findings_from_elsewhere |= {function: findings for function, (findings, _) in done.items()}
        return [cast(R, done[function][1]) for function in functions]

    def function_at(self, offset: int) -> Function | None:
        function = self.declared_at(offset)
        return function and self.load(function)

    def declared_at(self, offset: int) -> Function | None:
        """`function_at` without loading it, which another process may have done."""
        index = bisect_right(self.declared, offset, key=lambda function: function.start) - 1
        return self.declared[index] if index >= 0 and offset <= self.declared[index].end else None

    def op_at(self, offset: int) -> Op | None:
        """The innermost op whose text touches `offset`."""
        function = self.function_at(offset)
        found: Op | None = function
        offset -= function.start if function else 0
        while True:
            blocks = [block for block in (found or self.root).blocks() if block.start <= offset]
            ops = blocks[-1].ops if blocks else []
            index = bisect_right(ops, offset, key=lambda op: op.start) - 1
            if index < 0 or offset > ops[index].end:
                return found
            found = ops[index]

    def line(self, op: Op) -> int:
        """The line on which an op starts, as the editor shows it."""
        return self.source.lines.line_of(op.span.start) + 1

    def node_name(self, node: Node) -> str:
        return f"%loop.{self.line(node.loop_op)}" if node.loop_op else node.name

    @staticmethod
    def own_spans(op: Op) -> list[Span]:
        """The op's text before, between and after its regions, braces included."""
        start, end = op.span
        spans = []
        for region in op.regions:
            spans.append(Span(start, region.function.start + region.start))
            start = region.function.start + region.end
        return [*spans, Span(start, end)]

    def own_text(self, op: Op) -> str:
        """The op's text with each region written `{...}`."""
        if not op.regions:
            return self.source.text(*op.span)
        return REGION[1:-1].join(self.source.text(*span) for span in self.own_spans(op))

    def hole_spans(self, op: Op) -> list[Span]:
        """Where in the file each of `op.form.holes` is."""
        spans = []
        for start, end in self.own_spans(op):
            for index, piece in enumerate(self.spelling.split(self.source.text(start, end))):
                if index % 2:
                    spans.append(Span(start, start + byte_length(piece)))
                start += byte_length(piece)
        return spans

    def own_occurrences(self, op: Op) -> Iterator[Occurrence]:
        """The local names in an op's own text."""
        for hole, span in zip(op.form.holes, self.hole_spans(op), strict=False):
            if target := hole.content(op):
                yield Occurrence(span, target, hole.role not in (Role.OPERAND, Role.LABEL))

    def occurrences(self, op: Op) -> Iterator[Occurrence]:
        """The local names in an op's own text and in the labels of its own blocks."""
        yield from self.own_occurrences(op)
        for block in op.blocks():
            for span, target in self.spelling.label_names(block):
                yield Occurrence(span, target, True)

"""The cursor: an offset in a document, with the function, op and name that are there."""

from bisect import bisect_right
from collections.abc import Iterator
from copy import copy
from functools import cached_property

from irlens.flow.ssa_view import ssa_view
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.module import Module, Occurrence
from irlens.workspace.document import Document


class Cursor:
    """Valid until the document is edited."""

    def __init__(self, document: Document, offset: int) -> None:
        self.document = document
        self.offset = offset
        self.module: Module = document.module
        self.function: Function | None = self.module.function_at(offset)
        self.op: Op | None = self.module.op_at(offset)
        """The innermost op around the cursor. On a signature or a block's label, the op that holds it."""

    @cached_property
    def occurrence(self) -> Occurrence | None:
        """The name of a value or block under the cursor."""
        touched = [found for found in self._names() if found.span.touches(self.offset)]
        return touched[-1] if touched else None

    def _names(self) -> Iterator[Occurrence]:
        """Those that may be under the cursor; a function may have thousands of labels."""
        if self.op:
            yield from self.module.own_occurrences(self.op)
            for region in self.op.regions:
                after = bisect_right(
                    region.blocks, self.offset - region.function.start, key=lambda b: b.start
                )
                for block in region.blocks[max(0, after - 1) : after]:
                    yield from (Occurrence(*name, True) for name in self.module.spelling.label_names(block))

    @cached_property
    def value(self) -> Value | None:
        """The value whose name is under the cursor, at its definition or at a use."""
        target = self.occurrence and self.occurrence.target
        return target if isinstance(target, Value) else None

    @cached_property
    def block(self) -> Block | None:
        """The block whose name is under the cursor."""
        target = self.occurrence and self.occurrence.target
        return target if isinstance(target, Block) else None

    @cached_property
    def subject(self) -> Op | None:
        """The op that the user is asking about: the one that defines `value`, or else the one pointed at."""
        if self.occurrence:
            owner = self.value and self.value.owner
            return owner if isinstance(owner, Op) else None
        if self.op and any(span.touches(self.offset) for span in self.module.own_spans(self.op)):
            return self.op
        return None

    @cached_property
    def in_ssa_view(self) -> "Cursor":
        """The same place in the function's SSA view. A promoted load or store is no `subject` there."""
        cursor = copy(self)
        if self.function:
            view = self.function.analysis(ssa_view)
            cursor.function, cursor.op = view.function, self.op and view.op(self.op)
            cursor.value, cursor.block = (
                self.value and view.copy_of(self.value),
                self.block and view.copy_of(self.block),
            )
            cursor.subject = self.subject and view.op(self.subject)
        return cursor

    @property
    def result(self) -> Value | None:
        """The value under the cursor, or else the one result of the op pointed at."""
        results = self.subject.results if self.subject else ()
        return self.value or (results[0] if len(results) == 1 else None)

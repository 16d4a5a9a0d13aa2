"""A place in a document, and what is there."""

from functools import cached_property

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
        if self.op is None:
            return None
        touched = [found for found in self.module.occurrences(self.op) if found.span.touches(self.offset)]
        return touched[-1] if touched else None

    @property
    def value(self) -> Value | None:
        """The value whose name is under the cursor, at its definition or at a use."""
        target = self.occurrence and self.occurrence.target
        return target if isinstance(target, Value) else None

    @property
    def block(self) -> Block | None:
        """The block whose name is under the cursor."""
        target = self.occurrence and self.occurrence.target
        return target if isinstance(target, Block) else None

    @property
    def subject(self) -> Op | None:
        """The op that the user is asking about: the one that defines `value`, or else the one pointed at."""
        if self.occurrence:
            owner = self.value and self.value.owner
            return owner if isinstance(owner, Op) else None
        if self.op and any(span.touches(self.offset) for span in self.module.own_spans(self.op)):
            return self.op
        return None

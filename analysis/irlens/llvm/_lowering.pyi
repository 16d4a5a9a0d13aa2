from collections.abc import Callable
from typing import Protocol

from irlens.ir.core import Block, Op
from irlens.llvm.forms import LLVMForm
from irlens.llvm.local_symbols import LocalSymbols

class _State(Protocol):
    names: LocalSymbols
    open_block: Block | None
    unbound: dict[Op, list[str]]
    def begin_unlabelled_block(self, first: LLVMForm) -> Block: ...

def add_op(state: _State, form: LLVMForm, pieces: list[str], start: int, end: int, /) -> None:
    """Appends an op to the open block, binds the operands that are known, and defines its result."""

def add_lines(
    state: _State,
    text: bytes,
    offset: int,
    type_names: frozenset[str],
    forms: dict[str, LLVMForm],
    shapes: dict[str, None],
    nodes: set[str],
    read_other: Callable[[str, int, int], object],
    /,
) -> None:
    """`add_op` for each line whose `shape_of` is among `forms`. `text` is ASCII and starts at `offset`.

    Those shapes join `shapes`, and the names of metadata join `nodes`. Any other line that is not empty goes
    to `read_other`, with its shape, its start behind the margin, and its end.
    """

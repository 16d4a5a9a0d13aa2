"""For a pod, an array or an alloca: which of its parts have been written at this point."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from irlens.flow.budget import OutOfBudgetError
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import bullets, code, escape
from irlens.ir.core import Type
from irlens.ir.meaning import Semantics

if TYPE_CHECKING:
    from irlens.flow.initialisation.state import Part

_MAX_ROWS = 16
_WORDS = {
    "UNWRITTEN": "not written",
    "WRITTEN": "written",
    "MIXED": "written on some paths or in some iterations",
    "UNKNOWN": "may be written",
}


def describe(cursor: Cursor) -> str | None:
    from irlens.flow.initialisation.state import state_at

    function, value, op = cursor.function, cursor.value, cursor.op
    if not (function and value and op):
        return None
    try:
        found = state_at(function, value, op)
    except OutOfBudgetError as error:
        return escape(f"What is written here was not worked out, because {error}.")
    if found is None:
        return None
    (allocation, parts), semantics = found, function.semantics
    name = value.name if semantics.cell_name == "leaf" else allocation.value.name
    rows = [
        f"{cells}: {_WORDS[part.state.name]}{'' if part.number is None else f', holds {part.number}'}"
        for part in parts
        for cells in _names(name, allocation.type, part, parts[-1].end, semantics)
    ]
    more = [f"and {len(rows) - _MAX_ROWS:,} more"] if len(rows) > _MAX_ROWS else []
    return f"{'Here' if op.regions else 'After this op'}:\n\n{bullets(rows[:_MAX_ROWS] + more)}"


def _names(name: str, type: Type, part: Part, size: int, semantics: Semantics) -> Iterator[str]:
    start, end = part[:2]
    if semantics.cell_name != "leaf":
        path = semantics.part_name(type, start, end - start)
        yield code(name) if end - start == size else f"bytes {start} to {end - 1}, in {code(name + path)}"
    elif size <= _MAX_ROWS or end - start == 1:
        yield from (code(name + semantics.part_name(type, cell, 1)) for cell in range(start, end))
    else:
        yield " to ".join(code(name + semantics.part_name(type, cell, 1)) for cell in (start, end - 1))


SECTION = Section(30, describe, is_deep=True)

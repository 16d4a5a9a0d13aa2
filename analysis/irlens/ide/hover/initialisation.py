"""Hover on a pod or an array: which of its leaves are initialised at this point."""

from irlens.flow.budget import OutOfBudgetError
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import bullets, code, escape

_MAX_ROWS = 16
_MAX_RUN_LISTED_LENGTH = 3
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
    type, parts = found

    def leaf(cell: int) -> str:
        return code(value.name + function.semantics.part_name(type, cell, 1))

    rows = []
    for start, end, state, number in parts:
        words = _WORDS[state.name] + ("" if number is None else f", holds {number}")
        if end - start <= _MAX_RUN_LISTED_LENGTH:
            rows += [f"{leaf(cell)}: {words}" for cell in range(start, end)]
        else:
            rows.append(f"{leaf(start)} to {leaf(end - 1)}: {words}")
    more = [f"and {len(rows) - _MAX_ROWS:,} more"] if len(rows) > _MAX_ROWS else []
    return f"{'Here' if op.regions else 'After this op'}:\n\n{bullets(rows[:_MAX_ROWS] + more)}"


SECTION = Section(30, describe, is_deep=True)

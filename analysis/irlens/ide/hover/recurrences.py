"""Hover on a value: its scalar evolution, as its value in iteration k."""

from irlens.flow.loops import loops
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.scev_text import describe_value


def describe(cursor: Cursor) -> str | None:
    function, value = cursor.function, cursor.result
    if function is None or value is None or function.semantics.domain(value.type) is None:
        return None
    if not function.analysis(loops).loops:
        return None
    return describe_value(cursor.module, function, value)


SECTION = Section(50, describe, is_deep=True)

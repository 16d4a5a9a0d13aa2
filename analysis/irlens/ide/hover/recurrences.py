"""Hover on a value: its scalar evolution, as its value in iteration k."""

from itertools import takewhile

from irlens.flow.loops import loops
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.scev_text import describe_value


def describe(cursor: Cursor) -> str | None:
    function, value = cursor.function, cursor.result
    if function is None or value is None or function.semantics.domain(value.type) is None:
        return None
    # What comes before every loop owes nothing to one, and is not worth the wait for all their counts.
    first, node = function.analysis(loops).loops[:1], function.flow.defining_node(value)
    if not (first and node) or node in takewhile(
        lambda n: n is not first[0].header, function.flow.reverse_postorder
    ):
        return None
    return describe_value(cursor.module, function, value)


SECTION = Section(50, describe, is_deep=True)

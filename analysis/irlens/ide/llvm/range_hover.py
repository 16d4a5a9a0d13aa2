"""Hover on an integer: the range that it is known to lie in. A recurrence's hover has its own."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code
from irlens.ide.scev_text import Definition
from irlens.llvm.types import IntType


def describe(cursor: Cursor) -> str | None:
    function, value = cursor.function, cursor.result
    if not (function and value and isinstance(value.type, IntType)) or function.has_errors:
        return None
    if value.type.bits == 1 or function.semantics.domain(value.type) is None:
        return None
    definition = Definition.of(function, value)
    expr = definition.evolution.of(definition.value)
    bounds = None if expr.loops else definition.range(expr)
    return bounds and f"The range of {code(value.name)}: {bounds}"


SECTION = Section(51, describe, is_deep=True)

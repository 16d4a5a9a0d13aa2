"""What a value is in iteration k."""

from irlens.flow.loops import loops
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.scev_text import describe_value
from irlens.scev import scalar_evolution


def describe(cursor: Cursor) -> str | None:
    function, subject = cursor.function, cursor.subject
    value = cursor.value or (subject.results[0] if subject and len(subject.results) == 1 else None)
    if function is None or value is None or function.semantics.domain(value.type) is None:
        return None
    if not function.analysis(loops).loops:
        return None
    return describe_value(cursor.module, function.analysis(scalar_evolution), value)


SECTION = Section(50, describe, is_deep=True)

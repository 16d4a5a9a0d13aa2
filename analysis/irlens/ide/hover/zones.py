"""What memory holds: on a read, on a write, on an array and on a phi."""

from collections.abc import Hashable

from irlens import scev
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.loops import loops
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import escape, line_link
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Copy, Fill, Load, Store
from irlens.ir.semantics import DomainKind
from irlens.poly import NotModelledError, require_isl
from irlens.workspace.document import Document


def describe(cursor: Cursor) -> str | None:
    function, op, value = cursor.function, cursor.subject, cursor.value
    if function is None or function.has_errors:
        return None
    access = op if op and _accesses_memory(op, function) else None
    array = value if value and _names_storage(value, function) else None
    phi = value if value and not array and _is_plain_merge(value, function) else None
    # Without loops, the state that another section shows at a use says it all.
    if cursor.occurrence and not cursor.occurrence.is_definition and not function.analysis(loops).loops:
        array = None
    if not (access or array or phi):
        return None
    document, told = cursor.document, function.analysis(_told)
    # The text holds links, so it is good only while the function stays on its line.
    key = access, array, phi, document.path, cursor.module.line(function), document.settings.budgets
    if key not in told:
        told[key] = _describe(document, function, access, array, phi)
    return told[key]


def _told(function: Function) -> dict[Hashable, str | None]:
    return {}


def _describe(
    document: Document, function: Function, access: Op | None, array: Value | None, phi: Value | None
) -> str | None:
    try:
        require_isl()
        from irlens.ide.zone_text import describe_zones

        return describe_zones(document, function, access, array, phi)
    except NotModelledError as error:
        place = f"at {line_link(document, error.op.span.start)}, " if error.op else ""
        return f"No zones are known here, because {place}{escape(str(error))}."


def _accesses_memory(op: Op, function: Function) -> bool:
    effects = function.semantics.effects(op) if op in function.flow.node_of else ()
    return any(isinstance(e, Load | Store | Copy) or (isinstance(e, Fill) and e.value) for e in effects)


def _names_storage(value: Value, function: Function) -> bool:
    if function.semantics.parts(value.type) is not None:
        return True
    domain = function.semantics.domain(value.type)
    is_pointer = domain is not None and domain.kind is DomainKind.POINTER
    return is_pointer and function.analysis(AliasAnalysis).underlying_objects(value) == (value,)


def _is_plain_merge(value: Value, function: Function) -> bool:
    """Of a recurrence, the closed form says more."""
    if value not in function.flow.merges:
        return False
    return not isinstance(function.analysis(scev.scalar_evolution).of(value), scev.Recurrence)


SECTION = Section(40, describe, is_deep=True)

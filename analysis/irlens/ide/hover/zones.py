"""Hover with zones, which say what memory holds: on a read, a write, an array or a phi."""

from collections.abc import Hashable

from irlens import scev
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.loops import loops
from irlens.flow.ssa_view import ssa_view
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, escape, line_link
from irlens.ide.scev_text import geometric
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Copy, Fill, Load, Store
from irlens.ir.semantics import DomainKind
from irlens.poly import NotModelledError, require_isl
from irlens.workspace.document import Document


def describe(cursor: Cursor) -> str | None:
    promoted = cursor.result if cursor.subject and not cursor.in_ssa_view.subject else None
    function, op, value = cursor.in_ssa_view.function, cursor.in_ssa_view.subject, cursor.in_ssa_view.value
    if cursor.function is None or function is None or function.has_errors:
        return None
    if promoted:
        value = cursor.function.analysis(ssa_view).value(promoted)
        if value not in function.flow.merges:
            return (
                None if value.name == promoted.name else f"{code(promoted.name)} is {code(value.name)} here."
            )
    access = op if op and _accesses_memory(op, function) else None
    array = value if value and _names_storage(value, function) else None
    phi = _plain_merge(value, function) if value and not array else None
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


def _plain_merge(value: Value, function: Function) -> Value | None:
    """The merge of several values that `value` is, unless a closed form says more."""
    merges = function.flow.merges
    for _ in merges:
        if value not in merges or len(merges[value][1].incoming) != 1:
            break
        value = merges[value][1].incoming[0]
    if value not in merges:
        return None
    evolution = function.analysis(scev.scalar_evolution)
    return None if isinstance(evolution.of(value), scev.Recurrence) or geometric(evolution, value) else value


SECTION = Section(40, describe, is_deep=True)

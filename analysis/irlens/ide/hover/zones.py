"""Hover with zones, which say what memory holds: on a read, a write, an array or a phi."""

from collections.abc import Hashable

from irlens import scev
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.dominators import dominators
from irlens.flow.loops import loops
from irlens.flow.ssa_view import in_ssa_view, ssa_view
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, escape, line_link
from irlens.ide.scev_text import geometric
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Copy, Fill, Load, Store
from irlens.ir.semantics import DomainKind
from irlens.poly import NotModelledError, require_isl


def describe(cursor: Cursor) -> str | None:
    seen = cursor.in_ssa_view
    function, op, value = seen.function, seen.subject, seen.value
    if function is None or function.has_errors:
        return None
    if cursor.subject and not op and not cursor.subject.results:  # a promoted store
        op = in_ssa_view(cursor.subject)
        function = op.block.function
    elif cursor.subject and not op:  # a promoted alloca or load
        value = _promoted(cursor)
        if value not in function.flow.merges:
            return _stored(cursor)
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
        try:
            require_isl()
            from irlens.ide.zone_text import describe_zones

            told[key] = describe_zones(document, function, access, array, phi)
        except NotModelledError as error:
            place = f"at {line_link(document, error.op.span.start)}, " if error.op else ""
            return _stored(cursor) or f"No zones are known here, because {place}{escape(str(error))}."
    return told[key]


def _told(function: Function) -> dict[Hashable, str | None]:
    return {}


def _promoted(cursor: Cursor) -> Value | None:
    """What the SSA view has in place of the result under the cursor, if that is a promoted load's."""
    if cursor.function and cursor.result:
        view = cursor.function.analysis(ssa_view)
        if (value := view.value(cursor.result)) is not view.copy_of(cursor.result):
            return value
    return None


def _stored(cursor: Cursor) -> str | None:
    """The one value that a promoted load gives. This takes no isl, and so works in a function of any size."""
    function, value = cursor.in_ssa_view.function, _promoted(cursor)
    if not (function and value and cursor.result):
        return None
    for _ in function.flow.merges:
        if value not in function.flow.merges or not (taken := _only_incoming(value, function)):
            break
        value = taken
    if value in function.flow.merges:
        return None
    place = (
        f", from {line_link(cursor.document, value.owner.span.start)}" if isinstance(value.owner, Op) else ""
    )
    return f"{code(cursor.result.name)} is {code(value.name)}{place}."


def _only_incoming(value: Value, function: Function) -> Value | None:
    """What a merge takes, if the branch that leads to it always goes one way."""
    (node, merge), tree = function.flow.merges[value], function.analysis(dominators)
    fork = tree.parent.get(node)
    if not (fork and fork.branch and fork.branch.condition and fork.branch.cases == (1,)):
        return None
    evolution = function.analysis(scev.scalar_evolution)
    test = evolution.comparison(fork.branch.condition)
    for claim, skipped in zip((test, test.negated()) if test else (), fork.successors[::-1], strict=False):
        if evolution.proves(claim, fork):
            is_arm = skipped is not node and skipped.predecessors == [fork]
            live = {
                incoming
                for source, incoming in zip(node.predecessors, merge.incoming, strict=True)
                if not (tree.dominates(skipped, source) if is_arm else source is fork and skipped is node)
            }
            return live.pop() if len(live) == 1 else None
    return None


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

"""The hover on a constraint: the equation in terms of signals."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.llzk.constraint_expressions import spell_constraint
from irlens.ide.markdown import code
from irlens.ir.core import Op
from irlens.llzk.form import form_of
from irlens.llzk.module import module_of
from irlens.llzk.symbols import op_name_span


def constraint_at(cursor: Cursor) -> Op | None:
    op = cursor.op
    if not (op and op.name.startswith("constrain.") and form_of(op).is_sound):
        return None
    return op if op_name_span(cursor.module.source.data, op).touches(cursor.offset) else None


def describe(cursor: Cursor) -> str | None:
    op = constraint_at(cursor)
    return code(spell_constraint(module_of(cursor.document), op)) if op else None


SECTION = Section(5, describe)

"""Hover with a loop's trip count: on a structured loop, a header's name, or an exiting branch."""

from irlens.flow.loops import Loop, loops
from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.scev_text import describe_loop
from irlens.scev import scalar_evolution


def loop_at(cursor: Cursor) -> Loop | None:
    """In the SSA view."""
    if cursor.value or (cursor := cursor.in_ssa_view).function is None:
        return None
    for loop in reversed(cursor.function.analysis(loops).loops):
        header = loop.header
        if cursor.block is header.block and not header.loop_op:
            return loop
        if cursor.subject and any(node.branch and node.branch.op is cursor.subject for node, _ in loop.exits):
            return loop
    return None


def describe(cursor: Cursor) -> str | None:
    loop = loop_at(cursor)
    if loop is None:
        return None
    return describe_loop(cursor.module, loop.header.block.function.analysis(scalar_evolution), loop)


SECTION = Section(60, describe, is_deep=True)

"""Hover on an alloca: the partitions that SROA would make, or the use that keeps it in memory."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, escape, line_link, table

_MAX_ROWS = 16


def describe(cursor: Cursor) -> str | None:
    alloca = cursor.subject
    if alloca is None or alloca.name != "alloca" or cursor.function is None:
        return None
    from irlens.llvm.addresses import allocated_type
    from irlens.llvm.module import LLVMModule
    from irlens.passes.llvm.sroa.driver import refusal_of
    from irlens.passes.llvm.sroa.promotability import promotability

    if not isinstance(cursor.module, LLVMModule) or refusal_of(cursor.function):
        return None
    name = alloca.results[0].name
    partitions, obstacle = next(promotability([alloca], cursor.module))
    if obstacle:
        place = line_link(cursor.document, obstacle.op.span.start)
        return f"{code(name)} stays in memory: {escape(obstacle.reason)}, at {place}"
    if not partitions:
        return f"{code(name)} can be removed: nothing reads what is written to it"
    type, part_name = allocated_type(alloca) or alloca.results[0].type, cursor.function.semantics.part_name
    rows = [
        (
            f"{partition.begin}–{partition.end - 1}",
            code(name + part_name(type, partition.begin, partition.size)),
            code(partition.type) if partition.type else f"memory: {escape(partition.pin)}",
        )
        for partition in partitions[:_MAX_ROWS]
    ]
    more = f"\n\nand {len(partitions) - _MAX_ROWS} more" if len(partitions) > _MAX_ROWS else ""
    return f"{code(name)} can be scalarized\n\n{table(('Bytes', 'Part', 'Becomes'), rows)}{more}"


SECTION = Section(30, describe, is_deep=True)

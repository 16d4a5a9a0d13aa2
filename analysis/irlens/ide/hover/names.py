"""Hover on a name: a value's type, a block's predecessors, or a symbol's declaration."""

from irlens.ide import local_names
from irlens.ide.cursor import Cursor
from irlens.ide.demangle import demangled
from irlens.ide.hover import Section
from irlens.ide.markdown import code, code_block, escape, line_link, shortened
from irlens.ide.navigator import Navigator, navigator
from irlens.ide.symbols import Kind, Mention, bare
from irlens.ir.core import UNKNOWN, Block, Op, Value

_MAX_LISTED = 8


def describe(cursor: Cursor) -> str | None:
    language = navigator(cursor.document)
    if cursor.value:
        return _value(language, cursor, cursor.value)
    if cursor.block:
        return _block(cursor, cursor.block)
    mention = language.mention_at(cursor.offset)
    return mention and _symbol(language, mention)


def _value(language: Navigator, cursor: Cursor, value: Value) -> str | None:
    owner = value.owner
    if owner is None:
        return None
    typed = value.name
    if value.type is not UNKNOWN:
        typed += f": {language.spell_type(value.type, cursor.offset)}"
    heading = code_block(typed, cursor.document.language)
    function = cursor.function
    if (
        function
        and not function.has_errors
        and (source := cursor.module.source_names(function).describe(value))
    ):
        heading += f"\n\nIn the source: {code(source)}"
    if isinstance(owner, Block):
        return f"{heading}\n\n{_argument(cursor, value, owner)}"
    if owner is cursor.op:
        return heading
    line = line_link(cursor.document, owner.span.start)
    return f"{heading}\n\nDefined at {line}: {_first_line(cursor, owner)}"


def _argument(cursor: Cursor, value: Value, block: Block) -> str:
    op = block.region.op
    if local_names.kind_of(value) is Kind.ARGUMENT:
        holder = code(shortened(demangled(block.function.symbol) or f"@{block.function.symbol}"))
    elif block is not block.region.blocks[0]:
        holder = f"block {code(block.name)}"
    else:
        holder = f"the {code(op.name)} at {line_link(cursor.document, op.span.start)}"
    return f"Argument {block.arguments.index(value) + 1} of {holder}"


def _block(cursor: Cursor, block: Block) -> str:
    ends = (other.ops[-1] for other in block.region.blocks if other.ops)
    branches = [end for end in ends if end.form.spec.is_terminator and block in end.labels]
    heading = f"Block {code(block.name)} at {line_link(cursor.document, block.span.start)}"
    if not branches:
        return f"{heading}, {'the entry' if block is block.region.blocks[0] else 'to which nothing branches'}"
    listed = [
        f"{code(op.block.name)} ({line_link(cursor.document, op.span.start)})"
        for op in branches[:_MAX_LISTED]
    ]
    others = f" and {len(branches) - _MAX_LISTED} more" if len(branches) > _MAX_LISTED else ""
    return f"{heading}, reached from {', '.join(listed)}{others}"


def _symbol(language: Navigator, mention: Mention) -> str:
    parts = [code_block(language.describe(mention), language.document.language)]
    if source_name := demangled(bare(mention.symbol.name)):
        parts.append(f"In the source: {code(shortened(source_name, 1000))}")
    if mention.symbol.home and mention.symbol.home != language.document.path:
        parts.append(f"Defined in {escape(mention.symbol.home.name)}")
    return "\n\n".join(parts)


def _first_line(cursor: Cursor, op: Op) -> str:
    end = min(op.span.end, cursor.document.source.lines.line_around(op.span.start).end)
    return code(shortened(cursor.document.source.text(op.span.start, end), 120))


SECTION = Section(10, describe)

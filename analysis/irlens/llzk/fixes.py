"""Edits that store a changed aggregate back. Their offsets are in the file."""

from collections.abc import Sequence
from itertools import count

from irlens.ir.core import Block, Op, Value
from irlens.ir.memory import Move
from irlens.ir.module import Module
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import LlzkModule
from irlens.llzk.types import PodType, StructType
from irlens.syntax.text import Edit, newline_of


def store_back(module: Module, write: Op, moves: Sequence[Move], new_names: set[str]) -> Edit | None:
    """After `write`, stores each part in its container. None if that cannot be written at this place.

    `new_names` are those that other edits define, and gains those of this one.
    """
    lines = []
    for part, (container, steps, _), _, _ in moves:
        subscripts = [step.subscript for step in steps if isinstance(step.subscript, Value)]
        if not all(_is_visible(value, write) for value in (part, container, *subscripts)):
            return None
        if isinstance(container.type, PodType | StructType):
            if isinstance(container.type, StructType) and write.block.function.symbol.endswith("::constrain"):
                return None
            name = "pod.write" if isinstance(container.type, PodType) else "struct.writem"
            keys = [spell_symbol(step.record or "") for step in steps]
        else:
            name, keys = "array.write", [subscript.name for subscript in subscripts]
            for step in steps[len(keys) :]:  # the elements of `array.new` have no index values
                keys.append(_unused_name(module, f"%at{module.line(write)}", new_names))
                lines.append(f"{keys[-1]} = arith.constant {step.subscript} : index")
        types = ", ".join(_type_of(module, write, value) for value in (container, part))
        lines.append(f"{name} {container.name}[{', '.join(keys)}] = {part.name} : {types}")
    return _after(module, write, lines)


def _type_of(module: Module, op: Op, value: Value) -> str:
    assert isinstance(module, LlzkModule)
    return module.view_at(op.span.start).spell(value.type)


def _is_visible(value: Value, user: Op) -> bool:
    """For a value that is defined on every path to `user`."""
    home = value.owner if isinstance(value.owner, Block | None) else value.owner.block
    while home and value.name and user is not user.block.function:
        if user.block.region is home.region:
            return True
        user = user.parent
        if user is home.function:
            break
    return False


def _unused_name(module: Module, stem: str, new_names: set[str]) -> str:
    names = (f"{stem}_{number}" for number in count())
    name = next(each for each in names if each not in new_names and each.encode() not in module.source.data)
    new_names.add(name)
    return name


def _after(module: Module, op: Op, lines: list[str]) -> Edit:
    """New lines with the op's indent, which leave a comment on its line where it is."""
    source, (start, end) = module.source, op.span
    first_line = source.text(*source.lines.line_around(start))
    indent = first_line[: len(first_line) - len(first_line.lstrip())]
    line_end = source.lines.line_around(end).end
    if source.text(end, line_end).strip()[:2] in ("", "//"):
        end = line_end
    return Edit(end, end, "".join(newline_of(source.data) + indent + line for line in lines))

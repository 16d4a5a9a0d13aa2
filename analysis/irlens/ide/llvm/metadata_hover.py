"""Hover on attached metadata: `!tbaa`, `!range`, `!prof` and `!llvm.loop` in words, and inlining chains."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.llvm.line_tokens import tokens_at
from irlens.ide.markdown import bullets, code
from irlens.ir.core import Constant, Op
from irlens.llvm import debug_info
from irlens.llvm.constants import IntConstant
from irlens.llvm.metadata import Metadata, Reference, is_node, number_in
from irlens.llvm.metadata_lookup import UnreadNodeError, operands_of
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import canonical, is_hole
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.tables.metadata import LOOP_PROPERTIES
from irlens.llvm.verifier.tbaa import access_tag, check_access_tag, has_sizes
from irlens.llvm.verifier.violation import ViolationError

_MAX_LISTED = 20


def describe(cursor: Cursor) -> str | None:
    line, module = tokens_at(cursor), cursor.module
    if line is None or line.text()[0] != "!" or not isinstance(module, LLVMModule):
        return None
    kind, name = (line.text(-1), line.text()) if is_hole(line.text()) else (line.text(), line.text(1))
    if name[:1] != "!" or not is_hole(name):
        return None
    with suppress(UnreadNodeError, ViolationError):
        explain = _EXPLANATIONS.get(kind, _inlining_chain)
        return bullets(list(explain(module.scope, Reference(canonical(name)), cursor.op))[:_MAX_LISTED])
    return None


def _tbaa(symbols: SymbolTable, node: Reference, op: Op | None) -> Iterator[str]:
    check_access_tag(symbols, node)
    base, access, offset, *rest = access_tag(symbols, node)
    names = list(_ancestors(symbols, access))
    inside = f" at offset {number_in(offset)} of {next(_ancestors(symbols, base))}" if base != access else ""
    yield f"accesses {names[0]}{inside}"
    if wider := names[1:-1]:
        yield f"may overlap accesses of {names[0]}, of its subtypes, and of {' and '.join(wider)}"
    if [number_in(flag) for flag in rest[has_sizes(operands_of(symbols, access)) :]] == [1]:
        yield "the memory is constant"


def _ancestors(symbols: SymbolTable, type: Metadata) -> Iterator[str]:
    """The names of a type, of its parent, and so on up to the root."""
    for _ in range(_MAX_LISTED):
        parts = operands_of(symbols, type)
        yield code(next((part for part in parts if isinstance(part, str)), "?"))
        type = next(filter(is_node, parts), None)
        if type is None:
            return


def _range(symbols: SymbolTable, node: Reference, op: Op | None) -> Iterator[str]:
    bounds = [bound for bound in operands_of(symbols, node) if isinstance(bound, IntConstant)]
    for low, high in zip(bounds[::2], bounds[1::2], strict=False):
        if low.value < high.value or not high.value:
            yield f"from {low.value} to {(high.value - 1) % (1 << getattr(high.type, 'bits', 0))}"
        elif low.signed < high.signed:
            yield f"from {low.signed} to {high.signed - 1}"
        else:
            yield f"anything but {high.value} to {low.value - 1}"


def _profile(symbols: SymbolTable, node: Reference, op: Op | None) -> Iterator[str]:
    parts = operands_of(symbols, node)
    numbers = [part.value for part in parts if isinstance(part, IntConstant)]
    if parts[:1] == ("function_entry_count",) and numbers:
        yield f"the function was entered {numbers[0]:,} times"
    elif parts[:1] == ("branch_weights",) and len(numbers) == 1:
        yield f"the call ran {numbers[0]:,} times"
    elif parts[:1] == ("branch_weights",) and op and sum(numbers):
        ways = [block.name for block in op.labels] or ["true", "false"]
        yield from (
            f"{code(way)}: {weight / sum(numbers):.2%}" for way, weight in zip(ways, numbers, strict=False)
        )
        yield from ["from `llvm.expect`, not from a profile"] * ("expected" in parts)


def _loop(symbols: SymbolTable, node: Reference, op: Op | None) -> Iterator[str]:
    places = []
    for entry in operands_of(symbols, node):
        name, *values = operands_of(symbols, entry) or (None,)
        if isinstance(name, str):
            meaning = LOOP_PROPERTIES.get(name.removeprefix("llvm.loop."))
            written = ", ".join(value.name for value in values if isinstance(value, Constant | Reference))
            yield (f"the loop {meaning}" if meaning else code(name)) + f": {code(written)}" * bool(written)
        elif isinstance(entry, Reference) and entry != node:
            places.append(_place(symbols, entry))
    if any(places):
        yield f"in the source: {' to '.join(filter(None, places))}"


def _inlining_chain(symbols: SymbolTable, node: Reference, op: Op | None) -> Iterator[str]:
    chain = debug_info.inlining_chain(symbols, node.name)
    for index, (name, function) in enumerate(chain if chain[1:] else ()):
        where = _place(symbols, Reference(name))
        yield f"{'inlined into' if index else 'in'} {code(function or '?')}" + f" at {where}" * bool(where)


def _place(symbols: SymbolTable, node: Reference) -> str:
    found = debug_info.location(symbols, node.name)
    numbers = [str(number) for number in (found.line, found.column) if number] if found else []
    return code(":".join([found.file, *numbers])) if found else ""


_EXPLANATIONS: dict[str, Callable[[SymbolTable, Reference, Op | None], Iterator[str]]] = {
    "!tbaa": _tbaa,
    "!range": _range,
    "!prof": _profile,
    "!llvm.loop": _loop,
}

SECTION = Section(92, describe)

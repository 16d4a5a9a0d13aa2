"""Definitions, uses and scopes of local names: a function's values and blocks."""

from bisect import bisect_left
from collections.abc import Iterator

from irlens.flow.dominators import dominators
from irlens.ide.cursor import Cursor
from irlens.ide.symbols import Kind
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.module import Module, Occurrence

Local = Value | Block


def kind_of(target: Local) -> Kind:
    if isinstance(target, Block):
        return Kind.BLOCK
    is_argument = (
        isinstance(target.owner, Block) and target.owner is target.owner.function.regions[0].blocks[0]
    )
    return Kind.ARGUMENT if is_argument else Kind.VALUE


def namesakes(target: Local) -> set[Local]:
    """What shares its written name: `%r#0` and `%r#1` are both defined by `%r:2`."""
    if isinstance(target, Value) and isinstance(target.owner, Op) and len(target.owner.results) > 1:
        group = target.name.partition("#")[0]
        return {result for result in target.owner.results if result.name.partition("#")[0] == group}
    return {target}


def definition(module: Module, target: Local) -> Occurrence | None:
    """None for an undefined name, and for a number that LLVM gives without writing it."""
    owner, wanted = target if isinstance(target, Block) else target.owner, namesakes(target)
    if owner is None:
        return None
    found = module.occurrences(owner) if isinstance(owner, Op) else _declared_by(module, owner)
    return next((name for name in found if name.is_definition and name.target in wanted), None)


def occurrences(cursor: Cursor, wanted: set[Local]) -> list[Occurrence]:
    """In the order of the text."""
    module, function = cursor.module, cursor.function or cursor.module.root
    found = set(filter(None, (definition(module, target) for target in wanted)))
    for op in function.walk():
        if not wanted.isdisjoint(op.operands) or (op.labels and not wanted.isdisjoint(op.labels)):
            found.update(name for name in module.own_occurrences(op) if name.target in wanted)
    return sorted(found, key=lambda name: name.span)


def _declared_by(module: Module, block: Block) -> Iterator[Occurrence]:
    yield from (Occurrence(span, target, True) for span, target in module.spelling.label_names(block))
    yield from module.own_occurrences(block.region.op)


def block_at(cursor: Cursor) -> Block | None:
    """The innermost block around the cursor."""
    op, function = cursor.op, cursor.function
    if op is None or function is None:
        return None
    offset = cursor.offset - function.start
    for region in op.regions:
        if region.start <= offset <= region.end:
            return next((b for b in reversed(region.blocks) if b.start <= offset), region.blocks[0])
    return None if op is function else op.block


def values_in_scope(cursor: Cursor) -> Iterator[Value]:
    """The nearest first."""
    block, function = block_at(cursor), cursor.function
    while block and function:
        offset = cursor.offset - function.start
        done = bisect_left(block.ops, offset, key=lambda op: op.end)
        for op in reversed(block.ops[:done]):
            yield from op.results
        yield from block.arguments
        for above in _dominating_blocks(function, block):
            for op in reversed(above.ops):
                yield from op.results
            yield from above.arguments
        block = None if block.region.op is function else block.region.op.block


def _dominating_blocks(function: Function, block: Block) -> Iterator[Block]:
    siblings = block.region.blocks
    if block is siblings[0]:
        return
    tree = function.analysis(dominators)
    node = next((node for node in function.flow.nodes if node.block is block), None)
    if node is None or not tree.is_reachable(node):
        # Nothing branches here yet, so the order of the text is the best guess.
        yield from reversed(siblings[: siblings.index(block)])
        return
    seen = {block}
    while node := tree.parent.get(node):
        if node.block.region is block.region and node.block not in seen:
            seen.add(node.block)
            yield node.block

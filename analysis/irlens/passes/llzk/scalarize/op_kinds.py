"""The kinds of op that scalarizing tells apart."""

from collections.abc import Callable, Iterator

from irlens.ir.core import Function, Op, Value
from irlens.llzk.form import form_of
from irlens.llzk.region_branch import BRANCHES, LOOPS

QUANTIFIERS = ("bool.forall", "bool.exists")
ALLOCATIONS = ("pod.new", "array.new", "llzk.nondet")
READS = ("pod.read", "array.read", "array.extract")
WRITES = ("pod.write", "array.write", "array.insert")
ACCESSES = (*READS, *WRITES, "array.len")
CAST = "poly.unifiable_cast"


def own_ops(function: Function) -> Iterator[Op]:
    """Those that are in no other function, which matters for a module's root."""
    pending: list[Op] = [function]
    for holder in pending:
        for op in (op for block in holder.blocks() for op in block.ops if not isinstance(op, Function)):
            yield op
            pending += [op] if op.regions else ()


def branches_on(function: Function, is_source: Callable[[Op], bool]) -> set[Op]:
    """The `scf.if`s whose condition is computed from what one of some reads gives."""
    derived, branches = set[Value](), set[Op]()
    for op in function.walk():
        if op.name in READS:
            derived.update(op.results if is_source(op) else ())
        elif not derived.isdisjoint(op.operands):
            derived.update(op.results if op.form.spec.is_pure else ())
            branches.update([op] if op.name == "scf.if" else ())
    return branches


def has_jumps(op: Op) -> bool:
    return any(len(region.blocks) > 1 for region in op.regions)


def passes_values(op: Op) -> bool:
    """Whether its edges are all the ways through it."""
    return op.name in BRANCHES + LOOPS and not has_jumps(op)


def value_operands(op: Op) -> list[Value]:
    """Those that are no map operands."""
    return op.operands[: form_of(op).value_count]

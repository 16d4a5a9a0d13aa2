"""The kinds of op that scalarizing tells apart."""

from irlens.ir.core import Op, Value
from irlens.llzk.form import form_of

QUANTIFIERS = ("bool.forall", "bool.exists")
ALLOCATIONS = ("pod.new", "array.new", "llzk.nondet")
READS = ("pod.read", "array.read", "array.extract")
WRITES = ("pod.write", "array.write", "array.insert")
ACCESSES = (*READS, *WRITES, "array.len")
CAST = "poly.unifiable_cast"


def has_jumps(op: Op) -> bool:
    return any(len(region.blocks) > 1 for region in op.regions)


def value_operands(op: Op) -> list[Value]:
    """Those that are no map operands."""
    return op.operands[: form_of(op).value_count]

"""The op table: every op that irlens models, by name."""

from irlens.ir.semantics import Operator
from irlens.llzk.ops import aggregates, mlir, program, scalars
from irlens.llzk.ops.spec import LlzkSpec

OPS: dict[str, LlzkSpec] = {
    spec.name: spec for part in (scalars, aggregates, program, mlir) for spec in part.OPS
}

# The one op of `undef` is an old spelling.
_COMPLETE_DIALECTS = {name.partition(".")[0] for name in OPS} | {"undef"}
_UNMODELLED = {
    "scf.parallel",
    "scf.forall",
    "scf.forall.in_parallel",
    "scf.reduce",
    "scf.reduce.return",
    "llzk.aux",
}

FELT_COMPARISONS = {
    "eq": Operator.EQ,
    "ne": Operator.NE,
    "lt": Operator.ULT,
    "le": Operator.ULE,
    "gt": Operator.UGT,
    "ge": Operator.UGE,
}
INTEGER_COMPARISONS = {
    name: Operator[name.upper()]
    for name in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
}
"""In the order in which the generic form numbers them."""


def is_opaque(name: str) -> bool:
    """Whether an op of this name may exist without irlens knowing it."""
    dialect, dot, _ = name.partition(".")
    return name not in OPS and bool(dot) and (dialect not in _COMPLETE_DIALECTS or name in _UNMODELLED)

"""Scalar evolution: what a value is in iteration k, and how often a loop runs.

    evolution = function.analysis(scalar_evolution)
    address = evolution.of(value)                # {%A,+,8}<%loop>
    count = evolution.count(loop).exact          # (-1 + %n), or None
    last = apply(address, {loop: count})         # (-8 + (8 * %n) + %A)

Expressions are interned per function and compared with `is`. The functions that build one raise
`TooLargeError` past the size limits; `ScalarEvolution` and the rewriters never do. docs/scalar-evolution.md
has the details.
"""

from irlens.scev.analysis import ScalarEvolution, scalar_evolution
from irlens.scev.casts import convert, ptr_to_int, remainder
from irlens.scev.comparisons import Comparison
from irlens.scev.counts import BackedgeCount
from irlens.scev.division import divide
from irlens.scev.expressions import (
    COULD_NOT_COMPUTE,
    Add,
    Cast,
    Const,
    Expr,
    FromField,
    MinMax,
    Mul,
    PtrToInt,
    Reciprocal,
    Recurrence,
    SequentialMin,
    SignExtend,
    TooLargeError,
    Truncate,
    UDiv,
    Unknown,
    Wrap,
    ZeroExtend,
    subexpressions,
)
from irlens.scev.intervals import Interval, Range
from irlens.scev.min_max import maximum, minimum
from irlens.scev.notation import notation
from irlens.scev.ranges import as_remainder, range_of, wrap_flags
from irlens.scev.rewriters import IterationRewriter, ParameterRewriter, Visitor, apply, substitute
from irlens.scev.sums import add, multiply, negate, recurrence, subtract

__all__ = [
    "COULD_NOT_COMPUTE",
    "Add",
    "BackedgeCount",
    "Cast",
    "Comparison",
    "Const",
    "Expr",
    "FromField",
    "Interval",
    "IterationRewriter",
    "MinMax",
    "Mul",
    "ParameterRewriter",
    "PtrToInt",
    "Range",
    "Reciprocal",
    "Recurrence",
    "ScalarEvolution",
    "SequentialMin",
    "SignExtend",
    "TooLargeError",
    "Truncate",
    "UDiv",
    "Unknown",
    "Visitor",
    "Wrap",
    "ZeroExtend",
    "add",
    "apply",
    "as_remainder",
    "convert",
    "divide",
    "maximum",
    "minimum",
    "multiply",
    "negate",
    "notation",
    "ptr_to_int",
    "range_of",
    "recurrence",
    "remainder",
    "scalar_evolution",
    "subexpressions",
    "substitute",
    "subtract",
    "wrap_flags",
]

"""Function summaries: what a caller needs to know to decide whether a call has to be executed."""

from collections.abc import Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function, Op
from irlens.ir.memory import Effect

MAX_CALLEE_LINES = 250
"""A function counts as unknown code if it is longer, together with the callees that get its objects."""
MAX_SUMMARY_DEPTH = 4
MAX_OPS_IF_SHORT = 300
"""In a longer function, less effort goes into what is seldom decided there."""


def op_count(function: Function) -> int:
    """Without debug records. Ask through `function.analysis(op_count)`."""
    return len(
        [op for node in function.flow.nodes for op in node.ops if not op.form.attributes.get("is_debug")]
    )


def declared_effects(function: Function) -> dict[Op, Sequence[Effect]]:
    """Of the reachable ops that are impure or have any. Ask through `function.analysis`."""
    effects = function.semantics.effects
    return {
        op: found
        for node in function.flow.reverse_postorder
        for op in node.ops
        if (found := effects(op)) or not op.form.spec.is_pure
    }


class ParameterSummary(NamedTuple):
    """What a function does to the object that a parameter points into. The default is the most it can."""

    is_read: bool = True
    """It may read cells before it has written them."""
    is_indexed: bool = True
    """It may reach cells other than the first."""
    may_write: bool = True
    is_captured: bool = True
    """It may store the pointer, return it, or hand it to unknown code."""
    is_given_up: bool = False
    """On every path that returns, unknown code has had the chance to write all of it."""
    written: frozenset[tuple[int, int]] = frozenset()
    """The offset and size of what it writes on every path that returns."""


class Summary(NamedTuple):
    parameters: tuple[ParameterSummary, ...] = ()
    """Where there is none, the default stands."""
    allocates: bool = True
    """It may hand out a fresh object, as its result or through a parameter."""
    returns_unwritten: bool = False
    """Its result may be a small aggregate with unwritten cells."""
    length: int = 0
    """In ops, with those of the callees that get its objects."""

    def parameter(self, position: int) -> ParameterSummary:
        return self.parameters[position] if position < len(self.parameters) else ParameterSummary()

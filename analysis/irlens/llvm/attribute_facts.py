"""Attribute queries: what attributes and metadata promise about values, calls and loops."""

from collections.abc import Sequence

from irlens.ir.core import Block, Op, Value
from irlens.ir.flow import Node
from irlens.llvm.constants import Global, IntConstant, Null
from irlens.llvm.effects import is_memory_intrinsic, is_not_understood, is_pure_intrinsic, writes_memory
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.types import IntType

_CALLS = ("call", "invoke", "callbr")


def attributes_of(value: Value) -> Attributes:
    """Those of a parameter, or of a call's result."""
    owner = value.owner
    found: Attributes = {}
    if isinstance(owner, Op):
        found = owner.attributes.get("result_attributes", found)
    elif isinstance(owner, Block) and owner.function.attributes:
        found = owner.function.attributes["argument_attributes"][owner.arguments.index(value)]
    return found


def declared_range(value: Value) -> tuple[int, int] | None:
    if not isinstance(value.type, IntType):
        return None
    written = attributes_of(value).get("range")
    listed = value.owner.attributes.get("range") if isinstance(value.owner, Op) else None
    intervals = listed or ([written[1:]] if isinstance(written, tuple) else [])
    if not intervals:
        return None
    # An interval may wrap around, and several are listed in order.
    modulus, low = 1 << value.type.bits, intervals[0][0]
    length = max((start - low) % modulus + (end - start) % modulus for start, end in intervals)
    return (low % modulus, low % modulus + length - 1) if 0 < length < modulus else None


def may_be_poison(value: Value) -> bool:
    if isinstance(value, IntConstant | Null | Global) or "noundef" in attributes_of(value):
        return False
    op = value.owner
    if not isinstance(op, Op):
        return True
    return op.name not in ("freeze", "alloca") and "noundef" not in op.attributes.get("attachments", ())


def may_not_return(op: Op) -> bool:
    facts = op.attributes
    if op.name not in _CALLS or is_not_understood(op.form):
        return is_not_understood(op.form) or (op.name == "store" and facts["is_volatile"])
    name = facts["intrinsic"]
    if is_memory_intrinsic(name):
        return op.operands[-1].name == "true"
    if is_pure_intrinsic(op.form) or name.startswith(("invariant.", "sideeffect", "stacksave")):
        return False
    return not {"nounwind", "willreturn"} <= facts["function_attributes"].keys()


def may_be_duplicated(op: Op) -> bool:
    """Whether a pass may copy the op into another version of its loop, under a condition of its own."""
    attributes = op.attributes.get("function_attributes", {})
    return op.name not in _CALLS or not {"convergent", "noduplicate", "returns_twice"} & attributes.keys()


def must_terminate(nodes: Sequence[Node], latches: Sequence[Node]) -> bool:
    """A loop that must progress may still run for ever if others can see what it does."""
    promised = nodes[0].block.function.attributes.get("function_attributes", {})
    if "willreturn" in promised:
        return True
    is_marked = all(latch.ops[-1].attributes.get("must_progress") for latch in latches)
    return (is_marked or "mustprogress" in promised) and not any(
        _may_be_seen(op) for node in nodes for op in node.ops
    )


def _may_be_seen(op: Op) -> bool:
    facts = op.attributes
    if op.name not in _CALLS or is_not_understood(op.form):
        return is_not_understood(op.form) or op.name == "fence" or not facts.get("is_simple", True)
    if is_pure_intrinsic(op.form):
        return False
    if is_memory_intrinsic(facts["intrinsic"]):
        return op.operands[-1].name == "true"
    attributes = facts["function_attributes"]
    is_silent = "nounwind" in attributes and "convergent" not in attributes and not writes_memory(attributes)
    return not is_silent or "sideeffect" in facts["flags"] or facts["intrinsic"] == "sideeffect"

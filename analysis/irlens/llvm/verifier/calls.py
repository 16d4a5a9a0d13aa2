"""The verifier of calls within their function: `musttail`, and where arguments come from."""

from irlens.ir.core import Block, Constant, Function, Op, Value
from irlens.llvm.constants import Poison, Undef
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.tables.attributes import ATTRIBUTES, Position
from irlens.llvm.types import agree
from irlens.llvm.verifier.violation import ViolationError, require

_ABI_ATTRIBUTES = frozenset(
    {"sret", "byval", "byref", "inalloca", "preallocated", "inreg", "swiftself", "swiftasync", "swifterror"}
)
_NOT_IN_GUARANTEED_TAIL_CALLS = frozenset({"inalloca", "inreg", "swifterror", "preallocated", "byref"})
_NEED_COLLECTOR = ("gcroot", "gcread", "gcwrite", "experimental.gc.statepoint", "experimental.gc.result")
# The operand that must be an alloca, or the result of an intrinsic. The callee is operand 0.
_SOURCES = {
    "gcroot": (1, "alloca"),
    "stackprotector": (2, "alloca"),
    "call.preallocated.arg": (1, "call.preallocated.setup"),
    "call.preallocated.teardown": (1, "call.preallocated.setup"),
    "experimental.gc.result": (1, "experimental.gc.statepoint"),
    "eh.exceptioncode": (1, "catchpad"),
    "eh.exceptionpointer": (1, "catchpad"),
}


def check_call(op: Op, function: Function) -> None:
    facts = op.form.attributes
    if "musttail" in facts["flags"]:
        _check_tail_call(op, function)
    for value, attributes in zip(op.operands[1:], facts["argument_attributes"], strict=False):
        for name in ("swifterror", "inalloca"):
            if name in attributes and (name == "swifterror" or _is_made_by(value, "alloca")):
                require(value.owner is None or is_marked(value, name), f"{value.name} is not `{name}`")
    name = facts["intrinsic_spec"].name if facts["intrinsic_spec"] else ""
    if name in _NEED_COLLECTOR and function.attributes:
        require(
            "gc" in function.attributes["function_attributes"], "this needs a function that names its `gc`"
        )
    if name in _SOURCES and len(op.operands) > _SOURCES[name][0]:
        value, source = op.operands[_SOURCES[name][0]], _SOURCES[name][1]
        is_cast = _is_made_by(value, "bitcast", "getelementptr", "addrspacecast")
        is_dead = isinstance(value, Undef | Poison) and source != "alloca"
        require(is_cast or is_dead or may_come_from(value, source), f"{value.name} must come from {source}")
    elif name == "localescape":
        require(op.block is function.regions[0].blocks[0], "this must be in the entry block")
    elif name == "experimental.deoptimize":
        following = _following(op)
        require(following is None or following.name == "ret", "this must be followed by ret")
        if function.attributes:
            result = function.attributes["function_type"].result
            require(
                agree(result, facts["function_type"].result), f"this must give {result}, as the function does"
            )


def is_marked(value: Value, attribute: str) -> bool:
    """Whether it is an alloca with this flag, or a parameter with this attribute."""
    owner = value.owner
    if isinstance(owner, Block):
        parameters = owner.function.attributes.get("argument_attributes")
        return not parameters or attribute in parameters[owner.arguments.index(value)]
    return owner is not None and (owner.form.spec.is_opaque or attribute in owner.attributes["flags"])


def _is_made_by(value: Value, *opcodes: str) -> bool:
    return isinstance(value.owner, Op) and value.owner.name in opcodes


def may_come_from(value: Value, *sources: str) -> bool:
    """From such an opcode or intrinsic. What is undefined or broken gets the benefit of the doubt."""
    op = value.owner
    if isinstance(op, Op):
        return (
            op.name in sources
            or op.form.spec.is_opaque
            or op.attributes.get("intrinsic", "").startswith(sources)
        )
    return op is None and not isinstance(value, Constant)


def _following(call: Op) -> Op | None:
    """The next instruction that counts, unless it is broken."""
    rest = call.block.ops[call.block.ops.index(call) + 1 :]
    found = next((op for op in rest if op.name != "bitcast" and not op.attributes.get("is_debug")), None)
    return None if found and found.form.spec.is_opaque else found


def _convention(leading: Attributes) -> set[str]:
    names = {
        name for name in leading if name in ATTRIBUTES and ATTRIBUTES[name].positions is Position.CONVENTION
    }
    return names - {"ccc"}


def _check_tail_call(call: Op, function: Function) -> None:
    following = _following(call)
    require(following is None or following.name == "ret", "a musttail call must be followed by ret")
    for value in following.operands if following else ():
        is_result = (
            value.owner is call or isinstance(value, Undef | Poison) or may_come_from(value, "bitcast")
        )
        require(is_result, "the result of a musttail call must be returned")
    if not function.attributes:
        return
    own, called = function.attributes, call.attributes
    caller, callee = own["function_type"], called["function_type"]
    require(caller.is_variadic == callee.is_variadic, "both or neither must take variable arguments")
    require(agree(caller.result, callee.result), "the results differ")
    convention, other = _convention(own["result_attributes"]), _convention(called["result_attributes"])
    require(convention == other or "cc" in convention | other, "the calling conventions differ")
    if convention & {"tailcc", "swifttailcc"}:
        require(not caller.is_variadic, "this calling convention has no variable arguments in a tail call")
        for attributes in (*own["argument_attributes"], *called["argument_attributes"]):
            for name in attributes.keys() & _NOT_IN_GUARANTEED_TAIL_CALLS:
                raise ViolationError(f"this calling convention has no `{name}` in a tail call")
    elif not called["intrinsic"]:
        require(caller.opaque is callee.opaque, f"a musttail call must have its function's type, {caller}")
        for ours, theirs in zip(own["argument_attributes"], called["argument_attributes"], strict=False):
            for name in (ours.keys() ^ theirs.keys()) & _ABI_ATTRIBUTES:
                raise ViolationError(f"`{name}` must be on the same parameters of the caller and the callee")

"""String lengths that the program has just measured, which tell how much a `strcpy` writes."""

from collections.abc import Iterator
from itertools import islice

from irlens.ir.core import Op, Value
from irlens.llvm.addresses import is_variable

_MAX_DISTANCE = 40
_HARMLESS_CALLEES = frozenset({"@strlen", "@malloc", "@calloc", "@_Znam"})


def measured_length(user: Op, string: Value) -> Value | None:
    """The result of a `strlen` of the string that ran shortly before `user`, with no write to it since."""
    variable, stored = _variable_of(string), set[Value]()
    for op in islice(_ops_before(user), _MAX_DISTANCE):
        if (
            op.attributes.get("callee") == "@strlen"
            and op.name == "call"
            and len(op.operands) == 2
            and op.results
        ):
            measured = op.operands[1]
            is_reloaded = variable and variable not in stored and _variable_of(measured) is variable
            if measured is string or (is_reloaded and _is_just_loaded(op) and _is_just_loaded(user)):
                return op.results[0]
        elif op.name == "store" and is_variable(op.operands[1], op.operands[0].type):
            stored.add(op.operands[1])
        elif not _leaves_strings(op):
            return None
    return None


def _leaves_strings(op: Op) -> bool:
    facts = op.attributes
    is_marker = facts.get("is_debug") or facts.get("intrinsic", "").startswith("lifetime.")
    is_plain = op.form.spec.is_pure or op.name in ("load", "br")
    return bool(is_marker or is_plain or facts.get("callee") in _HARMLESS_CALLEES)


def _ops_before(op: Op) -> Iterator[Op]:
    """Backwards, for as long as there is only one way to get there."""
    node = op.block.function.flow.node_of[op]
    yield from reversed(node.ops[: node.ops.index(op)])
    while len(node.predecessors) == 1:
        node = node.predecessors[0]
        yield from reversed(node.ops)


def _variable_of(value: Value) -> Value | None:
    load = value.owner
    if isinstance(load, Op) and load.name == "load" and is_variable(load.operands[0], value.type):
        return load.operands[0]
    return None


def _is_just_loaded(call: Op) -> bool:
    """Whether its last argument is what its variable holds at the call."""
    load = call.operands[-1].owner
    return load is next((op for op in _ops_before(call) if op is load or op.name != "load"), None)

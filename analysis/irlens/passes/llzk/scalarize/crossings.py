"""Values that cross a split definition: arguments, results, members and globals go leaf by leaf."""

from collections.abc import Sequence

from irlens.ir.core import Type, Value
from irlens.passes.llzk.scalarize.builder import leaf_value
from irlens.passes.llzk.scalarize.draft import Body, Node
from irlens.passes.llzk.scalarize.interfaces import STORAGE_ACCESSES, Crossing
from irlens.passes.llzk.scalarize.state import State


def split_arguments(state: State, body: Body, declared: Sequence[Type | None]) -> None:
    whole, body.arguments = body.arguments, []
    for argument, type in zip(whole, declared, strict=True):
        leaves = state.new_leaves(argument) if type else [argument]
        body.arguments += leaves
        if type:
            state.define(argument, leaves)


def split_crossing(state: State, node: Node, crossing: Crossing) -> None:
    count = len(crossing.inputs)
    operands = [
        state.builder.conform(state.leaves(value), value.type, type, value.name)
        if type
        else [state.whole(value)]
        for value, type in zip(node.operands, crossing.inputs, strict=False)
    ]
    results = [
        [leaf_value(value.name, leaf) for leaf in state.layout.leaves(value.type, type)] if type else [value]
        for value, type in zip(node.results, crossing.outputs, strict=True)
    ]
    outputs = list(zip(node.results, crossing.outputs, results, strict=True))
    if node.name in STORAGE_ACCESSES:
        _access_leaves(state, node, crossing, (results or operands)[-1])
    else:
        node.operands[:count] = [leaf for leaves in operands for leaf in leaves]
        node.results = [leaf for leaves in results for leaf in leaves]
        state.builder.keep(node)
    for value, type, leaves in outputs:
        if type:
            given, wanted = state.layout.leaves(value.type, type), state.layout.leaves(value.type)
            if any(leaf.is_carrier for leaf in wanted) and len(wanted) > len(given):
                leaves, given = _with_carriers(state, value, type, leaves), wanted
            state.define(value, state.builder.rearrange(leaves, given, wanted, value.name))


def _with_carriers(state: State, value: Value, declared: Type, leaves: list[Value]) -> list[Value]:
    """A result of fixed shape is used as one of open shape, whose carriers must have the fixed sizes."""
    layout, builder = state.layout, state.builder
    fixed = builder.rearrange(
        leaves, layout.leaves(declared), layout.leaves(declared, value.type), value.name
    )
    return [builder.cast(v, leaf.type) for v, leaf in zip(fixed, layout.leaves(value.type), strict=True)]


def _access_leaves(state: State, node: Node, crossing: Crossing, leaves: list[Value]) -> None:
    reference = node.source.attributes.get("name_ref")
    prefix = reference.path[:-1] if reference else ()
    for name, leaf in zip(crossing.names, leaves, strict=True):
        if node.results:
            if node.results[0].name[1:].isdigit():  # A number says less than the member's name.
                leaf.name = name
            access = state.builder.emit(node.name, node.operands, leaf, inherits=True)
        else:
            access = state.builder.emit(node.name, [*node.operands[:-1], leaf], inherits=True)
        access.detail, access.groups = (*prefix, name), node.groups

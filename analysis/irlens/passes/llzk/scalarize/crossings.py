"""Splits arguments, calls, returns, and the accesses of members and globals, leaf by leaf."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from irlens.ir.core import Function, Op, Type, Value
from irlens.llzk.attributes import SymbolRef
from irlens.llzk.form import form_of
from irlens.passes.llzk.scalarize.builder import leaf_value
from irlens.passes.llzk.scalarize.interfaces import STORAGE_ACCESSES, Crossing
from irlens.passes.llzk.scalarize.signatures import restate_signature
from irlens.passes.llzk.scalarize.state import State
from irlens.passes.rewriter import after


def split_arguments(state: State, function: Function, declared: Sequence[Type | None]) -> None:
    whole = list(zip(function.arguments, declared, strict=True))
    leaves = [state.new_leaves(argument) if type else [argument] for argument, type in whole]
    restate_signature(
        state.builder.rewriter, function, state.layout, [leaf for each in leaves for leaf in each]
    )
    for (argument, type), parts in zip(whole, leaves, strict=True):
        if type:
            state.define(argument, parts)


def split_crossing(state: State, op: Op, crossing: Crossing) -> None:
    count = len(crossing.inputs)
    operands = [
        state.builder.conform(state.leaves(value), value.type, type, value.name)
        if type
        else [state.whole(value)]
        for value, type in zip(op.operands, crossing.inputs, strict=False)
    ]
    results = [
        [leaf_value(value.name, leaf) for leaf in state.layout.leaves(value.type, type)] if type else [value]
        for value, type in zip(op.results, crossing.outputs, strict=True)
    ]
    outputs = list(zip(op.results, crossing.outputs, results, strict=True))
    if op.name in STORAGE_ACCESSES:
        _access_leaves(state, op, crossing, (results or operands)[-1])
    else:
        state.builder.update(op, [*chain(*operands), *op.operands[count:]], list(chain(*results)))
        state.builder.point = after(op)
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


def _access_leaves(state: State, op: Op, crossing: Crossing, leaves: list[Value]) -> None:
    reference, groups = op.attributes.get("name_ref"), form_of(op).map_groups
    for name, leaf in zip(crossing.names, leaves, strict=True):
        target: Any = (
            {"name_ref": SymbolRef((*reference.path[:-1], name))} if reference else {"member_name": name}
        )
        if not op.results:
            state.builder.create(op.name, [*op.operands[:-1], leaf], inherits=True, **target)
            continue
        if op.results[0].name[1:].isdigit():  # A number says less than the member's name.
            leaf.name = name
        state.builder.create(op.name, op.operands, leaf, groups=groups, inherits=True, **target)
    state.builder.rewriter.erase(op)

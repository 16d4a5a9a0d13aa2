"""Splits `constrain.eq` and `constrain.in` leaf by leaf."""

from collections.abc import Sequence

from irlens.ir.core import Op, Type, Value
from irlens.llzk.types import I1, INDEX
from irlens.passes.llzk.scalarize.layouts import Leaf, LeafKey
from irlens.passes.llzk.scalarize.parallel_arrays import load_leaves, measurable
from irlens.passes.llzk.scalarize.plan import rank, searched_type
from irlens.passes.llzk.scalarize.state import State


def split_constraint(state: State, op: Op) -> None:
    left, right = op.operands
    if op.name == "constrain.eq":
        _equate(state, state.leaves(left), left.type, right)
        return
    # All leaves must be found at the same place, which a `constrain.in` for each would not demand.
    indices = [_some_index(state, left, dimension) for dimension in range(rank(left.type) - rank(right.type))]
    _equate(state, load_leaves(state, left, indices, f"{left.name}_found"), searched_type(op), right)


def _some_index(state: State, array: Value, dimension: int) -> Value:
    builder = state.builder
    index = builder.compute("llzk.nondet", (), f"{array.name}_at", INDEX)
    length = builder.length(measurable(state, array), dimension)
    holds = builder.boolean(True)
    for predicate, bound in (("sge", builder.index(0)), ("slt", length)):
        inside = builder.compute(
            "arith.cmpi", [index, bound], f"{index.name}_{predicate}", I1, predicate=predicate
        )
        builder.create("constrain.eq", [inside, holds], inherits=True)
    return index


def _equate(state: State, values: Sequence[Value], type: Type, other: Value) -> None:
    layout = state.layout
    left = {leaf.key: value for leaf, value in zip(layout.leaves(type), values, strict=True)}
    right = dict(zip((leaf.key for leaf in layout.leaves(other.type)), state.leaves(other), strict=True))
    carriers = {x.key: x for side in (type, other.type) for x in layout.leaves(side) if x.is_carrier}
    for carrier in carriers.values():
        for dimension in range(rank(carrier.type)):
            lengths = [state.builder.length(_shaped_like(carrier, side), dimension) for side in (left, right)]
            state.builder.create("constrain.eq", lengths, inherits=True)
    for key, value in left.items():
        if key not in carriers or not carriers[key].is_extra:
            state.builder.create("constrain.eq", [value, right[key]], inherits=True)


def _shaped_like(carrier: Leaf, leaves: dict[LeafKey, Value]) -> Value:
    """The carrier, or on a side that needs none, a leaf of the same array."""
    array = carrier.path[:-1]
    return leaves.get(carrier.key) or next(
        v for (path, _), v in leaves.items() if path[: len(array)] == array
    )

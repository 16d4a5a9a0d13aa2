"""The reaching definitions: the current leaves of each split value, where the splitter is."""

from collections.abc import Sequence

from irlens.ir.core import Value
from irlens.passes.llzk.scalarize.builder import LeafBuilder, leaf_value
from irlens.passes.llzk.scalarize.plan import Plan

Variable = tuple[Value, int]
"""An origin, and the number of one of its leaves."""


class State:
    def __init__(self, plan: Plan, builder: LeafBuilder) -> None:
        self.plan = plan
        self.layout = plan.layout
        self.builder = builder
        self._leaves: dict[Value, list[Value]] = {}

    def is_defined(self, origin: Value) -> bool:
        return origin in self._leaves

    def variables(self, value: Value) -> list[Value]:
        """The leaves of a split value, to be changed in place."""
        return self._leaves[self.plan.merges.origin(value)]

    def values_of(self, variables: Sequence[Variable]) -> list[Value]:
        return [self._leaves[origin][number] for origin, number in variables]

    def assign(self, variables: Sequence[Variable], values: Sequence[Value]) -> None:
        for (origin, number), value in zip(variables, values, strict=True):
            self._leaves[origin][number] = value

    def leaves(self, value: Value) -> list[Value]:
        """Of any value, as they are now."""
        if self.plan.is_split(value):
            return list(self.variables(value))
        return self.builder.unpack(value)

    def whole(self, value: Value) -> Value:
        if not self.plan.is_split(value):
            return value
        return self.builder.pack(iter(self.variables(value)), value.type, value.name)

    def new_leaves(self, value: Value) -> list[Value]:
        return [leaf_value(value.name, leaf) for leaf in self.layout.leaves(value.type)]

    def define(self, value: Value, leaves: list[Value]) -> None:
        """Says what any value consists of."""
        if self.plan.is_split(value):
            self._leaves[value] = leaves
        else:
            self.builder.rewriter.replace_uses(value, self.builder.pack(iter(leaves), value.type, value.name))

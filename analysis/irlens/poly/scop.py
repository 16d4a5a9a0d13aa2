"""A static control part: a region, described by its statements, their order and what they access."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import islpy as isl

from irlens.flow.loops import Loop
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.poly.analysis.zones import Zones
from irlens.poly.construction.affinator import simplified
from irlens.poly.construction.domains import Domains
from irlens.poly.construction.scalar_accesses import Scalars
from irlens.poly.model import (
    Access,
    Array,
    Assumption,
    AssumptionKind,
    Band,
    Obstacle,
    Parameter,
    Region,
    Statement,
)


@dataclass(eq=False)
class Scop:
    """All that it says is true where `assumptions` are."""

    region: Region
    statements: list[Statement]
    """One for every node, in the order of the schedule. Many have nothing to do."""
    tree: list[Band | Statement]
    arrays: list[Array]
    parameters: list[Parameter]
    context: isl.Set
    """What is known of the parameters: their ranges, and the conditions that lead to a nest."""
    assumptions: list[Assumption]
    obstacles: list[Obstacle]
    """The branches that are in boxes, and the accesses whose elements are not known."""
    inductions: dict[Loop, tuple[Value, isl.PwAff]]
    """For a loop that has one, a variable that steps by a constant, as a function of the counters so far."""
    operations: int
    """isl's budget for each question about it."""
    _domains: Domains

    @property
    def function(self) -> Function:
        return self.region.function

    @property
    def accesses(self) -> Iterator[Access]:
        """To memory, in the order of the schedule."""
        return (access for statement in self.statements for access in statement.accesses)

    @cached_property
    def scalars(self) -> Scalars:
        return Scalars(self)

    @cached_property
    def zones(self) -> Zones:
        return Zones(self)

    @cached_property
    def assumed_context(self) -> isl.Set:
        """The part of `context` in which the assumptions hold, those about overlap aside."""
        sets = (assumption.holds for assumption in self.assumptions if assumption.holds is not None)
        return reduce(lambda one, other: simplified(one.intersect(other)), sets, self.context)

    def range_checks(self) -> list[Assumption]:
        """For which parameters each path stays in range. For the others, execution stops."""
        checks: list[Assumption] = []
        holding = self.assumed_context
        for access in self.accesses:
            if access.op and not access.array.strides and (beyond := access.out_of_range()) is not None:
                holds = self.context.subtract(beyond.params()).coalesce()
                if not holding.is_subset(holds):
                    holding = holding.intersect(holds).coalesce()
                    claim = f"{access.array.label} is subscripted in range"
                    checks.append(
                        Assumption(AssumptionKind.IN_RANGE, access.op, claim, holds.gist(self.context))
                    )
        return checks

    def statement_at(self, node: Node | None) -> Statement | None:
        return self._statements_by_node.get(node)

    def statement_of(self, op: Op) -> Statement | None:
        return self.statement_at(self.function.flow.node_of.get(op))

    def accesses_of(self, op: Op) -> list[Access]:
        """Those that the op spells, without what it may do to arrays that overlap them."""
        statement = self.statement_of(op)
        return [a for a in statement.accesses if a.op is op and a.is_direct] if statement else []

    def edge_domain(self, source: Statement, target: Node) -> isl.Set:
        """The instances of `source` after which `target` runs."""
        return self._domains.of_edge(source.nodes[0], target).set_tuple_name(source.name)

    def edge_relation(self, source: Statement, target: Node) -> isl.Map:
        """From those instances to the ones of `target`'s statement that run next."""
        home = self._statements_by_node[target]
        before = [f"i{index}" for index in range(len(source.loops))]
        after = before[: len(home.loops)]
        if home.loops and target is home.loops[-1].header:
            last = len(home.loops) - 1
            after[last:] = [f"i{last} + 1" if home.loops[-1] in source.loops else "0"]
        step = isl.Map(f"{{ {source.name}[{','.join(before)}] -> {home.name}[{','.join(after)}] }}")
        return step.intersect_domain(self.edge_domain(source, target))

    @cached_property
    def depth(self) -> int:
        return max((len(statement.loops) for statement in self.statements), default=0)

    def schedule(self, statement: Statement) -> isl.Map:
        """From its instances to `[place, counter, place, ..., place]`, padded with zeros."""
        return self._timing(statement, ())

    def timepoints(self, statement: Statement, position: int) -> isl.Map:
        """`schedule`, with one more dimension for an access's position. Timepoints run in lexical order."""
        return self._timing(statement, (position,))

    def time(self, access: Access) -> isl.Map:
        return self.timepoints(access.statement, access.position)

    def _timing(self, statement: Statement, last: tuple[int, ...]) -> isl.Map:
        counters = [f"i{index}" for index in range(len(statement.loops))]
        times: list[int | str] = [0] * (2 * self.depth + 1)
        times[: 2 * len(statement.places) : 2] = statement.places
        times[1 : 2 * len(counters) : 2] = counters
        text = f"{{ {statement.name}[{','.join(counters)}] -> [{','.join(map(str, [*times, *last]))}] }}"
        return isl.Map(text).intersect_domain(statement.domain)

    @cached_property
    def _statements_by_node(self) -> dict[Node | None, Statement]:
        return {node: statement for statement in self.statements for node in statement.nodes}

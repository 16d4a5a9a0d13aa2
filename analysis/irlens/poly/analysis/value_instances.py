"""Value instances (Polly's ValInst): which execution of a definition a use sees."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.core import Value
from irlens.ir.flow import Node
from irlens.ir.memory import Allocate, Fill, Reset
from irlens.poly.analysis.array_dataflow import maps_of, to_point, united
from irlens.poly.budget import limited, question
from irlens.poly.construction.scalar_accesses import ValueKind
from irlens.poly.model import Access, AccessKind, Statement

if TYPE_CHECKING:
    from irlens.poly.scop import Scop

UNKNOWN = "Unknown"
UNWRITTEN = "Unwritten"

_IN, _OUT = isl.dim_type.in_, isl.dim_type.out


class Definition(NamedTuple):
    """What the tuple of a value instance stands for. It has one dimension for each of `loops`."""

    kind: ValueKind
    value: Value | None = None
    loops: tuple[Loop, ...] = ()


class ValueInstances:
    """Two uses have the same instance only if they see the same bits. `Unknown[]` equals nothing."""

    def __init__(self, scop: Scop) -> None:
        self.scop = scop
        self.operations = scop.operations
        self.answers: dict[Hashable, Any] = {}
        self.meanings = {UNKNOWN: Definition(ValueKind.UNKNOWN), UNWRITTEN: Definition(ValueKind.UNWRITTEN)}
        """By tuple name."""
        self._names: dict[Hashable, str] = {}

    @question
    def of(self, value: Value, user: Statement) -> isl.Map:
        """From the instances of a statement in which the value is in scope."""
        scalars = self.scop.scalars
        kind = scalars.kind(value, user)
        if kind is ValueKind.DEFINED:
            home = self.scop.statement_at(self.scop.function.flow.defining_node(value))
            if home is None:
                return to_point(user.domain, UNKNOWN)
            name = self._name(value, Definition(kind, value, home.loops))
            if user.loops[: len(home.loops)] == home.loops:
                return _projection(user, home.loops, name)
            return self.definition_to_target(home, user).reverse().set_tuple_name(_OUT, name)
        if expr := kind is ValueKind.SYNTHESIZABLE and scalars.synthesized(value, user):
            depth = max((d for d, loop in enumerate(user.loops, 1) if loop in expr.loops), default=0)
            loops = user.loops[:depth]
            return _projection(user, loops, self._name(expr, Definition(kind, value, loops)))
        number = self.scop.function.semantics.constant(value)
        key = value if kind is ValueKind.READ_ONLY else (value.type, value.name if number is None else number)
        return to_point(user.domain, self._name(key, Definition(kind, value)))

    @question
    def definition_to_target(self, definition: Statement, target: Statement) -> isl.Map:
        """From each instance of `definition` to those of `target` for which it is the last so far."""
        earlier = self.scop.schedule(target).lex_ge_map(self.scop.schedule(definition))
        return earlier.lexmax().reverse().coalesce()

    def written(self, write: Access) -> isl.Map:
        """From a write's instances to what its elements hold afterwards."""
        instances, value = write.relation.domain(), write.value
        if write.kind is not AccessKind.MUST_WRITE:
            return to_point(instances, UNKNOWN)
        if isinstance(write.effect, Allocate | Reset):
            return to_point(instances, UNWRITTEN)
        # An element that is filled byte by byte equals the byte only if that is zero.
        if value is None or (
            isinstance(write.effect, Fill) and self.scop.function.semantics.constant(value) != 0
        ):
            return to_point(instances, UNKNOWN)
        return self.of(value, write.statement).intersect_domain(instances)

    @question
    def incoming(self, phi: Value) -> isl.UnionMap:
        """From the instances of a phi's statement to the value that comes in."""
        found = self.scop.scalars.phi_of(phi)
        if found is None:
            raise ValueError(f"{phi.name} is no merge between statements")
        home, merge = found
        node = home.nodes[0]
        values: dict[Statement | None, set[Value]] = {}
        for predecessor, value in zip(node.predecessors, merge.incoming, strict=True):
            source = self.scop.statement_at(predecessor)
            if source is home and node is not (home.loops[-1].header if home.loops else None):
                return united([to_point(home.domain, UNKNOWN)])
            if source or (self.scop.region.loop and node is self.scop.region.loop.header):
                values.setdefault(source, set()).add(value)
        return united(self._along(source, home, node, set_) for source, set_ in values.items()).coalesce()

    def is_recursive(self, phi: Value) -> bool:
        """Whether it can come back to itself through phis alone."""
        seen: set[Value] = set()
        pending = [phi]
        while pending:
            found = self.scop.scalars.phi_of(pending.pop())
            fresh = set(found[1].incoming if found else ()) - seen
            seen |= fresh
            pending += fresh
        return phi in seen

    def normalized(self, relation: isl.UnionMap) -> isl.UnionMap:
        """Replaces each phi in the range by what comes into it, unless that is unknown or it is recursive."""
        with limited(self.operations):
            done, pending = [], maps_of(relation)
            while pending:
                part = pending.pop()
                replacement = self._replacement(part.get_tuple_name(_OUT) or UNKNOWN)
                if replacement is None:
                    done.append(part)
                else:
                    pending += maps_of(united([part]).apply_range(replacement))
            return united(done).coalesce()

    @question
    def _replacement(self, name: str) -> isl.UnionMap | None:
        kind, phi, _ = self.meanings[name]
        if (
            kind is not ValueKind.DEFINED
            or phi is None
            or not self.scop.scalars.phi_of(phi)
            or self.is_recursive(phi)
        ):
            return None
        parts = maps_of(self.incoming(phi))
        if any(part.get_tuple_name(_OUT) == UNKNOWN for part in parts):
            return None
        return united(part.set_tuple_name(_IN, name) for part in parts)

    def _along(self, source: Statement | None, home: Statement, node: Node, values: set[Value]) -> isl.Map:
        """For the instances of `home` that are entered from `source`, or from outside the region."""
        if source is None:
            first = home.domain.fix_val(isl.dim_type.set, 0, isl.Val(0))
            return (
                self.of(values.pop(), home).intersect_domain(first)
                if len(values) == 1
                else to_point(first, UNKNOWN)
            )
        seen = self.of(values.pop(), source) if len(values) == 1 else to_point(source.domain, UNKNOWN)
        return self.scop.edge_relation(source, node).reverse().apply_range(seen)

    def _name(self, key: Hashable, meaning: Definition) -> str:
        if key not in self._names:
            self._names[key] = f"V{len(self._names)}"
            self.meanings[self._names[key]] = meaning
        return self._names[key]


def _projection(user: Statement, loops: tuple[Loop, ...], name: str) -> isl.Map:
    counters = {loop: f"i{index}" for index, loop in enumerate(user.loops)}
    kept = ",".join(counters[loop] for loop in loops)
    text = f"{{ {user.name}[{','.join(counters.values())}] -> {name}[{kept}] }}"
    return isl.Map(text).intersect_domain(user.domain)

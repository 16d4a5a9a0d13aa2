"""The store: allocation and copying of values, and the memory that outlives a call."""

from math import prod

from irlens.flow.budget import Budget
from irlens.ir.core import Op, Type
from irlens.llzk.attributes import FeltConstant, Typed
from irlens.llzk.interpreter.options import MAX_LEAVES, MAX_VALUE_DEPTH, Options
from irlens.llzk.interpreter.scope import MapOperands, Scope
from irlens.llzk.interpreter.values import Array, Datum, StopError, Struct, Unwritten
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import ArrayType, PodType, StructType, cells

_LEAVES_PER_STEP = 16
_OPEN_FIELD_SAMPLE = 1 << 14


class Store:
    def __init__(self, options: Options, budget: Budget) -> None:
        self.spend = budget.spend
        self.ram: dict[int, Datum] = {}
        self.globals: dict[Symbol, Datum] = {}
        self._options = options
        if options.uninit == "random":
            from random import Random

            self._random = Random(options.seed)

    def spend_on(self, items: list[Datum]) -> list[Datum]:
        self.spend(len(items) // _LEAVES_PER_STEP)
        return items

    def unwritten(
        self, type: Type, scope: Scope, origin: Op, maps: MapOperands | None = None, depth: int = 0
    ) -> Datum:
        """A fresh value of which no leaf is written."""
        type, scope = scope.actual(type)
        self._enter(depth)
        if isinstance(type, StructType):
            return Struct(scope.of_struct(type, maps), {}, origin)
        if isinstance(type, PodType):
            _limit_leaves(type.cells)
            return {name: self.unwritten(part, scope, origin, maps, depth + 1) for name, part in type.records}
        if not isinstance(type, ArrayType):
            return self._unwritten_leaf(type, scope, origin)
        shape = scope.shape(type, maps)
        if shape is None:
            return None
        count = prod(shape)
        _limit_leaves(count * max(1, cells(type.element)))
        if scope.domain(type.element) and self._options.uninit != "random":
            return Array(shape, self.spend_on([self._unwritten_leaf(type.element, scope, origin)] * count))
        return Array(
            shape, [self.unwritten(type.element, scope, origin, None, depth + 1) for _ in range(count)]
        )

    def _unwritten_leaf(self, type: Type, scope: Scope, origin: Op) -> Datum:
        domain = scope.domain(type)
        if self._options.uninit == "fail":
            return Unwritten(origin)
        if domain and self._options.uninit == "random":
            return self._random.randrange(domain.modulus or _OPEN_FIELD_SAMPLE)
        return 0

    def moved(self, value: Datum) -> Datum:
        """What arrives when a value enters or leaves a container or a function."""
        is_shared = isinstance(value, int) or self._options.aggregates == "alias"
        return value if is_shared else self.copy(value)

    def all_moved(self, items: list[Datum]) -> list[Datum]:
        return self.spend_on(items) if self._options.aggregates == "alias" else self._copies(items, 0)

    def copy(self, value: Datum, depth: int = 0) -> Datum:
        if isinstance(value, Array):
            return Array(value.shape, self._copies(value.items, depth + 1))
        if isinstance(value, dict):
            self._enter(depth)
            return {name: self.copy(record, depth + 1) for name, record in value.items()}
        return value

    def _copies(self, items: list[Datum], depth: int) -> list[Datum]:
        if items and isinstance(items[0], dict | Array):
            self._enter(depth)
            return [self.copy(item, depth) for item in items]
        return self.spend_on(items.copy())

    def _enter(self, depth: int) -> None:
        self.spend(1)
        if depth > MAX_VALUE_DEPTH:
            raise StopError(f"this value is nested more than {MAX_VALUE_DEPTH} levels deep")

    def member(self, struct: Struct, name: str) -> Datum:
        if name not in struct.members:
            struct.members[name] = self.unwritten(member_type(struct, name), struct.scope, struct.origin)
        return struct.members[name]

    def global_value(self, definition: Symbol, user: Scope) -> Datum:
        if definition not in self.globals:
            self.globals[definition] = self._initial_value(definition, user.inside(definition))
        return self.globals[definition]

    def _initial_value(self, definition: Symbol, scope: Scope) -> Datum:
        type, written = definition.op.attributes["type"], definition.op.attributes.get("initial_value")
        if written is None:
            return self.unwritten(type, scope, definition.op)
        if isinstance(type, ArrayType):
            items = [literal(item, type.element, scope) for item in written]
            return Array(type.shape or (len(items),), items)
        return literal(written, type, scope)


def member_type(struct: Struct, name: str) -> Type:
    declared = struct.scope.symbol.members.get(name)
    if declared is None:
        raise StopError(f"this struct is a {struct.scope.symbol.name}, which has no member {name}")
    type: Type = declared.op.attributes["type"]
    return type


def literal(written: object, type: Type, scope: Scope) -> Datum:
    """A constant, reduced to the domain of its type."""
    value = written.value if isinstance(written, Typed | FeltConstant) else written
    domain = scope.domain(type)
    if not isinstance(value, int) or domain is None:
        return value
    if domain.modulus is None and value < 0:
        raise StopError(NEEDS_FIELD)
    return value % domain.modulus if domain.modulus else int(value)


NEEDS_FIELD = "the result depends on the prime, and `!felt.type` names no field; choose one with --field"


def _limit_leaves(count: int) -> None:
    if count > MAX_LEAVES:
        raise StopError(f"this value has more than {MAX_LEAVES} leaves")

"""Template scopes: what the parameters in a type stand for in one instantiation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type
from irlens.ir.semantics import Domain
from irlens.llzk.attributes import AffineMap, FeltConstant, Field, Parameter, SymbolRef, spell_symbol
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.values import Array, Datum, StopError, Struct, as_signed
from irlens.llzk.semantics import domain_of
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import FELT, ArrayType, FeltType, PodType, StructType, TypeVariable
from irlens.llzk.unification import variable_name

MapOperands = Iterator[Sequence[int]]
"""One group for each affine map that is still to be met."""


class Constants(Protocol):
    options: Options

    def constant(self, definition: Symbol, scope: Scope) -> Datum:
        """The value of a `poly.expr` or `global.def`."""


class ScopedType(NamedTuple):
    """A type, with the scope in which it was written."""

    type: Type
    scope: Scope


Binding = int | ScopedType


class Scope:
    """The inside of `symbol`. A parameter that nothing has fixed is missing from `bindings`."""

    def __init__(
        self, symbol: Symbol, constants: Constants, bindings: dict[str, Binding] | None = None
    ) -> None:
        self.symbol = symbol
        self.bindings = {} if bindings is None else bindings
        self._constants = constants
        template = symbol.enclosing("poly.template")
        self._declared = template.members if template else {}

    def is_parameter(self, name: str) -> bool:
        return name in self._declared and self._declared[name].kind == "poly.param"

    def resolve(self, reference: SymbolRef) -> Symbol:
        if found := self.symbol.resolve(reference.path):
            return found
        raise StopError(f"{reference} is not defined")

    def actual(self, type: Type) -> ScopedType:
        """What a type variable stands for, if that is known; any other type as it is."""
        bound = self.bindings.get(type.name) if isinstance(type, TypeVariable) else None
        return bound if isinstance(bound, ScopedType) else ScopedType(type, self)

    def domain(self, type: Type) -> Domain | None:
        if isinstance(type, TypeVariable):
            type = self.actual(type).type
        return _field_domain(self._constants.options.field) if type is FELT else domain_of(type)

    def meaning(self, parameter: Parameter, maps: MapOperands | None = None) -> Binding | None:
        """A dimension's or parameter's number or type, if it is known."""
        match parameter:
            case int():
                return parameter
            case FeltConstant():
                return parameter.value
            case Type():
                return self.actual(parameter)
            case AffineMap() if maps and (operands := next(maps, None)) is not None:
                return apply_map(parameter, operands)
            case SymbolRef():
                return self._named(parameter)
        return None

    def _named(self, reference: SymbolRef) -> Binding | None:
        name = variable_name(reference) or ""
        if name in self.bindings or self.is_parameter(name):
            return self.bindings.get(name)
        declared = self._declared.get(name)
        if declared and declared.kind == "poly.expr":
            value: int = self._constants.constant(declared, self)
            self.bindings[name] = value
            return value
        found = self.symbol.resolve(reference.path)
        number = self._constants.constant(found, self) if found and found.kind == "global.def" else None
        return number if isinstance(number, int) else None

    def shape(self, type: ArrayType, maps: MapOperands | None = None) -> tuple[int, ...] | None:
        if type.shape is not None:
            return type.shape
        sizes = [self.meaning(dimension, maps) for dimension in type.dimensions]
        shape = tuple(as_signed(size) for size in sizes if isinstance(size, int))
        if min(shape, default=0) < 0:
            raise StopError(f"an array cannot have the size {min(shape)}")
        return shape if len(shape) == len(sizes) else None

    def inside(self, symbol: Symbol, arguments: Sequence[Binding | None] = ()) -> Scope:
        """The scope of a definition whose template is given these arguments."""
        scope = Scope(symbol, self._constants)
        names = filter(scope.is_parameter, scope._declared)
        scope.bindings |= {n: value for n, value in zip(names, arguments, strict=False) if value is not None}
        return scope

    def run_by(self, constants: Constants, symbol: Symbol | None = None) -> Scope:
        """The same arguments for another interpreter, which may have another field, and for a sibling."""
        bindings = {
            name: ScopedType(bound.type, bound.scope.run_by(constants))
            if isinstance(bound, ScopedType)
            else bound
            for name, bound in self.bindings.items()
            if self.is_parameter(name)
        }
        return Scope(symbol or self.symbol, constants, bindings)

    def of_struct(self, type: StructType, maps: MapOperands | None = None) -> Scope:
        arguments = [self.meaning(parameter, maps) for parameter in type.parameters or ()]
        return self.inside(self.resolve(type.symbol), arguments)

    def infer(self, declared: Type, written: ScopedType, value: Datum = None) -> None:
        """Binds the parameters in a type of this scope, from the caller's type for it and its value."""
        pending, seen = [(declared, written, value)], set()
        while pending and self._declared:
            declared, written, value = pending.pop()
            type, caller = written = written.scope.actual(written.type)
            if (declared, written) in seen:
                continue
            seen.add((declared, written))
            match declared, type:
                case TypeVariable(), _:
                    self._bind(declared, written)
                case ArrayType(), ArrayType():
                    is_made = isinstance(value, Array)
                    sizes = value.shape if is_made else map(caller.meaning, type.dimensions)
                    for dimension, size in zip(declared.dimensions, sizes, strict=False):
                        self._bind(dimension, size)
                    first = value.items[0] if is_made and value.items else None
                    pending.append((declared.element, ScopedType(type.element, caller), first))
                case PodType(), PodType():
                    for (name, ours), theirs in zip(declared.records, type.parts(), strict=False):
                        record = value.get(name) if isinstance(value, dict) else None
                        pending.append((ours, ScopedType(theirs, caller), record))
                case StructType(), StructType():
                    struct = value.scope if isinstance(value, Struct) else caller.of_struct(type)
                    for parameter, argument in zip(declared.parameters or (), struct.arguments, strict=False):
                        if isinstance(parameter, Type) and isinstance(argument, ScopedType):
                            pending.append((parameter, argument, None))
                        else:
                            self._bind(parameter, argument)

    @property
    def arguments(self) -> list[Binding | None]:
        return [self.bindings.get(name) for name in self._declared if self.is_parameter(name)]

    def _bind(self, parameter: Parameter, value: Binding | None) -> None:
        name = variable_name(parameter)
        if name is not None and value is not None and self.is_parameter(name):
            self.bindings.setdefault(name, value)

    def number(self, name: str) -> int:
        value = self._named(SymbolRef((name,)))
        if not isinstance(value, int):
            raise StopError(f"nothing gives the parameter {spell_symbol(name)} a value")
        return value


@lru_cache(maxsize=16)
def _field_domain(field: Field | None) -> Domain | None:
    return domain_of(FeltType(field))


def member_types(struct: Symbol, public_only: bool = False) -> dict[str, Type]:
    members = (member for member in struct.members.values() if member.kind == "struct.member")
    return {
        m.name: m.op.attributes["type"] for m in members if not public_only or "llzk.pub" in m.op.attributes
    }


def apply_map(affine: AffineMap, operands: Sequence[int]) -> int:
    try:
        return affine.apply([as_signed(operand) for operand in operands])[0] % (1 << 64)
    except ZeroDivisionError:
        raise StopError("division by zero in an affine map") from None

"""Symbolic values: an LLZK struct's members and inputs, with a signal at each leaf."""

from collections.abc import Callable
from itertools import product
from math import prod
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.polynomials import Polynomial, variable
from irlens.constraints.system import SELF, Bound, ConstraintSystem, Gap, SignalKind, SignalPath
from irlens.flow.budget import Budget
from irlens.ir.core import Type
from irlens.llzk.interpreter.scope import Scope, member_types
from irlens.llzk.interpreter.store import member_type
from irlens.llzk.interpreter.values import Array, Datum, Opaque, StopError, Struct, leaves
from irlens.llzk.types import I1, NONE, STRING, ArrayType, PodType, StructType, cells, spell

_MAX_PATH_LENGTH = 150


class Symbolic(Opaque):
    """A felt or an `i1` that is a polynomial in signals."""

    __slots__ = ("polynomial",)
    complaint = "depends on a signal"

    def __init__(self, polynomial: Polynomial) -> None:
        self.polynomial = polynomial


class Unmodelled(Opaque):
    """A value of which nothing is known. A constraint on it is left out, which makes the gap."""

    complaint = "is not modelled"

    def __init__(self, gap: Gap) -> None:
        self.gap = gap


class SymbolicStruct(Struct):
    """Its members are made when they are first read."""

    def __init__(self, scope: Scope, path: SignalPath, kind: SignalKind) -> None:
        super().__init__(scope, {}, scope.symbol.op)
        self.path, self.kind = path, kind


def part_of(value: Datum, path: SignalPath, member: Callable[[Any, str], Datum]) -> Datum:
    """What lies at a path inside a value, or the opaque value that holds it."""
    while path and not isinstance(value, Opaque):
        if isinstance(value, Array):
            indices = [step for step in path[: len(value.shape)] if isinstance(step, int)]
            value, path = value.items[value.part(indices).start], path[len(value.shape) :]
        elif isinstance(value, Struct):
            value, path = member(value, str(path[0])), path[1:]
        elif isinstance(value, dict) and path[0] in value:
            value, path = value[path[0]], path[1:]
        else:
            raise StopError("a value does not have the shape that its type declares")
    return value


class Layout(NamedTuple):
    """Makes values of given types."""

    computed: Callable[[], Struct | None]
    """A witness from `@compute`, for the sizes and parameters that a type leaves to an affine map."""
    budget: Budget

    def _example(self, path: SignalPath) -> Datum:
        witness = self.computed() if path[0] == SELF else None
        return witness and part_of(witness, path[1:], lambda struct, name: struct.members.get(name))

    def scope_of(self, type: StructType, scope: Scope, path: SignalPath) -> Scope:
        inner = scope.of_struct(type)
        example = self._example(path) if None in inner.arguments else None
        return (
            example.scope if isinstance(example, Struct) and example.scope.symbol is inner.symbol else inner
        )

    def value(
        self, type: Type, scope: Scope, path: SignalPath, leaf: Callable[[Type, Scope, SignalPath], Datum]
    ) -> Datum:
        """Makes the arrays and pods, and asks `leaf` for each scalar and struct in them."""
        type, scope = scope.actual(type)
        self.budget.spend(4)
        if len(path) > _MAX_PATH_LENGTH:
            raise StopError("its members are nested too deep")
        if isinstance(type, PodType):
            return {name: self.value(part, scope, (*path, name), leaf) for name, part in type.records}
        if not isinstance(type, ArrayType):
            return leaf(type, scope, path)
        if (shape := scope.shape(type) or getattr(self._example(path), "shape", None)) is None:
            raise StopError(f"the size of {spell(type, most=60)} is not known")
        self.budget.spend(prod(shape) * max(1, cells(type.element)))
        indices = product(*map(range, shape)) if all(shape) else ()
        return Array(shape, [self.value(type.element, scope, path + at, leaf) for at in indices])


class SignalMaker:
    def __init__(self, system: ConstraintSystem, layout: Layout) -> None:
        self._system, self._layout = system, layout

    def is_modelled(self, type: Type, scope: Scope) -> bool:
        """Whether each scalar of this type is an element of the system's field."""
        domain = scope.domain(type)
        return scope.actual(type).type is I1 or (
            domain is not None and domain.modulus == self._system.ring.prime
        )

    def value(self, type: Type, scope: Scope, path: SignalPath, kind: SignalKind) -> Datum:
        def leaf(type: Type, scope: Scope, path: SignalPath) -> Datum:
            if isinstance(type, StructType):
                return SymbolicStruct(self._layout.scope_of(type, scope, path), path, kind)
            if self.is_modelled(type, scope):
                return self.scalar(type, kind, path)
            reason = f"{spell(type, most=60)} is not a type of the struct's field"
            return self._unmodelled(reason, path, SignalKind.PRIVATE if type in (NONE, STRING) else kind)

        try:
            return self._layout.value(type, scope, path, leaf)
        except StopError as error:
            return self._unmodelled(str(error), path, kind)

    def scalar(self, type: Type, kind: SignalKind, path: SignalPath = ()) -> Symbolic:
        signal = self._system.signal(kind, path)
        if type is I1:
            self._system.bounds.append(Bound(signal, 0, 1))
        return Symbolic(variable(signal))

    def _unmodelled(self, reason: str, path: SignalPath, kind: SignalKind) -> Unmodelled:
        if kind is SignalKind.OUTPUT:  # A signal in no constraint stands for it, so that nothing proves it.
            self._system.signal(kind, path)
            self._system.gaps.append(Gap(reason))
        return Unmodelled(Gap(reason))

    def member(self, struct: SymbolicStruct, name: str) -> Datum:
        if name not in struct.members:
            type, declared = member_type(struct, name), struct.scope.symbol.members[name].op
            is_hidden = struct.kind is SignalKind.OUTPUT and "llzk.pub" not in declared.attributes
            kind = SignalKind.PRIVATE if is_hidden else struct.kind
            struct.members[name] = self.value(type, struct.scope, (*struct.path, name), kind)
            if struct.path == (SELF,):
                parts = (leaf for _, leaf in leaves(struct.members[name]))
                self._system.uncalled |= {
                    part.path: None for part in parts if isinstance(part, SymbolicStruct)
                }
        return struct.members[name]

    def make_members(self, own: SymbolicStruct) -> None:
        """All of the struct's own, and of its public subcomponents the public ones, which are outputs too."""
        pending = [own]
        for struct in pending:
            for name in member_types(struct.scope.symbol, public_only=struct is not own):
                inner = (
                    leaf for _, leaf in leaves(self.member(struct, name)) if isinstance(leaf, SymbolicStruct)
                )
                pending += (leaf for leaf in inner if leaf.kind is SignalKind.OUTPUT)

    def part(self, value: Datum, path: SignalPath) -> Datum:
        def member(struct: Struct, name: str) -> Datum:
            return self.member(struct, name) if isinstance(struct, SymbolicStruct) else None

        return part_of(value, path, member)

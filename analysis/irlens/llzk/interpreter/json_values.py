"""Conversion between JSON and run-time values."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from irlens.flow.arithmetic import signed
from irlens.ir.core import Op, Type
from irlens.ir.names import did_you_mean
from irlens.llzk.interpreter.options import MAX_VALUE_DEPTH
from irlens.llzk.interpreter.scope import Scope, ScopedType, member_types
from irlens.llzk.interpreter.store import Store, literal
from irlens.llzk.interpreter.values import Array, Datum, Opaque, StopError, Struct
from irlens.llzk.limits import MAX_NUMBER_LENGTH
from irlens.llzk.types import I1, STRING, ArrayType, FeltType, PodType, StructType, spell
from irlens.syntax.encoding import readable
from irlens.syntax.patterns import lazy_pattern

_NUMBER = lazy_pattern(rf"-?(?:[0-9]{{1,{MAX_NUMBER_LENGTH}}}|0x[0-9A-Fa-f]{{1,{MAX_NUMBER_LENGTH // 2}}})")


class JsonConverter:
    """Each method names the part that it converts, as `a[2].x`, for its messages."""

    def __init__(self, store: Store, all_members: bool = False) -> None:
        self._store = store
        self._all_members = all_members

    def arguments(self, scope: Scope, inputs: object) -> list[Datum]:
        types, names = scope.symbol.op.attributes["function_type"].inputs, argument_names(scope.symbol.op)
        if isinstance(inputs, Mapping):
            inputs = _by_name(inputs, names, "the inputs")
        if not isinstance(inputs, list | tuple):
            raise StopError("the inputs must be a list or an object")
        if len(inputs) != len(types):
            raise StopError(f"the number of inputs is {len(inputs)}, but must be {len(types)}")
        arguments = [
            self._read(given, f"input {name}", type, scope)
            for given, name, type in zip(inputs, names, types, strict=True)
        ]
        for type, argument in zip(types, arguments, strict=True):
            scope.infer(type, ScopedType(type, scope.inside(scope.symbol)), argument)
        return arguments

    def witness(self, struct: Scope, given: Any, name: str = "witness") -> Struct:
        """A struct from an object with all its members."""
        types = member_types(struct.symbol)
        if not isinstance(given, Mapping):
            raise StopError(f"{name} must be an object")
        parts = zip(types.items(), _by_name(given, list(types), name), strict=True)
        members = {key: self._read(value, f"{name}.{key}", type, struct) for (key, type), value in parts}
        return Struct(struct, members, struct.symbol.op)

    def _read(self, given: Any, name: str, type: Type, scope: Scope) -> Datum:
        type, scope = scope.actual(type)
        if isinstance(type, StructType):
            return self.witness(scope.of_struct(type), given, name)
        if isinstance(type, ArrayType) and isinstance(given, list | tuple):
            return self._read_array(given, name, type, scope)
        if isinstance(type, PodType) and isinstance(given, Mapping):
            records = zip(type.records, _by_name(given, list(type.record_types), name), strict=True)
            return {key: self._read(value, f"{name}.{key}", part, scope) for (key, part), value in records}
        if type is STRING and isinstance(given, str):
            return given
        if isinstance(given, str) and _NUMBER.fullmatch(given):
            given = int(given, 16 if "x" in given else 10)
        if isinstance(given, int) and _fits(given, type, scope):
            return literal(given, type, scope)
        raise StopError(f"{name} does not fit its type, {spell(type, most=80)}")

    def _read_array(self, given: Sequence[Any], name: str, type: ArrayType, scope: Scope) -> Array:
        """From lists nested by dimension, or one flat list."""
        shape = scope.shape(type)
        if shape and len(given) == prod(shape) and not any(isinstance(item, list | tuple) for item in given):
            parts = [(item, f"{name}[{index}]") for index, item in enumerate(given)]
        else:
            parts, shape = [(given, name)], ()
            for dimension in type.dimensions:
                size = scope.meaning(dimension)
                if not isinstance(size, int):
                    size = len(parts[0][0]) if parts and isinstance(parts[0][0], list | tuple) else 0
                for row, where in parts:
                    if not isinstance(row, list | tuple) or len(row) != size:
                        raise StopError(f"{where} must be a list of length {size}")
                parts = [
                    (item, f"{where}[{index}]") for row, where in parts for index, item in enumerate(row)
                ]
                shape += (size,)
        return Array(shape, [self._read(item, where, type.element, scope) for item, where in parts])

    def results(self, scope: Scope, results: list[Datum]) -> list[Any]:
        types = scope.symbol.op.attributes["function_type"].results
        return [
            self.write(value, "" if isinstance(type, StructType) else f"result{n}", ScopedType(type, scope))
            for n, (value, type) in enumerate(zip(results, types, strict=True))
        ]

    def write(self, value: Datum, name: str, written: ScopedType, depth: int = 0) -> Any:
        type, scope = written.scope.actual(written.type)
        self._store.spend(1)
        if value is None or isinstance(value, Opaque):
            raise StopError(f"output {name.lstrip('.')} was never written", value)
        if depth > MAX_VALUE_DEPTH:
            raise StopError(f"the output is nested more than {MAX_VALUE_DEPTH} levels deep")
        if isinstance(value, Array):
            element = type.element if isinstance(type, ArrayType) else type
            return self._write_array(value, name, ScopedType(element, scope), depth + 1)
        if isinstance(value, Struct):
            types = member_types(value.scope.symbol, public_only=not self._all_members)
            value, scope = {key: self._store.member(value, key) for key in types}, value.scope
        elif isinstance(value, dict):
            types = type.record_types if isinstance(type, PodType) else dict.fromkeys(value, type)
        else:
            return _scalar(value, type, scope)
        return {k: self.write(value[k], f"{name}.{k}", ScopedType(types[k], scope), depth + 1) for k in types}

    def _write_array(self, array: Array, name: str, element: ScopedType, depth: int) -> list[Any]:
        if len(array.shape) == 1:
            return [self.write(item, f"{name}[{n}]", element, depth) for n, item in enumerate(array.items)]
        rows = (Array(array.shape[1:], array.items[array.part([n])]) for n in range(array.shape[0]))
        within = ScopedType(ArrayType(array.shape[1:], element.type), element.scope)
        return [self.write(row, f"{name}[{n}]", within, depth) for n, row in enumerate(rows)]


def argument_names(function: Op) -> list[str]:
    own_attributes = function.attributes["arg_attrs"]
    return [str(own.get("function.arg_name", f"arg{n}")) for n, own in enumerate(own_attributes)]


def _fits(number: int, type: Type, scope: Scope) -> bool:
    """A felt takes any integer, and reduces it."""
    if type is I1:
        return number in (0, 1)
    domain = scope.domain(type)
    if domain is None or isinstance(number, bool):
        return False
    return isinstance(type, FeltType) or -(1 << domain.bits - 1) <= number < 1 << domain.bits


def _scalar(value: Datum, type: Type, scope: Scope) -> Any:
    domain = scope.domain(type)
    if type is I1:
        return bool(value)
    return signed(value, domain) if domain and not isinstance(type, FeltType) else str(value)


def _by_name(given: Mapping[str, Any], names: list[str], whole: str) -> list[Any]:
    names = [readable(name) for name in names]
    known = set(names)
    if (extra := next((key for key in given if key not in known), None)) is not None:
        raise StopError(f"nothing in {whole} is named `{extra}`{did_you_mean(extra, names)}")
    if (missing := next((name for name in names if name not in given), None)) is not None:
        raise StopError(f"`{missing}` is missing from {whole}")
    return [given[name] for name in names]

"""Concrete witnesses of one struct: computing them, and confirming them by evaluating its constraints."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.llzk.signals import Layout
from irlens.constraints.system import SELF, SignalPath
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.ir.core import Op, Type
from irlens.llzk.interpreter.constraint_checker import ConstraintChecker
from irlens.llzk.interpreter.control_flow import Interpreter, RunError
from irlens.llzk.interpreter.json_values import JsonConverter, argument_names
from irlens.llzk.interpreter.operations import Frame, Operation
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Scope, ScopedType, member_types
from irlens.llzk.interpreter.values import Datum, StopError, Struct, leaves
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import I1, STRING, StructType
from irlens.workspace.document import Document

Values = Mapping[SignalPath, int]
"""Of inputs and members. One that is missing is 0."""


class Assigned(int):
    """A number that knows which op stored it last, and when."""

    op: Op
    turn: int


class _Tracer(Interpreter):
    def __init__(self, document: Document, options: Options, budget: Budget) -> None:
        super().__init__(document, options, budget)
        self._turns = count()

    def operation_for(self, op: Op) -> Operation:
        usual = super().operation_for(op)
        if op.name not in ("struct.writem", "array.write", "pod.write"):
            return usual

        def write(frame: Frame, op: Op) -> None:
            stored = frame.values[op.operands[-1]]
            if isinstance(stored, int):
                stamped = frame.values[op.operands[-1]] = Assigned(stored)
                stamped.op, stamped.turn = op, next(self._turns)
            usual(frame, op)
            frame.values[op.operands[-1]] = stored
            if op.name == "struct.writem" and not isinstance(stored, int):
                self._stamp_rest(frame.values[op.operands[0]].members[op.attributes["member_name"]], op)

        return write

    def _stamp_rest(self, value: Datum, op: Op) -> None:
        """The elements that `array.new` or `pod.new` put in count as assigned with the whole member."""
        parts = value if isinstance(value, dict) else getattr(value, "items", ())
        for key, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
            if type(part) is int:
                stamped = parts[key] = Assigned(part)  # type: ignore[index]
                stamped.op, stamped.turn = op, next(self._turns)
            elif not isinstance(part, int):
                self._stamp_rest(part, op)


class Witnesses(NamedTuple):
    """Runs the functions of one instantiation of a struct."""

    document: Document
    struct: Scope
    options: Options
    layout: Layout

    def _function(self, interpreter: Interpreter, name: str) -> Scope:
        return self.struct.run_by(interpreter, function_of(self.struct.symbol, name))

    def _value(self, type: Type, scope: Scope, path: SignalPath, values: Values) -> Datum:
        def leaf(type: Type, scope: Scope, path: SignalPath) -> Datum:
            if isinstance(type, StructType):
                return self._struct(self.layout.scope_of(type, scope, path), path, values)
            number = values.get(path, 0)
            return "" if type is STRING else number & 1 if type is I1 else number

        return self.layout.value(type, scope, path, leaf)

    def _struct(self, scope: Scope, path: SignalPath, values: Values) -> Struct:
        types = member_types(scope.symbol).items()
        return Struct(
            scope, {n: self._value(t, scope, (*path, n), values) for n, t in types}, scope.symbol.op
        )

    def _inputs(self, function: Scope, values: Values) -> list[Datum]:
        types = function.symbol.op.attributes["function_type"].inputs[function.symbol.name == "constrain" :]
        return [self._value(type, function, (position,), values) for position, type in enumerate(types, 1)]

    def _computed(self, inputs: Values, uninit: str = "fail") -> Struct:
        tracer = _Tracer(self.document, self.options._replace(uninit=uninit), self.layout.budget)
        compute = self._function(tracer, "compute")
        struct: Struct = tracer.execute(compute, self._inputs(compute, inputs))[0]
        return struct

    def example(self) -> Struct | None:
        """The witness for inputs that are all 0."""
        with suppress(RunError, StopError, OutOfBudgetError):
            return self._computed({}, "zero")
        return None

    def computed(self, inputs: Values) -> dict[SignalPath, Assigned]:
        """The leaves that `@compute` writes, in that order; none if it stops, as on an unwritten read."""
        try:
            found = [
                leaf for leaf in _all_leaves(self._computed(inputs), (SELF,)) if isinstance(leaf[1], Assigned)
            ]
        except (RunError, StopError, OutOfBudgetError):
            return {}
        return dict(sorted(found, key=lambda leaf: leaf[1].turn))

    def failure(
        self, values: Values, nondets: Sequence[int] = (), is_computed: bool = False
    ) -> RunError | None:
        """Why the constraints do not accept these values, or else the members computed from their inputs."""
        checker = ConstraintChecker(
            self.document, self.options._replace(uninit="fail"), self.layout.budget, nondets
        )
        constrain = self._function(checker, "constrain")
        try:
            struct = self._computed(values) if is_computed else self._struct(self.struct, (SELF,), values)
            checker.check(constrain, struct, self._inputs(constrain, values))
        except StopError as error:
            return RunError(str(error))
        except RunError as error:
            return error
        return None

    def as_json(self, values: Values) -> tuple[dict[str, Any], dict[str, Any]]:
        """The inputs and the members, as `run` takes them."""
        interpreter = Interpreter(self.document, self.options, self.layout.budget)
        compute, converter = (
            self._function(interpreter, "compute"),
            JsonConverter(interpreter.store, all_members=True),
        )
        signature = compute.symbol.op.attributes["function_type"]
        inputs = zip(
            argument_names(compute.symbol.op), self._inputs(compute, values), signature.inputs, strict=True
        )
        named = {
            name: converter.write(value, name, ScopedType(type, compute)) for name, value, type in inputs
        }
        return named, converter.results(compute, [self._struct(self.struct, (SELF,), values)])[0]


def function_of(struct: Symbol, name: str) -> Symbol:
    """A struct's `compute` or `constrain`, or else its `product`."""
    return struct.members.get(name) or struct.members["product"]


def _all_leaves(struct: Struct, path: SignalPath) -> Iterator[tuple[SignalPath, Datum]]:
    pending = [(path, struct)]
    for path, struct in pending:
        for inner, leaf in leaves(struct.members, path):
            if isinstance(leaf, Struct):
                pending.append((inner, leaf))
            else:
                yield inner, leaf

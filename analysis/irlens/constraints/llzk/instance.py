"""One instantiation of a struct: its constraint system, its proof, and the evidence against it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import StrEnum
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.counterexample_search import Pair, enumerate_witnesses
from irlens.constraints.llzk.counterexamples import Counterexample, CounterexampleFinder, Miss, Rejection
from irlens.constraints.llzk.signals import Layout
from irlens.constraints.llzk.symbolic_interpreter import Summary, SymbolicInterpreter
from irlens.constraints.llzk.witnesses import Witnesses, function_of
from irlens.constraints.polynomials import Ring, is_prime
from irlens.constraints.presolve import Equations
from irlens.constraints.propagation import Argument, Reason
from irlens.constraints.prover import Proof, prove
from irlens.constraints.system import SELF, ConstraintSystem, Gap, SignalKind, SignalPath
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.ir.core import Function, Op
from irlens.llzk.attributes import Field, spell_symbol
from irlens.llzk.interpreter.control_flow import RunError
from irlens.llzk.interpreter.json_values import argument_names
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Scope, ScopedType, member_types
from irlens.llzk.interpreter.values import StopError, Struct, path_name
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import BUILTIN_FIELDS, StructType, inner_types, spell

if TYPE_CHECKING:
    from irlens.constraints.llzk.circuit import Circuit
    from irlens.constraints.llzk.diagnosis import Diagnosis

T = TypeVar("T")
_STEPS_PER_SIGNAL = 40
_STEPS_TO_RUN_TERM = 8
_DISTINCT_FIELDS = list({field.prime: field for field in reversed(BUILTIN_FIELDS.values())}.values())


class Verdict(StrEnum):
    DETERMINED = "determined"
    UNDER_CONSTRAINED = "under-constrained"
    UNKNOWN = "unknown"


class InstanceKey(NamedTuple):
    function: Function
    """The struct's `@constrain` or `@product`."""
    arguments: tuple[Hashable, ...]
    field: Field

    @property
    def outlives_edits(self) -> bool:
        """An argument that is a struct type means something only in one version of the file."""
        return not any(isinstance(argument, tuple) for argument in self.arguments)


class Model(NamedTuple):
    system: ConstraintSystem
    components: list[InstanceKey]
    has_outputs: bool = True
    """False if not even the outputs could be listed."""


def _kept(compute: Callable[[Instance], T]) -> Callable[[Instance], T]:
    """Computed once, and handed to later versions of the file. So it holds no symbols and no offsets."""

    @wraps(compute)
    def get(instance: Instance) -> T:
        if compute not in instance.facts:
            instance.facts[compute] = compute(instance)
        fact: T = instance.facts[compute]
        return fact

    return get


def _facts_by_key(function: Function) -> dict[tuple[InstanceKey, int], tuple[object, dict[Any, Any]]]:
    return {}


class Instance:
    def __init__(
        self, circuit: Circuit, scope: Scope, key: InstanceKey, is_field_named: bool, fingerprint: object
    ) -> None:
        self.circuit, self.scope, self.struct, self.key = circuit, scope, scope.symbol, key
        self.is_field_named = is_field_named
        self._options = Options(field=None if is_field_named else key.field)
        self._is_building = False
        self._called: list[InstanceKey] = []
        self._stored = key.function.analysis(_facts_by_key)
        earlier, facts = self._stored.get((key, circuit.steps), (None, {}))
        self.facts: dict[Any, Any] = facts if earlier == fingerprint else {}
        if key.outlives_edits:
            self._stored[key, circuit.steps] = fingerprint, self.facts

    @property
    def parameters(self) -> dict[str, str]:
        template = self.struct.enclosing("poly.template")
        names = [name for name in (template.members if template else ()) if self.scope.is_parameter(name)]
        return {
            name: spell(bound.type, most=60)
            if isinstance(bound, ScopedType)
            else "?"
            if bound is None
            else str(bound)
            for name, bound in zip(names, self.scope.arguments, strict=True)
        }

    @property
    def title(self) -> str:
        """As in `@Num2Bits with N = 8`."""
        listed = ", ".join(f"{name} = {value}" for name, value in self.parameters.items())
        return spell_symbol(self.struct.name) + (listed and f" with {listed}")

    def name(self, path: SignalPath) -> str:
        """As in `n2b.out[3]`. circom keeps the inputs of a subcomponent `c` in `c$inputs`."""
        root = () if path[0] == SELF else (self._input_names[int(path[0]) - 1],)
        steps = (step.removesuffix("$inputs") if isinstance(step, str) else step for step in path[1:])
        return path_name((*root, *steps))

    def signal_name(self, signal: int) -> str:
        """An auxiliary signal goes by its number, as `$12`."""
        path = self.system.signals[signal].path
        return self.name(path) if path else f"${signal}"

    @cached_property
    def _input_names(self) -> list[str]:
        """By `function.arg_name`, or else as `@compute` calls them."""
        compute = function_of(self.struct, "compute").lowered()
        names = argument_names(compute)
        for position, value in enumerate(compute.arguments):
            if names[position] == f"arg{position}" and value.name[1:].isidentifier():
                names[position] = value.name[1:]
        return names

    @property
    @_kept
    def _model(self) -> Model:
        ring = Ring(self.key.field.prime)
        self._is_building, self.circuit.nesting = True, self.circuit.nesting + 1
        try:
            if self.key.field not in BUILTIN_FIELDS.values() and not is_prime(ring.prime):
                raise StopError("the field's modulus is not prime")
            model = Model(self._build(ring), list(dict.fromkeys(self._called + self._member_keys())))
        except (StopError, RunError, OutOfBudgetError) as error:
            model = Model(ConstraintSystem(ring), [], has_outputs=False)
            model.system.gaps.append(Gap(str(error)))
            model.system.limit = str(error) if isinstance(error, OutOfBudgetError) else ""
        finally:
            self._is_building, self.circuit.nesting = False, self.circuit.nesting - 1
        if not all(key.outlives_edits for key in model.components):
            self._stored.pop((self.key, self.circuit.steps), None)
        return model

    def _build(self, ring: Ring) -> ConstraintSystem:
        function = self.scope.inside(function_of(self.struct, "constrain"), self.scope.arguments)
        arguments = (self.circuit.document, self._options, ring, Budget(self.circuit.steps), self)
        if function.symbol.name == "constrain":
            return SymbolicInterpreter(*arguments).build(function)
        from irlens.constraints.llzk.product import ProductInterpreter

        return ProductInterpreter.system_of(function, *arguments)

    def _member_keys(self) -> list[InstanceKey]:
        """Also of subcomponents whose `@constrain` is never called."""
        types = (
            self.scope.actual(type) for type in inner_types(member_types(self.struct).values(), StructType)
        )
        scopes = [scope.of_struct(type) for type, scope in types if isinstance(type, StructType)]
        instances = (
            self.circuit.instance(scope, self.key.field) for scope in scopes if None not in scope.arguments
        )
        return [instance.key for instance in instances if instance]

    def summary(self, function: Scope) -> Summary | None:
        struct = function.symbol.parent
        assert struct
        callee = self.circuit.instance(function.inside(struct, function.arguments), self.key.field)
        if callee is None or callee._is_building:
            return None
        pair = (callee.key.function, function.symbol.op)  # A derived function says the same as its original.
        if pair[0] is not pair[1] and not any("llzk.derived" in op.attributes for op in pair):
            return None
        self._called.append(callee.key)
        is_usable = self.circuit.may_nest and callee.is_field_named == self.is_field_named
        return callee._summary if is_usable else None

    def is_constant(self, definition: Symbol) -> bool:
        return self.circuit.is_constant(definition)

    @cached_property
    def _summary(self) -> Summary | None:
        if self.system.gaps:
            return None
        return Summary(self.system, frozenset(s for s in self.proof.reasons if s < len(self.system.signals)))

    @property
    def system(self) -> ConstraintSystem:
        return self._model.system

    @cached_property
    def components(self) -> list[Instance]:
        return list(filter(None, map(self.circuit.instance_for, self._model.components)))

    def descendants(self) -> list[Instance]:
        """Its subcomponents at any depth, the outer ones first."""
        found, seen = [self], {self}
        for instance in found:
            found += [component for component in instance.components if component not in seen]
            seen.update(instance.components)
        return found[1:]

    @cached_property
    def flat_equations(self) -> Equations:
        """With the constraints of all subcomponents. Raises `OutOfBudgetError` if they are too many."""
        budget = Budget(2 * self.circuit.steps)
        return Equations(self.system.flattened(budget), budget)

    @property
    def proof(self) -> Proof:
        """In the instance's own field."""
        return self._decision[0]

    @property
    @_kept
    def _decision(self) -> tuple[Proof, Pair | None]:
        """Takes subcomponents as they were proved, and only if that fails brings in their constraints."""
        system, budget, proof = self.system, Budget(self.circuit.steps), Proof(False, {}, [])
        try:
            if system.calls:
                proof = prove(Equations(system, budget, system.call_summaries()), budget, is_thorough=False)
            if proof.is_complete or not self._model.has_outputs:
                return proof, None
            flat = prove(self.flat_equations, budget)
            proof = flat._replace(reasons=flat.reasons | proof.reasons)
            outcome = proof.is_complete or enumerate_witnesses(
                self.flat_equations, Budget(self.circuit.steps)
            )
        except OutOfBudgetError as error:
            return proof._replace(limit=str(error)), None
        if outcome is True:
            enumerated = dict.fromkeys(system.of_kind(SignalKind.OUTPUT), Reason(Argument.ENUMERATION))
            return Proof(True, enumerated | proof.reasons, []), None
        return proof, outcome or None

    @property
    @_kept
    def is_determined_by_components(self) -> bool:
        """Whether it is proved determined once its subcomponents are assumed to be."""
        budget = Budget(self.circuit.steps)
        try:
            return prove(Equations(self.system, budget, self.system.call_summaries(True)), budget).is_complete
        except OutOfBudgetError:
            return False

    def in_each_field(self) -> list[Instance]:
        """Of a struct that names no field, something is said only if it holds in every built-in one."""
        if self.is_field_named:
            return [self]
        return list(filter(None, (self.circuit.instance(self.scope, field) for field in _DISTINCT_FIELDS)))

    @property
    def is_determined(self) -> bool:
        if not self.proof.is_complete or self.is_field_named or not self.system.of_kind(SignalKind.OUTPUT):
            return self.proof.is_complete
        return self._may_try_each_field and all(other.proof.is_complete for other in self.in_each_field())

    def is_unique(self, signal: int) -> bool:
        if signal not in self.proof.reasons or self.is_field_named:
            return signal in self.proof.reasons
        path = self.system.signals[signal].path
        others = self.in_each_field() if self._may_try_each_field else []
        return bool(others) and all(other.system.at_path.get(path) in other.proof.reasons for other in others)

    @cached_property
    def _may_try_each_field(self) -> bool:
        size = sum(len(instance.system.signals) for instance in (self, *self.descendants()))
        return size * _STEPS_PER_SIGNAL * len(_DISTINCT_FIELDS) <= self.circuit.steps

    def witnesses(self, budget: Budget, aggregates: str = "copy") -> Witnesses:
        options = self._options._replace(aggregates=aggregates)
        return Witnesses(self.circuit.document, self.scope, options, Layout(self.example, budget))

    def example(self) -> Struct | None:
        return self._example

    @cached_property
    def _example(self) -> Struct | None:
        return self.witnesses(Budget(self.circuit.steps // 4)).example()

    @cached_property
    def _finder(self) -> CounterexampleFinder:
        return CounterexampleFinder(self)

    @property
    @_kept
    def _refutation(self) -> Counterexample | Miss:
        if self.proof.is_complete or self.system.gaps:
            return Miss()
        return self._finder.counterexample(self.proof.obstacles, self._decision[1])

    @property
    def counterexample(self) -> Counterexample | None:
        return self._refutation if isinstance(self._refutation, Counterexample) else None

    @property
    @_kept
    def diagnosis(self) -> Diagnosis | None:
        from irlens.constraints.llzk.diagnosis import diagnose

        return self.counterexample and diagnose(self, self.counterexample)

    @property
    def limit(self) -> str:
        """Why the model, the proof or the search was cut short, if that leaves the verdict open."""
        miss = self._refutation
        if self.proof.is_complete or not isinstance(miss, Miss):
            return ""
        return self.system.limit or self.proof.limit or miss.reason * miss.is_limit

    @property
    @_kept
    def rejection(self) -> Rejection | None:
        """Evidence that the struct is over-constrained."""
        system = self.system
        can_be_run = not system.gaps and system.flat_size * _STEPS_TO_RUN_TERM <= self.circuit.steps
        return self._finder.rejection() if can_be_run and (system.constraints or system.calls) else None

    @property
    @_kept
    def assignments(self) -> dict[SignalPath, Op]:
        """The op that assigns each member's leaves in one run of `@compute`, in that order."""
        return self._finder.assignments()

    @property
    def verdict(self) -> Verdict:
        if self.is_determined:
            return Verdict.DETERMINED
        return Verdict.UNDER_CONSTRAINED if self.counterexample else Verdict.UNKNOWN

    @property
    def doubt(self) -> Gap:
        """Why the verdict is `unknown`."""
        if self.system.gaps:
            return self.system.gaps[0]
        if self.proof.is_complete:
            return Gap("it names no field, and is not proved for every built-in one")
        if isinstance(self._refutation, Miss) and (reason := self._refutation.reason or self.proof.limit):
            return Gap(reason)
        output = next(s for s in self.system.of_kind(SignalKind.OUTPUT) if s not in self.proof.reasons)
        return Gap(f"{self.signal_name(output)} is not proved unique, and no counterexample was found")

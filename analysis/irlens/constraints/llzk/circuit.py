"""The instantiations of a file's structs, and which of them uses which."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from irlens.constraints.llzk.dependencies import felt_types, fingerprint, mentions, types_of, uses
from irlens.constraints.llzk.instance import Instance, InstanceKey
from irlens.constraints.llzk.prefilter import is_too_large, structs_of
from irlens.constraints.llzk.witnesses import function_of
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.ir.core import Function, Op, Type
from irlens.llzk.attributes import Field
from irlens.llzk.interpreter.control_flow import Interpreter, RunError
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Binding, Scope, ScopedType
from irlens.llzk.interpreter.values import StopError
from irlens.llzk.module import module_of
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import (
    BUILTIN_FIELDS,
    FELT,
    I1,
    FeltType,
    NamedType,
    StructType,
    TypeVariable,
    inner_types,
)
from irlens.workspace.document import Document

DEFAULT_PARAMETER = 3
"""For a template that nothing instantiates."""
_MAX_INSTANCES_OF_STRUCT = 64
_MAX_NESTING = 32


def circuit_of(document: Document, effort: int = 1) -> Circuit:
    """For this version of the document. `effort` multiplies the budget of its settings."""
    circuits = document.module.root.analysis(_by_steps)
    steps = document.settings.budgets.constraint_steps * effort
    if steps not in circuits:
        circuits[steps] = Circuit(document, steps)
    circuit: Circuit = circuits[steps]
    return circuit


def _by_steps(function: Function) -> dict[Any, Any]:
    return {}


class Circuit:
    def __init__(self, document: Document, steps: int) -> None:
        self.document, self.module, self.steps = document, module_of(document), steps
        self.nesting = 0
        """How many instances are waiting for the system of a subcomponent."""
        symbols = [symbol for chunk in self.module.chunks for symbol in chunk.symbols]
        self.structs = structs_of(self.module)
        self.skipped = [struct for struct in self.structs if is_too_large(struct, steps)]
        self._own = set(symbols)
        self.programs = [s for s in symbols if isinstance(s.op.attributes.get("llzk.main"), StructType)]
        """The modules that name a main struct."""
        self._instances: dict[InstanceKey, Instance] = {}
        self._arguments: dict[Symbol, set[Hashable]] = {}
        self._struct_of: dict[Op, Symbol] = {}
        self._uses = cache(lambda symbol: list(uses(symbol)))
        self._reached = cache(self._find_reached)
        self._felt_types = cache(lambda struct: list(dict.fromkeys(felt_types(self._reached(struct) or ()))))

    def holds(self, symbol: Symbol) -> bool:
        """Whether it is in this file, and not in an included one."""
        return symbol in self._own

    def holds_op(self, op: Op) -> bool:
        return (op if isinstance(op, Function) else op.block.function) in self._functions

    @cached_property
    def _functions(self) -> set[Function]:
        return {self.module.root, *self.module.declared}

    @cached_property
    def _errors(self) -> list[int]:
        return [finding.span.start for finding in self.module.findings if finding.is_invalidity]

    def _has_error(self, symbol: Symbol) -> bool:
        if not self.holds(symbol):
            return not symbol.form.is_sound
        start, end = symbol.op.span
        return bisect_left(self._errors, start) < bisect_left(self._errors, end + 1)

    def _find_reached(self, struct: Symbol) -> list[Symbol] | None:
        """The definitions on which a struct depends. None if one of them has an error."""
        if struct in self.skipped:
            return None
        reached, seen = [struct], {struct}
        for symbol in reached:
            if self._has_error(symbol):
                return None
            if symbol.kind == "struct.def":
                if symbol.members.keys().isdisjoint(
                    ("constrain", "product")
                ) or symbol.members.keys().isdisjoint(("compute", "product")):
                    return None
                self._struct_of[function_of(symbol, "constrain").op] = symbol
            reached += [used for used in dict.fromkeys(self._uses(symbol)) if used not in seen]
            seen.update(self._uses(symbol))
        return reached

    def is_constant(self, definition: Symbol) -> bool:
        attributes = definition.op.attributes
        is_never_written = "constant" in attributes or (
            self.holds(definition) and definition not in self._written
        )
        return is_never_written and "initial_value" in attributes

    @cached_property
    def _written(self) -> set[Symbol | None]:
        functions = (symbol for symbol in self._own if isinstance(symbol.op, Function))
        return {f.resolve(name.path) for f in functions for name in mentions(f).written_globals if name}

    def instance(self, scope: Scope, open_field: Field | None = None) -> Instance | None:
        """Of the struct with this scope. `open_field` stands in for an unnamed one. None if it is broken."""
        struct = scope.symbol
        if struct.kind != "struct.def" or (reached := self._reached(struct)) is None:
            return None
        types = [
            inner
            for bound in scope.arguments
            if isinstance(bound, ScopedType)
            for inner in inner_types([bound.type])
        ]
        felts = [*self._felt_types(struct), *(type for type in types if isinstance(type, FeltType))]
        named = next((type.field for type in felts if type.field), None)
        field = named or open_field or BUILTIN_FIELDS["bn128"]
        function = function_of(struct, "constrain").lowered()
        key = InstanceKey(function, tuple(map(_frozen, scope.arguments)), field)
        if key not in self._instances:
            known = self._arguments.setdefault(struct, set())
            if key.arguments not in known and len(known) >= _MAX_INSTANCES_OF_STRUCT:
                return None
            known.add(key.arguments)
            state = [(fingerprint(s), s.kind == "global.def" and self.is_constant(s)) for s in reached]
            self._instances[key] = Instance(self, scope, key, is_field_named=bool(named), fingerprint=state)
        return self._instances[key]

    def instance_for(self, key: InstanceKey) -> Instance | None:
        """The key may be from an earlier version."""
        if key in self._instances:
            return self._instances[key]
        scope = self._scope(self._struct_of[key.function])
        arguments = [
            ScopedType(a, scope) if isinstance(a, Type) else a if isinstance(a, int) else None
            for a in key.arguments
        ]
        return self.instance(scope.inside(scope.symbol, arguments), key.field)

    @property
    def may_nest(self) -> bool:
        return self.nesting < _MAX_NESTING

    def _scope(self, symbol: Symbol) -> Scope:
        return Scope(symbol, Interpreter(self.document, Options(), Budget(self.steps)))

    @cached_property
    def mains(self) -> list[Instance]:
        found = []
        for module in self.programs:
            try:
                found.append(self.instance(self._scope(module).of_struct(module.op.attributes["llzk.main"])))
            except (StopError, RunError, OutOfBudgetError):
                continue
        return list(filter(None, found))

    @cached_property
    def users(self) -> dict[Instance, list[Instance]]:
        """Every instance, with those that have it as a subcomponent."""
        users: dict[Instance, list[Instance]] = {}
        covered: set[Symbol] = set()

        def visit(roots: Iterable[Instance | None]) -> None:
            pending = [root for root in roots if root and root not in users]
            users.update((root, []) for root in pending)
            for instance in pending:
                covered.add(instance.struct)
                for component in instance.components:
                    pending += [component] * (component not in users)
                    users.setdefault(component, []).append(instance)

        visit(self.mains)
        # A struct that reaches more comes first, so that a template gets the parameters of its users.
        for struct in sorted(self.structs, key=lambda struct: -len(self._reached(struct) or ())):
            if struct not in covered and self._reached(struct):
                visit([self.instance(self._with_defaults(struct))])
        return users

    def instances(self, struct: Symbol | None = None) -> list[Instance]:
        """Those of one struct, or else of all in this file, in the order of the text."""
        if struct:
            return self._by_struct.get(struct, [])
        return [instance for own in self.structs for instance in self.instances(own)]

    @cached_property
    def _by_struct(self) -> dict[Symbol, list[Instance]]:
        grouped: dict[Symbol, list[Instance]] = {}
        for instance in self.users:
            grouped.setdefault(instance.struct, []).append(instance)
        return grouped

    def _with_defaults(self, struct: Symbol) -> Scope:
        scope = self._scope(struct)
        felt = next((type for type in self._felt_types(struct) if type.field), FELT)
        own_types = map(types_of, struct.members.values())
        variables = {t.name for types in own_types for t in inner_types(types) if isinstance(t, TypeVariable)}

        def default(parameter: Symbol) -> Binding:
            declared = parameter.op.attributes.get("type_opt")
            if parameter.name in variables or isinstance(declared, TypeVariable):
                return ScopedType(felt, scope)
            return 1 if declared is I1 else DEFAULT_PARAMETER

        return scope.inside(struct, [default(parameter) for parameter in parameters_of(struct)])

    def is_harmless(self, instance: Instance) -> bool:
        """Whether each chain of its users comes to one that is proved determined in their common field."""
        pending, seen = [instance], {instance}
        for current in pending:
            if current in self.mains or not self.users[current]:
                return False
            pending += [
                user for user in self.users[current] if user not in seen and not user.proof.is_complete
            ]
            seen.update(self.users[current])
        return True


def parameters_of(struct: Symbol) -> Iterator[Symbol]:
    template = struct.enclosing("poly.template")
    return (
        member for member in (template.members.values() if template else ()) if member.kind == "poly.param"
    )


def _frozen(argument: Binding | None) -> Hashable:
    """A number or a scalar type as it is. Any other type goes with its scope, in a tuple."""
    if not isinstance(argument, ScopedType):
        return argument
    type, scope = argument
    if isinstance(type, FeltType | NamedType) or type is I1:
        return type
    return (
        type,
        scope.symbol.enclosing("poly.template") or scope.symbol.root,
        tuple(map(_frozen, scope.arguments)),
    )

"""The verifier's context: looks up symbols from inside one definition, and resolves the names in types."""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from irlens.ir.core import UNKNOWN, Op, Type
from irlens.llzk.attributes import Parameter, SymbolRef, spell_symbol
from irlens.llzk.chunk import ChunkView
from irlens.llzk.ops.spec import Needs
from irlens.llzk.types import INDEX, ArrayType, FeltType, PodType, StructType, TypeVariable, inner_types
from irlens.llzk.unification import Unifier, variable_name
from irlens.llzk.verifier.lookups import Definition, Path, definition_of, site_of
from irlens.llzk.verifier.violations import Violation, Violations, counted, invalid, mismatch

T = TypeVar("T")

Lookup = Generator[Violation, None, Definition | None]
"""Gives its faults, and returns None where there is nothing more to check."""


class Context:
    def __init__(self, view: ChunkView, anchor: Op) -> None:
        self.view = view
        self.anchor = anchor
        self.describe = view.describe
        self.site = self.ask(site_of)
        self.permitted: set[Needs] = set()
        """With the two below, what has passed: a function may have thousands of forms that ask the same."""
        self._resolved: set[Type] = set()
        self._self_type: Type | None = None

    def ask(self, lookup: Callable[..., T], *arguments: Hashable) -> T:
        return self.view.chunk.ask(lookup, self.anchor, *arguments)

    def find(self, reference: SymbolRef, *kinds: str) -> Lookup:
        found = self.ask(definition_of, reference.path)
        if isinstance(found, Violation):
            yield found
        elif found and found.kind not in kinds:
            message = f"{reference} is a {found.kind}, not a {' or '.join(kinds)}"
            yield invalid(message, reference.path)
        else:
            return found
        return None

    def unresolved(self, types: Iterable[Type]) -> Violations:
        """Like `llzk-opt`, it does not look inside pods."""
        fresh = [type for type in types if type not in self._resolved]
        if not fresh:
            return
        for type in inner_types(fresh, skipped=PodType):
            if isinstance(type, StructType):
                yield from self._verify_struct(type)
            elif isinstance(type, TypeVariable):
                yield from self._verify_symbol(SymbolRef((type.name,)))
            elif isinstance(type, ArrayType):
                for dimension in type.dimensions:
                    if isinstance(dimension, SymbolRef):
                        yield from self._verify_dimension(dimension)
        self._resolved.update(fresh)

    def _verify_struct(self, type: StructType) -> Violations:
        struct, arguments = (yield from self.find(type.symbol, "struct.def")), type.parameters or ()
        if struct and len(arguments) != len(struct.template.parameters):
            wanted = counted(len(struct.template.parameters), "argument")
            yield mismatch(f"{type.symbol} takes {wanted}, not {len(arguments)}", type.symbol.path)
        for argument in arguments:
            if isinstance(argument, SymbolRef):
                yield from self._verify_symbol(argument)

    def _verify_symbol(self, reference: SymbolRef) -> Violations:
        if variable_name(reference) not in self.site.template.types:
            yield from self.find_global(reference)

    def find_global(self, reference: SymbolRef) -> Lookup:
        """Where one of the template's own symbols could stand too, so that those are suggested."""
        found = self.ask(definition_of, reference.path)
        if isinstance(found, Violation) and len(reference.path) == 1:
            yield found._replace(candidates=(*self.site.template.types, *found.candidates))
        return (yield from self.find(reference, "global.def"))

    def _verify_dimension(self, reference: SymbolRef) -> Violations:
        yield from self._verify_symbol(reference)
        template = self.site.template
        type = template.types.get(variable_name(reference) or "", INDEX)
        if type not in (INDEX, UNKNOWN):
            is_old = (type is None or isinstance(type, FeltType)) and reference.path[0] in template.parameters
            declared = f"is {self.describe(type)}" if type else "has no type"
            message = (
                f"as a dimension, {reference} of {SymbolRef(template.path)} must be index, but it {declared}"
            )
            code, cause = (
                "old-syntax" if is_old else "type-mismatch",
                f"dimension {reference} of {template.path}",
            )
            yield Violation(code, message, reference.path, cause=cause)

    def verify_self_type(self, type: Type, role: str) -> Violations:
        """`role` says what has the type."""
        if type is self._self_type:
            return
        path, names = self.site.struct or (), self.site.template.parameters
        parameters = tuple(SymbolRef((name,)) for name in names)
        # That an unnamed module is in the way is reported where names are looked up.
        symbol = SymbolRef(tuple(filter(None, path)))
        is_self = isinstance(type, StructType) and (type.symbol, type.parameters or ()) == (
            symbol,
            parameters,
        )
        if is_self:
            self._self_type = type
        elif type is not UNKNOWN:
            wanted = self.describe(StructType(symbol, parameters or None))
            yield mismatch(f"{role} must be the struct's own type {wanted}, not {self.describe(type)}")

    def verify_list(
        self,
        owner: str,
        noun: str,
        wanted: Sequence[Type],
        given: Sequence[Type],
        unifier: Unifier | None = None,
    ) -> Violations:
        if len(wanted) != len(given):
            yield mismatch(f"{owner} has {counted(len(wanted), noun)}, not {len(given)}")
        unifier = unifier or Unifier()
        for number, (ours, theirs) in enumerate(zip(wanted, given, strict=True), 1):
            if not unifier.types(ours, theirs):
                yield mismatch(
                    f"{noun} {number} of {owner} is {self.describe(ours)}, not {self.describe(theirs)}"
                )

    def constant_type(self, name: str) -> Generator[Violation, None, Type | None]:
        """The declared type of one of the template's parameters or expressions."""
        template = self.site.template
        if name not in template.types:
            where = f"in {SymbolRef(template.path)}" if template.path else "here, outside a template"
            message = f"there is no parameter or expression {spell_symbol(name)} {where}"
            yield Violation("undefined-name", message, (name,), template.types)
        return template.types[name]


def seen_from_outside(type: Type, definition: Definition) -> Type:
    """A type in a definition. If that has another root, the path to it comes before each struct's name."""
    return _with_prefix(type, definition.prefix) if definition.prefix else type


def _with_prefix(type: Type, prefix: Path) -> Type:
    @cache
    def moved(part: Parameter) -> Any:
        match part:
            case ArrayType(dimensions, element):
                return ArrayType(dimensions, moved(element))
            case PodType(records):
                return PodType(tuple((name, moved(record)) for name, record in records))
            case StructType(symbol, parameters):
                return StructType(
                    SymbolRef(prefix + symbol.path), parameters and tuple(map(moved, parameters))
                )
        return part

    result: Type = moved(type)
    return result

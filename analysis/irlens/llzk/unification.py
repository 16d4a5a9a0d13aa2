"""Type unification: whether two types can be the same one, once template parameters are known."""

from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.attributes import DYNAMIC, AffineMap, Parameter, SymbolRef
from irlens.llzk.types import ArrayType, FunctionType, PodType, StructType, TypeVariable

Bindings = dict[str, list[Parameter]]
"""For each type variable or one-part symbol, the different things that it was matched with, in order."""


class Unifier:
    """Compares types, and notes what the variables of each side have met.

    Positions are independent: one `@N` may match 2 here and 3 there. So unifying is not transitive.
    """

    def __init__(self) -> None:
        self.left: Bindings = {}
        self.right: Bindings = {}
        self._verdicts: dict[tuple[Type, Type], bool] = {}

    def types(self, left: Type, right: Type) -> bool:
        if left is right or left is UNKNOWN or right is UNKNOWN:
            return True
        if (left, right) not in self._verdicts:
            self._verdicts[left, right] = self._different_types(left, right)
        return self._verdicts[left, right]

    def all_types(self, left: tuple[Type, ...], right: tuple[Type, ...]) -> bool:
        return len(left) == len(right) and all(map(self.types, left, right))

    def _different_types(self, left: Type, right: Type) -> bool:
        match left, right:
            case (TypeVariable(), _) | (_, TypeVariable()):
                return self._bind(left, right)
            case ArrayType(), ArrayType():
                fits = self.all_parameters(left.dimensions, right.dimensions, are_dimensions=True)
                return fits and self.types(left.element, right.element)
            case StructType(), StructType():
                return left.symbol == right.symbol and self.all_parameters(
                    left.parameters or (), right.parameters or ()
                )
            case PodType(), PodType():
                has_same_names = list(left.record_types) == list(right.record_types)
                return has_same_names and all(map(self.types, left.parts(), right.parts()))
            case FunctionType(), FunctionType():
                return self.all_types(left.inputs, right.inputs) and self.all_types(
                    left.results, right.results
                )
        return False

    def all_parameters(
        self, left: tuple[Parameter, ...], right: tuple[Parameter, ...], are_dimensions: bool = False
    ) -> bool:
        """Only among an array's own dimensions does `?` match anything."""
        return len(left) == len(right) and all(
            self.parameters(*pair) or (are_dimensions and DYNAMIC in pair)
            for pair in zip(left, right, strict=True)
        )

    def parameters(self, left: Parameter, right: Parameter) -> bool:
        match left, right:
            case (SymbolRef(), _) | (_, SymbolRef()):
                return left == right or self._bind(left, right)
            case Type(), Type():
                return self.types(left, right)
            case (AffineMap(), int()) | (int(), AffineMap()):
                return True
        return left == right or UNKNOWN in (left, right)

    def _bind(self, left: Parameter, right: Parameter) -> bool:
        for bindings, variable, value in ((self.left, left, right), (self.right, right, left)):
            name = variable_name(variable)
            if name is not None and value not in bindings.setdefault(name, []):
                bindings[name].append(value)
        return True


def variable_name(parameter: Parameter) -> str | None:
    """The name of a type variable, or of a symbol that may be a template's."""
    if isinstance(parameter, TypeVariable):
        return parameter.name
    return parameter.path[0] if isinstance(parameter, SymbolRef) and len(parameter.path) == 1 else None


def unify(left: Type, right: Type) -> bool:
    """Use a `Unifier` to learn what the variables stand for."""
    return left is right or Unifier().types(left, right)

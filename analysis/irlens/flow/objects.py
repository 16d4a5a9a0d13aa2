"""Which objects a pointer or an aggregate may name, and which objects may be the same."""

from functools import cached_property

from irlens.flow.underlying_objects import passed_on
from irlens.ir.core import Function, Op, Value
from irlens.ir.memory import Allocate, Capture, Place, Store


class Objects:
    """A root is a value that is not computed from another pointer: an allocation, an argument, a load."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._semantics = function.semantics
        self._roots: dict[Value, frozenset[Value]] = {}

    def resolve(self, place: Place) -> Place:
        """The same place, from as far back as address computations lead."""
        seen = set()
        while place.base not in seen and (earlier := self._address(place.base)):
            seen.add(place.base)  # Code that cannot be reached may compute an address from itself.
            place = Place(
                earlier.base, earlier.steps + place.steps, earlier.is_in_bounds and place.is_in_bounds
            )
        return place

    def roots(self, value: Value) -> frozenset[Value]:
        if value not in self._roots:
            found: set[Value] = set()
            seen, pending = {value}, [value]
            while pending:
                current = pending.pop()
                if current in self._roots:
                    found |= self._roots[current]
                elif sources := [place.base for place in passed_on(self._function, current)]:
                    pending += [source for source in sources if source not in seen]
                    seen.update(sources)
                else:
                    found.add(current)
            self._roots[value] = frozenset(found or (value,))
        return self._roots[value]

    def allocation(self, root: Value) -> Allocate | None:
        if isinstance(root.owner, Op) and root not in self._function.flow.merges:
            for effect in self._semantics.effects(root.owner):
                if isinstance(effect, Allocate) and effect.value is root:
                    return effect
        return None

    def is_private(self, value: Value) -> bool:
        """Whether unknown code and unknown pointers cannot reach what `value` names."""
        return all(self._is_exclusive(root) and root not in self._kept for root in self.roots(value))

    def may_overlap(self, one: Value, other: Value) -> bool:
        return any(self._may_be_same(a, b) for a in self.roots(one) for b in self.roots(other))

    def _may_be_same(self, one: Value, other: Value) -> bool:
        if one is other:
            return True
        if self._is_identified(one) and self._is_identified(other):
            return False
        arguments = self._function.arguments
        return not any(
            self._is_exclusive(a) and (b in arguments or a not in self._kept)
            for a, b in ((one, other), (other, one))
        )

    def _is_identified(self, root: Value) -> bool:
        return bool(self.allocation(root) or self._semantics.origin(root))

    def _is_exclusive(self, root: Value) -> bool:
        origin = self._semantics.origin(root)
        return origin.is_exclusive if origin else bool(self.allocation(root))

    @cached_property
    def _kept(self) -> set[Value]:
        """The roots whose address is stored, or given to code that may keep it."""
        kept: set[Value] = set()
        for node in self._function.flow.reverse_postorder:
            for op in node.ops:
                for effect in self._semantics.effects(op):
                    if isinstance(effect, Store) or (isinstance(effect, Capture) and effect.may_keep):
                        kept |= self.roots(effect.value)
        return kept

    def _address(self, value: Value) -> Place | None:
        return self._semantics.address(value.owner) if isinstance(value.owner, Op) else None


def objects(function: Function) -> Objects:
    """Ask through `function.analysis(objects)`."""
    return Objects(function)

"""The state of definite assignment: what each pointer points to, and a bit for each range that is written."""

from collections.abc import Iterator, Sequence

from irlens.flow.alias_analysis import wrapped_offset
from irlens.ir.core import UNKNOWN, Type, Value
from irlens.ir.memory import Place, Size
from irlens.ir.semantics import DomainKind, Semantics

_MAX_FIELDS = 32
_MAX_BITS = 16_384  # keeps the pass linear; what gets no bit is never cleared


class AbstractObject:
    __slots__ = (
        "bits",
        "is_captured",
        "is_indexed",
        "is_read",
        "may_write",
        "pointers",
        "ranges",
        "size",
        "type",
        "whole",
    )

    def __init__(self, type: Type, size: Size, whole: int) -> None:
        self.type = type
        self.size = size
        self.whole = self.bits = whole
        self.ranges: dict[tuple[int, int], int] = {}
        self.pointers: dict[int | None, Target] = {}
        """What the pointer that is kept at each offset points to."""
        self.is_read = self.is_indexed = self.may_write = self.is_captured = False


Target = tuple[AbstractObject, int | None]
"""An object, and an offset in it if that is known."""


class AbstractMemory:
    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self._targets: dict[Value, Target] = {}
        self._heap: list[AbstractObject] = []
        self._written = self._forgotten = 0
        self._next_bit = 1

    def _allocate(self, value: Value, type: Type, size: Size) -> AbstractObject:
        created = AbstractObject(type, size, self._new_bit())
        self._targets[value] = (created, 0)
        if size == 0:
            self._written |= created.whole
        return created

    def _locate(self, place: Place) -> Target | None:
        target = self._targets.get(place.base)
        if target is None or not place.steps:
            return target
        offset = target[1]
        for subscript, stride, _, _ in place.steps:
            number = subscript if isinstance(subscript, int) else self._semantics.constant(subscript)
            if offset is None or number is None or stride is None:
                return target[0], None
            offset = wrapped_offset(offset + number * stride, place.base, self._semantics)
        return target[0], offset

    def _count(self, size: Size | Sequence[Size]) -> Size:
        """A number, or else one of the values that it is computed from."""
        count = 1
        for factor in size if isinstance(size, Sequence) else [size]:
            number = self._semantics.constant(factor) if isinstance(factor, Value) else factor
            if number is None:
                return factor
            count *= number
        return count

    def _merge(self, value: Value, incoming: list[tuple[Value, int]]) -> None:
        known = [(self._targets[source], state) for source, state in incoming if source in self._targets]
        if known:
            self._targets[value] = self._either(known)

    def _either(self, known: Sequence[tuple[Target, int]]) -> Target:
        """A pointer that may be to several objects counts as being to one of its own."""
        if len({target for target, _ in known}) == 1:
            return known[0][0]
        if len({target[0] for target, _ in known}) == 1:
            return known[0][0][0], None
        merged = AbstractObject(UNKNOWN, None, self._new_bit())
        for position, ((each, _), _) in enumerate(known):
            each.is_read = each.is_indexed = each.may_write = each.is_captured = True
            merged.pointers |= each.pointers
            if each in self._heap and not position:
                self._heap.append(merged)
        if all(state & target[0].whole for target, state in known):
            self._written |= merged.whole
        return merged, 0

    def _hold(self, holder: Target, stored: Target) -> bool:
        """Notes that a pointer is kept in an object. Tells whether no other was kept in the same place."""
        pointers, offset = holder[0].pointers, holder[1]
        stored[0].is_captured |= not self._is_variable(holder[0])
        if not (is_first := pointers.get(offset, stored) == stored):
            for each in (pointers[offset][0], stored[0]):
                each.is_indexed = True
                each.is_read |= not self._written & each.whole
            stored = self._either([(pointers[offset], self._written), (stored, self._written)])
        pointers[offset] = stored
        return is_first

    def _is_written(self, target: Target, size: Size) -> bool:
        if size == 0 or self._written & target[0].whole:
            return True
        (each, offset), written = target, self._written
        if offset is None or not isinstance(size, int):
            return False
        if (is_stored := bool(written & each.ranges.get((offset, size), 0))) or len(
            each.ranges
        ) > _MAX_FIELDS:
            return is_stored
        covered = offset
        for start, length in sorted(cells for cells, bit in each.ranges.items() if written & bit):
            covered = max(covered, start + length) if start <= covered else covered
        return covered >= offset + size

    def _write(self, target: Target, size: Size) -> None:
        written, offset = target
        written.may_write = True
        if offset is None or not isinstance(size, int):
            return
        if size == written.size:
            self._written |= written.whole
            return
        if (offset, size) not in written.ranges:
            bit = written.ranges[offset, size] = self._new_bit()
            written.bits |= bit
        self._written |= written.ranges[offset, size]

    def _give_up(self, start: AbstractObject) -> None:
        for each in reachable(start):
            each.may_write = each.is_captured = True
            self._written |= each.whole

    def _forget(self, each: AbstractObject) -> None:
        each.may_write = True
        self._forgotten |= self._written & each.bits
        self._written &= ~each.bits

    def _new_bit(self) -> int:
        if self._next_bit.bit_length() > _MAX_BITS:
            return 0
        self._next_bit <<= 1
        return self._next_bit

    def _is_pointer(self, value: Value) -> bool:
        domain = self._semantics.domain(value.type)
        return domain is not None and domain.kind is DomainKind.POINTER

    def _is_variable(self, each: AbstractObject) -> bool:
        return self._semantics.domain(each.type) is not None

    def _is_record(self, each: AbstractObject) -> bool:
        """Whether it is a structure, which has no elements to run past."""
        return each.type is not UNKNOWN and not self._semantics.part_name(each.type, 0, 1).startswith("[")


def reachable(start: AbstractObject) -> Iterator[AbstractObject]:
    found = [start]
    for each in found:
        yield each
        found += {held: None for held, _ in each.pointers.values() if held not in found}

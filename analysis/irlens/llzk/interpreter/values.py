"""Run-time values: what SSA values hold in the interpreter.

A number is an `int` from 0 up to its domain's modulus, a string is a `str`, and a pod is a `dict`.
`None` is an array whose size was never given.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from irlens.flow.arithmetic import signed
from irlens.ir.core import Op
from irlens.ir.semantics import Domain

if TYPE_CHECKING:
    from irlens.llzk.interpreter.scope import Scope

Datum = Any
LeafPath = tuple[str | int, ...]
"""The members, records and indices that lead to a part of a value."""
_INDEX = Domain.integer(64)


class StopError(Exception):
    """The program cannot go on. The interpreter adds where it was."""

    def __init__(self, message: str, culprit: Opaque | None = None) -> None:
        super().__init__(message)
        self.culprit = culprit
        """The value whose number was needed, if that is what stopped it."""


class Opaque:
    """A value that can be copied and stored, but has no number to compute with."""

    __slots__ = ()
    complaint: str
    """Completes "the value is used, but ..."."""


class Unwritten(Opaque):
    """A leaf that was never written, under `uninit="fail"`."""

    complaint = "was never written"

    def __init__(self, origin: Op) -> None:
        self.origin = origin
        """The op that created it."""


class Array:
    __slots__ = ("items", "shape")

    def __init__(self, shape: tuple[int, ...], items: list[Datum]) -> None:
        self.shape = shape
        self.items = items
        """In row-major order."""

    def part(self, indices: list[int]) -> slice:
        """The items that some leading indices select."""
        first = 0
        for dimension, (index, size) in enumerate(zip(indices, self.shape, strict=False)):
            if index >= size:
                which = f"dimension {dimension}" if len(self.shape) > 1 else "an array"
                raise StopError(f"index {as_signed(index)} is out of range for {which} of size {size}")
            first = first * size + index
        count = prod(self.shape[len(indices) :])
        return slice(first * count, (first + 1) * count)


class Struct:
    """Never copied, since only a struct's own code can write to it."""

    def __init__(self, scope: Scope, members: dict[str, Datum], origin: Op) -> None:
        self.scope = scope
        self.members = members
        """Those that have been written or read."""
        self.origin = origin
        """The op that created it."""


def as_signed(index: int) -> int:
    return signed(index, _INDEX)


def leaves(value: Datum, path: LeafPath = ()) -> Iterator[tuple[LeafPath, Datum]]:
    """The scalars and structs in a value, in order, each with its path after `path`."""
    if isinstance(value, Array):
        for indices, item in zip(product(*map(range, value.shape)), value.items, strict=True):
            yield from leaves(item, path + indices)
    elif isinstance(value, dict):
        for name, record in value.items():
            yield from leaves(record, (*path, name))
    else:
        yield path, value


def path_name(path: LeafPath) -> str:
    """As in `n2b.out[3]`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")

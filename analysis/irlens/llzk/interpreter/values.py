"""What SSA values hold at run time.

A number is an `int` from 0 up to its domain's modulus, a string is a `str`, and a pod is a `dict`.
`None` is a leaf that was never written under `uninit="fail"`, or an array whose size was never given.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, Any

from irlens.flow.arithmetic import signed
from irlens.ir.semantics import Domain

if TYPE_CHECKING:
    from irlens.llzk.interpreter.scope import Scope

Datum = Any
_INDEX = Domain.integer(64)


class StopError(Exception):
    """The program cannot go on. The machine adds where it was."""


@dataclass(eq=False, slots=True)
class Array:
    shape: tuple[int, ...]
    items: list[Datum]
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


@dataclass(eq=False, slots=True)
class Struct:
    """Never copied, since only a struct's own code can write to it."""

    scope: Scope
    members: dict[str, Datum]
    """Those that have been written or read."""


def as_signed(index: int) -> int:
    return signed(index, _INDEX)

"""The cells of a template's aggregates, once its parameters have values.

Without values, a dimension that is a parameter counts as one element, whose cells stand for all of them.
"""

from collections.abc import Callable
from functools import cache

from irlens.ir.core import Type
from irlens.ir.memory import Place, Step
from irlens.ir.semantics import Semantics


class Layout:
    def __init__(self, semantics: Semantics, parameter: Callable[[str], int | None]) -> None:
        self._parts = semantics.parts
        self._parameter = parameter
        self.cells = cache(self._cells)
        self.place = cache(self._place)

    def part_name(self, type: Type, offset: int) -> str:
        """The path to a leaf."""
        name = ""
        while parts := self._parts(type):
            for step, type in parts:
                if step.record is None:
                    index, offset = divmod(offset, self.cells(type) or 1)
                    name += f"[{index if self._length(step) else '…'}]"
                elif offset < self.cells(type):
                    name += f".{step.record}"
                    break
                else:
                    offset -= self.cells(type)
        return name

    def _cells(self, type: Type) -> int:
        parts = self._parts(type)
        if parts is None:
            return 1
        return sum(self.cells(part) * (1 if (n := self._length(step)) is None else n) for step, part in parts)

    def _place(self, place: Place) -> tuple[Place, int]:
        """The same place with the strides that now hold, and the number of cells that it names."""
        type, steps = place.base.type, []
        for step in place.steps:
            offset = 0
            for declared, type in self._parts(type) or ():  # noqa: B020
                if declared.record == step.record:
                    break
                offset += self.cells(type)
            if step.record is not None:
                steps.append(step._replace(subscript=offset))
            elif (length := self._length(step)) is None:
                steps.append(step)
            else:
                steps.append(Step(step.subscript, self.cells(type), length))
        return place._replace(steps=tuple(steps)), self.cells(type)

    def _length(self, step: Step) -> int | None:
        return self._parameter(step.extent) if isinstance(step.extent, str) else step.extent

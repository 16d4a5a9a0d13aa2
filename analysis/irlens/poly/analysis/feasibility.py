"""When a fault of the model is evidence of one in the program, and an example of it.

Only arguments and template parameters can be chosen, and only small, non-negative values count. The other
parameters are results of code that the model does not follow, so a fault must not depend on them.
"""

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.initialisation.results import BadAccess, Scenario
from irlens.ir.memory import EscapeByValue, Load, Place, Step, Store
from irlens.poly.construction.affinator import integer, parameter_box
from irlens.poly.model import Access, Parameter
from irlens.poly.printing.points import points_in_order
from irlens.poly.printing.pretty import element_name
from irlens.poly.scop import Scop

SMALL = 16
"""A free parameter may be this large in an example, or as large as the code's own tests of it allow."""

_FEW = 3
_TESTED = 1 << 16
_PARAM, _SET = isl.dim_type.param, isl.dim_type.set


class Witness(NamedTuple):
    access: Access
    example: BadAccess
    element: tuple[int, ...]
    point: isl.Set
    """The value of every parameter."""


class Failures:
    """`faulty` is the part of the access's relation that goes wrong, for parameters in `context`."""

    def __init__(self, scop: Scop, access: Access, faulty: isl.Map, context: isl.Set) -> None:
        self._scop, self._access = scop, access
        self._faulty = faulty.intersect_params(context)
        self._running = access.relation.intersect_params(context).params().coalesce()
        self._failing = self._faulty.params().coalesce()
        self.matter = [p for p in scop.parameters if _mentions(faulty.wrap(), p)]
        """The parameters on which it depends."""
        if not access.is_certain and not access.relation.intersect_params(context).domain().is_subset(
            self._faulty.domain()
        ):
            # The instances that go wrong may be those that a condition in the box skips.
            self._failing = isl.Set.empty(self._failing.get_space())

    def is_certain(self, among: isl.Set | None = None) -> bool:
        """Whether it happens whenever the access runs, with parameters that are `among` those."""
        running = self._running if among is None else self._running.intersect(among)
        return not running.is_empty() and running.is_subset(self._failing)

    def at_least(self, number: int) -> isl.Set:
        """The set in which no free integer is smaller, as far as its type allows."""
        return parameter_box(
            {p: (min(number, p.high), p.high) for p in self.matter if p.is_free and p.high > 1}
        )

    def needs_large_number(self) -> bool:
        """Whether the access runs only once a parameter is large, as an unrolled copy of a loop's body."""
        return any(
            self._running.is_disjoint(parameter_box({p: (0, _FEW)}))
            and not self._running.is_disjoint(parameter_box({p: (min(_TESTED, p.high // 2), p.high)}))
            for p in self.matter
        )

    def plausible(self) -> isl.Set:
        """The small values of the free parameters for which it happens, whatever the others are."""
        symbols = [p for p in self.matter if p.label.startswith("@")]
        # One template parameter may be computed from another, and each has a least value that makes sense.
        if symbols and not (len(symbols) == 1 and self.is_certain(self.at_least(SMALL))):
            return isl.Set.empty(self._failing.get_space())
        spared = self._running.subtract(self._failing)
        for parameter in self._scop.parameters:
            if not parameter.is_free and (index := spared.find_dim_by_name(_PARAM, parameter.name)) >= 0:
                spared = spared.eliminate(_PARAM, index, 1)
        bounds = {p: (0, _TESTED if self._is_tested(p) else SMALL) for p in self.matter if p.is_free}
        return self._failing.subtract(spared).intersect(parameter_box(bounds))

    def witness(self, among: isl.Set) -> Witness | None:
        """The first failure for the least parameters, preferring those that are not negative."""
        candidates = self._failing.intersect(among)
        if candidates.is_empty():
            return None
        chosen = {}
        for parameter in sorted(self._scop.parameters, key=lambda p: not p.is_free):
            if (index := candidates.find_dim_by_name(_PARAM, parameter.name)) >= 0:
                chosen[parameter] = _nearest_to_zero(candidates, index)
                candidates = candidates.fix_val(_PARAM, index, integer(chosen[parameter]))
        numbers = next(points_in_order(self._faulty.intersect_params(candidates).wrap()), None)
        if numbers is None:
            return None
        access, loops = self._access, self._access.statement.loops
        array, element = access.array, numbers[len(loops) :]
        assert access.op and array.base
        action = "written" if access.is_write else "read"
        example = BadAccess(
            access.op,
            access.effect.how if isinstance(access.effect, EscapeByValue) else action,
            array.base,
            element_name(self._scop, array, list(map(str, element))).removeprefix(array.label),
            Scenario(
                (),
                tuple(
                    (p.value if p.value and p.value.name == p.label else p.label, n)
                    for p, n in chosen.items()
                    if p in self.matter and p.is_free
                ),
            ),
            tuple(zip((loop.op for loop in loops), numbers, strict=False)),
        )
        if (
            isinstance(effect := access.effect, Load | Store)
            and isinstance(effect.size, int)
            and array.strides
        ):
            offset = sum(stride.cells * at for stride, at in zip(array.strides, element, strict=False))
            place = (
                None if any(each.factors for each in array.strides) else Place(array.base, (Step(offset, 1),))
            )
            example = example._replace(place=place, size=effect.size, cell_count=effect.size)
        return Witness(access, example, element, candidates)

    def _is_tested(self, parameter: Parameter) -> bool:
        return self._access.statement.domain.params().is_disjoint(
            parameter_box({parameter: (_TESTED, _TESTED)})
        )


def _mentions(points: isl.Set, parameter: Parameter) -> bool:
    index = points.find_dim_by_name(_PARAM, parameter.name)
    return index >= 0 and points.involves_dims(_PARAM, index, 1)


def _nearest_to_zero(values: isl.Set, index: int) -> int:
    line = isl.Set.from_params(values).move_dims(_SET, 0, _PARAM, index, 1)
    line = line.project_out(_PARAM, 0, line.dim(_PARAM))
    upper = line.lower_bound_val(_SET, 0, integer(0))
    return int(str(line.dim_max_val(0) if upper.is_empty() else upper.dim_min_val(0)))

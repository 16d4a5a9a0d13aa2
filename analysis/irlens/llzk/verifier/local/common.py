"""What the checks of several dialects share."""

from collections.abc import Callable, Iterable

from irlens.ir.core import Type
from irlens.llzk.attributes import AffineMap
from irlens.llzk.form import LlzkForm
from irlens.llzk.verifier.violations import Faults, counted, invalid

Describe = Callable[[Type], str]
Check = Callable[[LlzkForm, Describe], Faults]


def map_operand_faults(form: LlzkForm, places: Iterable[object], owner: str) -> Faults:
    """Each affine map among `places` needs its own group of operands."""
    maps = [place for place in places if isinstance(place, AffineMap)]
    if len(maps) != len(form.map_groups):
        given = counted(len(form.map_groups), "group")
        yield invalid(f"{owner} has {counted(len(maps), 'affine map')}, but the op gives {given} of operands")
    for affine, group in zip(maps, form.map_groups, strict=True):
        yield from group_faults(affine, *group)


def group_faults(affine: AffineMap, dimensions: int, symbols: int) -> Faults:
    if (affine.dimensions, affine.symbols) != (dimensions, symbols):
        wanted = f"{counted(affine.dimensions, 'dimension')} and {counted(affine.symbols, 'symbol')}"
        yield invalid(f"the affine map takes {wanted}, but is given {dimensions} and {symbols}")

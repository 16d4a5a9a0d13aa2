"""Verifies map operands, which ops of several dialects have."""

from collections.abc import Callable, Iterable

from irlens.ir.core import Type
from irlens.llzk.attributes import AffineMap
from irlens.llzk.form import LlzkForm
from irlens.llzk.verifier.violations import Violations, counted, invalid

Describe = Callable[[Type], str]
Check = Callable[[LlzkForm, Describe], Violations]


def verify_map_operand(form: LlzkForm, places: Iterable[object], owner: str) -> Violations:
    """Each affine map among `places` needs its own group of operands."""
    maps = [place for place in places if isinstance(place, AffineMap)]
    if len(maps) != len(form.map_groups):
        given = counted(len(form.map_groups), "group")
        yield invalid(f"{owner} has {counted(len(maps), 'affine map')}, but the op gives {given} of operands")
    for affine, group in zip(maps, form.map_groups, strict=True):
        yield from verify_group(affine, *group)


def verify_group(affine: AffineMap, dimensions: int, symbols: int) -> Violations:
    if (affine.dimensions, affine.symbols) != (dimensions, symbols):
        wanted = f"{counted(affine.dimensions, 'dimension')} and {counted(affine.symbols, 'symbol')}"
        yield invalid(f"the affine map takes {wanted}, but is given {dimensions} and {symbols}")

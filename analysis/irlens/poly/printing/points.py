"""Enumeration of the points of sets whose parameters have been given values."""

from collections.abc import Iterator

import islpy as isl

from irlens.poly.construction.affinator import integer

Point = tuple[int, ...]

_SET, _PARAM = isl.dim_type.set, isl.dim_type.param


def points_in_order(points: isl.Set) -> Iterator[Point]:
    """In lexical order, and only as they are asked for. It ends at a dimension that has no least value."""
    return _from(points.flatten().project_out(_PARAM, 0, points.dim(_PARAM)), ())


def _from(points: isl.Set, prefix: Point) -> Iterator[Point]:
    index = len(prefix)
    if index == points.dim(_SET):
        yield from () if points.is_empty() else (prefix,)
        return
    while (least := points.dim_min_val(index)).is_int():
        number = int(str(least))
        yield from _from(points.fix_val(_SET, index, least), (*prefix, number))
        points = points.lower_bound_val(_SET, index, integer(number + 1))


def at(relation: isl.Map, point: Point) -> isl.Set:
    """What the relation maps a point to."""
    for index, number in enumerate(point):
        relation = relation.fix_val(isl.dim_type.in_, index, integer(number))
    return relation.range()


def contains(points: isl.Set, point: Point) -> bool:
    return not at(isl.Map.from_domain(points), point).is_empty()

"""Delinearization: recovering the dimensions of an array that is reached by an offset from a base.

A shape is a list of strides, each a multiple of the next. They come from the types that addresses step over
and from the parameters that counters are multiplied by, as the `n` of `A[i*n + j]`. A shape is right only
while the inner subscripts stay in range. Where that cannot be assumed, the array is taken as flat.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import gcd

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.semantics import Domain
from irlens.poly.construction.affinator import Obligation, integer, shifted
from irlens.poly.construction.domains import wrap_obligations
from irlens.poly.construction.footprints import BuildContext, Footprint, anywhere, as_relation, points_of
from irlens.poly.construction.polynomials import ZERO, Monomial, NotAffineError, Poly, RangeCheck, Wrapped
from irlens.poly.detection.raw_accesses import RawAccess
from irlens.poly.model import Array, AssumptionKind, Stride

_MAX_RANK = 6


class _Stride(NamedTuple):
    factors: Monomial
    cells: int


class _Span(NamedTuple):
    """`size` cells from the sum of `terms`, each a subscript and its stride."""

    terms: list[tuple[Poly, int]]
    size: Poly
    range_checks: Poly

    @property
    def offset(self) -> Poly:
        return sum((subscript * stride for subscript, stride in self.terms), ZERO)


Shape = list[_Stride]
Spans = list[_Span | str]
"""A text stands for an access that has no span, and says why unless it is of the whole object."""


def lay_out(
    array: Array, raws: list[RawAccess], build: BuildContext, size: int | None, domain: Domain
) -> list[Footprint]:
    """Gives the array its shape, and each access its footprint. `size` is the object's, in cells."""
    for spans, shape in _candidates(raws, build, domain):
        try:
            _take_shape(array, shape, size, build)
            return [_footprint(array, shape, t, span, build) for t, span in zip(raws, spans, strict=True)]
        except _ShapeMismatchError:
            continue
    raise AssertionError("a flat shape fits everything")


class _ShapeMismatchError(Exception):
    pass


def _candidates(raws: list[RawAccess], build: BuildContext, domain: Domain) -> Iterator[tuple[Spans, Shape]]:
    spans = [_span(raw, build, domain, True) for raw in raws]
    for variant in spans, [_ungrouped(span) for span in spans]:
        shape = _shape([span for span in variant if isinstance(span, _Span)])
        if shape and shape[0].factors:
            yield variant, shape
    spans = [_span(raw, build, domain, False) for raw in raws]
    known = [span for span in spans if isinstance(span, _Span)]
    if (shape := _shape(known)) and len(shape) > 1:
        yield spans, shape
    yield spans, [_Stride((), _element_size(known))]


def _span(raw: RawAccess, build: BuildContext, domain: Domain, products: bool) -> _Span | str:
    place, translator = raw.place, build.translator
    assert place is not None
    if raw.is_whole:
        return ""
    if raw.size is None or any(step.stride is None for step in place.steps):
        return "the size of a type is not known"
    try:
        terms = [(translator.subscript(step.subscript, products), step.stride or 0) for step in place.steps]
        terms.append((_opened(translator.offset(place.base, products), build), 1))
        size = (
            Poly.of(raw.size) if isinstance(raw.size, int) else translator.number(raw.size, False, products)
        )
        everything = [size, *(subscript for subscript, _ in terms)]
        if not place.is_in_bounds:
            fitted = translator.fit(_Span(terms, size, ZERO).offset, domain, True, "the address")
            if (number := fitted.constant) is not None:
                terms = [(Poly.of(number), 1)]
            elif fitted.is_affine and any(map(build.affine.wraps, fitted.atoms())):
                terms = [(fitted, 1)]
            elif fitted.is_affine:
                fitted = Poly.of(RangeCheck(fitted))
            everything.append(fitted)
        range_checks: dict[Monomial, int] = {
            (atom,): 1 for poly in everything for atom in poly.atoms() if isinstance(atom, RangeCheck)
        }
        terms = [(_without_range_checks(poly), stride) for poly, stride in terms]
        return _Span(terms, _without_range_checks(size), Poly(range_checks))
    except NotAffineError as error:
        return str(error)


def _opened(offset: Poly, build: BuildContext) -> Poly:
    """An offset that is taken not to wrap shows its steps, and so the size of the elements."""
    match list(offset.terms.items()):
        case [((Wrapped() as atom,), 1)] if not build.affine.wraps(atom):
            return atom.operands[0] + Poly.of(RangeCheck(offset))
    return offset


def _without_range_checks(poly: Poly) -> Poly:
    return Poly(
        {m: scale for m, scale in poly.terms.items() if not any(isinstance(a, RangeCheck) for a in m)}
    )


def _ungrouped(span: _Span | str) -> _Span | str:
    try:
        return (
            span
            if isinstance(span, str)
            else span._replace(terms=[(p.ungrouped(), s) for p, s in span.terms])
        )
    except NotAffineError as error:
        return str(error)


def _element_size(spans: Sequence[_Span]) -> int:
    return gcd(*(scale for s in spans for poly in (s.offset, s.size) for scale in poly.terms.values())) or 1


def _shape(spans: Sequence[_Span]) -> Shape | None:
    element = _element_size(spans)
    scales: dict[Monomial, int] = {}
    rows = {element}
    for subscript, stride in (term for span in spans for term in span.terms):
        for monomial, scale in subscript.terms.items():
            factors = tuple(atom for atom in monomial if not atom.loops)
            if factors and factors != monomial:
                scales[factors] = gcd(scales.get(factors, 0), scale * stride)
            elif monomial and stride > element:
                rows.add(stride)
    shape = [_Stride(factors, cells) for factors, cells in scales.items()] + [
        _Stride((), row) for row in rows
    ]
    shape.sort(key=lambda stride: (len(stride.factors), stride.cells), reverse=True)
    if len(shape) > _MAX_RANK or any(_divided(outer, inner) is None for outer, inner in pairwise(shape)):
        return None
    return shape


def _divided(dividend: _Stride, divisor: _Stride) -> Poly | None:
    factors = list(dividend.factors)
    for factor in divisor.factors:
        if factor not in factors:
            return None
        factors.remove(factor)
    return None if dividend.cells % divisor.cells else Poly({tuple(factors): dividend.cells // divisor.cells})


def _extents(shape: Shape) -> list[Poly]:
    """Of each dimension but the first."""
    return [_divided(outer, inner) or ZERO for outer, inner in pairwise(shape)]


def _take_shape(array: Array, shape: Shape, size: int | None, build: BuildContext) -> None:
    try:
        array.strides = tuple(
            Stride(s.cells, tuple(build.affine.value(Poly.of(factor), (), {}) for factor in s.factors))
            for s in shape
        )
    except NotAffineError:
        raise _ShapeMismatchError from None
    array.rank, array.elements = len(shape), None
    if size is not None and not shape[0].factors:
        cells = _cell_of_element(shape)
        array.elements = cells.intersect_range(isl.Set(f"{{ [cell] : 0 <= cell < {size} }}")).domain()


def _cell_of_element(shape: Shape) -> isl.Map:
    """For a shape without parameters: from each element to its first cell."""
    names = [f"e{index}" for index in range(len(shape))]
    offset = " + ".join(f"{stride.cells}{name}" for stride, name in zip(shape, names, strict=True))
    ranges = (
        f"0 <= {name} < {extent.constant}" for name, extent in zip(names[1:], _extents(shape), strict=True)
    )
    return isl.Map(f"{{ [{','.join(names)}] -> [{offset}] : {' and '.join(ranges)} }}")


def _footprint(
    array: Array, shape: Shape, raw: RawAccess, span: _Span | str, build: BuildContext
) -> Footprint:
    statement = raw.statement
    if isinstance(span, str):
        return Footprint(anywhere(statement, array), not span, span)
    wraps: dict[Wrapped, isl.Set] = {}
    obligations: list[Obligation] = []
    try:
        build.affine.value(span.range_checks, statement.loops, wraps)
        if raw.value and span.size.constant is not None and not _spans_rows(span, shape):
            relation, obligations = _subscripted(array, shape, span, raw, build, wraps)
        elif shape[0].factors:
            relation, obligations = _in_rows(array, shape, span, raw, build, wraps)
        else:
            relation = _stretch(shape, span, raw, build, wraps)
    except NotAffineError as error:
        return Footprint(anywhere(statement, array), False, str(error))
    return Footprint(relation, True, "", wrap_obligations(wraps, raw.op, points_of(statement)) + obligations)


def _spans_rows(span: _Span, shape: Shape) -> bool:
    return len(shape) > 1 and not shape[-2].factors and (span.size.constant or 0) > shape[-2].cells


def _stretch(
    shape: Shape, span: _Span, raw: RawAccess, build: BuildContext, wraps: dict[Wrapped, isl.Set]
) -> isl.Map:
    """The elements of a run of cells, which may cross from one row to the next."""
    start, size = (build.affine.value(poly, raw.statement.loops, wraps) for poly in (span.offset, span.size))
    return _between(start, start.add(size)).apply_range(_cell_of_element(shape).reverse())


def _between(start: isl.PwAff, end: isl.PwAff) -> isl.Map:
    later = isl.Map("{ [a] -> [b] : a <= b }")
    earlier = isl.Map("{ [a] -> [b] : b < a }")
    return (
        isl.Map.from_pw_aff(start).apply_range(later).intersect(isl.Map.from_pw_aff(end).apply_range(earlier))
    )


def _in_rows(
    array: Array,
    shape: Shape,
    span: _Span,
    raw: RawAccess,
    build: BuildContext,
    wraps: dict[Wrapped, isl.Set],
) -> tuple[isl.Map, list[Obligation]]:
    """Where a row's length is a parameter, a run of cells must lie within a row or be whole rows."""
    for rank in range(len(shape), 0, -1):
        with suppress(_ShapeMismatchError):
            relation, obligations = _subscripted(array, shape[:rank], span, raw, build, wraps)
            zero = build.affine.value(ZERO, raw.statement.loops, wraps)
            for extent in _extents(shape)[rank - 1 :]:
                length = build.affine.value(extent, raw.statement.loops, wraps)
                relation = relation.flat_range_product(_between(zero, length))
            return relation, obligations
    raise NotAffineError("it may cross rows whose length is a parameter")


def _subscripted(
    array: Array,
    shape: Shape,
    span: _Span,
    raw: RawAccess,
    build: BuildContext,
    wraps: dict[Wrapped, isl.Set],
) -> tuple[isl.Map, list[Obligation]]:
    statement, points = raw.statement, points_of(raw.statement)
    polys, extents, count = _split(span, shape), _extents(shape), _in_steps(span.size, shape[-1])
    if not all(poly.is_affine for poly in (*polys, *extents, count)):
        is_flat = array.rank == 1
        raise NotAffineError("a subscript is a product of two variables") if is_flat else _ShapeMismatchError
    *subscripts, width = (build.affine.value(poly, statement.loops, wraps) for poly in (*polys, count))
    obligations = []
    for inner in reversed(range(1, len(shape))):
        extent = build.affine.value(extents[inner - 1], statement.loops, wraps)
        room = extent.sub(width) if inner == len(shape) - 1 else shifted(extent, -1)
        # `(i + 1)*n - 1` is the end of row i, and not a place before row i + 1.
        for carry in (0, 1, -1):
            moved = subscripts[inner].add(extent.scale_val(integer(carry)))
            broken = moved.neg().pos_set().union(moved.gt_set(room)).intersect(points)
            claim = f"the subscripts of {array.label} stay within their rows"
            obligation = Obligation(AssumptionKind.IN_RANGE, raw.op, claim, broken, points, None, (array,))
            if build.may_assume(obligation):
                break
        else:
            raise _ShapeMismatchError
        subscripts[inner - 1 : inner + 1] = shifted(subscripts[inner - 1], -carry), moved
        obligations.append(obligation)
    if count.constant == 1:
        return as_relation(subscripts, statement), obligations
    last = _between(subscripts[-1], subscripts[-1].add(width))
    return as_relation(subscripts[:-1], statement).flat_range_product(last), obligations


def _in_steps(cells: Poly, step: _Stride) -> Poly:
    total = ZERO
    for monomial, scale in cells.terms.items():
        if (quotient := _divided(_Stride(monomial, scale), step)) is None:
            raise _ShapeMismatchError
        total += quotient
    return total


def _split(span: _Span, shape: Shape) -> list[Poly]:
    """Each term goes to the outermost dimension whose stride divides it, and a constant to several."""
    subscripts = [ZERO] * len(shape)
    left_over = 0
    for subscript, stride in span.terms:
        for monomial, scale in subscript.terms.items():
            cells = scale * stride
            for index, dimension in enumerate(shape):
                if not monomial and not dimension.factors:
                    steps = abs(cells) // dimension.cells * (1 if cells > 0 else -1)
                    subscripts[index] += steps
                    cells -= steps * dimension.cells
                elif quotient := _divided(_Stride(monomial, cells), dimension):
                    subscripts[index] += quotient
                    cells = 0
                    break
            if cells and monomial:
                raise (
                    _ShapeMismatchError
                    if len(shape) > 1
                    else NotAffineError("an offset is not a whole element")
                )
            left_over += cells
    subscripts[-1] += _in_steps(Poly.of(left_over), shape[-1])
    return subscripts

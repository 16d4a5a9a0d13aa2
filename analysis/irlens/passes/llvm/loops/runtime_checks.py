"""Run-time checks: of what a model assumes, and that its arrays do not overlap."""

from functools import reduce
from itertools import pairwise

import islpy as isl

from irlens.ir.core import Value
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.loops.expr_builder import FALSE, TRUE, ArrayLayout, ExpressionBuilder, Number
from irlens.passes.llvm.loops.plan import Plan
from irlens.poly import Array, AssumptionKind, Stride
from irlens.poly.scop import Scop


def touched_elements(scop: Scop, array: Array) -> isl.Set:
    """Or more: strides and wrapping are left out, since isl can take minutes to find their extremes."""
    sets = (access.relation.range().remove_divs() for access in scop.accesses if access.array is array)
    return reduce(isl.Set.union, sets).intersect_params(scop.assumed_context.remove_divs()).coalesce()


def distinct_pairs(scop: Scop) -> list[tuple[Array, ...]]:
    return [a.arrays for a in scop.assumptions if a.kind is AssumptionKind.NO_OVERLAP]


def can_check_parameters(scop: Scop) -> bool:
    return all(assumption.kind is not AssumptionKind.CHECK_PASSES for assumption in scop.assumptions)


def can_check_overlap(scop: Scop) -> bool:
    arrays = {array for pair in distinct_pairs(scop) for array in pair}
    return all(array.strides and touched_elements(scop, array).is_bounded() for array in arrays)


def build_check(plan: Plan, code: IRBuilder, expressions: ExpressionBuilder) -> Value:
    """True where the new nest may run. The constant `TRUE` if nothing is assumed."""
    scop, holds = plan.scop, TRUE
    with expressions.tracking():
        if not scop.context.is_subset(plan.context):
            assumed = isl.AstBuild.from_context(scop.context).expr_from_set(plan.context)
            holds = expressions.condition(assumed)
        extents: dict[Array, _Extent] = {}
        for pair in distinct_pairs(scop) if plan.needs_distinct_arrays else ():
            if not any(touched_elements(scop, array).is_empty() for array in pair):
                one, other = (
                    extents.get(a) or extents.setdefault(a, _Extent(scop, a, expressions)) for a in pair
                )
                holds = expressions.logical("and", holds, one.is_apart_from(other)).value
    if expressions.overflowed is FALSE:
        return holds
    fits = code.emit("xor i1 %?, true", "fits", expressions.overflowed)
    return expressions.logical("and", holds, fits).value


class _Extent:
    """The addresses at which the box around what a nest may touch in an array starts and ends."""

    def __init__(self, scop: Scop, array: Array, expressions: ExpressionBuilder) -> None:
        assert array.base is not None
        self._expressions = expressions
        elements = touched_elements(scop, array)
        used = elements.params().coalesce()
        build = isl.AstBuild.from_context(used)
        expressions.arrays[array.name] = ArrayLayout(array.base, [_stride(s, build) for s in array.strides])
        dimensions = range(array.rank)
        first, last = ([bound(d) for d in dimensions] for bound in (elements.dim_min, elements.dim_max))
        last[-1] = last[-1].add_constant_val(isl.Val(1))
        self.low, self.high = (
            expressions.address(array.name, [build.expr_from_pw_aff(subscript) for subscript in corner])
            for corner in (first, last)
        )
        self.is_unused = FALSE
        if not scop.assumed_context.is_subset(used):
            unused = scop.assumed_context.subtract(used).coalesce()
            self.is_unused = expressions.condition(
                isl.AstBuild.from_context(scop.assumed_context).expr_from_set(unused)
            )

    def is_apart_from(self, other: "_Extent") -> Value:
        expressions = self._expressions

        def ascends(*addresses: Number) -> Value:
            """Comparing each array's own ends rules out one that wraps around the address space."""
            steps = (expressions.compare("le", a, b, "below").value for a, b in pairwise(addresses))
            return reduce(lambda a, b: expressions.logical("and", a, b).value, steps)

        cases = [self.is_unused, other.is_unused]
        cases += [ascends(a.low, a.high, b.low, b.high) for a, b in ((self, other), (other, self))]
        return reduce(lambda a, b: expressions.logical("or", a, b).value, cases)


def _stride(stride: Stride, build: isl.AstBuild) -> isl.AstExpr:
    factors = (build.expr_from_pw_aff(factor.project_domain_on_params()) for factor in stride.factors)
    return reduce(isl.AstExpr.mul, factors, isl.AstExpr.from_val(isl.Val(str(stride.cells))))

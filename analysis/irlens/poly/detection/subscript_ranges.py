"""Subscript ranges from scalar evolution alone, without isl."""

from irlens import scev
from irlens.flow.loops import Loop
from irlens.ir.core import Function, Value
from irlens.ir.flow import Node
from irlens.poly.detection.access_extremes import Reach
from irlens.scev.sums import split_offset

_MAX_CORNERS = 64


def reach(function: Function, node: Node, value: Value, root: Value | None) -> Reach | None:
    """Of a number, or of a pointer's distance from `root`. None if it is no function of the counters."""
    evolution = function.analysis(scev.scalar_evolution)
    try:
        expr = evolution.of(value)
        if root and evolution.of(root) in expr.unknowns:
            expr = scev.subtract(expr, evolution.of(root))
        corners = (
            None if expr is scev.COULD_NOT_COMPUTE or expr.is_pointer else _corners(evolution, expr, node)
        )
    except scev.TooLargeError:
        return None
    if corners is None:
        return None
    spans = [scev.range_of(corner).signed for corner in corners if not corner.unknowns] or [
        scev.Interval(0, 0)
    ]
    passed = frozenset(filter(None, map(_symbol_passed, corners)))
    return Reach(min(span.low for span in spans), max(span.high for span in spans), passed)


def _symbol_passed(corner: scev.Expr) -> str:
    """The one template parameter that it mentions, unless it is plainly below that."""
    if len(corner.unknowns) != 1:
        return ""
    offset, (rest, *others) = split_offset(corner)
    while isinstance(rest, scev.Cast):
        rest = rest.operand
    is_below = offset < 0 and not others and isinstance(rest, scev.Unknown)
    return "" if is_below else next(iter(corner.unknowns)).symbol


def _corners(evolution: scev.ScalarEvolution, expr: scev.Expr, node: Node) -> list[scev.Expr] | None:
    """Its values in the first and the last iteration of each loop."""
    if any(isinstance(part, scev.UDiv | scev.Truncate) and part.loops for part in scev.subexpressions(expr)):
        return [expr]
    corners, pending = [], [expr]
    for current in pending:
        if current is scev.COULD_NOT_COMPUTE or len(pending) > _MAX_CORNERS:
            return None
        if not current.loops:
            corners.append(current)
            continue
        loop = max(current.loops, key=lambda each: (each.depth, each.header.index))
        count = evolution.count(loop)
        last = count.exact or count.assumed
        if last is None or (last := _DropZeroTripGuards().rewrite(last)) is scev.COULD_NOT_COMPUTE:
            return None
        if _follows_tests(evolution, node, loop):
            last = scev.subtract(last, last.constant(1))
        pending += [scev.apply(current, {loop: iteration}) for iteration in (last.constant(0), last)]
    return corners


def _follows_tests(evolution: scev.ScalarEvolution, node: Node, loop: Loop) -> bool:
    """Whether the loop's last iteration ends before it gets to the node."""
    dominates = evolution.pool.dominators.dominates
    return node in loop.nodes and all(test is not node and dominates(test, node) for test, _ in loop.exits)


class _DropZeroTripGuards(scev.Visitor):
    """Takes `max(0, %n)` for `%n`, as it is when the loop runs."""

    def visit_operation(self, expr: scev.Expr) -> scev.Expr:
        if isinstance(expr, scev.MinMax) and expr.is_max and isinstance(expr.operands[0], scev.Const):
            return self.visit(expr.operands[-1])
        return super().visit_operation(expr)

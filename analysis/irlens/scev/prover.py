"""Implication between comparisons, as LLVM's isKnownPredicate and isImpliedCond.

An expression, read as signed or as unsigned, becomes a linear form over the integers wherever it is shown
not to wrap. Whatever else it is becomes a variable, with the inequalities that its kind implies. A
recurrence is linear in its loop's iteration number, which the backedge count bounds.
"""

from collections.abc import Callable, Hashable, Sequence

from irlens.flow.loops import Loop
from irlens.ir.flow import Node
from irlens.ir.semantics import Domain, Operator
from irlens.scev.comparisons import Comparison
from irlens.scev.expressions import (
    Add,
    Cast,
    Const,
    Division,
    Expr,
    MinMax,
    Mul,
    Pool,
    Recurrence,
    SignExtend,
    Truncate,
    UDiv,
    Unknown,
    Wrap,
)
from irlens.scev.fourier_motzkin import ONE, Linear, System, combine
from irlens.scev.intervals import UNBOUNDED, Interval, Range, room
from irlens.scev.ranges import is_non_zero, known_value, range_of, trailing_zeros
from irlens.scev.sums import split_scale

_MAX_FACTS = 6
_STEPS_PER_PROOF = 600
"""For reading the facts, and again for the question."""
_MAX_DIVISIONS = _MAX_COUNTS = 4
"""Looked into, per prover: a chain of either can have any length."""


class Prover:
    """Answers only what it can show: False means "not known"."""

    def __init__(
        self, facts: Sequence[Comparison], node: Node, backedge_bound: Callable[[Loop], Expr | None]
    ) -> None:
        """The facts hold at `node`."""
        self._node = node
        self.facts = list(dict.fromkeys(facts))
        self._backedge_bound = backedge_bound
        self._unread = list(self.facts)
        self._system = System(_STEPS_PER_PROOF)
        self._divisions = self._counts = 0
        self._forms: dict[tuple[Expr, bool], Linear] = {}

    def proves(self, claim: Comparison) -> bool:
        operator, left, right = claim
        if claim in self.facts or claim.swapped() in self.facts:
            return True
        if left is right:
            return not claim.is_strict and operator is not Operator.NE
        self._read_facts_on(left, right)
        if claim.is_equality:
            return self._proves_equality(claim, False) or self._proves_equality(claim, True)
        _, low, high = claim if claim.is_less else claim.swapped()
        return self._is_below(low, high, claim.is_signed, claim.is_strict)

    def bounds(self, expr: Expr, is_signed: bool) -> Interval:
        self._read_facts_on(expr)
        form = self._form(expr, is_signed)
        found = Interval(self._system.lowest(form), self._system.highest(form))
        return range_of(expr).read(is_signed).meet(found)

    def range(self, expr: Expr) -> Range:
        return Range.of(expr.domain, self.bounds(expr, False), self.bounds(expr, True))

    def has_room(self, expr: Expr, offset: int, is_signed: bool) -> bool:
        """Whether adding `offset`, which may be negative, does not wrap."""
        self._read_facts_on(expr)
        return all(
            self._fits(combine((1, self._form(expr, is_signed)), offset=offset), expr.domain, is_signed)
        )

    def most_between(self, low: Expr, high: Expr, is_signed: bool) -> int:
        """An upper bound on `high - low`, computed without wrapping."""
        self._read_facts_on(low, high)
        return self._system.highest(
            combine((1, self._form(high, is_signed)), (-1, self._form(low, is_signed)))
        )

    def _proves_equality(self, claim: Comparison, is_signed: bool) -> bool:
        is_strict = claim.operator is Operator.NE
        sides = ((claim.left, claim.right), (claim.right, claim.left))
        return (any if is_strict else all)(self._is_below(a, b, is_signed, is_strict) for a, b in sides)

    def _is_below(self, low: Expr, high: Expr, is_signed: bool, is_strict: bool) -> bool:
        if self._system.shows(self._form(low, is_signed), self._form(high, is_signed), is_strict):
            return True
        if isinstance(low, MinMax) and low.is_max and low.is_signed == is_signed:
            return all(self._is_below(operand, high, is_signed, is_strict) for operand in low.operands)
        if isinstance(high, MinMax) and not high.is_max and high.is_signed == is_signed:
            return all(self._is_below(low, operand, is_signed, is_strict) for operand in high.operands)
        return False

    def _read_facts_on(self, *exprs: Expr) -> None:
        """Starts a question: enters the facts that are most closely linked to it by unknowns and loops."""
        self._renew_budget(exprs[0].pool)
        facts = self._closest_facts({topic for expr in exprs for topic in self._topics(expr)})
        facts.sort(key=lambda fact: (fact.left.size + fact.right.size, fact.is_equality))
        # A fact can show that an earlier one is linear, or lies at the edge that `!=` cuts off.
        for fact in facts * min(2, len(facts)):
            self._enter(fact)
            self._forms.clear()
        self._renew_budget(exprs[0].pool)

    def _renew_budget(self, pool: Pool) -> None:
        pool.spend(self._system.budget.spent // 2)
        self._system.budget.spent = 0

    def _closest_facts(self, topics: set[Hashable]) -> list[Comparison]:
        if len(self.facts) - len(self._unread) >= _MAX_FACTS:
            return []

        def is_current(fact: Comparison) -> bool:
            """How an earlier loop ended matters only to questions about that loop."""
            return all(
                loop in topics or self._node in loop.nodes for loop in fact.left.loops | fact.right.loops
            )

        about = {
            fact: self._topics(fact.left) | self._topics(fact.right)
            for fact in self._unread
            if is_current(fact)
        }
        chosen: list[Comparison] = []
        while len(self.facts) - len(self._unread) < _MAX_FACTS:
            linked = [fact for fact in about if about[fact] & topics and fact not in chosen]
            if not linked:
                break
            chosen.append(min(linked, key=lambda fact: len(about[fact] - topics)))
            self._unread.remove(chosen[-1])
            topics = topics | about[chosen[-1]]
        return chosen

    def _topics(self, expr: Expr) -> set[Hashable]:
        bounds = filter(None, map(self._backedge_bound, expr.loops))
        dividends = (unknown.division.dividend for unknown in expr.unknowns if unknown.division)
        return {topic for part in (expr, *bounds, *dividends) for topic in (*part.unknowns, *part.loops)}

    def _enter(self, fact: Comparison) -> None:
        system = self._system
        if not fact.is_equality:
            _, low, high = fact if fact.is_less else fact.swapped()
            system.require(self._form(low, fact.is_signed), self._form(high, fact.is_signed), fact.is_strict)
            return
        for is_signed in (False,) if fact.left.in_field else (False, True):
            left, right = self._form(fact.left, is_signed), self._form(fact.right, is_signed)
            for first, second in ((left, right), (right, left)):
                if fact.operator is Operator.EQ:
                    system.require(first, second)
                elif system.shows(first, second):
                    system.require(first, second, 1)

    def _ends(self, domain: Domain, is_signed: bool) -> tuple[Linear, Linear]:
        """The least and the greatest number of a domain. In an open field the greatest is a variable."""
        low, high = room(domain, is_signed)
        if domain.modulus or is_signed:
            return {ONE: low}, {ONE: high}
        self._system.limits.setdefault(domain, Interval(high, UNBOUNDED))
        return {}, {domain: 1}

    def _fits(self, form: Linear, domain: Domain, is_signed: bool) -> tuple[bool, bool]:
        """Whether a form stays above the domain's lower end, and whether below its upper end."""
        low, high = self._ends(domain, is_signed)
        return self._system.shows(low, form), self._system.shows(form, high)

    def _form(self, expr: Expr, is_signed: bool) -> Linear:
        key = (expr, is_signed)
        if key not in self._forms:
            expr.pool.spend()
            limit = range_of(expr).read(is_signed)
            self._forms[key] = {ONE: limit.low} if limit.low == limit.high else self._read(expr, is_signed)
        return self._forms[key]

    def _read(self, expr: Expr, is_signed: bool) -> Linear:
        system, key = self._system, (expr, is_signed)
        form, is_exact = self._congruent(expr, is_signed)
        above, below = (True, True) if is_exact else (False, False)
        if form is not None and not is_exact:
            above, below = self._fits(form, expr.domain, is_signed)
        if form is not None and above and below and key not in system.limits:
            low, high = range_of(expr).read(is_signed)
            system.require({ONE: low}, form)
            system.require(form, {ONE: high})
            return form
        variable = self._variable(expr, is_signed)
        # Wrapping at the upper end can only make a number smaller, and at the lower end only larger.
        if form is not None and above:
            system.require(variable, form)
        if form is not None and below:
            system.require(form, variable)
        if not (above and below):
            self._link_readings(expr, is_signed, variable)
        return variable

    def _congruent(self, expr: Expr, is_signed: bool) -> tuple[Linear | None, bool]:
        """A form that equals the expression up to wrapping, and whether it is known to be equal."""
        is_flagged = Wrap.of(is_signed) in expr.flags
        if isinstance(expr, Cast):
            reads_signed = is_signed if isinstance(expr, Truncate) else isinstance(expr, SignExtend)
            return self._form(expr.operand, reads_signed), False
        if isinstance(expr, Add) and is_flagged:
            return combine(*((1, self._form(term, is_signed)) for term in expr.operands)), True
        if isinstance(expr, Add):
            return combine(*((1, self._term(term, is_signed)) for term in expr.operands)), False
        if isinstance(expr, Mul) and len(expr.operands) == 2 and isinstance(expr.operands[0], Const):
            return self._term(expr, is_signed), is_flagged and (is_signed or expr.operands[0].signed > 0)
        if isinstance(expr, Recurrence) and isinstance(step := expr.step, Const):
            start = self._form(expr.start, is_signed)
            form = combine((1, start), (step.signed, self._iteration(expr.loop)))
            return form, is_flagged and (is_signed or step.signed > 0)
        return None, False

    def _term(self, expr: Expr, is_signed: bool) -> Linear:
        """A form that equals a term of a sum up to wrapping."""
        scale, factors = split_scale(expr)
        if len(factors) == 1 and scale != 1:
            return combine((scale, self._form(factors[0], is_signed)))
        return self._form(expr, is_signed) if factors else {ONE: scale}

    def _iteration(self, loop: Loop) -> Linear:
        if loop not in self._system.limits:
            self._system.limits[loop] = Interval(0, UNBOUNDED)
            if bound := self._backedge_bound(loop):
                self._system.limits[loop] = Interval(0, bound.pool.most_backedges.get(loop, UNBOUNDED))
                self._counts += 1
                if self._counts <= _MAX_COUNTS:
                    self._system.require({loop: 1}, self._form(bound, False))
        return {loop: 1}

    def _variable(self, expr: Expr, is_signed: bool) -> Linear:
        system, key = self._system, (expr, is_signed)
        zeros = min(trailing_zeros(expr), expr.domain.bits - 1)
        variable: Linear = {key: 1 << zeros}
        if key in system.limits:
            return variable
        system.limits[key] = Interval(*(end >> zeros for end in range_of(expr).read(is_signed)))
        if expr.domain.modulus is None and not is_signed:
            system.require(variable, self._ends(expr.domain, False)[1])
        if isinstance(expr, MinMax) and expr.is_signed == is_signed:
            for operand in expr.operands:
                other = self._form(operand, is_signed)
                system.require(*((other, variable) if expr.is_max else (variable, other)))
        elif isinstance(expr, UDiv) and not is_signed and is_non_zero(expr.operands[1]):
            dividend, divisor = self._form(expr.operands[0], False), known_value(expr.operands[1])
            system.require({key: divisor or 1}, dividend)
            if divisor:
                system.require(dividend, {key: divisor, ONE: divisor - 1})
        elif isinstance(expr, Unknown) and expr.division and is_signed:
            self._divide(variable, expr.division)
        elif isinstance(expr, Recurrence) and Wrap.of(is_signed) in expr.flags:
            start, step = self._form(expr.start, is_signed), self._form(expr.step, is_signed)
            if system.shows({}, step):
                system.require(start, variable)
            elif system.shows(step, {}):
                system.require(variable, start)
        return variable

    def _divide(self, quotient: Linear, division: Division) -> None:
        if self._divisions >= _MAX_DIVISIONS:
            return
        self._divisions += 1
        dividend, product = self._form(division.dividend, True), combine((division.divisor, quotient))
        rounds_down = division.rounds_down or self._system.shows({}, dividend)
        self._system.require(dividend, product, 1 - division.divisor)
        self._system.require(product, dividend, 0 if rounds_down else 1 - division.divisor)

    def _link_readings(self, expr: Expr, is_signed: bool, variable: Linear) -> None:
        """The two readings agree on a number that is not negative."""
        has_own_reading = isinstance(expr, MinMax | UDiv) or bool(expr.flags)
        if not (has_own_reading or (expr, not is_signed) in self._system.limits):
            return
        self._forms[expr, is_signed] = variable
        other = self._form(expr, not is_signed)
        as_signed, as_unsigned = (variable, other) if is_signed else (other, variable)
        largest = {ONE: room(expr.domain, True).high}
        self._system.require(as_signed, as_unsigned)
        if self._system.shows({}, as_signed) or self._system.shows(as_unsigned, largest):
            self._system.require(as_unsigned, as_signed)

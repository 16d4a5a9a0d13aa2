"""The prover: uniqueness propagation, and where that stalls, case splits, elimination and Gröbner bases."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.groebner import is_unsatisfiable
from irlens.constraints.polynomials import ONE, Polynomial, variable, variables
from irlens.constraints.presolve import Equations
from irlens.constraints.propagation import Argument, ContradictionError, Propagator, Reason, Split
from irlens.flow.budget import Budget, OutOfBudgetError

_REACH = 6
"""How many waves of propagation follow an assumption."""
_MAX_SPLIT_DEPTH = 3
_MAX_NESTED_SPLITS = 3
_MAX_EXPANSIONS = 8
_MAX_SMALL_SYSTEM = 8
_MAX_TERMS = 40
_REFUTATION_STEPS = 3_000
_ATTEMPT_STEPS = 20_000


class Proof(NamedTuple):
    is_complete: bool
    """Every output is unique."""
    reasons: dict[int, Reason]
    """For each signal that is."""
    obstacles: list[Polynomial]
    """Coefficients, over signals, that may be zero and then leave something free."""
    limit: str = ""
    """Why the prover stopped short, if it did."""


def prove(equations: Equations, budget: Budget, is_thorough: bool = True) -> Proof:
    """Unless it `is_thorough`, only propagates, and splits cases once."""
    prover, limit = _Prover(equations, budget), ""
    try:
        prover.run(is_thorough)
    except OutOfBudgetError as error:
        limit = str(error)
    unique = prover.state.unique
    reasons = {signal: unique[index] for signal, index in enumerate(equations.variable_of) if index in unique}
    obstacles = [
        split.coefficient for split in prover.failed.values() if prover.state.open_variables(split.position)
    ]
    return Proof(prover.is_done(), reasons, obstacles, limit)


class _Prover:
    def __init__(self, equations: Equations, budget: Budget) -> None:
        self.state = Propagator(equations, budget)
        self.failed: dict[Hashable, Split] = {}
        self._equations, self._ring, self._budget = equations, equations.ring, budget
        self._open_outputs = equations.outputs[::-1]
        self._learnt: set[Hashable] = set()

    def is_done(self) -> bool:
        while self._open_outputs and self._open_outputs[-1] in self.state.unique:
            self._open_outputs.pop()
        return not self._open_outputs

    def run(self, is_thorough: bool) -> None:
        """Each method is tried only when all the cheaper ones have nothing more to give."""
        if contradiction := self._equations.contradiction:
            self.state.mark(self._equations.outputs, Reason(Argument.CONTRADICTION, contradiction))
            return
        methods: list[Callable[[], object]] = [
            self._rule_out_wraps,
            self._divide,
            self._retry_splits,
            self._eliminate,
            self._nest_splits,
            self._compare_copies,
        ]
        self._settle()
        while is_thorough and not self.is_done():
            known = len(self.state.unique)
            for method in methods:
                method()
                self._settle()
                if len(self.state.unique) > known:
                    break
            else:
                return

    def _settle(self) -> None:
        """Propagates, and splits once on each coefficient that turns up."""
        state = self.state
        state.propagate()
        while state.splits and not self.is_done():
            splits, state.splits = state.splits, {}
            for key, split in splits.items():
                is_new = key not in self.failed or self.failed[key].position != split.position
                if is_new and state.open_variables(split.position) and not self._split(split, 1):
                    self.failed[key] = split

    def _retry_splits(self, depth: int = 1) -> None:
        """Gives up after some steps without success, since a wide equation makes each case dear."""
        give_up = self._budget.spent + _ATTEMPT_STEPS
        for split in list(self.failed.values()):
            is_worthwhile = self._budget.spent < give_up and self.state.open_variables(split.position)
            if is_worthwhile and self._split(split, depth):
                give_up = self._budget.spent + _ATTEMPT_STEPS

    def _divide(self) -> None:
        from irlens.constraints.division import is_division

        for position in sorted({split.position for split in self.failed.values()}):
            unknowns = self.state.open_variables(position)
            if is_division(self._equations, self.state.polynomials[position], unknowns, self._budget):
                self.state.mark(sorted(unknowns), Reason(Argument.DIVISION, self.state.ops[position]))

    def _rule_out_wraps(self) -> None:
        from irlens.constraints.bit_sum_bounds import never_wraps

        while self.state.wrapping:
            position, digits = self.state.wrapping.popitem()
            if self.state.open_variables(position) and never_wraps(self._equations, digits, self._budget):
                indices = [index for index, _, _ in digits.digits]
                self.state.mark(indices, Reason(Argument.DIGIT, self.state.ops[position]))

    def _nest_splits(self) -> None:
        self._retry_splits(_MAX_SPLIT_DEPTH)

    def _split(self, split: Split, depth: int) -> bool:
        """Marks what is unique both where a coefficient is zero and where it is not.

        Two witnesses with the same inputs are in the same case, since the coefficient is unique.
        """
        state = self.state
        if_zero = self._unique_if(split, True, depth)
        if if_zero is None:
            state.assume_nonzero(split)
        elif if_zero:
            otherwise = self._unique_if(split, False, depth)
            both = if_zero if otherwise is None else if_zero & otherwise
            state.mark(sorted(both), Reason(Argument.CASES, state.ops[split.position]))
        state.propagate(_REACH if state.depth else None)
        return if_zero is None or not state.open_variables(split.position)

    def _unique_if(self, split: Split, is_zero: bool, depth: int) -> set[int] | None:
        """What more is unique in one case. None if no witness is in it."""
        state, known = self.state, len(self.state.unique)
        with state.case():
            try:
                if is_zero:
                    state.assume_zero(split.coefficient)
                else:
                    state.assume_nonzero(split)
                state.propagate(_REACH)
                if is_zero and state.open_variables(split.position) and self._is_refuted():
                    return None
                for inner in list(state.splits.values())[: _MAX_NESTED_SPLITS if depth > 1 else 0]:
                    if state.open_variables(inner.position):
                        self._split(inner, depth - 1)
            except ContradictionError:
                return None
            return set(islice(reversed(state.unique), len(state.unique) - known))

    def _is_refuted(self) -> bool:
        """Whether the consequences of a case have no solution, as definitions replace their variables."""
        state = self.state
        system = [p for p in state.consequences[:_MAX_SMALL_SYSTEM] if len(p) <= _MAX_TERMS]
        for _ in range(_MAX_EXPANSIONS):
            defined = {v for polynomial in system for v in variables(polynomial) if v in state.definitions}
            if self._is_unsatisfiable(system, _REFUTATION_STEPS):
                return True
            if not defined:
                break
            latest = max(defined, key=lambda index: state.definitions[index][0])
            value = {latest: self._ring.solved_for(state.polynomials[state.definitions[latest][1]], latest)}
            if any(len(value[latest]) ** m.count(latest) > _MAX_TERMS for p in system for m in p):
                break
            system = [self._ring.substituted(polynomial, value) for polynomial in system]
            self._budget.spend(sum(map(len, system)))
        return False

    def _is_unsatisfiable(self, system: Iterable[Polynomial], steps: int) -> bool:
        budget, is_refuted = Budget(steps), False
        with suppress(OutOfBudgetError):
            is_refuted = is_unsatisfiable(self._ring, system, budget)
        self._budget.spend(budget.spent)
        return is_refuted

    def _open_equations(self) -> dict[int, Polynomial]:
        self._budget.spend(len(self.state.polynomials))
        return {k: p for k, p in enumerate(self._equations.polynomials) if self.state.open_variables(k)}

    def _eliminate(self) -> None:
        from irlens.constraints.elimination import eliminate

        state, ranges, outputs = self.state, self._equations.ranges, set(self._equations.outputs)

        def rank(index: int) -> int:
            """Digits and outputs should be what is left."""
            return 2 if index in ranges else int(index in outputs)

        rows = eliminate(self._ring, self._open_equations(), set(state.unique), rank, self._budget)
        for position, row in rows:
            self._budget.spend(len(row))
            unknowns = variables(row).difference(state.unique)
            if len(unknowns) == 1 and (key := frozenset(row.items())) not in self._learnt:
                self._learnt.add(key)
                state.learn(row, state.ops[position])
            elif unknowns and ranges.keys() >= unknowns:
                state.examine(row, unknowns, position)

    def _compare_copies(self) -> None:
        """Shows that two copies of the last few equations agree on an output (Rabinowitsch's trick)."""
        state, ring, count = self.state, self._ring, len(self._equations.variable_of)
        system = list(self._open_equations().values())
        if len(system) > _MAX_SMALL_SYSTEM or sum(map(len, system)) > _MAX_TERMS:
            return
        twin = [index if index in state.unique else count + index for index in range(count)]
        system += [ring.renamed(polynomial, twin) for polynomial in system]
        output = self._open_outputs[-1]
        difference = ring.subtract(variable(output), variable(twin[output]))
        is_invertible = ring.subtract(ring.multiply(difference, variable(2 * count)), ONE)
        if self._is_unsatisfiable([*system, is_invertible], _ATTEMPT_STEPS):
            state.mark([output], Reason(Argument.ALGEBRA))

"""Systems of linear inequalities over the integers, bounded by Fourier-Motzkin elimination."""

from collections import Counter
from collections.abc import Hashable
from itertools import islice, product
from math import gcd

from irlens.flow.budget import Budget
from irlens.scev.intervals import Interval

ONE: Hashable = "1"
_GOAL: Hashable = "goal"
_MAX_ROWS = 20
"""Further rows are dropped, which only loosens a bound."""

Linear = dict[Hashable, int]
"""The coefficient of each variable, and at `ONE` the constant. Never changed once it is made."""


def combine(*parts: tuple[int, Linear], offset: int = 0) -> Linear:
    """The sum of some forms, each with a factor."""
    total: Linear = {ONE: offset}
    for factor, form in parts:
        for variable, coefficient in form.items():
            total[variable] = total.get(variable, 0) + factor * coefficient
    return {variable: coefficient for variable, coefficient in total.items() if coefficient}


class System:
    def __init__(self, steps: int) -> None:
        self.limits: dict[Hashable, Interval] = {ONE: Interval(1, 1)}
        """Each variable must be entered here."""
        self._rows: list[Linear] = []
        self.budget = Budget(steps)
        """In rows looked at. Once it is spent, a bound comes from the limits alone."""

    def require(self, low: Linear, high: Linear, gap: int = 0) -> None:
        """Adds that `low + gap <= high`."""
        row = combine((1, high), (-1, low), offset=-gap)
        variables = [variable for variable in row if variable is not ONE]
        if len(variables) > 1:
            if row not in self._rows and self._says_something(row):
                self._rows.append(row)
        elif variables:
            factor, rest, limit = row[variables[0]], row.get(ONE, 0), self.limits[variables[0]]
            if factor > 0:
                self.limits[variables[0]] = limit.meet(Interval(-(rest // factor), limit.high))
            else:
                self.limits[variables[0]] = limit.meet(Interval(limit.low, rest // -factor))

    def highest(self, form: Linear, enough: int | None = None) -> int:
        """An upper bound. One that is at most `enough` is not improved on."""
        best = self._highest_by_limits(form)
        if self.budget.spent >= self.budget.steps or (enough is not None and best <= enough):
            return best
        rows = self._connected(form)
        if not rows:
            return best
        rows.append({**form, _GOAL: -1})
        while uses := Counter(
            other for row in rows for other in row if other is not ONE and other is not _GOAL
        ):
            rows = self._eliminate(min(uses, key=uses.__getitem__), rows)
        return min([best, *(row.get(ONE, 0) // -row[_GOAL] for row in rows if _GOAL in row)])

    def lowest(self, form: Linear, enough: int | None = None) -> int:
        return -self.highest(combine((-1, form)), None if enough is None else -enough)

    def shows(self, low: Linear, high: Linear, gap: int = 0) -> bool:
        """Whether `low + gap <= high` follows."""
        return self.highest(combine((1, low), (-1, high)), -gap) <= -gap

    def _highest_by_limits(self, form: Linear) -> int:
        return sum(factor * self.limits[variable][factor > 0] for variable, factor in form.items())

    def _connected(self, form: Linear) -> list[Linear]:
        """The rows that bear on a form, the nearest first."""
        variables = [variable for variable in form if variable is not ONE]
        rows: list[Linear] = []
        remaining = self._rows
        for variable in variables:
            if len(rows) >= _MAX_ROWS // 2:
                break
            for row in remaining:
                if variable in row:
                    rows.append(row)
                    variables += [other for other in row if other is not ONE and other not in variables]
            remaining = [row for row in remaining if variable not in row]
        return rows[:_MAX_ROWS]

    def _says_something(self, row: Linear) -> bool:
        """Whether the variables' limits alone could break the row."""
        return (
            _GOAL in row or sum(factor * self.limits[other][factor < 0] for other, factor in row.items()) < 0
        )

    def _eliminate(self, variable: Hashable, rows: list[Linear]) -> list[Linear]:
        low, high = self.limits[variable]
        lower: list[Linear] = [{variable: 1, ONE: -low}]
        upper: list[Linear] = [{variable: -1, ONE: high}]
        kept: list[Linear] = []
        for row in rows:
            (kept if variable not in row else lower if row[variable] > 0 else upper).append(row)
        self.budget.spent += len(rows) + len(lower) * len(upper)
        tightest: dict[frozenset[tuple[Hashable, int]], int] = {}
        for a, b in islice(product(lower, upper), 1, None):
            row = combine((-b[variable], a), (a[variable], b))
            if self._says_something(row):
                rest = row.pop(ONE, 0)
                if common := gcd(*row.values()):
                    slope = frozenset((other, factor // common) for other, factor in row.items())
                    tightest[slope] = min(rest // common, tightest.get(slope, rest // common))
        kept += [{**dict(slope), ONE: rest} for slope, rest in tightest.items()]
        if len(kept) > _MAX_ROWS:
            kept.sort(key=lambda row: (_GOAL not in row, len(row)))
        return kept[:_MAX_ROWS]

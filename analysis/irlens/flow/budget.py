"""Step budgets, by which an analysis stops at the same point on every machine."""


class OutOfBudgetError(Exception):
    """The message completes "the analysis stopped, because ..."."""


class Budget:
    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.spent = 0

    def refund(self, steps: int) -> None:
        self.spent = max(0, self.spent - steps)

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.steps:
            raise OutOfBudgetError(f"it needs more than {self.steps:,} steps")

    def try_spend(self, steps: int) -> bool:
        """Like `spend`, for work that goes on more coarsely past the limit."""
        self.spent += steps
        return self.spent <= self.steps

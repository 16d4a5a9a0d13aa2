"""No-wrap proofs for recurrences, from the guards of their loops."""

from collections.abc import Callable

from irlens.flow.loops import Loop
from irlens.ir.flow import Node
from irlens.scev.expressions import Expr, Recurrence
from irlens.scev.guards import Guards
from irlens.scev.intervals import room
from irlens.scev.prover import Prover
from irlens.scev.ranges import range_of
from irlens.scev.sums import add


class WrapProver:
    """Makes provers, and is the pool's `WrapOracle`."""

    def __init__(self, guards: Guards, backedge_bound: Callable[[Loop], Expr | None]) -> None:
        self._guards = guards
        self._backedge_bound = backedge_bound
        self._is_busy = False
        """Reading a condition may extend a recurrence, which must not ask for the conditions again."""

    def prover_at(self, node: Node) -> Prover:
        return Prover(self._guards.at(node), node, self._backedge_bound)

    def stays_in_range(self, recurrence: Recurrence, is_signed: bool) -> bool:
        steps = range_of(recurrence.step).signed
        if steps.low < 0 < steps.high or not steps.within(room(recurrence.domain, True)):
            return False
        furthest = steps.high if steps.high > 0 else steps.low
        return self._unless_busy(lambda: self._always_has_room(recurrence, furthest, is_signed))

    def has_room_on_entry(self, expr: Expr, offset: int, loop: Loop, is_signed: bool) -> bool:
        return self._unless_busy(lambda: self.prover_at(loop.header).has_room(expr, offset, is_signed))

    def _always_has_room(self, recurrence: Recurrence, offset: int, is_signed: bool) -> bool:
        loop = recurrence.loop
        provers = [
            Prover(self._guards.on_edge(latch, loop.header), latch, self._backedge_bound)
            for latch in loop.latches
        ]
        if all(prover.has_room(recurrence, offset, is_signed) for prover in provers):
            return True
        # By induction: there is room at the start, and again after each step that another follows.
        following = add(recurrence, recurrence.step)
        is_kept = all(prover.has_room(following, offset, is_signed) for prover in provers)
        return is_kept and self.prover_at(loop.header).has_room(recurrence.start, offset, is_signed)

    def _unless_busy(self, question: Callable[[], bool]) -> bool:
        if self._is_busy:
            return False
        self._is_busy = True
        try:
            return question()
        finally:
            self._is_busy = False

"""The worklist: the paths that wait at nodes which have not run yet."""

from collections.abc import Sequence

from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_memory import Memory
from irlens.flow.initialisation.terms import TOP, Term, any_of, join, without_choice
from irlens.flow.loops import loops
from irlens.ir.core import Value
from irlens.ir.flow import Node

# The work on conditions that each node and each instruction may take, and how much of it can be saved up.
_WORK_PER_NODE = 30
_WORK_PER_INSTRUCTION = 10
_SAVED_WORK = 4_000

Arrival = tuple[Condition, list[Term]]
"""The paths along one edge, and what they bring for the merges that are needed."""


class Worklist:
    def __init__(self, slice: Slice, memory: Memory) -> None:
        self.arrivals: dict[Node, list[Arrival]] = {slice.function.flow.nodes[0]: [(memory.guard, [])]}
        self._returns: list[Arrival] = []
        self._entry, self._is_alone = memory.guard, memory.is_alone
        self._dropped = set(slice.function.analysis(loops).irreducible_edges)
        self._slice = slice
        self._memory = memory
        self._conditions = memory.conditions
        self._allowed_work = self._conditions.work + _SAVED_WORK

    def waiting_at(self, node: Node) -> Condition:
        waiting = self.arrivals.get(node, ())
        return waiting[0][0] if len(waiting) == 1 else self._conditions.any([guard for guard, _ in waiting])

    def enter(self, node: Node) -> dict[Value, Term]:
        """Makes the paths that wait at a node the current ones, and gives its merges."""
        self._keep_conditions_small(node)
        self._memory.guard = self.waiting_at(node)
        arrivals = self.arrivals.pop(node)
        self._memory.is_alone = self._is_alone and not (self.arrivals or self._returns)
        merged = [merge.value for merge in node.merges if merge.value in self._slice.needed]
        return self.joined(merged, arrivals) if merged else {}

    def leave(self, node: Node, outcomes: list[Condition]) -> bool:
        """Sends the current paths on to the successors. Tells whether they all went the same way."""
        memory, guard, is_united = self._memory, self._memory.guard, False
        for (successor, incoming), outcome in zip(self._slice.edges(node), outcomes, strict=False):
            memory.guard = self._conditions.both(guard, outcome)
            is_united |= memory.guard == guard
            if memory.guard != NEVER and successor in self._slice.relevant:
                if self._dropped and (node, successor) in self._dropped:
                    memory.record.has_dropped_paths = True
                    continue
                arrival = (memory.guard, list(map(memory.term, incoming)))
                self.arrivals.setdefault(successor, []).append(arrival)
        return is_united

    def jump(self, node: Node, after: list[Node]) -> None:
        """Sends the current paths past what a branch decides."""
        if after and after[0] in node.successors:
            self.leave(
                node,
                [
                    ALWAYS if at == node.successors.index(after[0]) else NEVER
                    for at in range(len(node.successors))
                ],
            )
        elif after and after[0] in self._slice.relevant and self._memory.guard != NEVER:
            self.arrivals.setdefault(after[0], []).append((self._memory.guard, []))

    def finish(self, values: Sequence[Value]) -> None:
        """The current paths return to the caller."""
        if self._memory.guard != NEVER:
            self._returns.append((self._memory.guard, [self._memory.term(values[0]) if values else TOP]))

    def returned(self) -> tuple[Condition, Term]:
        """The paths that have returned, and their result."""
        parts = [(guard, terms[0]) for guard, terms in self._returns]
        result = parts[0][1] if len(parts) == 1 else join(self._conditions, parts)
        return self._conditions.any(guard for guard, _ in parts), result

    def joined(self, values: list[Value], arrivals: list[Arrival]) -> dict[Value, Term]:
        joined = dict(zip(values, arrivals[0][1], strict=True))
        for index, value in enumerate(values):
            if any(terms[index] != joined[value] for _, terms in arrivals):
                joined[value] = join(self._conditions, [(guard, terms[index]) for guard, terms in arrivals])
        return joined

    def _keep_conditions_small(self, node: Node) -> None:
        """Once combining conditions gets dear, forgets what differs between paths. That only silences."""
        work = self._conditions.work
        if work > self._allowed_work:
            self._memory.forget_choices()
            waiting = [
                (each, index)
                for each in (*self.arrivals.values(), self._returns)
                for index in range(len(each))
            ]
            # One more than is needed, so that even a single path is marked as not followed.
            guards = any_of(self._conditions, len(waiting) + 1)
            for (each, index), guard in zip(waiting, guards, strict=False):
                each[index] = (
                    self._conditions.both(self._entry, guard),
                    [without_choice(term) for term in each[index][1]],
                )
            self._allowed_work = work + _SAVED_WORK // 8
        earned = _WORK_PER_NODE + _WORK_PER_INSTRUCTION * len(self._slice.instructions(node))
        self._allowed_work = min(self._allowed_work, work + _SAVED_WORK) + earned

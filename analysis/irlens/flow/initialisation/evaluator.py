"""Gives values their terms, and branches their conditions."""

from irlens.flow.arithmetic import evaluate, signed
from irlens.flow.initialisation.algebra import Algebra, free_argument, size_of, sources_of
from irlens.flow.initialisation.memory import Memory
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Unknown
from irlens.flow.initialisation.slice import Address, Assume, Compute, Havoc, Slice
from irlens.flow.initialisation.terms import (
    FIRST_ARGUMENT,
    OUTSIDE,
    PARAMETER,
    TOP,
    UNFOLLOWED,
    Shifted,
    Term,
    any_of,
    join,
)
from irlens.flow.initialisation.trace import Fork
from irlens.ir.core import Op
from irlens.ir.flow import Branch, Node
from irlens.ir.semantics import Operator


class Evaluator:
    def __init__(self, program: Slice, memory: Memory) -> None:
        self._function = function = program.function
        self._memory = memory
        self._algebra = Algebra(memory.conditions)
        memory.values |= program.constants
        for position, argument in enumerate(function.arguments):
            if domain := function.semantics.domain(argument.type):
                memory.values[argument] = free_argument(domain, FIRST_ARGUMENT << position, argument)

    def outcomes(self, branch: Branch | None, node: Node, count: int) -> list[Condition]:
        """When each of `count` ways is taken."""
        if branch is None or branch.condition is None:
            return any_of(self._memory.conditions, count)
        term = self._memory.term(branch.condition)
        if isinstance(term, int):
            taken = branch.cases.index(term) if term in branch.cases else count - 1
            return [ALWAYS if index == taken else NEVER for index in range(count)]
        outcomes = self._algebra.cases(term, branch.cases)
        self._memory.record.forks.append(
            Fork(branch, node, self._memory.guard, outcomes, self._memory.iterations)
        )
        return outcomes

    def compute(self, op: Op, instruction: Compute) -> None:
        result, computation, source, domain = instruction
        operator, terms = computation.operator, [self._memory.term(value) for value in computation.operands]
        numbers = [term for term in terms if isinstance(term, int)]
        term: Term | None = None
        if operator is Operator.COPY:
            term = terms[0]
        elif operator is Operator.SELECT:
            outcomes = self.outcomes(Branch(op, computation.operands[0]), self._function.flow.node_of[op], 2)
            term = join(self._memory.conditions, zip(outcomes, terms[1:], strict=True))
        elif operator is Operator.PARAMETER and domain:
            term = self._algebra.parameter(computation.symbol, domain)
        elif source and domain and len(numbers) == len(terms):
            term = evaluate(operator, numbers, source, domain)
        elif source and domain:
            term = self._algebra.compute(operator, terms, source, domain)
            if computation.no_signed_wrap and isinstance(term, Shifted) and term.unknown.size == term.modulus:
                term.unknown.margin = max(term.unknown.margin, abs(signed(term.distance, domain)))
        self._memory.values[result] = TOP if term is None else term

    def address(self, op: Op, instruction: Address) -> None:
        self._memory.values[instruction.result] = self._memory.locate(instruction.place)

    def guess(self, op: Op, instruction: Havoc) -> None:
        result, domain, operands, source, origin = instruction
        sources = source | OUTSIDE | sources_of([self._memory.term(operand) for operand in operands])
        if sources & UNFOLLOWED or self._memory.is_summarising:
            self._memory.values[result] = TOP
        else:
            self._memory.values[result] = Unknown(size_of(domain), sources, not sources & PARAMETER, origin)

    def assume(self, op: Op, instruction: Assume) -> None:
        holds = self._algebra.cases(self._memory.term(instruction.condition), [1])[0]
        self._memory.guard = self._memory.conditions.both(self._memory.guard, holds)

"""Gives values their terms, and branches their conditions."""

from collections.abc import Callable, Mapping

from irlens.flow.arithmetic import evaluate, signed
from irlens.flow.initialisation.algebra import Algebra, free_argument, size_of, sources_of
from irlens.flow.initialisation.instructions import Address, Assume, Compute, Havoc, StoreBits
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Unknown
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_memory import Memory, Region
from irlens.flow.initialisation.terms import (
    FIRST_ARGUMENT,
    FIRST_OTHER_INPUT,
    FOREIGN,
    OUTSIDE,
    PARAMETER,
    TOP,
    UNFOLLOWED,
    UNWRITTEN,
    AggregateValue,
    Choice,
    FunctionPointer,
    Pointer,
    Shifted,
    Term,
    UnwrittenBits,
    alternatives,
    any_of,
    join,
    narrow,
    storages_of,
    unwritten_when,
)
from irlens.flow.initialisation.trace import Fork
from irlens.ir.calls import Exit, Extract
from irlens.ir.core import Op, Value
from irlens.ir.flow import Branch, Node
from irlens.ir.memory import Demand, Load
from irlens.ir.semantics import Domain, DomainKind, Operator

Inputs = Mapping[Value | str, int]
"""The values that a concrete run gives to arguments, to numbers from outside, and to template parameters."""

_MAX_AGGREGATE_SIZE = 16
_NUMBERS = frozenset({int, Unknown, Shifted, FunctionPointer})
_COPY, _SELECT, _PARAMETER = Operator.COPY, Operator.SELECT, Operator.PARAMETER  # slow to look up


class Evaluator:
    def __init__(
        self,
        root: Slice,
        memory: Memory,
        inputs: Inputs,
        parameter: Callable[[str], int | None],
        is_uniform: bool,
    ) -> None:
        self._policy = root.policy
        self._memory = memory
        self._semantics = memory.semantics
        self._inputs = inputs
        self._is_uniform = is_uniform
        self._first_instances: dict[tuple[tuple[Op, ...], Op], Term] = {}
        self._parameter = parameter
        self._algebra = Algebra(memory.conditions)
        memory.values |= root.constants
        for position, argument in enumerate(root.function.arguments):
            if domain := self._semantics.domain(argument.type):
                source = FIRST_ARGUMENT << min(position, 63)
                memory.values[argument] = self._given(
                    argument, domain, free_argument(domain, source, argument)
                )
                if domain.kind is not DomainKind.POINTER:
                    memory.record.inputs[argument] = source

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
        memory = self._memory
        operator, terms = computation.operator, list(map(memory.term, computation.operands))
        numbers = [term for term in terms if isinstance(term, int)]
        term: Term | None = None
        if operator is _COPY:
            term = terms[0]
        elif operator is _SELECT:
            outcomes = self.outcomes(
                Branch(op, computation.operands[0]), op.block.function.flow.node_of[op], 2
            )
            term = join(memory.conditions, zip(outcomes, terms[1:], strict=True))
        elif operator is _PARAMETER:
            # In a callee, the name is that of another template's parameter.
            if domain and not memory.calls and (term := self._parameter(computation.symbol)) is None:
                term = self._algebra.parameter(computation.symbol, domain, self._source(computation.symbol))
        elif source and domain and len(numbers) == len(terms):
            term = evaluate(operator, numbers, source, domain)
        elif source and domain:
            term = self._algebra.compute(operator, terms, source, domain)
            for each in numbers:
                number = signed(each, source)
                memory.record.compared[number] = memory.record.compared.get(number, 0) | sources_of(terms)
            if computation.no_signed_wrap and isinstance(term, Shifted) and term.unknown.size == term.modulus:
                term.unknown.margin = max(term.unknown.margin, abs(signed(term.distance, domain)))
        memory.values[result] = TOP if term is None else term

    def address(self, op: Op, instruction: Address) -> None:
        self._memory.values[instruction.result] = self._memory.locate(instruction.place)

    def load(self, op: Op, effect: Load) -> None:
        memory = self._memory
        if storage := memory.variable(effect.place, effect.size):
            content = storage.contents[0]
            if type(content) not in _NUMBERS:
                content = self._loaded(op, effect, Region(memory.guard, storage, 0, storage.size, True))
            memory.values[effect.value] = content
            return
        pointer, count = memory.target(effect.place, effect.size)
        parts = [
            (region.guard, self._loaded(op, effect, region)) for region in memory.regions(pointer, count)
        ]
        if len(parts) == 1 and not isinstance(pointer, Choice):
            memory.values[effect.value] = parts[0][1]
        else:
            elsewhere = memory.conditions.both(
                memory.guard, -memory.conditions.any(guard for guard, _ in parts)
            )
            memory.values[effect.value] = join(memory.conditions, [*parts, (elsewhere, TOP)])

    def _loaded(self, op: Op, effect: Load, region: Region) -> Term:
        memory, (guard, storage, start, end, is_exact) = self._memory, region
        runs = memory.runs(storage, start, end)
        content = narrow(memory.conditions, runs[0][2], guard) if is_exact and len(runs) == 1 else None
        if content is not None and type(content) in _NUMBERS:
            return content
        domain = self._semantics.domain(effect.value.type)
        is_pointer = content is not None and domain is not None and domain.kind is DomainKind.POINTER
        if storage.has_pointers and not is_pointer and any(storages_of(run[2]) for run in runs):
            memory.forget_pointers(storage, start, end)
            return TOP
        if isinstance(content, Pointer):
            return content
        memory.record.has_imprecise_load |= storage.has_lost_numbers
        if content is TOP and runs[0][2] is TOP:
            return TOP
        is_partial = any(memory.conditions.both(unwritten_when(run[2]), guard) != NEVER for run in runs)
        if is_partial and is_exact and effect.is_simple and end - start <= _MAX_AGGREGATE_SIZE:
            is_scalar = (
                self._semantics.domain(storage.type) or self._semantics.parts(storage.type) is not None
            )
            if not is_scalar and self._semantics.demand(op, storage.type, start) is not Demand.ALL:
                return AggregateValue(
                    tuple((low - start, high - start, term) for low, high, term in runs), (storage, start)
                )
        if content is None or content is TOP:
            return TOP
        foreign: Term = TOP
        if domain and any(plain is FOREIGN for _, plain in alternatives(content)):
            foreign = self._outside(effect.value, domain, OUTSIDE, op if storage.exposed == NEVER else None)
            if content is FOREIGN and storage.exposed == NEVER and foreign is not TOP:
                memory.put(op, storage, [(start, end, foreign)], guard)
        parts = alternatives(content)
        return join(
            memory.conditions,
            [
                (c, TOP if p is UNWRITTEN or isinstance(p, UnwrittenBits) else foreign if p is FOREIGN else p)
                for c, p in parts
            ],
        )

    def store_bits(self, op: Op, instruction: StoreBits) -> None:
        memory, (effect, mask) = self._memory, instruction
        pointer, count = memory.target(effect.place, effect.size)
        old = [run[2] for region in memory.regions(pointer, count) for run in memory.runs(*region[1:4])]
        parts: list[tuple[Condition, Term]] = []
        for when, plain in alternatives(old[0] if len(old) == 1 else TOP):
            rest = ~mask & (
                -1 if plain is UNWRITTEN else plain.mask if isinstance(plain, UnwrittenBits) else 0
            )
            parts.append((when, UnwrittenBits(rest) if rest else TOP))
        memory.write(op, pointer, count, join(memory.conditions, parts))

    def extract(self, op: Op, effect: Extract) -> None:
        aggregate, start, end = (
            self._memory.term(effect.aggregate),
            effect.offset,
            effect.offset + effect.size,
        )
        runs = [
            (
                max(low, start) - start,
                min(high, end) - start,
                term if start <= low < high <= end or term is UNWRITTEN else TOP,
            )
            for low, high, term in (aggregate.runs if isinstance(aggregate, AggregateValue) else ())
            if low < end and start < high
        ]
        self._memory.values[effect.value] = AggregateValue(tuple(runs)) if runs else TOP

    def havoc(self, op: Op, instruction: Havoc) -> None:
        result, domain, operands, source, origin, location = instruction
        sources = source | OUTSIDE | sources_of([self._memory.term(operand) for operand in operands])
        # What the program stores itself, or keeps in a constant table, is not any value.
        sources |= UNFOLLOWED if location is not None and self._policy.is_determined(location) else 0
        # A function without arguments is taken to read input, as `getchar` does.
        term = self._outside(result, domain, sources, op if origin and len(op.operands) == 1 else origin)
        if self._memory.iterations:
            first = self._first_instances.setdefault((self._memory.calls, op), term)
            self._memory.record.has_repeated_input |= first is not term and term is not TOP
            term = first if self._is_uniform and term is not TOP else term
        self._memory.values[result] = term

    def _outside(self, value: Value, domain: Domain, sources: int, origin: object) -> Term:
        memory = self._memory
        if sources & UNFOLLOWED or memory.is_summarising:
            return TOP
        is_input = domain.kind is DomainKind.INTEGER and not (
            memory.iterations or memory.calls or sources & PARAMETER
        )
        unknown = Unknown(
            size_of(domain),
            sources | (self._source(value) if is_input else 0),
            not sources & PARAMETER,
            origin,
        )
        unknown.guard = memory.guard
        if is_input and isinstance(origin, Op):
            memory.record.free_inputs |= self._source(value)
        return self._given(value, domain, unknown) if is_input else unknown

    def _given(self, value: Value, domain: Domain, otherwise: Term) -> Term:
        return self._inputs[value] % size_of(domain) if value in self._inputs else otherwise

    def _source(self, input: Value | str) -> int:
        inputs = self._memory.record.inputs
        return inputs.setdefault(input, FIRST_OTHER_INPUT << len(inputs))

    def assume(self, op: Op, instruction: Assume | Exit) -> None:
        value, wanted = (
            (instruction.condition, 1) if isinstance(instruction, Assume) else (instruction.status, 0)
        )
        holds = self._algebra.cases(self._memory.term(value), [wanted])[0]
        self._memory.guard = self._memory.conditions.both(self._memory.guard, holds)

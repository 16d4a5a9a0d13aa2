"""Runs a function's integer and field arithmetic, and evaluates scalar evolutions beside it."""

from math import comb, prod

from irlens.flow.arithmetic import evaluate, signed
from irlens.flow.loops import loops
from irlens.ir.semantics import Operator
from irlens.scev import (
    Add,
    Cast,
    Const,
    MinMax,
    Mul,
    Reciprocal,
    Recurrence,
    SignExtend,
    UDiv,
    Unknown,
)

OPEN_PRIME = 2013265921
"""Stands in for a field that is left open."""

_EXACT = {
    Operator.ADD: lambda a, b: a + b,
    Operator.SUB: lambda a, b: a - b,
    Operator.MUL: lambda a, b: a * b,
    Operator.SHL: lambda a, b: a << b,
}


class UndefinedError(Exception):
    """The run broke a promise, divided by zero, or went on for too long."""


def closed(domain):
    return domain if domain.modulus else domain._replace(modulus=OPEN_PRIME)


class Trace:
    """`numbers` has the latest of each value and template parameter, `iterations` that of each loop."""

    def __init__(self, function, inputs, most_nodes=1500):
        self.function = function
        self.semantics = function.semantics
        self.numbers = dict(inputs)
        self.iterations = {}
        self.returned = None
        self._evaluated = {}
        self._most_nodes = most_nodes

    def steps(self):
        """Yields `("leave", loop)` and `("value", value)` as they happen."""
        loop_of = self.function.analysis(loops).loop_of
        previous, node = None, self.function.flow.nodes[0]
        for _ in range(self._most_nodes):
            loop = loop_of.get(previous)
            while loop and node not in loop.nodes:
                yield "leave", loop
                loop = loop.parent
            if (loop := loop_of.get(node)) and loop.header is node:
                self.iterations[loop] = self.iterations[loop] + 1 if previous in loop.nodes else 0
            self._evaluated.clear()
            if node.merges:
                edge = node.predecessors.index(previous)
                self.numbers |= {merge.value: self.number(merge.incoming[edge]) for merge in node.merges}
                yield from (("value", merge.value) for merge in node.merges)
            for op in node.ops:
                if op.results:
                    self.numbers[op.results[0]] = self._result(op)
                    yield "value", op.results[0]
            if not node.successors:
                self.returned = [self.number(value) for value in node.ops[-1].operands]
                return
            previous, node = node, self._successor(node)
        raise UndefinedError

    def run(self):
        for _ in self.steps():
            pass
        return self.returned

    def number(self, value):
        number = self.semantics.constant(value)
        return self.numbers[value] if number is None else number

    def evaluate(self, expr):
        """The number, read as unsigned."""
        if expr not in self._evaluated:
            self._evaluated[expr] = self.exact(expr, False) % closed(expr.domain).modulus
        return self._evaluated[expr]

    def exact(self, expr, is_signed):
        """The result of the expression's outermost operation before it wraps."""
        operands = [self.read(operand, is_signed) for operand in expr.operands]
        match expr:
            case Const():
                return expr.value
            case Reciprocal():
                return pow(expr.divisor, -1, OPEN_PRIME)
            case Unknown():
                return self.numbers[expr.symbol] if expr.symbol else self._unknown(expr.value)
            case Cast():
                return self.read(expr.operand, isinstance(expr, SignExtend))
            case Add():
                return sum(operands)
            case Mul():
                return prod(operands)
            case UDiv():
                return operands[0] // operands[1] if operands[1] else 0
            case MinMax():
                return (max if expr.is_max else min)(self.read(o, expr.is_signed) for o in expr.operands)
            case Recurrence():
                return sum(
                    operand * comb(self.iterations[expr.loop], i) for i, operand in enumerate(operands)
                )
        raise TypeError(expr)

    def read(self, expr, is_signed):
        return signed(self.evaluate(expr), closed(expr.domain)) if is_signed else self.evaluate(expr)

    def holds(self, comparison):
        operator, left, right = comparison
        domain = closed(left.domain)
        return evaluate(operator, [self.evaluate(left), self.evaluate(right)], domain, domain)

    def _unknown(self, value):
        """One that is invariant in a structured loop may be asked for before its op has run."""
        if value in self.function.flow.merges or value in self.function.arguments:
            return self.numbers[value]
        computation = self.semantics.computation(value.owner)
        if computation is None or not self._is_structured():
            return self._result(value.owner) if self._is_structured() else self.number(value)
        return self._result(value.owner, self._unknown)

    def _is_structured(self):
        return any(loop.header.loop_op for loop in self.function.analysis(loops).loops)

    def _successor(self, node):
        if node.branch is None:
            return node.successors[0]
        number, cases = self.number(node.branch.condition), node.branch.cases
        return node.successors[cases.index(number) if number in cases else -1]

    def _result(self, op, number_of=None):
        number_of = number_of or self.number
        domain = closed(self.semantics.domain(op.results[0].type))
        if (number := self.semantics.constant(op.results[0])) is not None:
            return number
        if op.name in ("freeze", "bitcast"):
            return number_of(op.operands[0])
        if op.name == "getelementptr":
            place = self.semantics.address(op)
            offset = sum(self._subscript(step.subscript) * step.stride for step in place.steps)
            return (number_of(place.base) + offset) % domain.modulus
        computation = self.semantics.computation(op)
        if computation.operator is Operator.PARAMETER:
            return self.numbers[computation.symbol] % domain.modulus
        operands = [number_of(operand) for operand in computation.operands]
        source = closed(self.semantics.domain(computation.operands[-1].type))
        result = evaluate(computation.operator, operands, source, domain)
        if result is None or _breaks_promise(computation, operands, result, domain):
            raise UndefinedError
        return result

    def _subscript(self, subscript):
        if isinstance(subscript, int):
            return subscript
        return signed(self.number(subscript), self.semantics.domain(subscript.type))


def _breaks_promise(computation, operands, result, domain):
    exact = _EXACT.get(computation.operator)
    if exact is None:
        return False
    a, b = operands
    as_signed = exact(signed(a, domain), b if computation.operator is Operator.SHL else signed(b, domain))
    return (computation.no_unsigned_wrap and exact(a, b) != result) or (
        computation.no_signed_wrap and as_signed != signed(result, domain)
    )

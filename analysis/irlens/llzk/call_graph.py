"""The call graph of an LLZK file, which reaches into its includes."""

from collections.abc import Hashable, Mapping, Sequence

from irlens.flow.arithmetic import evaluate
from irlens.flow.call_graph import CallGraph
from irlens.ir.calls import Call, CallEffect, Return
from irlens.ir.core import Function, Op, Value, users
from irlens.ir.memory import Effect
from irlens.ir.semantics import Operator
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.effects import is_understood
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol

_Key = tuple[int, tuple[str, ...], tuple[tuple[str, ...], ...]]
"""The chunk, the path of a function in it, and the references that lead from there, call by call."""


class LlzkCallGraph(CallGraph):
    def __init__(self, module: LlzkModule) -> None:
        super().__init__(module)
        self._module = module
        self._keys: dict[Op, _Key] = {
            symbol.op: (chunk.index, symbol.path, ())
            for chunk in module.chunks
            for symbol in chunk.symbols
            if isinstance(symbol.op, Function)
        }
        self._symbols = {key: module.chunks[key[0]].symbol_of[op] for op, key in self._keys.items()}

    def effects(self, op: Op, declared: Sequence[Effect]) -> Sequence[Effect | CallEffect]:
        """Aggregates are copied into and out of a callee, so only numbers are followed."""
        if op.name == "function.return":
            return (*declared, Return(op.operands))
        if op.name == "function.call" and is_understood(op) and (key := self._keys.get(op.block.function)):
            callee = (*key[:2], (*key[2], op.attributes["callee"].path))
            return (*declared, Call(callee, op.operands, ()))
        return declared

    def key(self, function: Function) -> Hashable:
        return self._keys.get(function)

    def definition(self, key: Hashable, max_lines: int) -> Function | None:
        symbol = self._symbol(key)
        if symbol is None or symbol.kind != "function.def" or symbol.enclosing("struct.def"):
            return None
        function = symbol.lowered()
        if sum(1 for _ in function.walk()) > max_lines:
            return None
        assert isinstance(key, tuple)
        self._keys.setdefault(function, (key[0], key[1], key[2]))
        return function

    def member_of(self, read: Op) -> str | None:
        used_by, pending = read.block.function.analysis(users), list(read.results)
        for value in pending:
            for user in used_by.get(value, ()):
                if user.name == "struct.writem" and is_understood(user):
                    return spell_symbol(user.attributes["member_name"])
                if user.name == "array.write" and user.operands[0] not in pending:
                    pending.append(user.operands[0])
        return None

    def template_parameters(self, function: Function, name: str) -> Sequence[str]:
        body = self.ask(LlzkCallGraph._expression, self.key(function), name)
        if body is None:
            return (name,)
        computations = (function.semantics.computation(op) for op in body[0].walk())
        return [found.symbol for found in computations if found and found.operator is Operator.PARAMETER]

    def derived_parameter(self, function: Function, name: str, given: Mapping[str, int]) -> int | None:
        body, semantics = self.ask(LlzkCallGraph._expression, self.key(function), name), function.semantics
        known: dict[Value, int | None] = {}
        for op in body[0].walk() if body else ():
            if op.name == "poly.yield" and op.operands:
                return known.get(op.operands[0])
            if len(op.results) != 1 or op.regions or not (domain := semantics.domain(op.results[0].type)):
                return None
            number, found = semantics.constant(op.results[0]), semantics.computation(op)
            if found and found.operator is Operator.PARAMETER:
                number = given.get(found.symbol)
            elif found and (source := semantics.domain(found.operands[-1].type)):
                operands = [each for value in found.operands if (each := known.get(value)) is not None]
                if len(operands) == len(found.operands):
                    number = evaluate(found.operator, operands, source, domain)
            known[op.results[0]] = number
        return None

    def _expression(self, key: Hashable, name: str) -> tuple[Function, object] | None:
        """The `poly.expr` of that name in the function's template, and its present body."""
        symbol = self._symbol(key)
        template = symbol.enclosing("poly.template") if symbol else None
        for member in template.members.values() if template else ():
            if member.kind == "poly.expr" and spell_symbol(member.name) == name:
                function = member.lowered()
                return function, tuple(function.regions)
        return None

    def _symbol(self, key: Hashable) -> Symbol | None:
        if not isinstance(key, tuple):
            return None
        symbol = self._symbols.get((key[0], key[1], ()))
        for path in key[2]:
            symbol = symbol.resolve(path) if symbol else None
        return symbol


def create(module: LlzkModule) -> CallGraph:
    return LlzkCallGraph(module)

"""Taint analysis of a contract's preconditions, which may depend only on the target's inputs."""

from collections.abc import Iterable

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Value
from irlens.llzk.chunk import Chunk
from irlens.llzk.form import form_of
from irlens.llzk.limits import MAX_INFLUENCE_DEPTH
from irlens.llzk.region_branch import control_operands, terminator_of
from irlens.llzk.symbols import Symbol

Source = int | str
"""The position of an argument, or the name of something that no precondition may depend on."""

_REQUIREMENTS = ("verif.require_compute", "verif.require_constrain")
_UNKNOWN_RESULT = "the result of an external or recursive function"


class _Summary(NamedTuple):
    results: list[set[Source]]
    preconditions: dict[Op, set[Source]]
    """For each requirement, and each included contract that has one."""


def forbidden_preconditions(chunk: Chunk, contract: Op, inputs: int | None) -> list[tuple[int, str]]:
    """The start of each op at fault, and on what it depends. After the `inputs` come the target's results."""
    summary = _Tracer().summary(chunk.symbol_of[contract])
    found = []
    for op, sources in summary.preconditions.items() if summary else ():
        names = {source for source in sources if isinstance(source, str)}
        if inputs is not None and any(isinstance(source, int) and source >= inputs for source in sources):
            names.add("the target's result")
        if names:
            found.append((op.start, " and ".join(sorted(names))))
    return found


class _Tracer:
    def __init__(self) -> None:
        self._summaries: dict[Symbol, _Summary | None] = {}
        self._depth = 0

    def summary(self, symbol: Symbol | None) -> _Summary | None:
        """None for what is external or recursive. What is broken or too deep depends on nothing."""
        if not (symbol and symbol.form.spec.is_function) or self._depth >= MAX_INFLUENCE_DEPTH:
            return _Summary([], {})
        if symbol not in self._summaries:
            self._summaries[symbol] = None
            self._depth += 1
            if symbol.lowered().regions:
                self._summaries[symbol] = self._summarize(symbol, symbol.lowered())
            self._depth -= 1
        return self._summaries[symbol]

    def _summarize(self, symbol: Symbol, function: Function) -> _Summary:
        ops = [op for op in function.walk() if form_of(op).is_sound]
        returned = zip(*(op.operands for op in ops if op.name == "function.return"), strict=False)
        preconditions = {}
        for op in ops:
            if (values := self._required(symbol, op)) is not None:
                conditions = (value for outer in op.ancestors() for value in _conditions(outer))
                preconditions[op] = self._sources(symbol, [*values, *conditions])
        return _Summary([self._sources(symbol, values) for values in returned], preconditions)

    def _required(self, symbol: Symbol, op: Op) -> list[Value] | None:
        """The operands that a precondition speaks of, if the op has one."""
        if op.name in _REQUIREMENTS:
            return op.operands
        included = self._callee(symbol, op) if op.name == "verif.include" else None
        if not (included and included.preconditions):
            return None
        return _passed(op, set().union(*included.preconditions.values()))

    def _callee(self, symbol: Symbol, op: Op) -> _Summary | None:
        return self.summary(symbol.resolve(op.attributes["callee"].path))

    def _sources(self, symbol: Symbol, values: Iterable[Value]) -> set[Source]:
        function, pending = symbol.lowered(), list(values)
        sources: set[Source] = set()
        seen: set[Value] = set()
        while pending:
            value = pending.pop()
            if value in seen:
                continue
            seen.add(value)
            owner = value.owner
            if value in function.flow.merges:
                node, merge = function.flow.merges[value]
                pending += [
                    *merge.incoming,
                    *_conditions(owner if isinstance(owner, Op) else node.block.region.op),
                ]
            elif isinstance(owner, Block):
                if owner.region.op is function:
                    sources.add(owner.arguments.index(value))
            elif owner is None or not form_of(owner).is_sound:
                continue
            elif owner.name == "struct.readm":
                sources.add("a struct's member")
            elif owner.name == "function.call":
                callee, position = self._callee(symbol, owner), owner.results.index(value)
                inner = (
                    set[Source]().union(*callee.results[position : position + 1])
                    if callee
                    else {_UNKNOWN_RESULT}
                )
                sources.update(source for source in inner if isinstance(source, str))
                pending += _passed(owner, inner)
            else:
                pending += owner.operands
                pending += (v for block in owner.blocks() for op in block.ops[-1:] for v in op.operands)
        return sources


def _passed(call: Op, sources: Iterable[Source]) -> list[Value]:
    return [call.operands[n] for n in sources if isinstance(n, int) and n < len(call.operands)]


def _conditions(op: Op) -> list[Value]:
    """What decides whether, and how often, the op's regions run."""
    if not form_of(op).is_sound:
        return []
    deciding = terminator_of(op.regions[0]) if op.name == "scf.while" and op.regions else op
    return (control_operands(deciding) or deciding.operands[:1]) if deciding else []

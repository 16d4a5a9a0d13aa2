"""The semantics of LLZK's ops, as the language-neutral analyses ask for them."""

from collections.abc import Sequence
from functools import lru_cache

from irlens.ir.core import Block, Function, Op, Type, Value
from irlens.ir.flow import FlowGraph, Node
from irlens.ir.memory import Effect, Move, Origin, Place, Step
from irlens.ir.semantics import Computation, Domain, DomainKind, Operator, Semantics
from irlens.llzk.attributes import Dimension, OtherAttribute, SymbolRef, spell_symbol
from irlens.llzk.effects import effects_of, is_understood, moves_of, same_layout, subscript_step
from irlens.llzk.flow import build_flow
from irlens.llzk.form import form_of
from irlens.llzk.ops.table import FELT_COMPARISONS, INTEGER_COMPARISONS
from irlens.llzk.types import (
    I1,
    INDEX,
    NONE,
    ArrayType,
    FeltType,
    IntegerType,
    PodType,
    ShapedType,
    cells,
    is_aggregate,
)

_COMPARISONS = {"bool.cmp": FELT_COMPARISONS, "arith.cmpi": INTEGER_COMPARISONS}
_OPEN_FIELD = Domain(DomainKind.FIELD, 31, None)


@lru_cache(maxsize=256)
def domain_of(type: Type) -> Domain | None:
    if isinstance(type, FeltType):
        prime = type.field.prime if type.field else 0
        return Domain(DomainKind.FIELD, prime.bit_length(), prime) if prime > 1 else _OPEN_FIELD
    if isinstance(type, IntegerType) and type.bits:
        return Domain.integer(type.bits)
    return Domain.integer(64) if type is INDEX else None


@lru_cache(maxsize=256)
def _records_of(type: PodType) -> list[tuple[Step, Type]]:
    return [(Step(type.offsets[name], 1, record=name), part) for name, part in type.records]


class LlzkSemantics(Semantics):
    def flow(self, function: Function) -> FlowGraph:
        return build_flow(function)

    def domain(self, type: Type) -> Domain | None:
        return domain_of(type)

    def constant(self, value: Value) -> int | None:
        op, domain = value.owner, domain_of(value.type)
        if not isinstance(op, Op) or domain is None:
            return None
        number = self._length(op) if op.name == "array.len" else None
        if op.name in ("felt.const", "arith.constant"):
            number = op.attributes.get("value")
        if not isinstance(number, int):
            return None
        if domain.modulus is None:
            return number if number >= 0 else None
        return number % domain.modulus

    def _length(self, op: Op) -> Dimension | None:
        if not is_understood(op):
            return None
        array, dimension = op.operands
        is_literal = isinstance(dimension.owner, Op) and dimension.owner.name == "arith.constant"
        index = self.constant(dimension) if is_literal else None
        assert isinstance(array.type, ArrayType)
        return (
            array.type.dimensions[index] if index is not None and index < len(array.type.dimensions) else None
        )

    def computation(self, op: Op) -> Computation | None:
        operator = form_of(op).spec.operator
        if op.name in _COMPARISONS:
            operator = _COMPARISONS[op.name].get(str(op.attributes.get("predicate")))
        elif op.name == "array.len" and isinstance(length := self._length(op), SymbolRef):
            return Computation(Operator.PARAMETER, (), symbol=str(length))
        if operator is None or not is_understood(op) or isinstance(op.results[0].type, ShapedType):
            return None
        if operator is Operator.PARAMETER:
            return Computation(operator, (), symbol=spell_symbol(op.attributes["const_name"]))
        if operator in (Operator.SEXT, Operator.ZEXT, Operator.COPY):
            operator = _conversion(op, operator)
        flags = op.attributes.get("overflowFlags")
        promised = flags.body if isinstance(flags, OtherAttribute) else ()
        return Computation(operator, op.operands, "nsw" in promised, "nuw" in promised) if operator else None

    def address(self, op: Op) -> Place | None:
        return None

    def effects(self, op: Op) -> Sequence[Effect]:
        return effects_of(op)

    def origin(self, value: Value) -> Origin | None:
        """An aggregate argument is the function's own copy."""
        is_argument = isinstance(value.owner, Block) and value in value.owner.function.arguments
        return Origin(True, value.type) if is_argument and is_aggregate(value.type) else None

    def parts(self, type: Type) -> Sequence[tuple[Step, Type]] | None:
        if isinstance(type, PodType):
            return _records_of(type)
        if isinstance(type, ArrayType) and type.dimensions:
            return [(subscript_step(type, 0, 0), type.indexed(1))]
        return () if type is NONE else None

    def must_terminate(self, nodes: Sequence[Node], latches: Sequence[Node]) -> bool:
        """The step of an `scf.for` has to be positive."""
        return nodes[0].loop_op is not None and nodes[0].loop_op.name == "scf.for"

    def reinterpreted(self, op: Op) -> Value | None:
        is_cast = op.name in ("poly.unifiable_cast", "builtin.unrealized_conversion_cast")
        return op.operands[0] if is_cast and len(op.operands) == len(op.results) == 1 else None

    def moves(self, op: Op) -> Sequence[Move]:
        return moves_of(op)

    def assumption(self, op: Op) -> Value | None:
        return op.operands[0] if op.name in ("bool.assert", "cf.assert") and is_understood(op) else None

    def record_name(self, part: str) -> str | None:
        return f"@{part[1:]}" if part[:1] == "." and part[1:].isidentifier() else None

    def arbitrary_value(self, type: str) -> str | None:
        return f"llzk.nondet : {type}"

    def part_name(self, type: Type, offset: int, size: int) -> str:
        name = ""
        while (part := _part_at(type, offset)) and part[2] + size <= cells(part[1]):
            step, type, offset = part
            name += step
        return name


def _conversion(op: Op, operator: Operator) -> Operator | None:
    before, after = op.operands[0].type, op.results[0].type
    source, target = domain_of(before), domain_of(after)
    if operator is Operator.COPY:
        return operator if source == target and same_layout(before, after) else None
    if source is None or target is None:
        return None
    if target.kind is DomainKind.FIELD:
        return Operator.ZEXT if before is I1 else operator
    return operator if source.bits < target.bits else Operator.COPY if source == target else Operator.TRUNC


def _part_at(type: Type, offset: int) -> tuple[str, Type, int] | None:
    """The record or subarray that holds a cell: the step to it, its type, and the cell's offset in it."""
    if isinstance(type, PodType):
        for name, first in type.offsets.items():
            if first <= offset < first + cells(type.record_types[name]):
                return "." + spell_symbol(name)[1:], type.record_types[name], offset - first
    elif isinstance(type, ArrayType) and type.cells:
        inner = type.indexed(1)
        index, rest = divmod(offset, cells(inner))
        return f"[{index if isinstance(type.dimensions[0], int) else '…'}]", inner, rest
    return None


SEMANTICS = LlzkSemantics()

"""OpBuilder: inserts LLZK's scalar ops at a point."""

from collections.abc import Sequence

from irlens.ir.core import Type, Value
from irlens.ir.semantics import Domain, DomainKind, Operator
from irlens.llzk.types import I1, INDEX, FeltType, IntegerType
from irlens.passes.builder import Builder, ExpansionError
from irlens.passes.rewriter import Point, Rewriter

_ON_FELTS = {
    Operator.ADD: "felt.add",
    Operator.SUB: "felt.sub",
    Operator.MUL: "felt.mul",
    Operator.FIELD_DIV: "felt.div",
    Operator.UDIV: "felt.uintdiv",
    Operator.UREM: "felt.umod",
}
_ON_INTEGERS = {
    Operator.ADD: "arith.addi",
    Operator.SUB: "arith.subi",
    Operator.MUL: "arith.muli",
    Operator.UDIV: "arith.divui",
    Operator.UREM: "arith.remui",
    Operator.UMIN: "arith.minui",
    Operator.UMAX: "arith.maxui",
    Operator.SMIN: "arith.minsi",
    Operator.SMAX: "arith.maxsi",
    Operator.ZEXT: "arith.extui",
    Operator.SEXT: "arith.extsi",
    Operator.TRUNC: "arith.trunci",
}
_NON_NATIVE = ("felt.uintdiv", "felt.umod", "cast.toindex")


class OpBuilder(Builder):
    def __init__(self, rewriter: Rewriter, point: Point) -> None:
        super().__init__(rewriter, point)
        self.function = point.block.function
        self._types: dict[Domain | None, Type] = {}

    def prefer(self, type: Type) -> None:
        self._types.setdefault(self.function.semantics.domain(type), type)

    def constant(self, number: int, domain: Domain) -> Value:
        type = self._type(domain)
        text = self._spell(type)
        if type is I1:
            return self.emit(f"arith.constant {'true' if number else 'false'}", "flag")
        if not isinstance(type, FeltType):
            return self.emit(f"arith.constant {number} : {text}", f"c{number}")
        if number < 0:  # The reference tools misread a negative literal.
            return self.emit(f"felt.neg %? : {text}", "negated", self.constant(-number, domain))
        name = f"felt_{number}" if number < 10**6 else "factor"
        return self.emit(f"felt.const {number}{f' : {text}' if type.field else ''}", name)

    def arithmetic(self, operator: Operator, operands: Sequence[Value], name: str) -> Value:
        text = self._spell(operands[0].type)
        if not isinstance(operands[0].type, FeltType):
            return self.emit(f"{_ON_INTEGERS[operator]} %?, %? : {text}", name, *operands)
        if operator in _ON_FELTS:
            return self.emit(f"{_ON_FELTS[operator]} %?, %? : {text}, {text}", name, *operands)
        predicate = {Operator.UMIN: "lt", Operator.UMAX: "gt"}[operator]
        test = self.emit(f"bool.cmp {predicate}(%?, %?) : {text}, {text}", f"{name}.test", *operands)
        return self.emit(f"arith.select %?, %?, %? : {text}", name, test, *operands)

    def convert(self, operator: Operator, value: Value, domain: Domain, name: str) -> Value:
        target, is_signed = self._type(domain), operator is Operator.SEXT
        if operator is Operator.FROM_FIELD:
            text = f"cast.toindex %? : {self._spell(value.type)}"
            return self._resized(operator, self.emit(text, name, value), target, name)
        if not isinstance(target, FeltType):
            return self._resized(operator, value, target, name)
        if is_signed or value.type is not I1:
            value = self._resized(operator, value, INDEX, name)
        return self.emit(f"cast.tofelt %? : {value.type}, {self._spell(target)}", name, value)

    def adapt(self, value: Value, type: Type | None) -> Value:
        self.prefer(value.type)
        type = type or self._types[self.function.semantics.domain(value.type)]
        if isinstance(type, FeltType) and value.type is not type:
            raise ExpansionError(f"it mixes {value.type} with {type}")
        return self._resized(Operator.SEXT, value, type, value.name)

    def parameter(self, symbol: str, type: Type) -> Value:
        text = f"poly.read_const {symbol} : {self._spell(type)}"
        return self.emit(text, symbol)

    def _resized(self, operator: Operator, value: Value, target: Type, name: str) -> Value:
        if value.type is target:
            return value
        if INDEX in (value.type, target):
            word = "arith.index_cast" if operator is Operator.SEXT else "arith.index_castui"
        else:
            word = _ON_INTEGERS[operator]
        return self.emit(f"{word} %? : {value.type} to {target}", name, value)

    def _type(self, domain: Domain) -> Type:
        if domain not in self._types and domain.kind is DomainKind.FIELD:
            for op in self.function.walk():
                for value in (*op.operands, *op.results):
                    if isinstance(value.type, FeltType):
                        self.prefer(value.type)
        return self._types.setdefault(domain, INDEX if domain.bits == 64 else IntegerType(domain.bits))

    def _spell(self, type: Type) -> str:
        return self.rewriter.module.spelling.type_text(type, self.point.block)

    def emit(self, text: str, name: str, *operands: Value) -> Value:
        if (
            text.startswith(_NON_NATIVE)
            and "function.allow_non_native_field_ops" not in self.function.attributes
        ):
            raise ExpansionError(f"it needs {text.split()[0]}, which this function does not allow")
        return super().emit(text, name, *operands)


BUILDER = OpBuilder

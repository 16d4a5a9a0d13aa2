"""OpBuilder: inserts LLZK ops at a point, printed from the op table."""

from collections.abc import Sequence
from typing import Any

from irlens.ir.core import Op, Type, Value
from irlens.ir.semantics import Domain, DomainKind, Operator
from irlens.llzk.attributes import unquote
from irlens.llzk.form import MapGroup
from irlens.llzk.ops.spec import PERMISSIONS, Needs
from irlens.llzk.ops.table import OPS
from irlens.llzk.printer import OpState, Style, holes, print_op
from irlens.llzk.types import I1, INDEX, FeltType, IntegerType
from irlens.passes.builder import Builder, ExpansionError
from irlens.passes.rewriter import Point, Rewriter

_NAMES = {(name.partition(".")[0], spec.operator): name for name, spec in OPS.items()}
"""By dialect and operator. Of two casts, the one between integers comes later."""


class OpBuilder(Builder):
    def __init__(self, rewriter: Rewriter, point: Point) -> None:
        super().__init__(rewriter, point)
        self.function = point.block.function
        self.style = Style()
        self._types: dict[Domain | None, Type] = {}

    def spell(self, type: Type) -> str:
        return self.rewriter.module.spelling.type_text(type, self.point.block)

    def create(
        self,
        name: str,
        operands: Sequence[Value],
        *results: Value,
        groups: Sequence[MapGroup] = (),
        inherits: bool = False,
        **attributes: object,
    ) -> Op:
        """A result without an owner is new. With `inherits`, the op gets the attributes of `style` too."""
        state = OpState(name, [v.type for v in operands], [v.type for v in results], attributes, groups)
        text = print_op(state, self.style if inherits else self.style._replace(attributes={}), self.spell)
        return self.rewriter.insert(
            self.point, f"{holes(len(results))} = {text}" if results else text, *results, *operands
        )

    def compute(
        self, name: str, operands: Sequence[Value], hint: str, type: Type, **attributes: Any
    ) -> Value:
        return self.create(name, operands, Value(hint, type, None), **attributes).results[0]

    def prefer(self, type: Type) -> None:
        self._types.setdefault(self.function.semantics.domain(type), type)

    def constant(self, number: int, domain: Domain) -> Value:
        type = self._type(domain)
        if not isinstance(type, FeltType):
            return self.compute(
                "arith.constant", (), "flag" if type is I1 else f"c{number}", type, value=number
            )
        if number < 0:  # The reference tools misread a negative literal.
            return self.compute("felt.neg", [self.constant(-number, domain)], "negated", type)
        return self.compute(
            "felt.const", (), f"felt_{number}" if number < 10**6 else "factor", type, value=number
        )

    def arithmetic(self, operator: Operator, operands: Sequence[Value], name: str) -> Value:
        type = operands[0].type
        if found := _NAMES.get(("felt" if isinstance(type, FeltType) else "arith", operator)):
            return self.compute(self._permitted(found), operands, name, type)
        predicate = {Operator.UMIN: "lt", Operator.UMAX: "gt"}[operator]
        test = self.compute("bool.cmp", operands, f"{name}.test", I1, predicate=predicate)
        return self.compute("arith.select", [test, *operands], name, type)

    def convert(self, operator: Operator, value: Value, domain: Domain, name: str) -> Value:
        target = self._type(domain)
        if operator is Operator.FROM_FIELD:
            value = self.compute(self._permitted("cast.toindex"), [value], name, INDEX)
        if not isinstance(target, FeltType):
            return self._resized(operator, value, target, name)
        if operator is Operator.SEXT or value.type is not I1:
            value = self._resized(operator, value, INDEX, name)
        return self.compute("cast.tofelt", [value], name, target)

    def adapt(self, value: Value, type: Type | None) -> Value:
        self.prefer(value.type)
        type = type or self._types[self.function.semantics.domain(value.type)]
        if isinstance(type, FeltType) and value.type is not type:
            raise ExpansionError(f"it mixes {value.type} with {type}")
        return self._resized(Operator.SEXT, value, type, value.name)

    def parameter(self, symbol: str, type: Type) -> Value:
        name = unquote(symbol[1:]) if symbol[1] == '"' else symbol[1:]
        return self.compute("poly.read_const", (), symbol, type, const_name=name)

    def _resized(self, operator: Operator, value: Value, target: Type, name: str) -> Value:
        if value.type is target:
            return value
        if INDEX in (value.type, target):
            word = "arith.index_cast" if operator is Operator.SEXT else "arith.index_castui"
        else:
            word = _NAMES["arith", operator]
        return self.compute(word, [value], name, target)

    def _type(self, domain: Domain) -> Type:
        if domain not in self._types and domain.kind is DomainKind.FIELD:
            for op in self.function.walk():
                for value in (*op.operands, *op.results):
                    if isinstance(value.type, FeltType):
                        self.prefer(value.type)
        return self._types.setdefault(domain, INDEX if domain.bits == 64 else IntegerType(domain.bits))

    def _permitted(self, name: str) -> str:
        if OPS[name].needs and PERMISSIONS[Needs.NON_NATIVE] not in self.function.attributes:
            raise ExpansionError(f"it needs {name}, which this function does not allow")
        return name


BUILDER = OpBuilder

"""Single LLVM instructions."""

from collections.abc import Sequence

from irlens.flow.loops import Loop
from irlens.ir.core import Constant, Type, Value
from irlens.ir.semantics import Domain, Operator
from irlens.llvm.constants import integer
from irlens.llvm.types import IntType, PointerType
from irlens.passes.expander.emitter import Emitter
from irlens.passes.rewriter import Point, at_start, before

_PREDICATES = {Operator.UMIN: "ult", Operator.UMAX: "ugt", Operator.SMIN: "slt", Operator.SMAX: "sgt"}


class LlvmEmitter(Emitter):
    def constant(self, point: Point, number: int, domain: Domain) -> Value:
        return integer(IntType(domain.bits), number)

    def arithmetic(self, point: Point, operator: Operator, operands: Sequence[Value], name: str) -> Value:
        left, right = operands
        if operator in _PREDICATES:
            # Not an intrinsic, which would need a declaration.
            test = self._emit(
                point, f"icmp {_PREDICATES[operator]} {left.type} %?, %?", f"{name}.test", *operands
            )
            return self._emit(point, f"select i1 %?, {left.type} %?, {left.type} %?", name, test, *operands)
        if isinstance(left.type, PointerType):
            raw = self.adapt(point, left, _byte_pointer(left.type))
            return self._emit(point, f"getelementptr i8, {raw.type} %?, {right.type} %?", name, raw, right)
        return self._emit(point, f"{operator.name.lower()} {left.type} %?, %?", name, left, right)

    def convert(self, point: Point, operator: Operator, value: Value, domain: Domain, name: str) -> Value:
        word = operator.name.lower().replace("_", "")
        return self._emit(point, f"{word} {value.type} %? to i{domain.bits}", name, value)

    def adapt(self, point: Point, value: Value, type: Type | None) -> Value:
        if type is None or value.type is type:
            return value
        return self._emit(point, f"bitcast {value.type} %? to {type}", f"{value.name}.cast", value)

    def frozen(self, point: Point, value: Value) -> Value:
        if isinstance(value, Constant) and not self.function.semantics.may_be_poison(value):
            return value
        return self._emit(point, f"freeze {value.type} %?", f"{value.name}.frozen", value)

    def counter(self, loop: Loop, domain: Domain) -> Value:
        type, header = IntType(domain.bits), loop.header
        edges = [filling for source in header.predecessors for filling in (integer(type, 0), source.block)]
        template = f"phi {type} " + ", ".join(["[ %?, %? ]"] * len(header.predecessors))
        phi = self.rewriter.insert(at_start(header.block), f"%? = {template}", "iteration", *edges)
        # A latch may belong to an inner nest that is being erased, so the step is in the header.
        point = before(header.ops[header.ops[0].name.endswith("pad")])
        following = self.arithmetic(point, Operator.ADD, [*phi.results, integer(type, 1)], "iteration.next")
        for position, source in enumerate(header.predecessors):
            if source in loop.latches:
                self.rewriter.set_operand(phi, position, following)
        return phi.results[0]

    def _emit(self, point: Point, text: str, name: str, *operands: Value) -> Value:
        return self.rewriter.insert(point, f"%? = {text}", name, *operands).results[0]


def _byte_pointer(type: PointerType) -> PointerType:
    """Before LLVM 15, a pointer that steps by bytes is an `i8*`."""
    return PointerType(type.address_space, type.pointee and "i8")

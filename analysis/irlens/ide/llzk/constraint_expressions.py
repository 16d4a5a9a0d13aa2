"""A constraint as the source program would write it: `out[i]·(out[i] − 1) = 0`."""

from irlens.flow.budget import Budget
from irlens.ir.core import Block, Op, Value
from irlens.llzk.form import form_of
from irlens.llzk.module import LlzkModule
from irlens.llzk.semantics import SEMANTICS

_MAX_OPS = 48
_COMPARISON, _SUM, _PRODUCT, _ATOM = range(4)
_INFIX = {
    "felt.add": (" + ", _SUM),
    "felt.sub": (" − ", _SUM),
    "felt.mul": ("·", _PRODUCT),
    "felt.div": (" / ", _PRODUCT),
    "arith.addi": (" + ", _SUM),
    "arith.subi": (" − ", _SUM),
    "arith.muli": ("·", _PRODUCT),
}
_PREDICATES = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}
_TRANSPARENT = ("cast.toindex", "cast.tofelt", "poly.unifiable_cast")


def spell_constraint(module: LlzkModule, op: Op) -> str:
    left, right = (_Speller(module).spell(operand, _SUM) for operand in op.operands)
    return f"{left} = {right}" if op.name == "constrain.eq" else f"{right} ∈ {left}"


class _Speller:
    """Follows operands back to members, inputs and loop variables. Past a limit, values go by their names."""

    def __init__(self, module: LlzkModule) -> None:
        self._module, self._budget = module, Budget(_MAX_OPS)

    def spell(self, value: Value, context: int = _COMPARISON) -> str:
        text, precedence = self._spelled(value)
        return f"({text})" if precedence < context else text

    def _spelled(self, value: Value) -> tuple[str, int]:
        is_in_budget = self._budget.try_spend(1)
        op, domain = value.owner, SEMANTICS.domain(value.type)
        if (number := SEMANTICS.constant(value)) is not None:
            below = ((domain and domain.modulus) or 0) - number
            return (f"−{below}", _SUM) if 0 < below < number >> 16 else (str(number), _ATOM)
        if not isinstance(op, Op) or not is_in_budget or not form_of(op).is_sound:
            return self._name(value), _ATOM
        if op.name in _TRANSPARENT:
            return self._spelled(op.operands[0])
        if op.name in _INFIX:
            sign, precedence = _INFIX[op.name]
            is_associative = op.name.endswith(("add", "addi", "felt.mul"))
            left = self.spell(op.operands[0], precedence)
            return left + sign + self.spell(op.operands[1], precedence + (not is_associative)), precedence
        if op.name == "felt.neg":
            return "−" + self.spell(op.operands[0], _PRODUCT), _SUM
        if op.name == "bool.cmp":
            sign = _PREDICATES.get(str(op.attributes.get("predicate")), "?")
            return f" {sign} ".join(self.spell(operand, _SUM) for operand in op.operands), _COMPARISON
        return self._access(op) or self._name(value), _ATOM

    def _access(self, op: Op) -> str | None:
        match op.name:
            case "array.read" | "array.extract":
                array, *indices = op.operands
                return self.spell(array, _ATOM) + "".join(f"[{self.spell(index)}]" for index in indices)
            case "pod.read":
                return f"{self.spell(op.operands[0], _ATOM)}.{op.attributes['record_name']}"
            case "struct.readm":
                owner = "" if _is_self(op.operands[0]) else self.spell(op.operands[0], _ATOM) + "."
                offset = op.attributes.get("tableOffset", 0)
                row = f"@row({getattr(offset, 'value', offset)})" if getattr(offset, "value", offset) else ""
                return f"{owner}{op.attributes['member_name'].removesuffix('$inputs')}{row}"
            case "poly.read_const":
                return str(op.attributes["const_name"])
            case "global.read":
                return str(op.attributes["name_ref"])
        return None

    def _name(self, value: Value) -> str:
        function = value.owner.function if isinstance(value.owner, Block) else None
        if function and value in function.arguments:
            position = function.arguments.index(value)
            places: list[tuple[Op, int]] = [(function, position)]
            compute = self._module.symbol_around(function.parent).members.get("compute")
            if compute and position and function.attributes.get("sym_name") == "constrain":
                places.append((compute.op, position - 1))
            for op, index in places:
                for attributes in op.attributes.get("arg_attrs", ())[index : index + 1]:
                    if "function.arg_name" in attributes:
                        return str(attributes["function.arg_name"])
        return value.name[1:] if value.name[1:2].isalpha() else value.name


def _is_self(value: Value) -> bool:
    if isinstance(value.owner, Op):
        return value.owner.name == "struct.new"
    function = value.owner.function if value.owner else None
    return (
        function is not None
        and function.attributes.get("sym_name") == "constrain"
        and function.arguments[0] is value
    )

"""Source-level names in LLZK: `function.arg_name`, and the names of members, globals and records."""

from functools import cached_property

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.ir.core import Op, Value
from irlens.ir.memory import Copy, Place
from irlens.ir.source_names import SourceNames
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.effects import is_understood
from irlens.llzk.types import is_aggregate


class LlzkSourceNames(SourceNames):
    def variable(self, value: Value) -> str | None:
        op, arguments = value.owner, self.function.arguments
        if value in arguments:
            own = self.function.attributes.get("arg_attrs", ())[arguments.index(value) :]
            name = own[0].get("function.arg_name") if own else None
            return name if isinstance(name, str) else None
        if isinstance(op, Op) and op.name == "global.read" and is_understood(op):
            return str(op.attributes["name_ref"])
        return None

    def _other(self, op: Op, depth: int) -> str | None:
        if op.name == "struct.readm" and is_understood(op) and "tableOffset" not in op.attributes:
            return self._member(op, depth)
        taken = [e for e in self.function.semantics.effects(op) if isinstance(e, Copy) and e.source.steps]
        return self._memory(taken[0].source, 0, None, depth) if taken else None

    def _member(self, op: Op, depth: int) -> str | None:
        name, holder = spell_symbol(op.attributes["member_name"]), op.operands[0]
        is_own = holder in self.function.arguments[:1] and self.function.symbol.endswith("::constrain")
        if is_own or (isinstance(holder.owner, Op) and holder.owner.name == "struct.new"):
            return name
        outer = self.operand(holder, depth)
        return outer and f"{outer}.{name[1:]}"

    def _memory(self, place: Place, offset: int, size: int | None, depth: int) -> str | None:
        """An aggregate that the function fills is named after the member that it ends up in."""
        objects = self.function.analysis(AliasAnalysis).underlying_objects(place.base)
        name = self.operand(objects[0], depth) if len(objects) == 1 else None
        if name is None and len(objects) == 1 and (writes := self._member_writes.get(objects[0], ())):
            name = self._member(writes[0], depth) if len(writes) == 1 else None
        type, semantics = place.base.type, self.function.semantics
        for step in place.steps if name else ():
            parts = {own.record: part for own, part in semantics.parts(type) or ()}
            index = step.subscript if isinstance(step.subscript, int) else self.operand(step.subscript, depth)
            if step.record not in parts:
                return None
            name = (
                f"{name}.{spell_symbol(step.record)[1:]}"
                if step.record
                else f"{name}[{'…' if index is None else index}]"
            )
            type = parts[step.record]
        return name and name + (semantics.part_name(type, offset, size) if size else "")

    @cached_property
    def _member_writes(self) -> dict[Value, list[Op]]:
        found: dict[Value, list[Op]] = {}
        for op in self.function.walk():
            if op.name == "struct.writem" and is_understood(op) and is_aggregate(op.operands[1].type):
                for stored in self.function.analysis(AliasAnalysis).underlying_objects(op.operands[1]):
                    found.setdefault(stored, []).append(op)
        return found

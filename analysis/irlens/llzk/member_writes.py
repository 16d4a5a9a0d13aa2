"""The member-write checker: which members a `@compute` or `@product` leaves unwritten, or writes twice."""

from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.constant_folding import ConstantFolder
from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.findings import Finding, Related
from irlens.ir.module import Module
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.module import LlzkModule
from irlens.llzk.symbols import Symbol, name_span
from irlens.llzk.types import cells


def _is_builder(function: Function) -> bool:
    """Its head tells, so it need not be loaded."""
    name = function.attributes.get("sym_name")
    return name in ("compute", "product") and function.parent.name == "struct.def"


def _builds_witness(function: Function) -> bool:
    """A derived function repeats the others' faults, and one with errors may be missing anything."""
    is_clear = "llzk.derived" not in function.attributes and not function.findings
    return _is_builder(function) and is_clear and bool(function.regions)


def unwritten_members(module: Module) -> Iterator[Finding]:
    assert isinstance(module, LlzkModule)
    for function in filter(_is_builder, module.declared):
        if not _builds_witness(module.load(function)) or (written := function.analysis(_written)) is None:
            continue
        struct = module.symbol_around(function.parent)
        missing = [
            member for name, member in struct.members.items() if name not in written and _has_leaves(member)
        ]
        name, where = spell_symbol(function.attributes["sym_name"]), name_span(module.source.data, function)
        if missing and not written:
            yield Finding(
                "unwritten-member", where, f"{name} writes no member of {spell_symbol(struct.name)}"
            )
            continue
        for member in missing:
            message = f"member {spell_symbol(member.name)} is never written by {name}"
            note = Related(where, "this function builds the struct")
            yield Finding("unwritten-member", name_span(module.source.data, member.op), message, (note,))


def _has_leaves(member: Symbol) -> bool:
    return member.kind == "struct.member" and member.form.is_sound and cells(member.op.attributes["type"]) > 0


def _written(function: Function) -> set[str] | None:
    """None if the struct may come from somewhere else, with members that were written there."""
    own_type = next(iter(function.attributes["function_type"].results), None)
    if any(argument.type is own_type for argument in function.arguments):
        return None
    written = set()
    for op in function.walk():
        if op.name == "struct.writem":
            written.add(op.attributes["member_name"])
        elif op.results and op.results[0].type is own_type and op.name != "struct.new" and not op.regions:
            return None
    return written


def overwritten_members(function: Function) -> Iterator[Finding]:
    """A write after an unread one, where one of the two runs whenever the other does."""
    if not _builds_witness(function):
        return
    unread: dict[Value, dict[str, _Writes]] = {}
    constants, dead = ConstantFolder(function.semantics), set[Block]()
    for op in function.walk():
        if op.block in dead:
            dead.update(op.blocks())
        elif op.name == "scf.if" and (taken := constants.of(op.operands[0])) is not None:
            dead.update(block for region in op.regions[taken : taken + 1] for block in region.blocks)
        elif op.name == "struct.writem":
            name = op.attributes["member_name"]
            writes = unread.setdefault(op.operands[0], {}).setdefault(name, _Writes({}, {}))
            if first := writes.replaced_by(op):
                note = Related(first.local_span, "written here before, and not read since")
                message = f"member {spell_symbol(name)} is written again"
                yield Finding("overwritten-member", op.local_span, message, (note,))
            writes.add(op)
        elif op.name == "struct.readm":
            unread.get(op.operands[0], {}).pop(op.attributes["member_name"], None)
        elif unread:
            for operand in op.operands:  # Whoever gets the struct may read any member.
                unread.pop(operand, None)


class _Writes(NamedTuple):
    """The writes of one member so far, by the blocks that always run one, and those that may."""

    certain: dict[Block, Op]
    possible: dict[Block, Op]

    def add(self, write: Op) -> None:
        is_certain = True
        for block in _blocks_around(write):
            self.possible[block] = write
            if is_certain:
                self.certain[block] = write
                branches = list(block.region.op.blocks()) if block.region.op.name == "scf.if" else []
                is_certain = len(branches) == 2 and all(branch in self.certain for branch in branches)

    def replaced_by(self, write: Op) -> Op | None:
        around = (self.certain[block] for block in _blocks_around(write) if block in self.certain)
        return self.possible.get(write.block) or next(around, None)


def _blocks_around(op: Op) -> Iterator[Block]:
    while not isinstance(op, Function):
        yield op.block
        op = op.parent

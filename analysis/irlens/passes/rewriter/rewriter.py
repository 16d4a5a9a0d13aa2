"""The IR rewriter, after MLIR's: inserts, replaces and erases ops, and keeps their users up to date."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import TypeVar

from irlens.ir.core import NOWHERE, Block, Constant, Function, Op, Region, Value
from irlens.ir.form import REGION, Hole, Role
from irlens.ir.module import Module
from irlens.passes.rewriter.changes import Changes, Point, at_end, at_start, before
from irlens.passes.rewriter.printer import Printer
from irlens.syntax.text import Edit

T = TypeVar("T", Value, Block)

Filling = Value | Block | str
"""What goes in a hole. A new result or argument is a value without an owner, or just a hint for its name."""


class Rewriter:
    """Changes a module in place, so it is given one from `Document.copy`.

    New ops are written as text, with `%?` for each name (`^?` for an LLZK block) and `{...}` for each region:

        rewriter.insert(before(op), "%? = add nsw i32 %?, 1", "next", counter)

    Operands and users are always up to date. `Block.ops` changes only at `settle`, so that a pass can walk a
    block while it changes it.
    """

    def __init__(self, module: Module) -> None:
        self.module = module
        self._changes = Changes()
        self._unsettled: dict[Block, None] = {}
        self._users: dict[Function, dict[Value | Block, dict[Op, None]]] = {}
        self._text_edits: dict[Edit, None] = {}

    def users(self, target: Value | Block) -> list[Op]:
        """The ops that have a value as an operand, or name a block; each once."""
        function = _function_of(target)
        return list(self._users_in(function).get(target, ())) if function else []

    def has_user(self, value: Value, counts: Callable[[Op], bool]) -> bool:
        """Stops at the first that counts, which matters for a value with thousands."""
        function = _function_of(value)
        return function is not None and any(map(counts, self._users_in(function).get(value, ())))

    def is_erased(self, item: Op | Block) -> bool:
        return item in self._changes.erased

    def ops_of(self, block: Block) -> list[Op]:
        """What `block.ops` will be at the next `settle`."""
        return self._changes.current_ops(block) if block in self._unsettled else block.ops

    def text_of(self, op: Op) -> str:
        """An op's current own text. The names in its holes may be out of date."""
        return self._changes.texts.get(op) or self.module.own_text(op)

    def template(self, op: Op) -> tuple[str, list[Filling]]:
        """An op's current text and what is in its holes, as `insert` and `restate` take them."""
        pieces = self.module.spelling.split(self.text_of(op))
        fillings: list[Filling] = []
        for index, hole in enumerate(op.form.holes):
            if content := hole.content(op):
                pieces[2 * index + 1] = pieces[2 * index + 1][0] + "?"
                fillings.append(content)
        return "".join(pieces), fillings

    def insert(self, point: Point, template: str, *fillings: Filling) -> Op:
        """Each region of the new op starts with one empty block."""
        block = point.block
        self._touch(block)
        op = Op(self.module.spelling.read_form(template, block), [], block, NOWHERE, NOWHERE)
        self._bind(op, template, fillings)
        self._changes.insert(point, [op])
        return op

    def clone(self, point: Point, op: Op, mapping: Mapping[Value | Block, Value | Block]) -> Op:
        """A copy of an op without regions, with its operands and labels mapped and its results new."""
        template, fillings = self.template(op)
        mapped = [
            f if isinstance(f, str) else f.name if f in op.results else mapping.get(f, f) for f in fillings
        ]
        return self.insert(point, template, *mapped)

    def restate(self, op: Op, template: str, *fillings: Filling) -> None:
        """Gives an op a new text. It keeps its place and its regions, and may gain regions.

        A result or argument that is passed as a filling stays the same value, with the type now written.
        """
        self._reword(op)
        self._forget_uses(op)
        op.form = self.module.spelling.read_form(template, op.block)
        self._bind(op, template, fillings)

    def set_operand(self, op: Op, position: int, value: Value) -> None:
        """The operand must be one that has a hole, not one of `op.form.constants`."""
        if position in op.form.constants:
            raise ValueError(f"operand {position} of {op.name} is part of its text: restate the op")
        self._reword(op)
        self._forget_uses(op)
        op.operands[position] = value
        self._note_uses(op)

    def set_label(self, op: Op, position: int, block: Block) -> None:
        self._reword(op)
        self._forget_uses(op)
        op.labels = [*op.labels[:position], block, *op.labels[position + 1 :]]
        self._note_uses(op)

    def replace_label(self, op: Op, old: Block, new: Block) -> None:
        for position, label in enumerate(op.labels):
            if label is old:
                self.set_label(op, position, new)

    def replace_uses(self, old: Value, new: Value) -> None:
        function = _function_of(old)
        if function is None or old is new:
            return
        users = self._users_in(function)
        if moved := users.pop(old, None):
            self._changes.functions[function] = None
            self._changes.reworded.update(moved.items())
            for op in moved:
                op.operands = [new if operand is old else operand for operand in op.operands]
            if not isinstance(new, Constant):
                users.setdefault(new, {}).update(moved)

    def rename(self, target: Value | Block, hint: str) -> None:
        """Gives a value or block a free name that is as near to `hint` as can be."""
        self._set_name(target, hint)
        self._changes.unnamed[target] = None

    def erase(self, op: Op) -> None:
        """Comments on the op stay. Its results must have no users by the end."""
        self._touch(op.block)
        pending = [op]
        for gone in pending:
            self._forget_uses(gone)
            self._changes.erased.add(gone)
            for block in gone.blocks() if gone.regions else ():
                pending += self.ops_of(block)

    def inline(self, block: Block) -> None:
        """Moves a block's ops before the op that holds it, which is to be erased. They are printed anew."""
        changes, holder = self._changes, block.region.op
        block.ops = self.ops_of(block)
        self._unsettled.pop(block, None)
        self._touch(holder.block)
        pending = list(block.ops)
        for op in pending:
            changes.texts[op], op.start = self.text_of(op), NOWHERE
            for inner in op.blocks():
                pending += self.ops_of(inner)
                inner.start = inner.end = inner.region.start = NOWHERE
        for op in block.ops:
            op.block = holder.block
        head, tail = (changes.inserted.pop(point, []) for point in (at_start(block), at_end(block)))
        changes.insert(before(holder), [*head, *changes.first_ops.pop(block, block.ops), *tail])
        block.ops = []

    def new_block(self, previous: Block, hint: str) -> Block:
        """An empty block that follows `previous` in the text."""
        block = Block(hint, previous.region, NOWHERE, NOWHERE)
        previous.region.blocks.insert(previous.region.blocks.index(previous) + 1, block)
        self._changes.unnamed[block] = None
        self._touch(block)
        return block

    def erase_block(self, block: Block) -> None:
        self._touch(block)
        for op in self._changes.current_ops(block):
            self.erase(op)
        self._changes.erased.add(block)

    def set_arguments(self, block: Block, arguments: Sequence[Value]) -> None:
        """For arguments that the block's label declares. A value without an owner is new, its name a hint."""
        for argument in arguments:
            if argument.owner is None:
                argument.owner = block
                self._changes.unnamed[argument] = None
        block.arguments = list(arguments)
        self._reword(block)

    def edit_text(self, edit: Edit) -> None:
        """For text that belongs to no op, such as an alias. The same edit is made once."""
        self._text_edits[edit] = None

    def settle(self) -> None:
        """Brings op lists and block lists up to date, and drops the analyses of what changed."""
        for block in self._unsettled:
            block.ops = self._changes.current_ops(block)
            if block in self._changes.erased and block in block.region.blocks:
                block.region.blocks.remove(block)
            block.function.forget_analyses()
        self._unsettled.clear()

    def finish(self) -> list[Edit]:
        """The edits that turn the module's text into its IR. The rewriter is of no use afterwards."""
        self.settle()
        follow_ups: list[Edit] = []
        for function in list(self._changes.functions):
            self._choose_names(function)
            renumbering = self.module.spelling.renumbering(function)
            old_names = {target: target.name for target in renumbering}
            for target, name in renumbering.items():
                self._set_name(target, name)
            follow_ups += self.module.spelling.follow_up(function, old_names)
        edits = Printer(self.module, self._changes).edits(follow_ups) + list(self._text_edits)
        return sorted(edits, key=lambda edit: edit[:2])

    def _bind(self, op: Op, template: str, fillings: Sequence[Filling]) -> None:
        form, pieces = op.form, self.module.spelling.split(template)
        open_holes = [hole for hole, name in zip(form.holes, pieces[1::2], strict=True) if name[1:] == "?"]
        bound = dict(zip(open_holes, fillings, strict=True))
        for _ in range(len(op.regions), sum(literal.count(REGION) for literal in pieces[::2])):
            op.regions = [*op.regions, _empty_region(op)]
        op.operands = [
            form.constants.get(position) or _as(Value, bound[Hole(Role.OPERAND, position)])
            for position in range(len(form.operand_types))
        ]
        labels = sorted(
            (hole.position, filling) for hole, filling in bound.items() if hole.role is Role.LABEL
        )
        op.labels = [_as(Block, filling) for _, filling in labels]
        results = [Value("", type, op) for type in form.result_types]
        if any(hole.role is Role.RESULT_GROUP for hole in form.holes):
            results = [kept if kept.owner else fresh for kept, fresh in zip(op.results, results, strict=True)]
        arguments: dict[int, Value] = {}
        for (role, position), filling in bound.items():
            if role is Role.RESULT:
                results[position] = self._definition(filling, results[position])
            elif role is Role.ARGUMENT and op.regions:
                fresh = Value("", form.argument_types[position], op.regions[0].blocks[0])
                arguments[position] = self._definition(filling, fresh)
        op.results = results
        if (
            op.regions
            and (arguments or isinstance(op, Function))
            and len(arguments) == len(form.argument_types)
        ):
            op.regions[0].blocks[0].arguments = [arguments[position] for position in sorted(arguments)]
        self._changes.texts[op] = template
        self._note_uses(op)

    def _definition(self, filling: Filling, fresh: Value) -> Value:
        kept = Value(filling, fresh.type, None) if isinstance(filling, str) else _as(Value, filling)
        if kept.owner is None:
            self._changes.unnamed[kept] = None
        kept.type, kept.owner = fresh.type, fresh.owner
        return kept

    def _choose_names(self, function: Function) -> None:
        ops = [function, *function.walk()] if self._changes.unnamed else []
        named: list[Value | Block] = [block for op in ops if op.regions for block in op.blocks()]
        for op in ops:
            named += op.results
            if op.regions:
                named += (value for block in op.blocks() for value in block.arguments)
        unnamed = self._changes.unnamed
        # `%r#0` takes the name `%r` too.
        taken = {target.name for target in named if target not in unnamed}
        taken |= {name.partition("#")[0] for name in taken if "#" in name}
        attempts: dict[str, count[int]] = {}
        spelling = self.module.spelling
        for target in named:
            if target in unnamed:
                spell: Callable[[str, int], str]
                spell = spelling.block_name if isinstance(target, Block) else spelling.value_name
                names = (spell(target.name, n) for n in attempts.setdefault(target.name, count()))
                target.name = next(name for name in names if name not in taken)
                taken.add(target.name)
                del unnamed[target]

    def _set_name(self, target: Value | Block, name: str) -> None:
        target.name = name
        for user in self.users(target):
            self._reword(user)
        owner = target if isinstance(target, Block) else target.owner
        if isinstance(owner, Block) and isinstance(target, Value) and _is_declared_by_op(owner):
            owner = owner.region.op
        if owner:
            self._reword(owner)

    def _reword(self, item: Op | Block) -> None:
        function = item.function if isinstance(item, Block) else _home(item)
        self._changes.functions[function] = None
        self._changes.reworded[item] = None
        self._users_in(function)

    def _touch(self, block: Block) -> None:
        if block in self._unsettled:
            return
        self._changes.functions[block.function] = None
        self._changes.first_ops.setdefault(block, block.ops)
        self._users_in(block.function)
        self._unsettled[block] = None

    def _users_in(self, function: Function) -> dict[Value | Block, dict[Op, None]]:
        """Built before the function's first change, and kept up to date from then on."""
        if function not in self._users:
            users = self._users[function] = {}
            for op in function.walk():
                if op.block.function is function:
                    _add_uses(op, users)
        return self._users[function]

    def _note_uses(self, op: Op) -> None:
        if op.operands or op.labels:
            _add_uses(op, self._users_in(op.block.function))

    def _forget_uses(self, op: Op) -> None:
        users = self._users_in(op.block.function) if op.operands or op.labels else {}
        for target in (*op.operands, *op.labels):
            if target in users:
                users[target].pop(op, None)


def _add_uses(op: Op, users: dict[Value | Block, dict[Op, None]]) -> None:
    targets: tuple[Value | Block, ...] = (*op.operands, *op.labels)
    for target in targets:
        if target in users:
            users[target][op] = None
        elif not isinstance(target, Constant):
            users[target] = {op: None}


def _is_declared_by_op(block: Block) -> bool:
    """Whether the block's arguments are written in the op that holds it, rather than in its label."""
    op = block.region.op
    has_holes = any(hole.role is Role.ARGUMENT for hole in op.form.holes)
    return block.start == block.end or (has_holes and block is op.regions[0].blocks[0])


def _home(op: Op) -> Function:
    return op if isinstance(op, Function) else op.block.function


def _function_of(target: Value | Block) -> Function | None:
    owner = target if isinstance(target, Block) else target.owner
    if owner is None:
        return None
    return owner.function if isinstance(owner, Block) else owner.block.function


def _empty_region(op: Op) -> Region:
    region = Region(op, NOWHERE, NOWHERE)
    region.blocks.append(Block("", region, NOWHERE, NOWHERE))
    return region


def _as(kind: type[T], filling: Filling) -> T:
    if not isinstance(filling, kind):
        raise TypeError(f"this hole takes a {kind.__name__.lower()}, not {filling!r}")
    return filling

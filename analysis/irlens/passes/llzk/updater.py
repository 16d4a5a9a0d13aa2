"""In-place op updates: other operands, results and block arguments, with the rest of the text as it was."""

from collections.abc import Mapping, Sequence

from irlens.ir.core import NOWHERE, Block, Op, Region, Value
from irlens.ir.form import Role
from irlens.llzk.form import form_of
from irlens.llzk.printer import OpState, holes, reprint_op, style_of
from irlens.llzk.region_branch import BranchPoint, control_operands, forwarded, inputs, terminator_of
from irlens.passes.llzk.builder import OpBuilder
from irlens.passes.rewriter import Point, Rewriter, at_end, before

Lists = Mapping[BranchPoint, Sequence[Value]]


class OpUpdater(OpBuilder):
    def __init__(self, rewriter: Rewriter, point: Point) -> None:
        super().__init__(rewriter, point)
        self._originals: dict[Op, tuple[str, object]] = {}
        """The first text of each op that was updated, and the types and results for which it is right."""

    def move_to(self, op: Op, point: Point | None = None) -> None:
        """New ops go before `op`, or to `point`, and take its location and form."""
        self.point, self.style = (
            point or before(op),
            style_of(self.rewriter.text_of(op), form_of(op).is_generic),
        )

    def update(
        self,
        op: Op,
        operands: Sequence[Value],
        results: Sequence[Value],
        arguments: Mapping[Block, Sequence[Value]] | None = None,
        name: str = "",
    ) -> None:
        """`arguments` are for the blocks whose own change. With a `name`, it becomes another op."""
        types, form = [value.type for value in operands], form_of(op)
        if not arguments and (types, list(results)) == (list(form.operand_types), list(op.results)):
            for position, operand in enumerate(operands):
                if operand is not op.operands[position]:
                    self.rewriter.set_operand(op, position, operand)
            return
        if op not in self._originals:
            self._originals[op] = self.rewriter.template(op)[0], (list(form.operand_types), list(op.results))
        for block, values in (arguments or {}).items():
            self.rewriter.set_arguments(block, values)
        text, signature = self._originals[op]
        otherwise = op.regions[1].blocks[0].ops if op.name == "scf.if" and len(op.regions) > 1 else ()
        is_filled = (
            any(not inner.form.spec.is_terminator for inner in otherwise) and op.regions[1].start == NOWHERE
        )
        if is_filled or signature != (types, list(results)):
            has_else = is_filled or (op.name == "scf.if" and bool(results))
            state = OpState(name or op.name, types, [v.type for v in results], op.attributes, form.map_groups)
            text = self._result_names(results) + reprint_op(
                state, text, form.is_generic, self.spell, has_else
            )
        op.results = list(results)
        declared = op.regions[0].blocks[0].arguments if op.regions else ()
        lists = {
            Role.OPERAND: operands,
            Role.ARGUMENT: declared,
            Role.RESULT: results,
            Role.RESULT_GROUP: results,
        }
        written = self.rewriter.module.spelling.read_form(text, op.block).holes
        self.rewriter.restate(
            op, text, *(lists[role][position] for role, position in written if role in lists)
        )

    def _result_names(self, results: Sequence[Value]) -> str:
        """`%r#0`, `%r#1`, ... keep their names while they come first and in order. A lone one is `%r`."""
        nameless = [value for value in results if value.owner and ("#" in value.name or not value.name)]
        stem, size = nameless[0].name.partition("#")[0] if nameless else "", 0
        while size < len(results) and results[size].owner and results[size].name == f"{stem}#{size}":
            size += 1
        size = size if size > 1 else 0
        for value in nameless[size:]:
            self.rewriter.rename(value, stem if len(nameless) == 1 else value.name.replace("#", "_") or "v")
        names = ", ".join(filter(None, (f"%?:{size}" if size else "", holes(len(results) - size))))
        return f"{names} = " if names else ""

    def reconnect(self, op: Op, sent: Lists, received: Lists) -> None:
        """Changes what an `scf` op passes along its edges. An `scf.if` may gain or lose its `else`."""
        arguments = {
            target.blocks[0]: [*target.blocks[0].arguments[: op.name == "scf.for"], *values]
            for target, values in received.items()
            if isinstance(target, Region) and list(values) != list(inputs(target))
        }
        is_if, regions = op.name == "scf.if", op.regions
        self.update(
            op, [*control_operands(op), *(() if is_if else sent.get(op, ()))], received[op], arguments
        )
        for region in op.regions:
            self._forward(region, sent[region if region in regions else op])
        op.regions = op.regions[: sum(form_of(op).braces)]

    def _forward(self, region: Region, values: Sequence[Value]) -> None:
        end = terminator_of(region)
        if end and end.start == NOWHERE and not values:
            self.rewriter.erase(end)
        elif end and list(values) != forwarded(end):
            self.update(end, [*control_operands(end), *values], ())
        elif values and not end:
            self.move_to(region.op, at_end(region.blocks[0]))
            self.create("scf.yield", values)

"""Lowering from the parse tree to ops: the part that is the same inside functions and outside them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache

from tree_sitter import Node

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Region, Value
from irlens.ir.findings import Finding
from irlens.ir.form import REGION, Hole, Role
from irlens.ir.names import redefined_name, undefined_name
from irlens.llzk.brace_recovery import is_unclosed, unclosed_brace
from irlens.llzk.chunk import Chunk, ChunkView
from irlens.llzk.form import LlzkForm, form_of
from irlens.llzk.incremental import SpareOps
from irlens.llzk.limits import MAX_REGION_DEPTH
from irlens.llzk.ops.table import is_opaque
from irlens.llzk.parser.forms import full_op_name, read_form, read_label_form
from irlens.llzk.parser.holes import NOT_PLAIN, placed, split, split_plain, template_of
from irlens.llzk.scopes import Scopes
from irlens.syntax.text import Span, byte_length
from irlens.workspace.cache import Memo
from irlens_grammars import grammar

OPERATION = grammar("llzk").id_for_node_kind("operation", True)
REGIONS = grammar("llzk").field_id_for_name("region") or 0
_not_plain = re.compile(NOT_PLAIN.encode()).search
_MEMBER_NAME = re.compile(
    r"(struct\.member @|(?:%\? = struct\.readm|struct\.writem) %\?\[@)([A-Za-z_][\w$.]*)", re.A
)
_RESULTS = (Role.RESULT, Role.RESULT_GROUP)

FormMemo = Memo[tuple[int, str], LlzkForm]


class Statement(NamedTuple):
    """An op or label that has been read, but not yet lowered. Offsets are in the file."""

    form: LlzkForm
    pieces: list[str]
    span: Span
    regions: Sequence[Node] = ()
    """Everything in braces that was left out of the text."""

    @property
    def cuts(self) -> list[Span]:
        return [inside(region) for region in self.regions]

    def hole_spans(self) -> list[Span]:
        spans, start, cuts = [], self.span.start, self.cuts[::-1]
        for literal, hole in zip(self.pieces[::2], self.pieces[1::2], strict=False):
            start += byte_length(literal)
            while cuts and start > cuts[-1].start:
                cut = cuts.pop()
                start += cut.end - cut.start - len("...")
            spans.append(Span(start, start + byte_length(hole)))
            start = spans[-1].end
        return spans


@lru_cache(maxsize=512)
def _split_head(text: str) -> tuple[list[str], str]:
    """Every function's head is read on every keystroke, and may have hundreds of arguments."""
    pieces = split(text)
    return pieces, template_of(pieces)


def inside(region: Node) -> Span:
    return Span(region.start_byte + 1, region.end_byte - (not is_unclosed(region)))


class Lowering:
    """Lowers what belongs to one function. Offsets in the IR and in findings count from its start."""

    def __init__(self, data: bytes, view: ChunkView, memo: FormMemo, function: Function) -> None:
        self.data = data
        self.view = view
        self.function = function
        self.findings = function.findings
        self.forms: dict[str, LlzkForm] = {}
        """Each distinct form that was met, by template."""
        self.spare_ops: dict[bytes, SpareOps] = {}
        """Those of the function's last version."""
        self.scopes = self.new_scopes()
        self.location_uses: list[tuple[str, Op | Block]] = []
        """Of aliases, which may be defined later."""
        self._memo = memo
        self._base = function.start
        self._statements: dict[Op | Block, Statement] = {}
        """Of all but plain ops, whose text is quickly split again."""
        self._hole_spans: dict[Op | Block, dict[Hole, Span]] = {}
        self._jumps: list[tuple[Op, int, str]] = []
        self._depth = 0

    def new_scopes(self) -> Scopes:
        return Scopes(self.findings, self._hole_span, self._definition_span, lambda t: self.view.describe(t))

    def release(self) -> None:
        """Breaks the cycle with its scopes, which would keep the file's text until the next collection."""
        del self.scopes

    def read(self, node: Node) -> Statement:
        start, end = node.byte_range
        regions = node.children_by_field_id(REGIONS)
        if not regions or self._is_opaque(node):
            pieces = split(self.data[start:end].decode())
            return Statement(self.form(template_of(pieces)), pieces, Span(start, end))
        edges = [start, *(edge for region in regions for edge in inside(region)), end]
        texts = [self.data[edges[n] : edges[n + 1]].decode() for n in range(0, len(edges), 2)]
        text = REGION[1:-1].join(texts) + ("}" if is_unclosed(regions[-1]) else "")
        pieces, template = _split_head(text)
        return Statement(self.form(template), pieces, Span(start, end), regions)

    def reread(self, statement: Statement) -> Statement:
        """Makes this function depend on what the statement's form depends on."""
        return statement._replace(form=self.form(template_of(statement.pieces)))

    def _is_opaque(self, node: Node) -> bool:
        name = node.child_by_field_name("name")
        return name is not None and is_opaque(
            full_op_name(self.data[name.start_byte : name.end_byte].decode())
        )

    def form(self, template: str, read: Callable[[str, ChunkView], LlzkForm] = read_form) -> LlzkForm:
        form = self.forms.get(template)
        if form is None:
            form = self.forms[template] = self._memoized(template, read)
        return form

    def _memoized(self, template: str, read: Callable[[str, ChunkView], LlzkForm]) -> LlzkForm:
        """The forms of a struct's thousands of members, and of their accesses, are copies of a few."""

        def compute() -> LlzkForm:
            named = _MEMBER_NAME.match(template)
            if named and named[2] != "_":
                form = copy(self._memoized(f"{named[1]}_{template[named.end() :]}", read))
                key = "sym_name" if form.spec.name == "struct.member" else "member_name"
                if not form.problems and form.attributes[key] == "_":
                    form.attributes = {**form.attributes, key: named[2]}
                    return form
            return read(template, self.view)

        return self._memo.get(self.view.chunk, (self.view.epoch, template), compute)

    def lower_statements(self, nodes: Sequence[Node], block: Block) -> None:
        """The hot loop of the front end: a plain op, as nearly all are, is lowered right here."""
        data, base, forms, scopes = self.data, self._base, self.forms, self.scopes
        visible, spare, index = scopes.visible, self.spare_ops, 0
        while index < len(nodes):
            node, index = nodes[index], index + 1
            if node.kind_id != OPERATION:
                block = self.lower_other(node, block)
                continue
            start, end = node.byte_range
            group = spare.pop(data[start:end], None) if spare else None
            if group and (count := self._reuse(group, nodes, index - 1, block)):
                index += count - 1
                continue
            if not _not_plain(data, start, end):
                pieces = split_plain(data[start:end].decode())
                template = "%?".join(pieces[::2])
            elif node.child_by_field_id(REGIONS):
                self.lower_op(self.read(node), block)
                continue
            else:
                pieces = split(data[start:end].decode())
                template = template_of(pieces)
            form = forms.get(template) or self.form(template)
            if not form.is_plain:
                self.lower_op(Statement(form, pieces, Span(start, end)), block)
                continue
            operands: list[Value] = []
            op = Op(form, operands, block, start - base, end - base)
            block.ops.append(op)
            at = 3 if form.result_types else 1
            for written in form.operand_types:
                value = visible.get(pieces[at])
                if value is None or value.type is not written:
                    value = scopes.use(op, len(operands), pieces[at])
                operands.append(value)
                at += 2
            if at < len(pieces) and pieces[at][0] == "#":
                self.location_uses.append((pieces[at], op))
            if form.result_types:
                name = pieces[1]
                result = Value(name, form.result_types[0], op)
                op.results = (result,)
                if name in visible:
                    scopes.define(name, result)
                else:
                    visible[name] = result

    def _reuse(self, spare: SpareOps, nodes: Sequence[Node], first: int, block: Block) -> int:
        """Gives the number of nodes that it has done, comments included."""
        start = nodes[first].start_byte

        def ending_at(end: int) -> int:
            return bisect_left(nodes, end, first, len(nodes) - 1, key=lambda node: node.end_byte)

        end = start + len(spare.text)
        if not self.data.startswith(spare.text, start) or nodes[ending_at(end)].end_byte != end:
            return 0
        ops, shift = self.scopes.rebind(spare.ops), start - self._base - spare.ops[0].start
        for op in ops:
            op.block, op.start, op.end = block, op.start + shift, op.end + shift
        block.ops += ops
        return ending_at(self._base + ops[-1].end) + 1 - first if ops else 0

    def lower_other(self, node: Node, block: Block) -> Block:
        """What is no op. Gives the block that the following ops belong to."""
        if node.type == "block_label":
            return self._lower_label(node, block)
        if node.type == "aliases":
            span = Span(node.start_byte, node.start_byte + 1).shifted(-self._base)
            self.findings.append(
                Finding("syntax-error", span, "expected an op; aliases stand at the top level")
            )
        elif node.type == "missing_brace":
            self._report_unclosed(block.region)
        return block

    def _report_unclosed(self, region: Region) -> None:
        """Only the innermost is reported: the rest follow from it."""
        last = region.blocks[-1].ops[-1:]
        if not (last and last[0].regions and last[0].regions[-1].end == last[0].end):
            self.findings.append(unclosed_brace(region.start - 1))

    def lower_op(self, statement: Statement, block: Block) -> Op:
        form, names = statement.form, statement.pieces[1::2]
        op = Op(form, [], block, *statement.span.shifted(-self._base))
        block.ops.append(op)
        self.note(op, statement)
        operands = {}
        for (role, position), name in zip(form.holes, names, strict=True):
            if role is Role.OPERAND:
                operands[position] = self.scopes.use(op, position, name)
            elif role is Role.LABEL:
                self._jumps.append((op, position, name))
        op.operands = [operands[position] for position in range(len(operands))]
        if statement.regions:
            self.lower_regions(op, statement)
        if form.result_types:
            self._define_results(op, names)
        return op

    def note(self, item: Op | Block, statement: Statement) -> None:
        """Reports the problems of a statement's own text."""
        self._statements[item] = statement
        form, pieces = statement.form, statement.pieces
        for problem in form.problems:
            self.findings.append(
                placed(problem, pieces, statement.span.start, statement.cuts).shifted(-self._base)
            )
        if form.has_stray_result:
            self.scopes.unnamed.append(item.start)
        if form.spec.is_opaque:
            if form.problems[0].is_invalidity:
                self.scopes.excused.update(pieces[1::2])
            return
        for index, name in enumerate(pieces[1::2]):
            if name[0] == "#":
                self.location_uses.append((name, item))
            elif name[0] == "%" and form.holes[index].role is Role.OTHER:
                self.scopes.excused.add(name)

    def check_locations(self) -> None:
        """All in one lookup, since each is repeated on every keystroke."""
        uses, self.location_uses = self.location_uses, []
        missing = self.missing_locations(frozenset(name for name, _ in uses))
        for item in dict.fromkeys(item for name, item in uses if name in missing) if missing else ():
            statement = self._statement(item)
            for name, span in zip(statement.pieces[1::2], statement.hole_spans(), strict=True):
                if name in missing:
                    self.findings.append(undefined_name(span.shifted(-self._base), name, ()))

    def missing_locations(self, names: frozenset[str]) -> frozenset[str]:
        return self.view.chunk.ask(Chunk.missing_locations, names)

    def _define_results(self, op: Op, names: list[str]) -> None:
        op.results = [Value("", type, op) for type in op.form.result_types]
        named = [
            (hole, name) for hole, name in zip(op.form.holes, names, strict=True) if hole.role in _RESULTS
        ]
        ends = [hole.position for hole, _ in named[1:]] + [len(op.results)]
        for ((role, first), name), end in zip(named, ends, strict=False):
            for number, result in enumerate(op.results[first:end]):
                result.name = name if role is Role.RESULT else f"{name}#{number}"
                self.scopes.define(result.name if number else name, result)

    def lower_regions(self, op: Op, statement: Statement) -> None:
        if self._depth >= MAX_REGION_DEPTH:
            message = f"regions are nested more than {MAX_REGION_DEPTH} deep here"
            self.findings.append(Finding("input-limit", Span(op.start, op.start + 1), message))
            return
        self._depth += 1
        regions: list[Region] = []
        op.regions = regions
        for node, is_region in zip(statement.regions, statement.form.braces, strict=False):
            span = inside(node).shifted(-self._base)
            if is_region:
                regions.append(Region(op, *span))
                self._lower_region(regions[-1], node, statement if len(regions) == 1 else None)
            elif any(part.type != "comment" for part in node.named_children):
                message = "expected attributes in these braces, found ops"
                self.findings.append(Finding("syntax-error", Span(span.start - 1, span.start), message))
        self._depth -= 1

    def _lower_region(self, region: Region, node: Node, header: Statement | None) -> None:
        block = Block("", region, region.start, region.start)
        region.blocks.append(block)
        outer_jumps, self._jumps = self._jumps, []
        with self.scopes.region(lambda use, value: self.is_ordered(region, use, value)):
            if header:
                self._define_arguments(block, header)
            self.lower_statements(node.named_children, block)
        if self._jumps or len(region.blocks) > 1:
            self._resolve_jumps(region)
        self._jumps = outer_jumps

    def is_ordered(self, region: Region, use: Op, value: Value) -> bool:
        """Between blocks it is dominance that counts, which is the verifier's to check."""
        while use.block.region is not region:
            use = use.parent
        return isinstance(value.owner, Op) and value.owner.block is use.block

    def _define_arguments(self, block: Block, statement: Statement) -> None:
        form = statement.form
        for (role, position), name in zip(form.holes, statement.pieces[1::2], strict=True):
            if role is Role.ARGUMENT:
                block.arguments.append(Value(name, form.argument_types[position], block))
                if not (form.problems and name in self.scopes.visible):
                    self.scopes.define(name, block.arguments[-1])

    def _lower_label(self, node: Node, block: Block) -> Block:
        pieces = split(self.data[node.start_byte : node.end_byte].decode())
        statement = Statement(self.form(template_of(pieces), read_label_form), pieces, Span(*node.byte_range))
        span = statement.span.shifted(-self._base)
        if block.ops or block.name or block.arguments:
            block = Block("", block.region, *span)
            block.region.blocks.append(block)
        block.name, block.start, block.end = pieces[1], *span
        self.note(block, statement)
        self._define_arguments(block, statement)
        return block

    def _resolve_jumps(self, region: Region) -> None:
        blocks: dict[str, Block] = {}
        for block in region.blocks:
            if (first := blocks.setdefault(block.name, block)) is not block:
                spans = [Span(b.start, b.start + len(b.name)) for b in (block, first)]
                self.findings.append(redefined_name(spans[0], block.name, spans[1]))
        for op, position, name in self._jumps:
            op.labels = [*op.labels, blocks.get(name) or Block(name, region, op.start, op.start)]
            if name not in blocks:
                self.findings.append(undefined_name(self._hole_span(op, Role.LABEL, position), name, blocks))

    def _statement(self, item: Op | Block) -> Statement:
        if item in self._statements:
            return self._statements[item]
        if isinstance(item, Block):
            return self._statements[item.region.op]
        span = item.local_span.shifted(self._base)
        return Statement(form_of(item), split(self.data[span.start : span.end].decode()), span)

    def _hole_span(self, item: Op | Block, role: Role, position: int) -> Span:
        if item not in self._hole_spans:
            statement = self._statement(item)
            self._hole_spans[item] = dict(zip(statement.form.holes, statement.hole_spans(), strict=True))
        spans = self._hole_spans[item]
        groups = (Hole(Role.RESULT_GROUP, first) for first in range(position, -1, -1))
        span = spans.get(Hole(role, position)) or next(spans[group] for group in groups if group in spans)
        return span.shifted(-self._base)

    def _definition_span(self, value: Value) -> Span | None:
        owner = value.owner
        if isinstance(owner, Block):
            return self._hole_span(owner, Role.ARGUMENT, owner.arguments.index(value))
        return self._hole_span(owner, Role.RESULT, owner.results.index(value)) if owner else None

"""The verifier's driver: runs the checks over a function, and over what lies outside functions."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from irlens.ir.core import Function, Op
from irlens.ir.findings import Finding, internal_error
from irlens.ir.form import Form
from irlens.ir.module import Module
from irlens.ir.names import MAX_SUGGESTIONS
from irlens.llzk.attributes import SymbolRef, spell_symbol
from irlens.llzk.chunk import Chunk, ChunkView
from irlens.llzk.form import LlzkForm, form_of
from irlens.llzk.ops.table import OPS
from irlens.llzk.symbols import op_name_span
from irlens.llzk.verifier import calls, contracts, definitions, structure, uses
from irlens.llzk.verifier.context import Context
from irlens.llzk.verifier.lookups import Definition, definition_of
from irlens.llzk.verifier.taint import forbidden_preconditions
from irlens.llzk.verifier.violations import Violation, Violations, invalid
from irlens.syntax.text import Span, byte_length

_MEMBER = OPS["struct.member"]
_FORM_CHECKS = (
    uses.CHECKS | calls.CHECKS | definitions.CHECKS | {"verif.invariant": contracts.verify_invariant}
)
_HEAD_CHECKS = definitions.HEAD_CHECKS | {"verif.contract": contracts.verify_contract}


class _Record:
    """What a function's findings were before verifying, and the lookups on which the rest depend."""

    def __init__(self, function: Function) -> None:
        self.before = function.findings
        self.lookups: dict[Any, Any] | None = None


def verify_function(module: Module, view: ChunkView, function: Function) -> None:
    """Brings the findings of a lowered function up to date. The work is redone only if a lookup changed."""
    record = function.analysis(_Record)
    if record.lookups is not None and view.chunk.confirms(record.lookups):
        return
    before, is_repeated = record.before, record.lookups is not None
    found, lookups = view.chunk.record(lambda: _Walk(module, view, function, before).findings())
    if is_repeated:
        function.findings = before
        function.forget_analyses()
    function.analysis(_Record).lookups = lookups
    function.findings = before + [finding.shifted(-function.start) for finding in found]


def verify_declarations(module: Module, chunk: Chunk) -> list[Finding]:
    """What is wrong outside the chunk's functions."""
    return _Walk(module, chunk.view_at(chunk.span.end), module.root, chunk.findings).findings()


class _Verdicts:
    """On the forms that were met inside one symbol."""

    def __init__(self) -> None:
        self.faults: dict[Form, Violation | None] = {}
        self.passed: set[Form] = set()
        """Those whose ops need no further look."""


class _Walk:
    def __init__(self, module: Module, view: ChunkView, function: Function, known: list[Finding]) -> None:
        self._module = module
        self._view = view
        self._function = function
        self._is_outside = function is module.root
        self._is_garbled = (self._is_outside and view.chunk.has_broken_text) or any(
            finding.code in ("syntax-error", "input-limit") for finding in known
        )
        """Some text could not be read, so what seems to be missing may be there."""
        self._known = sorted(finding.span.start for finding in known if finding.is_invalidity)
        self._faults: dict[Op, Violation] = {}

    def findings(self) -> list[Finding]:
        function = self._function
        try:
            if self._is_outside:
                self._ops(self._view.chunk.ops, Context(self._view, function), _Verdicts())
            elif not (self._is_garbled and self._is_reported(function)):
                self._definition(function)
            return [
                self._placed(op, fault) for op, fault in self._faults.items() if not self._is_reported(op)
            ]
        except Exception as error:
            return [internal_error(op_name_span(self._module.source.data, function), "verifying this", error)]

    def _report(self, op: Op, faults: Iterable[Violation]) -> bool:
        if fault := next(iter(faults), None):
            is_few = len(self._faults) < MAX_SUGGESTIONS
            self._faults.setdefault(op, fault if is_few else fault._replace(candidates=()))
        return fault is not None

    def _is_misplaced(self, op: Op) -> bool:
        faults = structure.verify_placement(op)
        return any(faults) if self._is_garbled else self._report(op, faults)

    def _definition(self, op: Op) -> None:
        """One that has ops inside."""
        if op.form.spec.is_opaque or (self._is_outside and self._is_misplaced(op)):
            return
        form, context = form_of(op), Context(self._view, op)
        if form.is_sound and (context.site.is_understood or op.name == "verif.contract"):
            self._report(op, _HEAD_CHECKS[op.name](op, context))
        if context.site.is_understood and op.regions and (form.is_sound or op.name == "builtin.module"):
            self._regions(op, context, _Verdicts())
            if op.name == "verif.contract":
                self._preconditions(context)

    def _regions(self, op: Op, context: Context, verdicts: _Verdicts) -> None:
        for block in op.blocks():
            ops = self._members(block.ops, context) if op.name == "struct.def" else block.ops
            self._ops(ops, context, verdicts)
        if not form_of(op).is_sound or self._is_garbled:
            return
        if not self._report(op, structure.verify_region(op, context)):
            for place, fault in structure.verify_ending(op):
                self._report(place, [fault])
        for region in op.regions:
            for user, value in structure.undominated_uses(region) if len(region.blocks) > 1 else ():
                self._report(user, [invalid(f"{value.name} is not defined on every path to this use")])

    def _ops(self, ops: list[Op], context: Context, verdicts: _Verdicts) -> None:
        """The hot loop: nearly every op has a form that has passed, and that no rule looks at op by op."""
        passed = verdicts.passed
        for op in ops:
            if op.form not in passed:
                self._op(op, context, verdicts)

    def _op(self, op: Op, context: Context, verdicts: _Verdicts) -> None:
        form = form_of(op)
        spec = form.intended
        if spec.is_symbol_table and op in self._view.chunk.symbol_of:
            self._definition(op)
        elif spec.is_symbol_table or spec.is_function:
            # A function is verified on its own, and nothing is checked inside what is out of place.
            self._is_misplaced(op)
        elif not (self._is_outside and self._is_garbled) or "sym_name" in spec.required:
            if form.is_sound:
                self._sound_op(op, context, verdicts)
            if op.regions:
                self._regions(op, context, verdicts)

    def _members(self, ops: list[Op], context: Context) -> list[Op]:
        """Checks a struct's members, and gives its other ops.

        There may be thousands, which differ only in their names, and this runs on every keystroke.
        """
        others, passed = [], set[tuple[object, ...]]()
        for op in ops:
            form: Any = op.form
            if form.spec is not _MEMBER:
                others.append(op)
            elif form.likeness not in passed and form.is_sound:
                passed |= set() if self._report(op, _verify_form(form, context)) else {form.likeness}
        return others

    def _sound_op(self, op: Op, context: Context, verdicts: _Verdicts) -> None:
        form, own_check = form_of(op), structure.OP_CHECKS.get(op.name)
        is_placed = structure.has_placement_rule(op) or context.site.kind == "struct.def"
        if is_placed and self._is_misplaced(op):
            return
        if form not in verdicts.faults:
            fault = next(_verify_form(form, context), None)
            verdicts.faults[form] = fault and fault._replace(candidates=tuple(fault.candidates))
        if fault := verdicts.faults[form]:
            self._report(op, [fault])
        elif own_check:
            self._report(op, own_check(op, context))
        elif not (is_placed or op.regions):
            verdicts.passed.add(form)

    def _preconditions(self, context: Context) -> None:
        contract = context.anchor
        target = context.ask(definition_of, contract.attributes["target"].path)
        if contract in self._faults or not isinstance(target, Definition):
            return
        is_function = target.kind == "function.def"
        inputs = len(target.form.attributes["function_type"].inputs) if is_function else None
        forbidden = dict(context.ask(forbidden_preconditions, inputs))
        for op in contract.walk() if forbidden else ():
            if source := forbidden.get(op.start):
                self._report(
                    op, [invalid(f"a precondition speaks only of inputs, but this depends on {source}")]
                )

    def _is_reported(self, op: Op) -> bool:
        """Whether lowering has found a mistake in the op's head."""
        start, end = self._module.own_spans(op)[0].shifted(-self._function.start)
        index = bisect_left(self._known, start)
        return index < len(self._known) and self._known[index] < end

    def _placed(self, op: Op, fault: Violation) -> Finding:
        source = self._module.source
        name, part = op_name_span(source.data, op), None
        if fault.path:
            written = re.escape(str(SymbolRef(fault.path)).encode())
            pattern = re.compile(rb"(?<!::)" + written + rb"(?![\w$.])")
            if found := pattern.search(source.data, *self._module.own_spans(op)[0]):
                part = Span(found.end() - byte_length(spell_symbol(fault.path[-1])), found.end())
        is_near = part is not None and source.lines.line_of(part.start) == source.lines.line_of(name.start)
        return fault.finding(name, part, is_near)


def _verify_form(form: LlzkForm, context: Context) -> Violations:
    spec = form.spec
    if spec.needs:
        yield from uses.verify_permission(spec.needs, spec.name, context)
    if spec.resolves_types:
        yield from context.unresolved((*form.operand_types, *form.result_types))
    if check := _FORM_CHECKS.get(spec.name):
        yield from check(form, context)

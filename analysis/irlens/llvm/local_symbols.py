"""A function's symbol table. Values and blocks share one name space and one sequence of numbers."""

from collections.abc import Hashable

from irlens.ir.core import UNKNOWN, Block, Op, Type, Value
from irlens.ir.findings import Finding, Related
from irlens.ir.form import Role
from irlens.ir.names import MAX_SUGGESTIONS, redefined_name, undefined_name
from irlens.llvm.parser.lexer import canonical
from irlens.llvm.reporter import Reporter
from irlens.llvm.types import agree
from irlens.syntax.text import Span

_NOT_PLAIN = frozenset('0123456789"?')
_MAX_RELATED = 8


class LocalSymbols:
    def __init__(self, report: Reporter) -> None:
        self.values: dict[str, Value] = {}
        self.blocks: dict[str, Block] = {}
        self.next_number = 0
        self._ambiguous: set[Value | Block] = set()
        """Their names are defined twice. A use may mean either, so none is held against them."""
        self.doubtful: set[Value | Block] = set()
        """Some use of them may have meant another value, so the verifier does not ask where they reach."""
        self.has_lost_count = False
        """Broken text may or may not have taken a number, so nothing is held against later numbers."""
        self._mistyped_operands: set[tuple[Op, Type]] = set()
        self._mistyped_results: set[Value] = set()
        self._report = report
        self._reported: dict[Hashable, int] = {}

    @property
    def next_name(self) -> str:
        """What an unnamed value or block is called."""
        return f"%{self.next_number}"

    def define(self, target: Value | Block) -> None:
        name = target.name
        if name[1] in _NOT_PLAIN:
            if name == self.next_name:
                self.next_number += 1
            else:
                name = self._unusual(target)
        if name in self.values or name in self.blocks:
            self._redefine(target, self.values.get(name) or self.blocks[name])
        elif isinstance(target, Value):
            self.values[name] = target
        else:
            self.blocks[name] = target

    def _unusual(self, target: Value | Block) -> str:
        """Since LLVM 18 numbers may be skipped, but they must still rise."""
        name, report = canonical(target.name), self._report
        if name[1] == '"' or name[1] not in _NOT_PLAIN:
            return name
        if not name[1:].isdigit() or len(name) > 11:
            report.add("syntax-error", report.definition_span(target), "this is neither a name nor a number")
        elif name not in self.values and name not in self.blocks:
            if int(name[1:]) < self.next_number and not self.has_lost_count:
                message = f"numbers must rise: this should be {self.next_name} or higher"
                report.add("invalid-op", report.definition_span(target), message)
            self.next_number = int(name[1:]) + 1
        return name

    def _redefine(self, target: Value | Block, first: Value | Block) -> None:
        report = self._report
        if not self._is_miscounted(target.name):
            spans = report.definition_span(target), report.definition_span(first)
            report.findings.append(redefined_name(spans[0], target.name, spans[1]))
        self._ambiguous.add(first)
        self.doubtful.add(first)
        if isinstance(first, Block) or isinstance(target, Block):
            report.is_flow_sound = False

    def _is_miscounted(self, name: str) -> bool:
        return self.has_lost_count and name[1:].isdigit()

    def odd_value(self, op: Op, position: int, name: str, type: Type) -> Value:
        """An operand that is not simply a value of this name and this very type."""
        report, key = self._report, canonical(name)
        value = self.values.get(key)
        if op.form.spec.is_opaque or (value and (agree(value.type, type) or value in self._ambiguous)):
            return value or Value(name, UNKNOWN, None)
        if self._is_miscounted(name):
            return Value(name, type, None)
        span = report.hole_span(op, Role.OPERAND, position)
        if value:
            self._mistyped(op, value, type, span)
        elif key not in self.blocks:
            self._undefined(span, name, self.values)
        elif self.blocks[key] not in self._ambiguous:
            related = (report.defined_here(self.blocks[key]),)
            self._report_once(key, Finding("type-mismatch", span, f"{name} is a block, not a value", related))
        return value or Value(name, type, None)

    def _mistyped(self, op: Op, value: Value, type: Type, span: Span) -> None:
        """One wrong type in an instruction shows at each of its operands, and at each use of its result."""
        self.doubtful.add(value)
        if value not in self._mistyped_results and (op, type) not in self._mistyped_operands:
            self._mistyped_operands.add((op, type))
            message = f"{value.name} has type {value.type}, but is used as {type}"
            related = (self._report.defined_here(value),)
            self._report_once((value, type), Finding("type-mismatch", span, message, related))
            if op.results and op.results[0].type is type:
                self._mistyped_results.add(op.results[0])

    def odd_block(self, op: Op, position: int, name: str) -> Block:
        """A label that is not simply a block of this name. One that is missing is in no region's list."""
        report, key = self._report, canonical(name)
        if key in self.blocks:
            return self.blocks[key]
        report.is_flow_sound = False
        if not (op.form.spec.is_opaque or self._is_miscounted(name)):
            span, value = report.hole_span(op, Role.LABEL, position), self.values.get(key)
            if value is None:
                self._undefined(span, name, self.blocks)
            elif value not in self._ambiguous:
                related = (report.defined_here(value),)
                self._report_once(
                    key, Finding("type-mismatch", span, f"{name} is a value, not a block", related)
                )
        return Block(name, op.block.region, op.start, op.start)

    def _undefined(self, span: Span, name: str, candidates: dict[str, Value] | dict[str, Block]) -> None:
        key = canonical(name)
        is_worth_a_search = key not in self._reported and len(self._reported) < MAX_SUGGESTIONS
        similar = candidates if is_worth_a_search and not key[1:].isdigit() else ()
        self._report_once(key, undefined_name(span, name, similar))

    def _report_once(self, mistake: Hashable, finding: Finding) -> None:
        """Later uses that show the same mistake become notes on the first."""
        findings = self._report.findings
        index = self._reported.setdefault(mistake, len(findings))
        if index == len(findings):
            findings.append(finding)
        else:
            findings[index] = also_used(findings[index], finding.span)


def also_used(finding: Finding, span: Span) -> Finding:
    related = (*finding.related, Related(span, "also used here"))
    return finding._replace(related=related[:_MAX_RELATED])

"""SSA name scopes: which names are visible where, and what is wrong with those that are not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import UNKNOWN, Op, Type, Value
from irlens.ir.findings import Finding, Related
from irlens.ir.form import Role
from irlens.ir.names import MAX_SUGGESTIONS, redefined_name, undefined_name
from irlens.llzk.form import form_of
from irlens.syntax.text import Edit, Span

_NEAREST_CANDIDATES = 2000
_MAX_FURTHER_USES = 10


class _EarlyUse(NamedTuple):
    op: Op
    position: int
    name: str
    candidates: list[str]


class Scopes:
    """The names of one isolated op. `span_of` finds a hole of an op; `definition_of`, a value's name."""

    def __init__(
        self,
        findings: list[Finding],
        span_of: Callable[[Op, Role, int], Span],
        definition_of: Callable[[Value], Span | None],
        describe: Callable[[Type], str],
    ) -> None:
        self.visible: dict[str, Value] = {}
        self.excused: set[str] = set()
        """Names in text that could not be read, and that may have been meant to define them."""
        self.unnamed: list[int] = []
        """Where the ops start whose results' names could not be read."""
        self._findings = findings
        self._span_of = span_of
        self._definition_of = definition_of
        self._describe = describe
        self._early_uses: list[_EarlyUse] = []
        self._redefinitions: list[tuple[str, Value, Value]] = []
        self._hidden: list[tuple[str, Value]] = []
        self._shadowed: dict[Value, Value] = {}
        """For a value whose name was taken, the one that had it. A use may mean either."""
        self._mismatches: dict[tuple[Value, Type], list[Span]] = {}

    def define(self, name: str, value: Value) -> None:
        if name in self.visible:
            self._redefinitions.append((name, value, self.visible[name]))
            self._hidden.append((name, self.visible[name]))
            self._shadowed[value] = self.visible[name]
        self.visible[name] = value

    def use(self, op: Op, position: int, name: str) -> Value:
        """The value for an operand. One that is not visible yet may be filled in when its region ends."""
        value = self._find(name)
        if op.form.spec.is_opaque:
            return value or Value(name, UNKNOWN, None)
        if value is None:
            is_few = len(self._early_uses) < MAX_SUGGESTIONS
            candidates = list(islice(reversed(self.visible), _NEAREST_CANDIDATES)) if is_few else []
            self._early_uses.append(_EarlyUse(op, position, name, candidates))
            return Value(name, op.form.operand_types[position], None)
        self._check_type(op, position, value)
        return value

    def rebind(self, ops: list[Op]) -> list[Op]:
        """Takes over plain ops from an earlier version, up to one with anything to say about its names."""
        visible = self.visible
        for op in ops:
            operands, position = op.operands, 0
            for written in op.form.operand_types:
                value = visible.get(operands[position].name)
                if value is None or value.type is not written:
                    return ops[: ops.index(op)]
                operands[position] = value
                position += 1  # noqa: SIM113 - `enumerate` would make each op a third slower
            for result in op.results:
                if visible.setdefault(result.name, result) is not result:
                    return ops[: ops.index(op)]
        return ops

    def _find(self, name: str) -> Value | None:
        return self.visible.get(name) or (self.visible.get(name[:-2]) if name.endswith("#0") else None)

    def _check_type(self, op: Op, position: int, value: Value) -> None:
        written = op.form.operand_types[position]
        fits = written in (value.type, self._shadowed.get(value, value).type)
        if not fits and UNKNOWN not in (value.type, written) and form_of(op).is_sound:
            self._mismatches.setdefault((value, written), []).append(
                self._span_of(op, Role.OPERAND, position)
            )

    def _defined_here(self, value: Value) -> tuple[Related, ...]:
        span = self._definition_of(value)
        is_result = isinstance(value.owner, Op)
        message = f"{value.name} is {'defined' if is_result else 'declared'} here"
        return (Related(span, message, is_result),) if span else ()

    @contextmanager
    def region(self, is_ordered: Callable[[Op, Value], bool]) -> Iterator[None]:
        """`is_ordered` tells whether a use had to come after the definition in the text."""
        outer_names, outer_uses = len(self.visible), len(self._early_uses)
        outer_hidden = len(self._hidden)
        yield
        self._early_uses[outer_uses:] = [
            use for use in self._early_uses[outer_uses:] if not self._resolve_late(use, is_ordered)
        ]
        self.visible.update(reversed(self._hidden[outer_hidden:]))
        del self._hidden[outer_hidden:]
        if not outer_names:
            self.visible.clear()
        while len(self.visible) > outer_names:
            self.visible.popitem()

    def _resolve_late(self, use: _EarlyUse, is_ordered: Callable[[Op, Value], bool]) -> bool:
        value = self._find(use.name)
        if value is None:
            return False
        if not is_ordered(use.op, value):
            use.op.operands[use.position] = value
            self._check_type(use.op, use.position, value)
        elif use.name not in self.excused:
            span = self._span_of(use.op, Role.OPERAND, use.position)
            message = f"{use.name} is used before it is defined"
            self._findings.append(Finding("undefined-name", span, message, self._defined_here(value)))
        return True

    def finish(self) -> None:
        """A mistake that shows at several uses is reported at the first."""
        for (value, written), (span, *others) in self._mismatches.items():
            actual, wanted = self._describe(value.type), self._describe(written)
            message = f"{value.name} has type {actual}, but is used here as {wanted}"
            related = self._defined_here(value) + _further_uses(others)
            self._findings.append(Finding("type-mismatch", span, message, related))
        self._report_undefined()
        for name, value, first in self._redefinitions:
            if "#" not in name and (again := self._definition_of(value)):
                self._findings.append(redefined_name(again, name, self._definition_of(first)))

    def _report_undefined(self) -> None:
        by_name: dict[str, list[_EarlyUse]] = {}
        for use in self._early_uses:
            if use.name.partition("#")[0] not in self.excused:
                by_name.setdefault(use.name, []).append(use)
        # What took a name twice, or has none that can be read, was most likely meant to have the next one.
        misnamed = sorted(self.unnamed + [v.owner.start for v in self._shadowed if v.owner], reverse=True)
        for name, uses in by_name.items():
            if misnamed and misnamed[-1] < uses[0].op.start:
                misnamed.pop()
                continue
            spans = [self._span_of(use.op, Role.OPERAND, use.position) for use in uses]
            found = undefined_name(spans[0], name, uses[0].candidates)
            fixes = (f._replace(edits=tuple(Edit(*s, f.edits[0].text) for s in spans)) for f in found.fixes)
            self._findings.append(found._replace(related=_further_uses(spans[1:]), fixes=tuple(fixes)))


def _further_uses(spans: list[Span]) -> tuple[Related, ...]:
    return tuple(Related(span, "also used here") for span in spans[:_MAX_FURTHER_USES])

"""What a check says is wrong, before that has a place."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from irlens.ir.findings import Finding, Related
from irlens.ir.names import undefined_name
from irlens.llzk.attributes import spell_symbol
from irlens.syntax.text import Span

ONCE = " (reported only once)"
"""Marks the message of a mistake that shows at many ops. Only the first in its chunk is kept."""


class Violation(NamedTuple):
    code: str
    message: str
    path: tuple[str, ...] = ()
    """A path in the op's text, up to the part that is at fault."""
    candidates: Iterable[str] = ()
    """The names that this part could have had."""

    def finding(self, op_name: Span, part: Span | None, is_on_same_line: bool = True) -> Finding:
        """Like `llzk-opt`, it stays on the line of the op's name."""
        if part is None:
            return Finding(self.code, op_name, self.message)
        names = map(spell_symbol, self.candidates)
        found = undefined_name(part, spell_symbol(self.path[-1]), names, self.message)._replace(
            code=self.code
        )
        return (
            found if is_on_same_line else found._replace(span=op_name, related=(Related(part, "named here"),))
        )


Faults = Iterator[Violation]
"""Only the first is asked for, so a check may take it that those before it have passed."""


def invalid(message: str) -> Violation:
    return Violation("invalid-op", message)


def mismatch(message: str) -> Violation:
    return Violation("type-mismatch", message)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def without_repeats(findings: list[Finding], chunk_at: Callable[[int], object]) -> list[Finding]:
    """See `ONCE`."""
    first: dict[tuple[object, str], Finding] = {}
    for finding in sorted((found for found in findings if ONCE in found.message), key=lambda f: f.span):
        first.setdefault((chunk_at(finding.span.start), finding.message), finding)
    return [*(found for found in findings if ONCE not in found.message), *first.values()]

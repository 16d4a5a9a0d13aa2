"""Violations: what a check finds wrong, before that has a place in the file."""

from collections.abc import Iterable, Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding, Related
from irlens.ir.names import undefined_name
from irlens.llzk.attributes import spell_symbol
from irlens.syntax.text import Span


class Violation(NamedTuple):
    code: str
    message: str
    path: tuple[str, ...] = ()
    """A path in the op's text, up to the part that is at fault."""
    candidates: Iterable[str] = ()
    """The names that this part could have had."""
    cause: str = ""
    """For a mistake that shows at many ops; see `Finding.cause`."""

    def finding(self, op_name: Span, part: Span | None, is_on_same_line: bool = True) -> Finding:
        """Like `llzk-opt`, it stays on the line of the op's name."""
        if part is None:
            return Finding(self.code, op_name, self.message, cause=self.cause)
        found = undefined_name(
            part, spell_symbol(self.path[-1]), map(spell_symbol, self.candidates), self.message
        )
        found = found._replace(code=self.code, cause=self.cause)
        return (
            found if is_on_same_line else found._replace(span=op_name, related=(Related(part, "named here"),))
        )


Violations = Iterator[Violation]
"""Only the first is asked for, so a check may take it that those before it have passed."""


def invalid(message: str, path: tuple[str, ...] = ()) -> Violation:
    return Violation("invalid-op", message, path)


def mismatch(message: str, path: tuple[str, ...] = ()) -> Violation:
    return Violation("type-mismatch", message, path)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"

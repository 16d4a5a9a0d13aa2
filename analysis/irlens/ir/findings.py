"""What irlens has to say about a place in a file."""

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Edit, Span


class Related(NamedTuple):
    span: Span
    message: str
    is_source: bool = False
    """An error there would explain this finding."""


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    is_safe: bool = False
    """It keeps the program's meaning and hides no fault, so `--fix` may apply it unasked."""


class Finding(NamedTuple):
    """`code` names the rule, which gives the severity. Messages are plain text on one line."""

    code: str
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()
    is_hint: bool = False
    """It is less sure than its rule's other findings, and only a hint whatever their severity."""
    cause: str = ""
    """What is at fault, where that lies outside the function. Findings with one cause are reported once."""

    def shifted(self, distance: int) -> "Finding":
        return self._replace(
            span=self.span.shifted(distance),
            related=tuple(note._replace(span=note.span.shifted(distance)) for note in self.related),
            fixes=tuple(
                fix._replace(edits=tuple(e.shifted(distance) for e in fix.edits)) for fix in self.fixes
            ),
        )

    @property
    def is_invalidity(self) -> bool:
        """The text is not valid IR, or could not be read as such."""
        return self.code in _INVALIDITIES


_INVALIDITIES = frozenset(
    {
        "syntax-error",
        "undefined-name",
        "redefined-name",
        "type-mismatch",
        "invalid-op",
        "old-syntax",
        "input-limit",
        "internal-error",
    }
)


def internal_error(span: Span, work: str, error: Exception) -> Finding:
    return Finding("internal-error", span, f"irlens failed while {work}: {type(error).__name__}: {error}")

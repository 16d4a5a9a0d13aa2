"""How a check reports a broken rule, and how that becomes a diagnostic at a token."""

from collections.abc import Callable, Sequence
from typing import ParamSpec

from irlens.llvm.parser.lexer import ParseDiagnostic

P = ParamSpec("P")


class ViolationError(Exception):
    """`word` is the token to point at, if the checked text has it."""

    def __init__(self, message: str, word: str = "", code: str = "invalid-op") -> None:
        self.message = message
        self.word = word
        self.code = code


def require(holds: object, message: str, word: str = "") -> None:
    if not holds:
        raise ViolationError(message, word)


def violation_of(check: Callable[P, object], *arguments: P.args, **named: P.kwargs) -> ViolationError | None:
    try:
        check(*arguments, **named)
    except ViolationError as violation:
        return violation.with_traceback(None)
    return None


def placed(
    violation: ViolationError | None, tokens: Sequence[str], first: int, last: int
) -> list[ParseDiagnostic]:
    """At its word if that is among the tokens from `first` to `last`, or else on all of them."""
    if violation is None:
        return []
    if violation.word and violation.word in tokens[first : last + 1]:
        first = last = tokens.index(violation.word, first)
    return [ParseDiagnostic(violation.code, violation.message, first, last)]

"""The registry of lint rules."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.plugins import discover
from irlens.workspace.document import Document


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


class Rule(NamedTuple):
    """A module's `RULE`. Without a check, its findings come from lowering."""

    code: str
    severity: Severity
    explanation: str | None
    """The module's docstring: a one-line summary, then Markdown with a fenced example that the tests lint."""
    check_function: Callable[[Function, Document], Iterable[Finding]] | None = None
    """Gives offsets from the function's start. Cached with the function, so it learns of other functions
    through `call_graph` alone, and its messages name no lines."""
    check_document: Callable[[Document], Iterable[Finding]] | None = None
    """For what needs more than one function. Gives offsets in the file, and runs on every change."""
    is_default: bool = True

    @property
    def summary(self) -> str:
        return (self.explanation or self.code).partition("\n")[0]

    @property
    def standing(self) -> str:
        return self.severity if self.is_default else f"{self.severity}, off unless selected"


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.code: rule for rule in discover("irlens.rules", "RULE", Rule)}

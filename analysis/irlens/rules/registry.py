"""The registry of lint rules."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.plugins import discover, module_names
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES

_PACKAGE = "irlens.rules"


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


def _for_language(language: str, rule: Rule) -> Rule:
    def guarded(check: Callable[..., Iterable[Finding]]) -> Callable[..., Iterable[Finding]]:
        # Both kinds of check take the document last.
        return lambda *arguments: check(*arguments) if arguments[-1].language == language else ()

    return rule._replace(
        check_function=rule.check_function and guarded(rule.check_function),
        check_document=rule.check_document and guarded(rule.check_document),
    )


@cache
def all_rules() -> dict[str, Rule]:
    """By code. Those in a folder named for a language see only documents of that language."""
    rules = discover(_PACKAGE, "RULE", Rule)
    for language in set(LANGUAGES).intersection(module_names(_PACKAGE)):
        rules += (_for_language(language, rule) for rule in discover(f"{_PACKAGE}.{language}", "RULE", Rule))
    return {rule.code: rule for rule in sorted(rules, key=lambda rule: rule.code)}

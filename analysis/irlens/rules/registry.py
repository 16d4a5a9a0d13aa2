"""The registry of lint rules."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.plugins import module_names, offered_by
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES

_PACKAGE = "irlens.rules"
_FRONT_END = "front_end"


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


class Rule(NamedTuple):
    """A module's `RULE`. Without a check, its findings come from lowering, and it is in `front_end/`."""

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
def _modules() -> dict[str, tuple[str, str]]:
    """By the code that each is named after: its folder, and its import path. None is imported."""
    folders = [name for name in module_names(_PACKAGE) if name in (_FRONT_END, *LANGUAGES)]
    packages = {"": _PACKAGE} | {folder: f"{_PACKAGE}.{folder}" for folder in folders}
    return {
        name.replace("_", "-"): (folder, f"{package}.{name}")
        for folder, package in packages.items()
        for name in module_names(package)
        if name not in folders
    }


@cache
def rule_named(code: str) -> Rule | None:
    return offered_by(_modules()[code][1], "RULE", Rule) if code in _modules() else None


@cache
def all_rules() -> dict[str, Rule]:
    return {code: rule for code in sorted(_modules()) if (rule := rule_named(code))}


def rules_with_checks(language: str) -> list[Rule]:
    """Those for every language, and those in the folder of this one."""
    codes = sorted(code for code, (folder, _) in _modules().items() if folder in ("", language))
    return [rule for code in codes if (rule := rule_named(code))]

"""What a rule is, and where rules are found."""

import pkgutil
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from irlens.ir.core import Function
from irlens.ir.findings import Finding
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
    """Gives offsets from the function's start. Cached with the function, so it reads only the settings of
    the document, and its messages name no lines."""
    check_document: Callable[[Document], Iterable[Finding]] | None = None
    """For what needs more than one function. Gives offsets in the file, and runs on every change."""
    is_default: bool = True


@cache
def all_rules() -> dict[str, Rule]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    found = (getattr(import_module(f"{__package__}.{module.name}"), "RULE", None) for module in modules)
    return {rule.code: rule for rule in found if rule}

"""Rule selection: which rules the settings turn on, and at what severity."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from irlens.ir.names import did_you_mean
from irlens.rules.registry import Rule, Severity, all_rules, rule_named, rules_with_checks
from irlens.workspace.settings import Settings
from irlens.workspace.settings_file import SettingsError
from irlens.workspace.workspace import Workspace

ALL = "all"
# These mean that the selected rules could not run, so only `ignore` turns them off.
_ALWAYS_SELECTED = frozenset({"syntax-error", "input-limit", "internal-error"})


@lru_cache(maxsize=32)
def enabled_rules(settings: Settings, language: str) -> list[Rule]:
    """Those that have a check to run."""
    return [rule for rule in rules_with_checks(language) if is_enabled(rule.code, settings)]


@lru_cache(maxsize=256)
def is_enabled(code: str, settings: Settings) -> bool:
    rule = rule_named(code)
    if rule is None or (settings.select is None and rule.is_default):
        chosen = {code}
    else:
        chosen = {*_ALWAYS_SELECTED, *(settings.select or ()), *settings.extend_select}
    return not chosen.isdisjoint((code, ALL)) and settings.ignore.isdisjoint((code, ALL))


def severity_of(code: str, settings: Settings, is_hint: bool = False) -> Severity:
    if is_hint:
        return Severity.HINT
    rule = rule_named(code)
    return Severity(dict(settings.severities).get(code, rule.severity if rule else Severity.ERROR))


def unknown_code(codes: Iterable[str]) -> str | None:
    """A complaint about the first of `codes` that names no rule."""
    for code in sorted(code for code in codes if not rule_named(code)):
        hint = did_you_mean(code, all_rules()) or "; `irlens explain` lists them"
        return f"there is no rule `{code}`{hint}"
    return None


def settings_error(workspace: Workspace, path: Path) -> SettingsError | None:
    """What is wrong with the settings of the file at `path`."""
    settings = workspace.stored_settings(path)
    if isinstance(settings, SettingsError):
        return settings
    if settings.file is None:
        return None
    codes_by_key = {
        "select": (settings.select or frozenset()) - {ALL},
        "extend-select": settings.extend_select - {ALL},
        "ignore": settings.ignore - {ALL},
        "severities": frozenset(code for code, _ in settings.severities),
    }
    for key, codes in codes_by_key.items():
        if complaint := unknown_code(codes):
            return SettingsError(settings.file, f"`{key}`: {complaint}")
    return None

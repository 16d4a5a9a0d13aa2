"""Reading settings from `irlens.toml`, or from `[tool.irlens]` in `pyproject.toml`."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from irlens.ir.names import did_you_mean
from irlens.syntax.encoding import decode, readable
from irlens.syntax.patterns import lazy_pattern
from irlens.workspace.settings import Budgets, Settings

SETTINGS_FILES = ("irlens.toml", "pyproject.toml")

# Most projects name irlens only as a dependency, and reading TOML would be a tenth of a small check.
_MAY_HAVE_OUR_TABLE = lazy_pattern(rb"tool\W*(irlens|[]=])")
_KEYS = (
    "select",
    "extend-select",
    "ignore",
    "severities",
    "exclude",
    "include-folders",
    "budgets",
    "baseline",
)
_SEVERITIES = ("error", "warning", "hint")


class SettingsError(Exception):
    def __init__(self, path: Path, message: str) -> None:
        super().__init__(f"{path}: {message}")
        self.path = path


def settings_in(folder: Path) -> Settings | None:
    """None if the folder has no settings of its own. Raises `SettingsError`."""
    for name in SETTINGS_FILES:
        table = _table_in(folder / name)
        if table is not None:
            try:
                return _settings(table, folder / name)
            except ValueError as error:
                raise SettingsError(folder / name, str(error)) from error
    return None


def _table_in(path: Path) -> object:
    is_shared = path.name == "pyproject.toml"
    try:
        stored = path.read_bytes()
    except OSError as error:
        if is_shared or not isinstance(error, PermissionError):
            return None
        raise SettingsError(path, "cannot be read: permission denied") from error
    letters = stored.replace(b"\0", b"")  # Enough of UTF-16 for this.
    if is_shared and not (b"irlens" in letters and _MAY_HAVE_OUR_TABLE.search(letters)):
        return None
    import tomllib

    lines = [readable(line.decode()) for line in decode(stored)[0].splitlines()]
    try:
        table = tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        # As `repr` shows it, a no-break space can be told from a space.
        place = re.search(r"at line (\d+)", str(error))
        quoted = f": {lines[int(place[1]) - 1][:80]!r}" if place else ""
        raise SettingsError(path, f"is not valid TOML: {error}{quoted}") from error
    # The table moved unchanged from a pyproject.toml to an irlens.toml is understood too.
    if is_shared or list(table) == ["tool"]:
        tools = table.get("tool")
        return tools.get("irlens") if isinstance(tools, dict) else None
    return table


def _settings(value: object, path: Path) -> Settings:
    table = _table(value, "tool.irlens")
    _refuse_others(table, _KEYS, "")
    folders = (Path(name.replace("\\", "/")) for name in _strings(table, "include-folders"))
    return Settings(
        include_folders=tuple(path.parent / folder for folder in folders),
        select=frozenset(_strings(table, "select")) if "select" in table else None,
        ignore=frozenset(_strings(table, "ignore")),
        extend_select=frozenset(_strings(table, "extend-select")),
        severities=_severities(_table(table.get("severities", {}), "severities")),
        exclude=_strings(table, "exclude"),
        budgets=_budgets(_table(table.get("budgets", {}), "budgets")),
        file=path,
        baseline=path.parent / _file_name(table, "baseline") if "baseline" in table else None,
    )


def _table(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"`{key}` must be a table, not {value!r}")
    return value


def _refuse_others(table: dict[str, Any], keys: Collection[str], prefix: str) -> None:
    for key in table:
        if key not in keys:
            hint = did_you_mean(key, keys) or f"; the keys are {', '.join(keys)}"
            raise ValueError(f"`{prefix}{key}` is not a setting{hint}")


def _file_name(table: dict[str, Any], key: str) -> str:
    name = table[key]
    if not isinstance(name, str) or not name or "\0" in name:
        raise ValueError(f"`{key}` must be a file's name, not {name!r}")
    return name.replace("\\", "/")


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        example = f', as in {key} = ["{value}"]' if isinstance(value, str) else f", not {value!r}"
        raise ValueError(f"`{key}` must be a list of strings{example}")
    return tuple(item.strip() for item in value)


def _severities(table: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    for code, severity in table.items():
        if severity not in _SEVERITIES:
            near = did_you_mean(str(severity), _SEVERITIES)
            raise ValueError(f"`severities.{code}` must be error, warning or hint, not {severity!r}{near}")
    return tuple(sorted(table.items()))


def _budgets(table: dict[str, Any]) -> Budgets:
    _refuse_others(table, [field.replace("_", "-") for field in Budgets._fields], "budgets.")
    for key, amount in table.items():
        if type(amount) is not int or amount <= 0:
            raise ValueError(f"`budgets.{key}` must be a positive whole number, not {amount!r}")
    return Budgets(**{key.replace("-", "_"): amount for key, amount in table.items()})

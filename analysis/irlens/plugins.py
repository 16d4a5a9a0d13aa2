"""Finding what the modules of a package offer, so that adding a feature is adding a file."""

from importlib import import_module
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def module_names(package: str) -> list[str]:
    """Its public modules and packages, none of which is imported."""
    # `pkgutil` would do, but its import of `inspect` is a tenth of the time that a small check may take.
    entries = (
        path for path in Path(import_module(package).__path__[0]).iterdir() if path.name[0] not in "_."
    )
    return sorted(path.stem for path in entries if path.suffix == ".py" or (path / "__init__.py").exists())


def offered_by(module: str, attribute: str, kind: type[T]) -> T | None:
    found = getattr(import_module(module), attribute, None)
    return found if isinstance(found, kind) else None


def discover(package: str, attribute: str, kind: type[T]) -> list[T]:
    """The `attribute` of each module of `package` that has one, by module name."""
    found = (offered_by(f"{package}.{name}", attribute, kind) for name in module_names(package))
    return [plugin for plugin in found if plugin is not None]

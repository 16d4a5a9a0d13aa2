"""Finding what the modules of a package offer, so that adding a feature is adding a file."""

import pkgutil
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


def discover(package: str, attribute: str, kind: type[T]) -> list[T]:
    """The `attribute` of each module of `package` that has one, by module name."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    found = (getattr(import_module(f"{package}.{module.name}"), attribute, None) for module in modules)
    return [plugin for plugin in found if isinstance(plugin, kind)]

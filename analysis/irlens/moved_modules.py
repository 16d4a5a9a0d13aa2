"""Import paths that a release documented, and that now lead to a module with another name."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "irlens.scev.reading": "irlens.scev.parser",
    "irlens.scev.words": "irlens.scev.pretty",
}


class MovedModules:
    """A finder and loader for `sys.meta_path`. The old path gives the very module that the new one does."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MOVED[module.__name__])

"""Analyses and rewrites for LLZK and LLVM IR. docs/python-api.md shows how to use them.

Each name is imported when it is first used, so that the command line pays only for what it needs.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from irlens.moved_modules import MovedModules
from irlens.version import __version__ as __version__

sys.meta_path.append(MovedModules())

if TYPE_CHECKING:
    from irlens.api import load as load
    from irlens.api import parse as parse
    from irlens.api import run_pass as run_pass
    from irlens.ir.findings import Finding as Finding
    from irlens.llzk.interpreter import run as run
    from irlens.passes.registry import DeclinedError as DeclinedError
    from irlens.poly import scop_of as scop_of
    from irlens.poly import scops as scops
    from irlens.rules.check import check as check
    from irlens.scev import scalar_evolution as scalar_evolution
    from irlens.syntax.text import Edit as Edit
    from irlens.workspace.document import Document as Document
    from irlens.workspace.workspace import Workspace as Workspace
else:
    _MODULES = {
        "DeclinedError": "passes.registry",
        "Document": "workspace.document",
        "Edit": "syntax.text",
        "Finding": "ir.findings",
        "Workspace": "workspace.workspace",
        "check": "rules.check",
        "load": "api",
        "parse": "api",
        "run": "llzk.interpreter",
        "run_pass": "api",
        "scalar_evolution": "scev",
        "scop_of": "poly",
        "scops": "poly",
    }
    __all__ = list(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'irlens' has no attribute {name!r}")
        return getattr(import_module(f"irlens.{_MODULES[name]}"), name)

"""Analyses and rewrites for LLZK and LLVM IR."""

import sys

from irlens.moved_modules import MovedModules

__version__ = "0.1.0"

sys.meta_path.append(MovedModules())

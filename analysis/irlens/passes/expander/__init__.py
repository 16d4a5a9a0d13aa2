"""SCEV expansion: turns scalar evolutions back into IR, in either language."""

from irlens.passes.builder import ExpansionError
from irlens.passes.expander.expander import Expander

__all__ = ["Expander", "ExpansionError"]

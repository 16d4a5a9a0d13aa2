"""The compiled tree-sitter grammars."""

from functools import cache
from importlib import import_module

from tree_sitter import Language


@cache
def grammar(name: str) -> Language:
    """The grammar in `grammars/<name>`."""
    return Language(import_module(f"{__name__}._{name}").language())

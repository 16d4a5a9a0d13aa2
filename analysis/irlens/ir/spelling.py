"""Spelling: how a language writes names and labels, for navigation and for the rewriter."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from irlens.ir.core import Block, Function, Type, Value
from irlens.ir.form import Form
from irlens.syntax.text import Edit, Span


class Spelling(ABC):
    """Belongs to one version of one module, since types and aliases are part of how ops are written."""

    comment_prefix: str
    annotation: str
    """A pattern for the start of what trails an op and says nothing of its meaning, such as a location."""

    @abstractmethod
    def split(self, text: str) -> list[str]:
        """An op's own text as literal, hole, literal, ..., literal. `%?` (and `^?`) are holes too."""

    @abstractmethod
    def read_form(self, text: str, block: Block) -> Form:
        """The form of an op that a pass is about to put in `block`. Raises `ValueError` if it is broken."""

    @abstractmethod
    def value_name(self, hint: str, attempt: int) -> str:
        """A legal name made from any text, or from another name. Each attempt, from 0, gives another."""

    @abstractmethod
    def block_name(self, hint: str, attempt: int) -> str: ...

    @abstractmethod
    def label(self, block: Block, op_indent: str) -> tuple[str, str]:
        """The indent and text of the label of a block whose ops have `op_indent`; no text if it has none."""

    @abstractmethod
    def label_names(self, block: Block) -> Iterable[tuple[Span, Value | Block]]:
        """Where in the file a block's label defines the block's name and its arguments."""

    def type_text(self, type: Type, block: Block) -> str:
        """A type as new ops in `block` should write it."""
        return str(type)

    def renumbering(self, function: Function) -> Mapping[Value | Block, str]:
        """The names that must change for a rewritten function to be valid."""
        return {}

    def follow_up(self, function: Function, old_names: Mapping[Value | Block, str]) -> Iterable[Edit]:
        """Further edits to the file that a rewritten function calls for, such as to generated comments."""
        return ()

    def respelled(self, text: str) -> str:
        """An op's text with what `follow_up` changes, for an op that is printed anew and so takes no edit."""
        return text

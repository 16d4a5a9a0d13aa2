"""Locations and document links: spans in files."""

from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span


class Location(NamedTuple):
    path: Path
    span: Span


class Link(NamedTuple):
    span: Span
    target: Path

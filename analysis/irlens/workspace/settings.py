"""What a user can set."""

from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    include_folders: tuple[Path, ...] = ()
    select: frozenset[str] | None = None
    """The rules to run. None means those that are on by default."""
    ignore: frozenset[str] = frozenset()

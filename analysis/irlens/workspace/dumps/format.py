"""The interface to a compiler's way of printing pass dumps. Each language has a `dump_format.FORMAT`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span

MODULE_UNIT = "[module]"


class Banner(NamedTuple):
    span: Span
    pass_name: str
    unit: str = ""
    """What the pass ran on, if the banner says."""
    function: str = ""
    """The function that holds the unit, if that is a loop."""
    is_before: bool = False
    is_listed: bool = True
    """Not if it only says that nothing is printed."""


class Scope(Enum):
    """What a section holds."""

    MODULE = auto()
    FUNCTIONS = auto()
    LOOP = auto()
    """Some blocks of a function."""
    MACHINE_CODE = auto()
    """Functions that can be compared, but are not IR."""
    REMARK = auto()
    """The compiler's own word that something changed: a diff, or that the unit is gone."""
    NOTHING = auto()


class Body(NamedTuple):
    """The IR behind a banner, without whatever else the compiler printed."""

    scope: Scope
    span: Span
    functions: Mapping[str, Span] = {}
    is_cut_off: bool = False
    is_checkable: bool = False
    """Enough is there to tell an error from an omission."""
    module_id: bytes = b""
    """Tells apart the modules of a log that holds several compilations."""


class DumpFormat(ABC):
    """In the `data` that it is given, each line ends in LF."""

    @abstractmethod
    def banners(self, data: bytes) -> Iterator[Banner]: ...

    @abstractmethod
    def body(self, data: bytes, banner: Banner, end: int) -> Body: ...

    @abstractmethod
    def comparable(self, data: bytes, body: Body, span: Span) -> bytes:
        """Part of `body`, line for line, without what is printed otherwise in a section of another scope."""

    @abstractmethod
    def declarations(self, data: bytes, body: Body) -> set[bytes]:
        """The lines of a module, outside its functions, that no function pass changes."""

    def blocks(self, text: bytes) -> dict[bytes, bytes]:
        """Of the `comparable` text of a function or loop, by label. A function's header counts as one."""
        return {b"": text}

    def context(self, data: bytes, module: Body, body: Body) -> list[Span]:
        """The lines of an earlier module that say what the names in `body` are, in order."""
        return []

    def around_loop(self, function: str) -> tuple[bytes, bytes]:
        """A line to put before the blocks of a loop and one to put after them, which make them a function."""
        return b"", b""


def matching_lines(data: bytes, pattern: re.Pattern[bytes], needle: bytes) -> Iterator[re.Match[bytes]]:
    """Only lines with `needle` are tried, since `find` is ten times as quick as a search for the pattern."""
    end = 0
    while end >= 0 and (found := data.find(needle, end)) >= 0:
        if match := pattern.match(data, data.rfind(b"\n", end, found) + 1):
            yield match
        end = data.find(b"\n", found)


def trimmed(text: bytes) -> bytes:
    """Without spaces at the ends of lines."""
    return b"\n".join(map(bytes.rstrip, text.split(b"\n"))) if b" \n" in text else text.rstrip()

"""Where pod types list their records."""

import re
from itertools import pairwise
from typing import NamedTuple

from irlens.ide.llzk.definitions import SYMBOL, name_in
from irlens.llzk.parser.holes import STRING
from irlens.syntax.text import Span

_MARKS = re.compile(
    rf"(?P<record>{SYMBOL})\s*:(?!:)|@?{STRING}|//[^\r\n]*|(?P<open>[\[({{])|(?P<close>[\])}}])".encode()
)


class Listing(NamedTuple):
    span: Span
    """Of one record with its type."""
    names: tuple[str, ...]
    """Of all the records in that pod type."""


def listings(data: bytes, statement: Span) -> dict[int, Listing]:
    """Each `@name: type` directly inside square brackets, by its offset."""
    found: dict[int, Listing] = {}
    brackets: list[tuple[bytes, list[re.Match[bytes]]]] = []
    for mark in _MARKS.finditer(data, *statement):
        if mark["open"]:
            brackets.append((mark["open"], []))
        elif mark["record"] and brackets and brackets[-1][0] == b"[":
            brackets[-1][1].append(mark)
        elif mark["close"] and brackets:
            records = brackets.pop()[1]
            names = tuple(name_in(record["record"].decode()) for record in records)
            for record, after in pairwise([*records, mark]):
                text = data[record.start() : after.start()].rstrip(b", \t\r\n")
                found[record.start()] = Listing(Span(record.start(), record.start() + len(text)), names)
    return found

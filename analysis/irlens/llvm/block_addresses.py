"""`blockaddress(@f, %block)`, the one place where a local name is used from outside its function."""

from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.parser.lexer import COMMENT, NAME, canonical
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.text import Span

_BLOCK_ADDRESS = lazy_pattern(
    rf'"[^"\r\n]*"|{COMMENT}|\bblockaddress\s*\(\s*(@{NAME})\s*,\s*(%{NAME})'.encode()
)


class BlockAddress(NamedTuple):
    function: str
    block: str
    span: Span
    """Of the block's name."""


def block_addresses(data: bytes) -> Iterator[BlockAddress]:
    if b"blockaddress" in data:
        for match in _BLOCK_ADDRESS.finditer(data):
            if match[1]:
                names = canonical(match[1].decode()), canonical(match[2].decode())
                yield BlockAddress(*names, Span(*match.span(2)))

"""Reading a file in whatever encoding it was saved, and writing it back in the same one."""

import codecs
from typing import NamedTuple


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""

    def encode(self, data: bytes) -> bytes:
        """The bytes to store for UTF-8 `data`."""
        return self.mark + (data if self.codec == "utf-8" else data.decode().encode(self.codec))


# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKED = (
    Encoding("utf-32-le", codecs.BOM_UTF32_LE),
    Encoding("utf-32-be", codecs.BOM_UTF32_BE),
    Encoding("utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("utf-16-be", codecs.BOM_UTF16_BE),
    Encoding("utf-8", codecs.BOM_UTF8),
)


def decode(stored: bytes) -> tuple[bytes, Encoding]:
    """A file's text as UTF-8, and the encoding that gives back exactly the stored bytes."""
    encoding = next((e for e in _MARKED if stored.startswith(e.mark)), None) or _unmarked(stored)
    body = stored[len(encoding.mark) :]
    if encoding.codec == "utf-8" and body.isascii():
        return body, encoding
    try:
        return body.decode(encoding.codec).encode(), encoding
    except UnicodeDecodeError:
        # Latin-1 maps every byte, so nothing is lost even if the guess is wrong.
        return body.decode("latin-1").encode(), Encoding("latin-1", encoding.mark)


def _unmarked(stored: bytes) -> Encoding:
    """IR is nearly all ASCII, so UTF-16 without a mark shows as a zero in every other byte."""
    even, odd = stored[0:32:2], stored[1:32:2]
    if odd and all(even) and not any(odd):
        return Encoding("utf-16-le")
    if odd and all(odd) and not any(even):
        return Encoding("utf-16-be")
    return Encoding()

"""Decoding a file, and encoding it again to the very bytes that it had.

IR is bytes: a string may hold some that are not UTF-8. The parsers, the editors and the output formats all
need valid UTF-8, so each such byte is carried as a private-use character, its *escape*, as `surrogateescape`
would carry it in a surrogate. `raw_bytes` gives the bytes back.
"""

import re

from irlens.adt.named_tuple import NamedTuple

# Like the U+FFFD that an editor shows for the byte, these are one unit of UTF-16 wide.
_ESCAPE_BASE = 0xEF00
# A character that looks like an escape is escaped too, byte by byte, so that nothing is ambiguous.
_NEEDS_ESCAPE = "[\udc80-\udcff\uef80-\uefff]+"
_AS_SURROGATES = {_ESCAPE_BASE + byte: 0xDC00 + byte for byte in range(128, 256)}
_AS_LATIN_1 = {base + byte: byte for base in (_ESCAPE_BASE, 0xDC00) for byte in range(128, 256)}


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""

    def encode(self, data: bytes) -> bytes:
        """The bytes to store for a document's `data`."""
        raw = raw_bytes(data.decode())
        return self.mark + (raw if self.codec == "utf-8" else raw.decode().encode(self.codec))


def decode(stored: bytes) -> tuple[bytes, Encoding]:
    """A file's text as UTF-8, and the encoding that gives back exactly the stored bytes."""
    if stored.isascii() and b"\0" not in stored[:2]:
        return stored, Encoding()
    from json import detect_encoding

    codec = detect_encoding(stored).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):  # These two would write in the machine's byte order.
        codec += "-le" if stored[0] == 0xFF else "-be"
    mark = "\ufeff".encode(codec)
    mark *= stored.startswith(mark)
    try:
        text = stored[len(mark) :].decode(codec, "surrogateescape" if codec == "utf-8" else "strict")
    except UnicodeDecodeError:  # It only began like UTF-16 or UTF-32, as binary files do.
        codec, mark, text = "utf-8", b"", stored.decode(errors="surrogateescape")
    return re.sub(_NEEDS_ESCAPE, _escaped, text).encode(), Encoding(codec, mark)


def _escaped(run: re.Match[str]) -> str:
    return "".join(chr(_ESCAPE_BASE + byte) for byte in run[0].encode(errors="surrogateescape"))


def raw_bytes(text: str) -> bytes:
    """The bytes that LLVM or MLIR would read for a piece of a document."""
    data = text.encode()
    return text.translate(_AS_SURROGATES).encode(errors="surrogateescape") if b"\xee" in data else data


def readable(text: str) -> str:
    """A piece of a document as it is shown to people: a byte that is not UTF-8 is drawn as in Latin-1."""
    return text if text.isascii() else text.translate(_AS_LATIN_1)

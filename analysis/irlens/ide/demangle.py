"""Demangling of C++ and Rust symbol names."""

import re
from collections import Counter
from math import prod

# The demangler recurses, and repeats what a back-reference stands for, so it has to be given a bounded name.
_MAX_NAME_LENGTH = 2000
_MAX_EXPANDED = 10**8
_BACK_REFERENCES = {
    "_Z": re.compile(r"S[0-9A-Z]{0,2}_|T[0-9]*_|Dp"),
    "_R": re.compile(r"B[0-9a-zA-Z]{0,3}_"),
    "?": re.compile(r"[0-9]"),
}
_RUST_HASH = re.compile(r"::h[0-9a-f]{16}(?= |$)")
_RUST_ESCAPE = re.compile(r"(?:(?:^|(?<=::))_)?\$(SP|BP|RF|LT|GT|LP|RP|C|u[2-7][0-9a-f])\$")
_RUST_CHARACTERS = dict(zip(("SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"), "@*&<>(),", strict=True))


def demangled(name: str) -> str | None:
    """None if `name`, which has no sigil, is not mangled."""
    name = name.removeprefix("\\01")
    references = _BACK_REFERENCES.get(name[:2]) or _BACK_REFERENCES.get(name[:1])
    if references is None or len(name) > _MAX_NAME_LENGTH:
        return None
    if len(name) * prod(1 + uses for uses in Counter(references.findall(name)).values()) > _MAX_EXPANDED:
        return None
    from pycxxfilt import demangle

    try:
        text = demangle(name)
    except ValueError:
        return None
    return _unescaped_rust(text) if text and _RUST_HASH.search(text) else text


def _unescaped_rust(text: str) -> str:
    """rustc's older scheme is C++'s, with escapes for punctuation and a hash at the end."""
    path = _RUST_HASH.sub("", text).replace("..", "::")
    return _RUST_ESCAPE.sub(lambda m: _RUST_CHARACTERS.get(m[1]) or chr(int(m[1][1:], 16)), path)

"""Writing to the standard streams."""

import os
import re
import sys
from contextlib import suppress
from typing import TextIO

from irlens.syntax.encoding import readable
from irlens_server.cli.errors import file_error

# Controls and changes of direction in a user's file could redraw the terminal or disguise a line.
_UNPRINTABLE = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    """`text` on one line, with as many characters."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, "\ufffd", readable(text))


def emit(output: str | bytes) -> None:
    """Writes to stdout: text as UTF-8 whatever the locale, and no line end is translated."""
    rest = memoryview(output.encode(errors="replace") if isinstance(output, str) else output)
    try:
        while rest:  # Unbuffered, the stream may take only a part, and says why at the next attempt.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", "the output", error) from error


def tell(line: str) -> None:
    with suppress(OSError):  # There is nowhere left to complain, and the exit status still tells.
        print(printable(line), file=sys.stderr)


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class Progress:
    """A count of finished files, on a terminal only, that is wiped when the work ends."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._is_shown = total > 1 and sys.stderr.isatty()

    def __enter__(self) -> "Progress":
        self._show(self._line())
        return self

    def __exit__(self, *error: object) -> None:
        self._show(" " * len(self._line()) + "\r")

    def reach(self, done: int) -> None:
        self._done = done
        self._show(self._line())

    def _line(self) -> str:
        return f"Checking: {self._done}/{self._total} files"

    def _show(self, line: str) -> None:
        if self._is_shown:
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

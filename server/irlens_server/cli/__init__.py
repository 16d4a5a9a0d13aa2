"""The `irlens` command."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

# The front ends stop at a few hundred levels of nesting, and each level takes several frames.
_RECURSION_LIMIT = 20_000


def main() -> NoReturn:
    # What a command builds stays in use until it ends, so collecting or freeing it is time lost.
    gc.disable()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    from irlens.watchdog import WATCHDOG

    _replace_closed_streams()
    WATCHDOG.is_on = sys.argv[1:2] != ["serve"]
    os._exit(WATCHDOG.supervised(_run_and_flush))


def _run_and_flush() -> int:
    from irlens_server.cli.dispatch import run

    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except (OSError, ValueError):
        status = status or 2
    with suppress(OSError, ValueError):
        sys.stderr.flush()
    return status


def _replace_closed_streams() -> None:
    """Python makes them None. Each stand-in is opened the wrong way round, so that using it is an OSError."""
    for name, access in (("stdin", os.O_WRONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_RDONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), "r" if name == "stdin" else "w"))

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
    from irlens_server.cli.dispatch import run

    status = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)

"""Tells whether the editor's process is still alive."""

import os


def is_alive(process: int | None) -> bool:
    # On Windows, signal 0 would interrupt the process. There the end of the input has to do.
    if process is None or process <= 0 or os.name != "posix":
        return True
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True

"""The exceptions that end a command with a message and an exit status."""


class CommandError(Exception):
    """Ends the command with one line on stderr and this exit status."""

    status: int


class InputError(CommandError):
    """The file was read, but the command cannot take it."""

    status = 1


class UsageError(CommandError):
    """A wrong call, a wrong setting, or a file that cannot be read or written."""

    status = 2


def file_error(verb: str, path: object, error: OSError) -> UsageError:
    return UsageError(f"cannot {verb} {path}: {(error.strerror or str(error)).lower()}")

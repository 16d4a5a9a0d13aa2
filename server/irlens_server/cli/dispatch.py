"""Command dispatch: parses the arguments, runs the command, and turns exceptions into exit statuses."""

import gc
import os
import sys
from collections.abc import Sequence

from irlens import __version__
from irlens_server.cli import commands
from irlens_server.cli.errors import CommandError
from irlens_server.cli.parser import Parser
from irlens_server.cli.terminal import tell

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def build_parser(words: Sequence[str] = ()) -> Parser:
    parser = Parser(prog="irlens", description="A language server and linter for LLZK and LLVM IR.")
    parser.add_argument("--version", action="version", version=f"irlens {__version__}")
    parser.add_modules(commands, "command", words)
    return parser


def run(words: Sequence[str]) -> int:
    try:
        return _run(words)
    except CommandError as error:
        tell(f"irlens: {error}")
        return error.status
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("IRLENS_TRACEBACK"):
            raise
        tell(f"irlens: internal-error: {type(error).__name__}: {error} (IRLENS_TRACEBACK=1 shows where)")
        return 1


def _run(words: Sequence[str]) -> int:
    parser = build_parser(words)
    if not words:
        parser.print_help(sys.stderr)
        return 2
    arguments = parser.parse_args(words)
    if getattr(arguments.command, "IS_LONG_LIVED", False):
        gc.enable()
    status: int = arguments.command.run(arguments)
    return status

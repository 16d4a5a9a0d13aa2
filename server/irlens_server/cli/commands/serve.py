"""Run the language server.

It speaks the Language Server Protocol on standard input and output, and logs to standard error.
"""

from argparse import ArgumentParser, Namespace

IS_LONG_LIVED = True


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="use standard input and output (the default)")
    parser.add_argument("--clientProcessId", metavar="PID", help="ignored; some editors pass it")


def run(arguments: Namespace) -> int:
    from irlens_server.lsp.main import serve

    return serve()

"""The topics: `irlens show NAME` is the module NAME here, imported only when it is called or listed.

A module has:

- a docstring, which is its `--help`; the first line is its entry in the list of topics;
- `FORMATS: tuple[str, ...]`, the choices for `--format`, the default first;
- `show(document: Document, functions: list[Function], arguments: Namespace) -> str`, which gives the output
  in `arguments.format` or raises one of `cli.errors`. `functions` are those with a body, or the one that
  `--function` names, and the file has no errors;
- or else `show_file(document: Document, arguments: Namespace) -> str`, if the file need not be one module;
- `add_arguments(parser: ArgumentParser) -> None`, if it has flags of its own.
"""

from argparse import ArgumentParser
from types import ModuleType

from irlens_server.cli.inputs import add_file_arguments, add_function_argument


def declare(parser: ArgumentParser, topic: ModuleType) -> None:
    add_file_arguments(parser)
    add_function_argument(parser)
    formats = topic.FORMATS
    parser.add_argument("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")
    if hasattr(topic, "add_arguments"):
        topic.add_arguments(parser)

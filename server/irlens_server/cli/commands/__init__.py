"""The commands: `irlens NAME` is the module NAME here, imported only when it is called or listed.

A module has:

- a docstring, which is its `--help`; the first line is its entry in the list of commands;
- `add_arguments(parser: ArgumentParser) -> None`;
- `run(arguments: Namespace) -> int`, which gives the exit status or raises one of `cli.errors`;
- `IS_LONG_LIVED = True` if it needs the cyclic garbage collector, which is otherwise off.

`cli.inputs` declares and reads the input file, and `cli.terminal` writes. The process ends as soon as `run`
returns: `atexit` handlers do not run, so a command stops its own child processes.
"""

from argparse import ArgumentParser
from types import ModuleType


def declare(parser: ArgumentParser, command: ModuleType) -> None:
    command.add_arguments(parser)

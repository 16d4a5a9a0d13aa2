"""Compute an LLZK circuit's witness, print its members as JSON, and evaluate its constraints."""

import json
import sys
from argparse import ArgumentParser, Namespace
from itertools import groupby
from pathlib import Path
from typing import Any

from irlens.llzk.interpreter import Options, RunError, StackEntry, call
from irlens.llzk.interpreter import run as run_main
from irlens.llzk.types import BUILTIN_FIELDS
from irlens.syntax.encoding import decode, readable
from irlens.workspace.source_lines import source_line_of_op
from irlens_server.cli import inputs
from irlens_server.cli.errors import InputError, UsageError, file_error
from irlens_server.cli.parser import positive_integer
from irlens_server.cli.terminal import emit, tell

_MAX_CALLS_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_file_arguments(parser)
    parser.add_argument(
        "--inputs",
        metavar="JSON",
        default="[]",
        help="a list of the arguments, or an object by name: a file, - for standard input, or JSON text",
    )
    parser.add_argument(
        "--function", metavar="NAME", help="run this function, and not the main struct's @compute"
    )
    parser.add_argument(
        "--members", choices=("public", "all"), default="public", help="which to print (default: public)"
    )
    parser.add_argument(
        "--constraints", action="store_true", help="also evaluate @constrain, and exit with 1 if it fails"
    )
    parser.add_argument(
        "--witness",
        metavar="JSON",
        help="with --constraints: members to use in place of the computed ones, as --members all prints",
    )
    inputs.add_aggregates_argument(parser)
    parser.add_argument(
        "--uninit",
        choices=("zero", "random", "fail"),
        default="zero",
        help="what an unwritten leaf holds; with fail, using one stops the run (default: zero)",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="for --uninit random (default: 0)")
    parser.add_argument("--field", choices=BUILTIN_FIELDS, help="the field of a plain !felt.type")
    parser.add_argument(
        "--max-steps",
        metavar="N",
        type=positive_integer,
        default=Options().most_steps,
        help="stop after this many ops (default: %(default)s)",
    )


def run(arguments: Namespace) -> int:
    if arguments.inputs == "-" and arguments.file == inputs.STDIN:
        raise UsageError("standard input cannot hold both the circuit and its inputs")
    if arguments.witness == "-" and (arguments.inputs == "-" or arguments.file == inputs.STDIN):
        raise UsageError("standard input cannot hold both the witness and another file")
    if arguments.witness is not None and (arguments.function or not arguments.constraints):
        raise UsageError("--witness needs --constraints, and cannot go with --function")
    given = _read_json("--inputs", arguments.inputs)
    witness = None if arguments.witness is None else _read_json("--witness", arguments.witness)
    if arguments.witness is not None and not isinstance(witness, dict):
        raise InputError("the witness must be an object, as --members all prints it")
    document = inputs.load_valid_document(arguments)
    field = BUILTIN_FIELDS.get(arguments.field)
    options = Options(arguments.aggregates, arguments.uninit, arguments.seed, field, arguments.max_steps)
    extent = {"all_members": arguments.members == "all", "constraints": arguments.constraints}
    try:
        if arguments.function:
            function = inputs.chosen_functions(document, arguments.function)[0]
            outputs: object = call(document, function, given, options, **extent)
        else:
            outputs = run_main(document, given, options, witness=witness, **extent)
    except RunError as error:
        tell(f"irlens: {_where(error.stack[0]) if error.stack else document.path}: {error}")
        _show_stack(error)
        return InputError.status
    emit(json.dumps(outputs, indent=2) + "\n")
    return 0


def _read_json(flag: str, argument: str) -> Any:
    is_inline = argument.lstrip().startswith(("[", "{")) and argument.rstrip().endswith(("]", "}"))
    name = flag if is_inline else inputs.input_path(argument)
    try:
        if is_inline:
            return json.loads(argument)
        stored = sys.stdin.buffer.read() if argument == "-" else Path(argument).read_bytes()
        return json.loads(readable(decode(stored)[0].decode()))
    except OSError as error:
        raise file_error("read", name, error) from error
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}:{error.colno}: this is not JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name}: input-limit: a number is too long, or lists are nested too deep"
        ) from error


def _show_stack(error: RunError) -> None:
    calls = [(place, len(list(repeats))) for place, repeats in groupby(error.stack)]
    for place, count in calls[:_MAX_CALLS_SHOWN]:
        repeated = f" ({count} times)" if count > 1 else ""
        tell(f"  in {place.function.symbol} at {_where(place)}{_source(place)}{repeated}")
        for loop, iteration in reversed(place.iterations):
            tell(f"    in iteration {iteration} of the loop at line {place.document.module.line(loop)}")
    if hidden := sum(count for _, count in calls[_MAX_CALLS_SHOWN:]):
        tell(f"  and {hidden} more")
    if error.creation:
        tell(f"  the value was created at {_where(error.creation)}{_source(error.creation)}")


def _source(place: StackEntry) -> str:
    source = source_line_of_op(place.document, place.op.span.start)
    return f", from {source._replace(path=inputs.from_here(source.path))}" if source else ""


def _where(place: StackEntry) -> str:
    return inputs.place(place.document, place.op.span.start)

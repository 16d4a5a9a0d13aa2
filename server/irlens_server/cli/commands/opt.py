"""Rewrite a file with passes, and print the result."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from irlens.ir.names import did_you_mean
from irlens.passes.edit_composition import Rounds
from irlens.passes.registry import DeclinedError, Options, Pass, all_passes, find_pass
from irlens.passes.runner import run_pass
from irlens.process_pool import available_cores
from irlens.syntax.text import Edit, Span, apply_edits
from irlens.workspace.document import Document
from irlens.workspace.sniffing import refusal
from irlens_server.cli import inputs
from irlens_server.cli.atomic_write import save, stored_form
from irlens_server.cli.errors import InputError, UsageError
from irlens_server.cli.parser import positive_integer
from irlens_server.cli.terminal import emit, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        "--passes",
        metavar="PASS[,PASS]",
        action="append",
        required=True,
        help="the passes, in order; `irlens explain` lists them",
    )
    inputs.add_file_arguments(parser)
    inputs.add_function_argument(parser)
    inputs.add_aggregates_argument(parser)
    parser.add_argument(
        "--tile-size",
        metavar="N",
        type=positive_integer,
        default=Options().tile_size,
        help="iterations in a tile of tile-loops (default: %(default)s)",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("-o", "--output", metavar="OUT", type=Path, help="write the result to this file")
    output.add_argument("--in-place", action="store_true", help="replace the file, and others that change")
    output.add_argument("--diff", action="store_true", help="print a unified diff")


def run(arguments: Namespace) -> int:
    passes = [_pass_named(name.strip()) for names in arguments.passes for name in names.split(",")]
    if arguments.in_place and arguments.file == inputs.STDIN:
        raise UsageError("--in-place needs a file, not standard input")
    original = inputs.load_named_document(arguments)
    # As a rule a function is verified by the process that rewrites it, but a block's address is checked
    # across functions, before any is changed.
    if not _has_sound_parts(original) or b"blockaddress" in original.source.data:
        complaint = inputs.first_error(original)
        if complaint and not _has_sound_parts(original):
            raise InputError(complaint)
    only = arguments.function and inputs.chosen_functions(original, arguments.function)[0].symbol
    options = Options(only, arguments.aggregates, arguments.tile_size, processes=available_cores())
    versions = {original.path: (original, original)}
    earlier = Rounds(original)
    for remaining, chosen in enumerate(passes, 1 - len(passes)):
        edits = _apply(chosen, options, original.path, versions, earlier)
        earlier.add(edits if remaining else ())
    changed = [(old, new) for old, new in versions.values() if old.source.data != new.source.data]
    if arguments.diff:
        from irlens_server.cli.diff import difference

        emit(b"".join(difference(old, new) for old, new in changed))
    elif arguments.in_place:
        save({new.path: stored_form(new) for _, new in changed})
    elif others := [str(old.path) for old, _ in changed if old is not original]:
        raise InputError(f"{', '.join(others)} must change too: use --in-place or --diff")
    elif arguments.output and arguments.output != Path("-"):
        save({arguments.output: stored_form(versions[original.path][1])})
    else:
        emit(stored_form(versions[original.path][1]))
    if complaint := inputs.first_error(original):
        raise InputError(complaint)
    return 0


def _has_sound_parts(document: Document) -> bool:
    """Whether the errors leave other functions to rewrite."""
    return not refusal(document) and not document.module.has_top_level_errors


def _pass_named(name: str) -> Pass:
    found = find_pass(name)
    if found is None or found.run is None:
        names = [known.name for known in all_passes() if known.run]
        hint = did_you_mean(name, names) or f"; the passes are {', '.join(names)}"
        raise UsageError(f"there is no pass `{name}`{hint}")
    return found


def _apply(
    chosen: Pass,
    options: Options,
    path: Path,
    versions: dict[Path, tuple[Document, Document]],
    earlier: Rounds,
) -> Sequence[Edit]:
    """Runs a pass on the file at `path`, and updates the first and latest version of each file touched.

    What it says is placed in the user's file, through the edits of the `earlier` passes.
    """
    original, document = versions[path]

    def place(span: Span) -> str:
        return inputs.place(original, earlier.original_span(span).start)

    def line(offset: int) -> int:
        return original.source.lines.line_of(earlier.original_span(Span(offset, offset)).start) + 1

    try:
        rewrite, result = run_pass(document, chosen, options._replace(original_line=line), may_spoil=True)
    except DeclinedError as error:
        raise InputError(
            f"{place(error.span) if error.span else path}: {error.code or chosen.name}: {error}"
        ) from error
    for note in rewrite.notes:
        tell(f"{place(note.span)}: note: {chosen.name}: {note.message}")
    versions[path] = original, result
    for other_path, edits in rewrite.other_files.items():
        old = document.workspace.load(other_path, document.language)
        new = document.workspace.open(other_path, apply_edits(old.source.data, edits).decode(), old.language)
        new.encoding = old.encoding
        versions[other_path] = versions.get(other_path, (old,))[0], new
    return rewrite.edits

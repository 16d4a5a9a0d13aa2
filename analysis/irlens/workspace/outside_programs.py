"""Outside programs: finding and running an installed `opt`, `llvm-dis` or `llzk-opt`.

Only the user chooses one, by a flag or the editor's user settings. A file and a project's settings choose
neither a program nor its arguments, so the IR goes in on standard input and no shell is involved.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding
from irlens.syntax.encoding import decode, raw_bytes, readable
from irlens.syntax.lines import LineIndex
from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES

Programs = Mapping[str, str]
"""The user's choices, by the standard name of the program that each stands for."""

_MAX_MESSAGE_LENGTH = 400
_PLACED_ERROR = re.compile(r"(?m)<stdin>:(\d{1,9}):(\d{1,9}): error: (.*)")


class ProgramError(Exception):
    """A program is missing, or gave no answer. The message is for the user."""


class Toolchain(NamedTuple):
    """A language's `toolchain.TOOLCHAIN`. Each list of arguments reads stdin and writes stdout."""

    binary_name: str
    advice: str
    """What to install."""
    disassembler: str
    disassembling: Sequence[str]
    optimizer: str
    optimizer_names: str
    """A pattern for the names of programs that take only this language."""
    verifying: Callable[[Sequence[Path]], list[str]]
    """Given the folders of included files, as `optimizing` is."""
    optimizing: Callable[[str, Sequence[Path]], list[str]]


def toolchain(language: str) -> Toolchain:
    found: Toolchain = import_module(f"irlens.{language}.toolchain").TOOLCHAIN
    return found


def find_programs(name: str) -> list[str]:
    """A path as it is; or else what `PATH` has of that name, then `NAME-22` and so on, newest first."""
    if Path(name).name != name:
        return [name] if shutil.which(name) else []
    # A relative entry of PATH would let the folder that is being checked supply the program.
    folders = [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]
    versions = {path.stem.removeprefix(f"{name}-") for f in folders for path in f.glob("*-[0-9]*")}
    names = [name, *(f"{name}-{n}" for n in sorted(filter(str.isdecimal, versions), key=int, reverse=True))]
    found = (next(filter(None, (shutil.which(f / each) for f in folders)), None) for each in names)
    # The plain name is often a link to an old version, and then takes that version's turn.
    distinct = {os.path.realpath(path): str(path) for path in reversed(list(found)) if path}
    return list(reversed(distinct.values()))


def _required(name: str, language: str, chosen: Programs) -> list[str]:
    named = chosen.get(name)
    if found := find_programs(named or name):
        return found
    is_standard = not named and name in (toolchain(language).disassembler, toolchain(language).optimizer)
    raise ProgramError(
        f"`{named or name}` is not installed" + f"; {toolchain(language).advice}" * is_standard
    )


def _run(program: str, arguments: Sequence[str], stdin: bytes, seconds: int) -> tuple[bytes, str | None]:
    """The output, and what the program said if it refused the input."""
    name = Path(program).name
    try:
        done = subprocess.run([program, *arguments], input=stdin, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        advice = "the setting `budgets.program-seconds` raises the limit"
        raise ProgramError(f"{name} was stopped after {seconds} s; {advice}") from error
    except (OSError, ValueError) as error:
        raise ProgramError(f"{name} could not be started: {error}") from error
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode == 0 or (
        done.returncode == 1 and said and "Unknown command line argument" not in said
    ):
        return done.stdout, said if done.returncode else None
    how = (
        f"was ended by signal {-done.returncode}"
        if done.returncode < 0
        else f"failed with status {done.returncode}"
    )
    raise ProgramError(f"{name} {how}" + f": {_first_line(said)}" * bool(said))


def _first_line(said: str) -> str:
    """Without the program's name for itself and for its input."""
    lines = said.splitlines() or [""]
    # The verifier says what is wrong first, and ends with "error: input module is broken!".
    line = next((line for line in lines if "error: " in line and "module is broken" not in line), lines[0])
    return re.sub(r"^(?:\S*(?:opt|dis)[-\d]*: )?(?:<stdin>[:\d]* )?(?:error: )?", "", line)[
        :_MAX_MESSAGE_LENGTH
    ]


def disassembled(stored: bytes, language: str, chosen: Programs, seconds: int) -> bytes:
    """An older program cannot read what a newer one wrote, so each that is installed gets its turn."""
    tools, refusals = toolchain(language), []
    try:
        for program in _required(tools.disassembler, language, chosen):
            text, refusal = _run(program, tools.disassembling, stored, seconds)
            if refusal is None and text.strip():
                return text
            refusals.append(
                f"{Path(program).name} cannot read it: {_first_line(refusal or 'it holds no module')}"
            )
    except ProgramError as error:
        refusals.append(str(error))
    raise ProgramError(f"this file is {tools.binary_name}, and {refusals[0]}")


def run_pipeline(document: Document, pipeline: str, chosen: Programs) -> bytes:
    """The text that the language's optimizer makes of a document."""
    tools = toolchain(document.language)
    program = _required(tools.optimizer, document.language, chosen)[0]
    text, refusal = _run_on(document, program, tools.optimizing(pipeline, _include_folders(document)))
    if refusal is not None:
        raise ProgramError(f"{Path(program).name}: {_first_line(refusal)}")
    return decode(text)[0]


def verifies(name: str, language: str) -> bool:
    """`opt` takes only LLVM IR and `llzk-opt` only LLZK. A program of another name is given both."""
    own = [each for each in LANGUAGES if re.search(toolchain(each).optimizer_names, Path(name).name)]
    return language in own or not own


def verdict(document: Document, name: str, chosen: Programs) -> Finding | None:
    """The first error that the program `name` finds. It does not lower `document`."""
    program = _required(name, document.language, chosen)[0]
    said = _run_on(document, program, toolchain(document.language).verifying(_include_folders(document)))[1]
    if said is None:
        return None
    lines = document.source.lines
    if placed := _PLACED_ERROR.search(said):
        start = lines.offset(max(int(placed[1]) - 1, 0), max(int(placed[2]) - 1, 0), "utf-8")
        span, message = (
            Span(start, lines.line_around(start).end),
            placed[3][:_MAX_MESSAGE_LENGTH],
        )
    else:
        span, message = _quoted_place(said, lines), _first_line(said)
    return Finding("invalid-op", span, f"{Path(program).name}: {readable(message).strip()}")


def _quoted_place(said: str, lines: LineIndex) -> Span:
    """LLVM's verifier gives no line, but prints the op or names the global. Metadata it numbers anew."""
    for line in said.splitlines()[1:20]:
        quoted = re.split(r", align |, !| #\d", line.strip())[0]
        name = re.fullmatch(r"\S+ (@\S+)", quoted)
        pattern = (
            rf"(?:(?:define|declare)\b.*{re.escape(name[1])}\(|{re.escape(name[1])} =)"
            if name
            else re.escape(quoted)
        )
        if len(quoted) > 3 and (found := re.search(rf"(?m)^[ \t]*({pattern}[^\r\n]*)".encode(), lines.data)):
            return Span(*found.span(1))
    return Span(0, 0)


def _run_on(document: Document, program: str, arguments: Sequence[str]) -> tuple[bytes, str | None]:
    text = raw_bytes(document.source.data.decode())
    return _run(program, arguments, text, document.settings.budgets.program_seconds)


def _include_folders(document: Document) -> list[Path]:
    """Those of `-I`, and not those of the project's settings."""
    return [folder.absolute() for folder in (document.folder, *document.workspace.overrides.include_folders)]

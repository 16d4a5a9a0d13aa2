"""The editor's options. What bears on findings is in the project's settings file instead."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.hints import hint_kinds
from irlens.ir.names import nearest_name
from irlens.workspace.language import LANGUAGES

SECTION = "irlens"


class EditorOptions(NamedTuple):
    inlay_hints: Mapping[str, bool] = {}
    code_lens: bool = True
    verify_with: Mapping[str, str] = {}
    """The program to ask on save, by language."""
    programs: Mapping[str, str] = {}
    problems: Sequence[str] = ()
    """What was wrong with them, and was left at its default."""


def read_options(section: object) -> EditorOptions:
    """Keys that we do not know may be the editor extension's own."""
    if not isinstance(section, dict):
        return EditorOptions()
    problems = []
    hints, lens = section.get("inlayHints") or {}, section.get("codeLens", True)
    if not isinstance(lens, bool):
        problems.append(f"{SECTION}.codeLens must be true or false")
    if not isinstance(hints, dict) or not all(isinstance(is_on, bool) for is_on in hints.values()):
        problems.append(f"{SECTION}.inlayHints must map kinds of hint to true or false")
        hints = {}
    kinds = sorted({kind.name for language in LANGUAGES for kind in hint_kinds(language)}) if hints else []
    for name in (name for name in hints if name not in kinds):
        near = nearest_name(name, kinds)
        advice = f"did you mean {near}?" if near else f"the kinds are {', '.join(kinds)}"
        problems.append(f"{SECTION}.inlayHints has no kind {name}; {advice}")
    verify_with = _programs(section, "verifyWith", LANGUAGES, problems)
    programs = _programs(section, "programs", ("opt", "llvm-dis", "llzk-opt"), problems)
    return EditorOptions(hints, lens is not False, verify_with, programs, problems)


def _programs(
    section: dict[str, object], key: str, names: Sequence[str], problems: list[str]
) -> dict[str, str]:
    """A relative path is refused, since the open folder would then supply the program."""
    table, found = section.get(key) or {}, {}
    for name, program in table.items() if isinstance(table, dict) else [("", table)]:
        if name not in names or not isinstance(program, str | None):
            problems.append(f"{SECTION}.{key} must map {' or '.join(names)} to a program")
        elif program and Path(program).name != program and not Path(program).is_absolute():
            problems.append(f"{SECTION}.{key}.{name} must be a name on PATH or an absolute path")
        elif program:
            found[name] = program
    return found

"""What the user can set in the editor. What bears on findings is in the project's settings file instead."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from irlens.ide.hints import hint_kinds
from irlens.ir.names import nearest_name
from irlens.workspace.language import LANGUAGES

SECTION = "irlens"


class EditorOptions(NamedTuple):
    inlay_hints: Mapping[str, bool] = {}
    code_lens: bool = True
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
    return EditorOptions(hints, lens is not False, problems)

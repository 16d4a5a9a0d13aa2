"""Markdown builders that escape the text from a user's file."""

import re
from collections.abc import Iterable, Sequence

from irlens.workspace.document import Document

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$!]")
_MARKED = re.compile(
    r"^```+\w*(?:\n|\Z)|\\(?P<escaped>\W)|(`+) ?(?P<code>[^\n]+?) ?\2|\[(?P<link>[^\]\n]*)\]\([^\s)]*\)|\*\*",
    re.MULTILINE,
)
_BACKTICKS = re.compile(r"`+")


def escape(text: str) -> str:
    """Any text as one line of prose."""
    return _MARKUP.sub(r"\\\g<0>", _one_line(text))


def code(text: object) -> str:
    """A code span of a name, a type or any other text."""
    line = _one_line(str(text))
    ticks = "`" * (_longest_backticks(line) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"{ticks}{line}{ticks}"


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def line_link(document: Document, offset: int) -> str:
    """A link that reads "line 12" and leads to the line that holds `offset`, an offset in the file."""
    line = document.source.lines.line_of(offset) + 1
    return f"[line {line}]({document.path.absolute().as_uri()}#L{line})"


def bullets(items: Iterable[str]) -> str:
    """Each item is Markdown already."""
    return "\n".join(f"- {item}" for item in items)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Each cell is Markdown already."""
    lines = [headings, ["---"] * len(headings), *rows]
    # A bar ends a cell even inside a code span.
    return "\n".join(
        "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in line) + " |" for line in lines
    )


def shortened(text: str, most: int = 200) -> str:
    return text if len(text) <= most else text[:most] + "…"


def plain(markdown: str) -> str:
    """For an editor that shows no Markdown."""
    return _MARKED.sub(lambda found: next(filter(None, found.group("code", "link", "escaped")), ""), markdown)


def _one_line(text: str) -> str:
    return " ".join(part.strip() for part in text.splitlines()) if not text.isprintable() else text


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)

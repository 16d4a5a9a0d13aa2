"""Where the labels and instructions of a function's body begin and end.

LLVM prints each on a line of its own, and splitting at line ends is ten times as quick as the grammar.
The grammar is for any other layout, and for finding the end of an instruction that is broken.
"""

import re
from array import array
from operator import itemgetter

from tree_sitter import Node, Parser

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.parser.lexer import NAME
from irlens_grammars import grammar

LABEL_LINE = re.compile(rf"({NAME}):[ \t]*(?:;.*)?".encode())
_OTHER_MARGIN = re.compile(rf"\n(?![ \t\n;]|{NAME}:)".encode())


class Body(NamedTuple):
    """What the tree says of a function's body. Offsets count from the start of the function."""

    start: int | None
    """Behind the opening brace; None if that is missing."""
    is_closed: bool
    bounds: "array[int]"
    """The start and the end of each label and instruction."""
    labels: frozenset[int]
    """The starts of the labels."""


def body_of(node: Node, base: int) -> Body:
    parts, bounds, labels = node.children, array("I"), set()
    for part in parts:
        for child in part.children if part.type == "block" else (part,):
            (start, end), kind = child.byte_range, child.type
            if kind == "label":
                labels.add(start - base)
            elif kind != "instruction":
                continue
            bounds.append(start - base)
            bounds.append(end - base)
    opening = parts[0].end_byte - base if parts[0].type == "{" else None
    return Body(opening, parts[-1].type == "}", bounds, frozenset(labels))


def parsed_body(function: bytes) -> Body | None:
    """None unless the grammar too finds that the body ends where the text does."""
    last = Parser(grammar("llvm")).parse(function).root_node.children[0].children[-1]
    return body_of(last, 0) if last.type == "body" and last.end_byte == len(function) else None


def printed_function(text: bytes) -> tuple[int, int] | None:
    """The ends of the header and of the body, if the text starts with a function as LLVM prints it."""
    line_end = text.find(b"\n")
    is_header = text.startswith(b"define ") and text.endswith(b" {", 0, line_end)
    closer = is_header and _OTHER_MARGIN.search(text, line_end)
    if not closer or text[closer.end() : closer.end() + 2] not in (b"}", b"}\n"):
        return None
    function = text[1 : closer.end()]
    is_odd = any(mark in function for mark in (b"define ", b"\r", b"\0", b"/*")) or b";" in text[:line_end]
    return (
        None if is_odd or not function.isascii() else (len(text[: line_end - 1].rstrip()), closer.end() + 1)
    )


def shape_of(pieces: list[str], type_names: frozenset[str]) -> str:
    """The text with each hole as its sigil between two NULs. A type keeps its name."""
    names, marked = pieces[1::2], pieces.copy()
    kept = {name: name for name in type_names.intersection(names)}
    marked[1::2] = map(kept.get, names, map(itemgetter(0), names))
    return "\0".join(marked)

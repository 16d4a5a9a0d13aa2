"""The inner loop of lowering, in C."""

def split_lines(
    body: bytes, offset: int, type_names: frozenset[str], /
) -> tuple[list[str], list[tuple[str, int, int, int]]]:
    """The pieces of a printed body that starts at `offset`, and the lines that are not empty.

    Holes count even in strings and comments. Only they have their true text among the pieces, at the odd
    places. A line is its `shape_of`, the piece from which its own count, its start behind the margin, and
    its end.
    """

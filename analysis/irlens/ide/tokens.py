"""Tokens, for text that the parsers have no form for: comments, keywords, and an op that is half typed."""

from collections.abc import Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span

OPENERS, CLOSERS = ("(", "[", "{", "<"), (")", "]", "}", ">")


class Token(NamedTuple):
    span: Span
    text: str
    is_comment: bool = False


class OpPrefix(NamedTuple):
    """The tokens on a line before the word that is being typed, such as `%x = pod.read %p [`."""

    results: list[str]
    name: str
    """Empty if the op's name is still to come."""
    rest: list[str]

    def ends_with(self, *tokens: str) -> bool:
        return (self.name, *self.rest)[-len(tokens) :] == tokens

    @property
    def last(self) -> str:
        return self.rest[-1] if self.rest else self.name


def list_items(tokens: Sequence[str], opener: int) -> tuple[list[range], bool]:
    """The indices of each item of the list that follows the token `opener`, and whether the list ends."""
    items, start, depth = [], opener + 1, 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in OPENERS) - (tokens[at] in CLOSERS)
        if depth < 0 or (depth == 0 and tokens[at] == ","):
            items.append(range(start, at))
            start = at + 1
        if depth < 0:
            return items, True
    return [*items, range(start, len(tokens))], False

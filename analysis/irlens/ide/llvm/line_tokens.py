"""The tokens of the line under the cursor, and the brackets that a token stands in."""

from collections.abc import Sequence
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.ide.navigator import navigator
from irlens.ide.tokens import CLOSERS, OPENERS

_MAX_TOKENS = 5000


class LineTokens(NamedTuple):
    texts: list[str]
    at: int
    """The token under the cursor."""

    def text(self, distance: int = 0) -> str:
        """The token so far from that one. Empty past the line's ends."""
        return self.texts[self.at + distance] if 0 <= self.at + distance < len(self.texts) else ""


def tokens_at(cursor: Cursor) -> LineTokens | None:
    """Of two tokens that touch the cursor, a word or name counts before punctuation."""
    language = navigator(cursor.document)
    line = language.line_around(cursor.offset)
    tokens = [token for token in islice(language.tokens(line), _MAX_TOKENS) if not token.is_comment]
    touched = [at for at, token in enumerate(tokens) if token.span.touches(cursor.offset)]
    if not touched:
        return None
    return LineTokens([token.text for token in tokens], max(touched, key=lambda at: len(tokens[at].text) > 1))


def openers_around(tokens: Sequence[str], end: int) -> list[int]:
    """The brackets that are open before the token `end`, the innermost first."""
    found: list[int] = []
    for at, token in enumerate(tokens[:end]):
        if token in OPENERS:
            found.insert(0, at)
        elif token in CLOSERS:
            del found[:1]
    return found

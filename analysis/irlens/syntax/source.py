"""One version of a text with its parse tree."""

from functools import cached_property

from tree_sitter import Language, Parser, Tree

from irlens.syntax.lines import LineIndex
from irlens.syntax.text import Edit


class Source:
    """Never changes: an edit gives a new source, whose parse reuses this one's tree.

    The grammars accept every text, so an incremental parse always equals a fresh one. Rows and columns of
    tree nodes are not kept up to date: use their byte offsets, and `lines`.
    """

    def __init__(self, grammar: Language, data: bytes) -> None:
        self.grammar = grammar
        self.data = data
        self._edited_tree: Tree | None = None
        self._absent: set[bytes] = set()

    @cached_property
    def tree(self) -> Tree:
        old, self._edited_tree = self._edited_tree, None
        parser = Parser(self.grammar)
        return parser.parse(self.data, old) if old else parser.parse(self.data)

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.data)

    def contains(self, word: bytes) -> bool:
        """If it is not there, later versions look only at what was edited."""
        if word not in self._absent and word not in self.data:
            self._absent.add(word)
        return word not in self._absent

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def edited(self, edit: Edit) -> "Source":
        start, end, inserted = edit.start, edit.end, edit.text.encode(errors="replace")
        view = memoryview(self.data)
        new = Source(self.grammar, b"".join((view[:start], inserted, view[end:])))
        new._absent = {
            word
            for word in self._absent
            if new.data.find(word, max(0, start - len(word)), start + len(inserted) + len(word)) < 0
        }
        if "lines" in vars(self):
            new.lines = self.lines.edited(new.data, start, end)
        if old := vars(self).get("tree") or self._edited_tree:
            new._edited_tree = old.copy()
            new._edited_tree.edit(start, end, start + len(inserted), (0, 0), (0, 0), (0, 0))
        return new

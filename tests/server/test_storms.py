"""After any edits, in any position encoding, the server answers as one does that has seen no edit."""

import random

import pytest

from support.lsp import Editor
from support.samples import LOOP, POD

TYPED = [
    "",
    "",
    "%",
    "@",
    "{",
    "}",
    '"',
    "(",
    " ",
    "1",
    "x",
    "é",
    "🙂",
    "\n",
    "\r\n",
    "\r",
    "\f",
    "\u2028",
    "\x85",
]
WHOLE = ["documentSymbol", "foldingRange", "codeLens"]
AT_A_PLACE = ["hover", "definition", "documentHighlight", "completion", "signatureHelp"]


def storm(editor, uri, chance):
    """Most edits are undone again, so that some of the program survives."""
    for _ in range(12):
        text = editor.texts[uri]
        start = whole_line_ends(text, chance.randrange(len(text)))
        end = whole_line_ends(text, min(len(text), start + chance.choice([0, 1, 3, 40])))
        typed = chance.choice(TYPED)
        editor.edit(uri, start, end, typed)
        if chance.random() < 0.3:
            editor.first_diagnostics(uri)
        if chance.random() < 0.1:
            editor.diagnostics(uri)
        edges = [start, start + len(typed)]
        if chance.random() < 0.03:
            editor.set_text(uri, text)
        elif chance.random() < 0.85 and edges == [whole_line_ends(editor.texts[uri], edge) for edge in edges]:
            editor.edit(uri, *edges, text[start:end])


def whole_line_ends(text, index):
    """No position lies between a CR and its LF."""
    return index - (text[index - 1 : index + 1] == "\r\n")


def answers(editor, uri, places):
    found = [editor.diagnostics(uri), editor.ask("semanticTokens/full", uri)["data"]]
    found += [editor.ask(method, uri) for method in WHOLE]
    found += [editor.ask(method, uri, position=place) for place in places for method in AT_A_PLACE]
    for lens in found[4]:
        del lens["command"]["arguments"]
    return found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_an_edited_document_is_like_a_fresh_one(tmp_path, encoding):
    chance = random.Random(encoding)
    with Editor(tmp_path, encoding=encoding) as editor, Editor(tmp_path, encoding=encoding) as other:
        assert editor.capabilities["positionEncoding"] == encoding
        for suffix, text in [("llzk", POD), ("ll", LOOP)] * 2:
            edited = editor.open(f"a.{suffix}", text)
            for _ in range(3):
                storm(editor, edited, chance)
                text = editor.texts[edited]
                names = [index for index, letter in enumerate(text) if letter in "%@"]
                places = [editor.position(edited, index + 1) for index in chance.sample(names, 4)]
                fresh = other.open(f"a.{suffix}", text)
                assert answers(editor, edited, places) == answers(other, fresh, places), text

        uri = editor.open("columns.ll", '@"🙂é" = global ptr @nowhere')
        assert editor.text_in(uri, editor.diagnostics(uri)[0]["range"]) == "@nowhere"

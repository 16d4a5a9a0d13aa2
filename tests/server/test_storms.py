"""After any edits, in any position encoding, the server answers as one does that has seen no edit."""

import os
import random
import signal
import sys
import time
from pathlib import Path

import pytest

from support.lsp import Editor, ResponseError
from support.requests import answers, outside_line_end, random_edit
from support.samples import LOOP, POD

CONTENT_MODIFIED = -32801
WORKSPACE = Path(__file__).parents[1] / "editors/workspace"
SEEDS = [("a.llzk", POD), ("a.ll", LOOP)] + [
    (name, (WORKSPACE / name).read_text()) for name in ("totals.llzk", "sums.ll")
]


def storm(editor, uri, chance):
    """Most edits are undone again, so that some of the program survives."""
    for _ in range(12):
        text = editor.texts[uri]
        start, end, typed = random_edit(text, chance)
        editor.edit(uri, start, end, typed)
        if chance.random() < 0.3:
            editor.first_diagnostics(uri)
        if chance.random() < 0.1:
            editor.diagnostics(uri)
        edges = [start, start + len(typed)]
        if chance.random() < 0.03:
            editor.set_text(uri, text)
        elif chance.random() < 0.9 and edges == [outside_line_end(editor.texts[uri], e) for e in edges]:
            editor.edit(uri, *edges, text[start:end])


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\r"), ("utf-16", "\r\n"), ("utf-32", "\n")])
def test_an_edited_document_is_like_a_fresh_one(tmp_path, capfd, encoding, line_end):
    chance = random.Random(encoding)
    with Editor(tmp_path, encoding=encoding) as editor, Editor(tmp_path, encoding=encoding) as other:
        assert editor.capabilities["positionEncoding"] == encoding
        for name, seed in SEEDS:
            edited = editor.open(name, seed.replace("\n", line_end))
            for round in range(3):
                storm(editor, edited, chance)
                if (name, round) == ("a.ll", 1) and sys.platform != "win32":
                    os.kill(editor.worker(), signal.SIGKILL)
                text = editor.texts[edited]
                names = [index + 1 for index, letter in enumerate(text) if letter in "%@"]
                places = [*chance.sample(names, 3), outside_line_end(text, chance.randrange(len(text)))]
                assert answers(editor, edited, places) == answers(other, other.open(name, text), places), text

        uri = editor.open("columns.ll", '@"🙂é" = global ptr @nowhere')
        assert editor.text_in(uri, editor.diagnostics(uri)[0]["range"]) == "@nowhere"
    assert "Traceback" not in capfd.readouterr().err


def test_an_edit_that_races_with_typing_fits_the_version_that_it_names(editor):
    chance, uri = random.Random(1), editor.open("a.llzk", POD)
    editor.diagnostics(uri)
    answered = 0
    for pause in [*chance.choices([0, 0.001, 0.003, 0.01], k=40), None]:
        texts = {editor.versions[uri]: editor.texts[uri]}
        request = editor.start("textDocument/rename", editor.at(uri, "%sum") | {"newName": "total"})
        if pause is not None:
            time.sleep(pause)
            editor.edit(uri, 0, 0, "\n")
        try:
            (change,) = editor.finish(request)["documentChanges"]
        except ResponseError as error:
            if error.code != CONTENT_MODIFIED:
                raise
            continue
        lines = texts[change["textDocument"]["version"]].split("\n")
        starts = [edit["range"]["start"] for edit in change["edits"]]
        assert [lines[start["line"]][start["character"] :][:4] for start in starts] == ["%sum", "%sum"]
        answered += 1
    assert answered

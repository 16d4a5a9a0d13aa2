"""Fixtures for the IDE layer: `<|>` is the cursor, and the answers are marked `«so»`."""

import re
from textwrap import dedent

from irlens.ide.cursor import Cursor
from irlens.ide.navigation import definition, references
from irlens.syntax.text import Edit, apply_edits
from support.fixtures import CURSOR, with_cursor


def cursor_in(text, language):
    return Cursor(*with_cursor(re.sub("[«»]", "", text), language))


def check_marked(text, language, ask):
    """`ask` gives the spans that it finds at the cursor, which must be just those marked."""
    cursor = cursor_in(text, language)
    marks = [
        mark
        for span in ask(cursor)
        for mark in (Edit(span.start, span.start, "«"), Edit(span.end, span.end, "»"))
    ]
    found = apply_edits(cursor.document.source.data, marks).decode()
    assert found == dedent(text).lstrip("\n").replace(CURSOR, "")


def check_definition(language, text):
    check_marked(text, language, lambda cursor: [found.span for found in [definition(cursor)] if found])


def check_references(language, text):
    check_marked(text, language, lambda cursor: [found.location.span for found in references(cursor, True)])


def at(text, marked):
    """`text` with a cursor where `marked`, a piece of it with `<|>`, first fits."""
    assert marked.replace(CURSOR, "") in text
    return text.replace(marked.replace(CURSOR, ""), marked, 1)

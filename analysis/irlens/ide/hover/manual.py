"""Documentation on hover: what an op does and how it is written, and what a keyword means."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, code_block
from irlens.ide.navigator import navigator
from irlens.ide.signature_help import PART


def describe(cursor: Cursor) -> str | None:
    language = navigator(cursor.document)
    name = language.op_name_on_line(cursor.offset)
    spec = language.op_specs().get(name.text) if name and name.span.touches(cursor.offset) else None
    if spec is None:
        word = language.keyword_at(cursor.offset)
        return word and f"{code(word)}: {language.GLOSSARY[word]}"
    usage = " ".join([spec.name, *PART.sub(r"\1", spec.snippet).split()])
    return f"{spec.summary}\n\n{code_block(usage)}"


SECTION = Section(90, describe)

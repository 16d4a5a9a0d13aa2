"""What an op does and how it is written, on its name; and what the language's other words mean."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, code_block
from irlens.ide.navigator import navigator
from irlens.ide.signature_help import PART


def describe(cursor: Cursor) -> str | None:
    language = navigator(cursor.document)
    name = language.op_name_on(cursor.document.source.lines.line_of(cursor.offset))
    spec = language.op_specs().get(language.text(name)) if name and name.touches(cursor.offset) else None
    if spec is None:
        word = language.keyword_at(cursor.offset)
        return word and f"{code(word)}: {language.GLOSSARY[word]}"
    usage = " ".join([spec.name, *PART.sub(r"\1", spec.snippet).split()])
    return f"{spec.summary}\n\n{code_block(usage)}"


SECTION = Section(90, describe)

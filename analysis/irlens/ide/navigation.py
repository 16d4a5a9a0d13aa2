"""Go to definition and find references, for local names and symbols alike."""

from irlens.adt.named_tuple import NamedTuple
from irlens.ide import lit, local_names
from irlens.ide.cursor import Cursor
from irlens.ide.locations import Location
from irlens.ide.navigator import navigator
from irlens.ir.core import Block
from irlens.syntax.text import Span
from irlens.workspace.source_lines import SourceLine, source_line_written_at


class Reference(NamedTuple):
    location: Location
    is_definition: bool


def definition(cursor: Cursor) -> Location | SourceLine | None:
    """On a debug location, that is the line of source code, if the file is at hand."""
    source = None if cursor.occurrence else source_line_written_at(cursor.document, cursor.offset)
    return source if source and source.exists() else declaration(cursor)


def declaration(cursor: Cursor) -> Location | None:
    """Where in the IR the name under the cursor is defined."""
    if variable := lit.variable_at(cursor):
        defined = variable.definition()
        return defined and Location(cursor.document.path, defined.span)
    if cursor.occurrence:
        span = _local_definition(cursor, cursor.occurrence.target)
        return span and Location(cursor.document.path, span)
    language = navigator(cursor.document)
    mention = language.mention_at(cursor.offset)
    return mention and language.definition(mention)


def references(cursor: Cursor, in_other_files: bool) -> list[Reference]:
    """With the definition. Those of a symbol take a search of the file, or of the workspace."""
    if variable := lit.variable_at(cursor):
        return [
            Reference(Location(cursor.document.path, v.span), v.is_definition) for v in variable.references()
        ]
    if name := cursor.occurrence:
        wanted = local_names.namesakes(name.target) if name.is_definition else {name.target}
        found = local_names.occurrences(cursor, wanted)
        return [Reference(Location(cursor.document.path, o.span), o.is_definition) for o in found]
    language = navigator(cursor.document)
    mention = language.mention_at(cursor.offset)
    if mention is None:
        return []
    documents = language.documents_that_may_mention(mention.symbol) if in_other_files else [cursor.document]
    return [
        Reference(Location(document.path, other.span), other.is_definition)
        for document in documents
        for other in navigator(document).mentions_of(mention.symbol)
    ]


def _local_definition(cursor: Cursor, target: local_names.Local) -> Span | None:
    """What has only an implicit number is defined at the start of its op or block."""
    if name := local_names.definition(cursor.module, target):
        return name.span
    owner = target if isinstance(target, Block) else target.owner
    return Span(owner.span.start, owner.span.start) if owner else None

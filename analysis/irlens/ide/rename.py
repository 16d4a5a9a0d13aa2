"""Renaming a value, a block or a symbol. The result is lowered before it is offered."""

from collections import Counter
from collections.abc import Mapping, Sequence

from irlens.ide import lit, local_names
from irlens.ide.cursor import Cursor
from irlens.ide.navigator import navigator
from irlens.ide.symbols import bare
from irlens.ir.findings import Finding
from irlens.passes.registry import DeclinedError, Rewrite
from irlens.rules.check import errors_in
from irlens.syntax.text import Edit, Span, apply_edits
from irlens.workspace.document import Document

Changes = Mapping[Document, Sequence[Edit]]


def renamed_span(cursor: Cursor) -> Span | None:
    """The name that a rename here would change. Raises `DeclinedError` if a syntax error hides it."""
    if found := lit.variable_at(cursor):
        return found.variable.span
    if name := cursor.occurrence:
        is_written = local_names.definition(cursor.module, name.target) is not None
        return _without_result_number(cursor, name.span) if is_written else None
    language = navigator(cursor.document)
    if mention := language.mention_at(cursor.offset):
        return mention.span
    tokens = language.tokens(language.line_around(cursor.offset))
    if any(token.span.touches(cursor.offset) and token.text[0] in "%@" for token in tokens):
        _refuse_syntax_error(cursor.document, cursor.offset, "")
    return None


def rename(cursor: Cursor, wanted: str) -> Rewrite:
    """`wanted` may leave out the sigil. Raises `DeclinedError`."""
    if variable := lit.variable_at(cursor):
        return Rewrite(variable.rename(wanted.strip()))
    old = renamed_span(cursor)
    if old is None:
        raise DeclinedError("there is no name here that can be renamed")
    # Any name may begin with `$`, which is a sigil only for a comdat.
    name = bare(wanted.strip().removeprefix("$" if cursor.document.source.text(*old)[0] == "$" else ""))
    if not name or not name.isprintable():
        raise DeclinedError("a name cannot be empty or hold control characters")
    if cursor.occurrence:
        changes = _rename_local(cursor, cursor.occurrence.target, name)
    else:
        changes = _rename_symbol(cursor, name)
    _refuse_hidden_uses(cursor.document, changes, cursor.document.source.text(*old))
    _refuse_clash(cursor.document, changes, name)
    others = {document.path: edits for document, edits in changes.items() if document is not cursor.document}
    return Rewrite(changes.get(cursor.document, ()), other_files=others)


def _rename_local(cursor: Cursor, target: local_names.Local, wanted: str) -> Changes:
    names = local_names.occurrences(cursor, local_names.namesakes(target))
    spans = [_without_result_number(cursor, name.span) for name in names]
    edits = navigator(cursor.document).rename_local(cursor, spans, local_names.kind_of(target), wanted)
    return {cursor.document: edits}


def _rename_symbol(cursor: Cursor, wanted: str) -> Changes:
    language = navigator(cursor.document)
    mention = language.mention_at(cursor.offset)
    assert mention
    symbols, changes = [mention.symbol, *language.renamed_with(mention.symbol)], {}
    for document in language.documents_that_may_mention(mention.symbol):
        there = navigator(document)
        spans = [found.span for symbol in symbols for found in there.mentions_of(symbol)]
        if spans:
            edits = [Edit(*s, there.spell(mention.symbol.kind, wanted, there.text(s))) for s in spans]
            changes[document] = [*edits, *lit.renamed_in_patterns(there, mention.symbol, wanted)]
    return changes


def _refuse_clash(origin: Document, changes: Changes, wanted: str) -> None:
    texts = {document: apply_edits(document.source.data, edits) for document, edits in changes.items()}
    trial = origin.workspace.with_texts(texts)
    for document in changes:
        # Messages hold the name, so only the number of each kind of error can be compared.
        before, after = errors_in(document), errors_in(trial.load(document.path))
        added = Counter(error.code for error in after) - Counter(error.code for error in before)
        new = [error for error in after if error.code in added]
        if new:
            clash = next((error for error in new if error.code == "redefined-name"), None)
            error = clash or next((error for error in new if wanted in error.message), new[0])
            line = trial.load(document.path).source.lines.line_of(error.span.start)
            where = "" if document is origin else f" of {document.path.name}"
            if clash is None:
                _refuse_syntax_error(document, document.source.lines.starts[line], where)
            raise DeclinedError(f"that name would cause an error at line {line + 1}{where}: {error.message}")


def _refuse_hidden_uses(origin: Document, changes: Changes, old: str) -> None:
    """In an op that does not parse, the name may be a use that the rename would leave behind."""
    for document, edits in changes.items():
        language, edited = navigator(document), {edit.start for edit in edits}
        for error in _syntax_errors(document):
            op = document.module.op_at(error.span.start)
            spans = document.module.own_spans(op) if op else [language.line_around(error.span.start)]
            for span, text, _ in (token for own in spans for token in language.tokens(own)):
                is_known = text != old or span.start in edited or language.resolve(span)
                if not (is_known or Cursor(document, span.start).occurrence):
                    _refuse_syntax_error(
                        document, span.start, "" if document is origin else f" of {document.path.name}"
                    )


def _syntax_errors(document: Document) -> list[Finding]:
    return [finding for finding in document.module.findings if finding.code == "syntax-error"]


def _refuse_syntax_error(document: Document, offset: int, where: str) -> None:
    """Blames the one nearest to `offset`, if the document has any."""
    line_of = document.source.lines.line_of
    lines = [line_of(error.span.start) for error in _syntax_errors(document)]
    if lines:
        line = min(lines, key=lambda line: abs(line - line_of(offset)))
        raise DeclinedError(
            f"line {line + 1}{where} has a syntax error, which hides what this name refers to"
        )


def _without_result_number(cursor: Cursor, name: Span) -> Span:
    group, mark, number = cursor.document.source.text(*name).rpartition("#")
    return Span(name.start, name.start + len(group)) if mark and number.isdigit() else name

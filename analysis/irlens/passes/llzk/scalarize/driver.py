"""From a document and a scope to a rewrite, with the rounds that come before and after the split."""

from pathlib import Path

from irlens.llzk.includers import included_by, including_documents
from irlens.llzk.module import LlzkModule, module_of
from irlens.passes.llzk.scalarize.layouts import Layout, PodLayout
from irlens.passes.llzk.scalarize.module import NOTHING, Scope, split_modules
from irlens.passes.llzk.scalarize.type_aliases import unused_aliases
from irlens.passes.llzk.scalarize.type_variables import next_resolution
from irlens.passes.registry import DeclinedError, Note, Options, Rewrite
from irlens.passes.rounds import Rounds
from irlens.syntax.text import Edit, Span, apply_edits
from irlens.workspace.document import Document


def run(document: Document, options: Options, layout: Layout) -> Rewrite:
    """The whole file, or with `options.function`, the local values of that function."""
    refuse_errors(document, Span(0, len(document.source.data)))
    rounds = Rounds(document)
    if options.aggregates == "alias":
        from irlens.passes.llzk.write_backs import write_backs

        inserted = write_backs(document)
        spans = [f.span for f in document.module.declared if options.function in (None, f.symbol)]
        rounds.add(edit for edit in inserted if any(span.touches(edit.start) for span in spans))
    if options.function is None:
        return split_chunks(rounds, range(len(module_of(document).chunks)), layout)
    function = next(f for f in rounds.document.module.declared if f.symbol == options.function)
    return _split(rounds, Scope(allocations=function.span), layout)


def split_chunks(rounds: Rounds, indices: range, layout: Layout) -> Rewrite:
    if isinstance(layout, PodLayout) and not _users_of(rounds.document):
        for index in indices:
            _resolve_variables(rounds, index)
    chunks = module_of(rounds.document).chunks
    span = Span(chunks[indices[0]].span.start, chunks[indices[-1]].span.end)
    return _split(rounds, Scope(span, span), layout)


def split_scope(document: Document, scope: Scope, layout: Layout) -> Rewrite:
    refuse_errors(document, max(scope.definitions, scope.allocations))
    return _split(Rounds(document), scope, layout)


def refuse_errors(document: Document, span: Span) -> None:
    """Chunks are independent, so only those that the span touches count."""
    module = module_of(document)
    start, end = module.chunk_at(span.start).span.start, module.chunk_at(span.end).span.end
    for finding in module.findings:
        if finding.is_invalidity and start <= finding.span.start <= end:
            line = module.source.lines.line_of(finding.span.start) + 1
            raise DeclinedError(f"the module has an error on line {line}", finding.span)


def _resolve_variables(rounds: Rounds, index: int) -> None:
    """One that would leave an error is skipped. The values concerned then stay whole, with a note."""
    skipped: set[tuple[str, ...]] = set()
    while True:
        document = rounds.document
        module = module_of(document)
        resolution = next_resolution(module, module.chunks[index], skipped)
        if resolution is None:
            return
        parameter, edits = resolution
        skipped.add(parameter.path)
        if _errors_in(document.copy(apply_edits(document.source.data, edits))) <= _errors_in(document):
            rounds.add(edits)


def _split(rounds: Rounds, scope: Scope, layout: Layout) -> Rewrite:
    document = rounds.document
    users = _users_of(document) if scope.definitions != NOTHING else []
    versions: list[list[Document]] = []

    def load() -> list[LlzkModule]:
        if users:
            # In a workspace of their own, the users see this very text, and all may be changed.
            scratch = document.workspace.with_texts({d: d.source.data for d in (*users, document)})
            versions.append([scratch.load(each.path) for each in (document, *users)])
            _refuse_invalid(versions[-1][1:], "has errors")
        else:
            versions.append([document.copy() if versions else document])
        return list(map(module_of, versions[-1]))

    try:
        rewriters, found = split_modules(load, layout, scope)
    except DeclinedError as error:
        error.span = error.span and rounds.original_span(error.span)
        raise
    changes = {each: rewriter.finish() for each, rewriter in zip(versions[-1], rewriters, strict=True)}
    edits, home, data = changes[versions[-1][0]], module_of(document), document.source.data
    is_whole = scope.definitions == scope.allocations
    for chunk in home.chunks:
        is_covered = is_whole and scope.definitions.touches(chunk.span.start + 1)
        edits += unused_aliases(data, chunk, edits, layout.is_composite, keeps_idle=not is_covered)
    notes = [Note(rounds.original_span(span), message) for span, message in found]
    return Rewrite(rounds.composed(edits), notes, _checked(changes) if users else {})


def _users_of(document: Document) -> list[Document]:
    """The files of the workspace that include this one, directly or not."""
    includers = [
        (each, {d.path.resolve() for d in included_by(each)})
        for each in including_documents(document.workspace)
    ]
    reached = {document.path.resolve(): document}
    while found := {
        path: each
        for each, included in includers
        if (path := each.path.resolve()) not in reached and not included.isdisjoint(reached)
    }:
        reached |= found
    return list(reached.values())[1:]


def _checked(edits: dict[Document, list[Edit]]) -> dict[Path, list[Edit]]:
    """The edits of all files but the first, once the files are known to be valid together."""
    home, *users = edits
    after = home.workspace.with_texts({d: apply_edits(d.source.data, own) for d, own in edits.items()})
    _refuse_invalid([after.load(document.path) for document in edits], "would be invalid")
    return {user.path: edits[user] for user in users if edits[user]}


def _refuse_invalid(documents: list[Document], what: str) -> None:
    for document in filter(_errors_in, documents):
        raise DeclinedError(f"{document.path.name}, which must change along with it, {what}")


def _errors_in(document: Document) -> int:
    return sum(finding.is_invalidity for finding in document.module.findings)

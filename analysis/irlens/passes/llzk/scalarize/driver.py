"""The document-level driver: write-backs and monomorphization, the split, and the files that must follow."""

from pathlib import Path

from irlens.llzk.includers import connected_documents
from irlens.llzk.module import LlzkModule, module_of
from irlens.passes.edit_composition import Rounds
from irlens.passes.llzk.scalarize.layouts import Layout, PodLayout
from irlens.passes.llzk.scalarize.module import NOTHING, Scope, split_modules
from irlens.passes.llzk.scalarize.preconditions import broken_chunks, error_in
from irlens.passes.llzk.scalarize.type_aliases import unused_aliases
from irlens.passes.llzk.scalarize.type_variables import resolve_type_variables
from irlens.passes.registry import DeclinedError, Note, Options, Rewrite
from irlens.syntax.text import Edit, Span, apply_edits
from irlens.workspace.document import Document


def run(document: Document, options: Options, layout: Layout) -> Rewrite:
    """The whole file, or with `options.function`, the local values of that function."""
    rounds, whole = Rounds(document), Span(0, len(document.source.data) + 1)
    if options.aggregates == "alias":
        from irlens.passes.llzk.write_backs import write_backs

        if error := error_in(module_of(document), whole):
            raise DeclinedError(error.message, error.span)
        spans = [f.span for f in document.module.declared if options.function in (None, f.symbol)]
        rounds.add(edit for edit in write_backs(document) if any(span.touches(edit.start) for span in spans))
    if options.function is None:
        return split_chunks(rounds, range(len(module_of(document).chunks)), layout)
    function = next(f for f in rounds.document.module.declared if f.symbol == options.function)
    return split_scope(rounds, Scope(allocations=function.span), layout)


def split_chunks(rounds: Rounds, indices: range, layout: Layout) -> Rewrite:
    if (
        isinstance(layout, PodLayout)
        and b"!poly" in rounds.document.source.data
        and not _users_of(rounds.document)
    ):
        for index in sorted(set(indices) - broken_chunks(module_of(rounds.document)).keys()):
            resolve_type_variables(rounds, index)
    chunks = module_of(rounds.document).chunks
    span = Span(chunks[indices[0]].span.start, chunks[indices[-1]].span.end)
    return split_scope(rounds, Scope(span, span), layout)


def split_scope(rounds: Rounds, scope: Scope, layout: Layout) -> Rewrite:
    document = rounds.document
    broken = broken_chunks(module_of(document))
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
        rewriters, found = split_modules(
            load, layout, scope._replace(broken_chunks=broken), document.settings.budgets.init_steps
        )
    except DeclinedError as error:
        error.span = error.span and rounds.original_span(error.span)
        raise
    changes = {each: rewriter.finish() for each, rewriter in zip(versions[-1], rewriters, strict=True)}
    edits, home, data = changes[versions[-1][0]], module_of(document), document.source.data
    is_whole = scope.definitions == scope.allocations
    for chunk in home.chunks:
        is_covered = is_whole and scope.definitions.touches(chunk.span.start + 1)
        edits += unused_aliases(data, chunk, edits, layout.is_composite, keeps_idle=not is_covered)
    found += (
        Note(error.span, f"members, globals and signatures stay whole: {error.message}")
        for error in broken.values()
        if scope.definitions.touches(error.span.start)
    )
    notes = [Note(rounds.original_span(span), message) for span, message in found]
    return Rewrite(rounds.composed(edits), notes, _checked(changes) if users else {})


def _users_of(document: Document) -> list[Document]:
    return connected_documents(document, only_includers=True)[1:]


def _checked(edits: dict[Document, list[Edit]]) -> dict[Path, list[Edit]]:
    """The edits of all files but the first, once the files are known to be valid together."""
    home, *users = edits
    after = home.workspace.with_texts({d: apply_edits(d.source.data, own) for d, own in edits.items()})
    _refuse_invalid([after.load(document.path) for document in edits], "would be invalid")
    return {user.path: edits[user] for user in users if edits[user]}


def _refuse_invalid(documents: list[Document], what: str) -> None:
    for document in documents:
        if broken_chunks(module_of(document)):
            raise DeclinedError(f"{document.path.name}, which must change along with it, {what}")

"""Finds includes that verify as long as nothing is looked up in them, but cannot be inlined."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from irlens.ir.findings import Finding
from irlens.llzk.attributes import quote
from irlens.llzk.includers import included_by
from irlens.llzk.verifier.lookups import unreadable
from irlens.workspace.document import Document


def broken_includes(document: Document) -> Iterator[Finding]:
    module = document.module
    for op in module.root.walk():
        if op.name == "include.from" and isinstance(path := op.attributes.get("path"), str):
            message = _fault(path, document.include(path))
            # A missing file in which a name is looked up has its error there.
            if message and not any(found.cause == f"include {path}" for found in module.findings):
                yield Finding("broken-include", op.span, message)


def _fault(path: str, included: Document | None) -> str | None:
    if included is None:
        return unreadable(path)
    includes: dict[Document, list[Document]] = {}
    pending = [included]
    while pending:
        if (document := pending.pop()) not in includes:
            includes[document] = included_by(document)
            pending += includes[document]
    try:
        TopologicalSorter(includes).prepare()
    except CycleError as error:
        return "these files include each other: " + " → ".join(d.path.name for d in reversed(error.args[1]))
    if first := next((found for found in included.module.findings if found.is_invalidity), None):
        line = included.source.lines.line_of(first.span.start) + 1
        return f"{quote(path)} has an error at line {line}: {first.message}"
    return None

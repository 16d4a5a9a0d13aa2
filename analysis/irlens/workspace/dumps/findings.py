"""The findings in the sections of a pass dump."""

from collections.abc import Callable, Iterable, Iterator

from irlens.ir.findings import Finding
from irlens.syntax.text import Span, changed_part
from irlens.workspace.baseline import entry_of
from irlens.workspace.document import Document
from irlens.workspace.dumps import DumpSection, PassDump


def findings_in(
    dump: PassDump, sections: Iterable[DumpSection], check: Callable[[Document], list[Finding]]
) -> Iterator[Finding]:
    """Each is given once, in the first of `sections` that has it. A dump is a record, so none has a fix."""
    texts: set[bytes] = set()
    reported: set[tuple[str, ...]] = set()
    module: Document | None = None
    for section in sections:
        span = section.body.span
        if dump.is_cut_off(section):
            last = dump.source.lines.line_around(max(span.start, span.end - 1))
            yield Finding("syntax-error", last, f"the dump of {section.title} is cut off here")
        elif section.body.is_checkable and section.text not in texts:
            texts.add(section.text)
            document, shift = dump.packed(section)
            if module and not document.is_partial:
                # As an edit of the last module, it keeps what is known of the functions that are the same.
                module.edit(changed_part(module.source.data, document.source.data))
                document = module
            elif not document.is_partial:
                module = document
            found = check(document)
            if document.is_partial and not dump.module_before(section):
                # A header with a type that is not known cannot be read, and its types pass for arguments.
                found = [finding for finding in found if finding.code != "redefined-name"]
            keys = [entry_of(document, finding, dump.host.path)[1:] for finding in found]
            for key, finding in zip(keys, found, strict=True):
                if key not in reported and span.touches(finding.span.start + shift):
                    yield _within(finding.shifted(shift), span)
            reported.update(keys)


def _within(finding: Finding, span: Span) -> Finding:
    return finding._replace(related=tuple(n for n in finding.related if span.touches(n.span.start)), fixes=())

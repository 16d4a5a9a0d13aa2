"""Constraint systems from LLZK: symbolic execution of `@constrain`, and evidence confirmed by running it."""

from collections.abc import Iterator

from irlens.ir.findings import Finding
from irlens.workspace.document import Document


def constraint_findings(code: str, document: Document) -> Iterator[Finding]:
    """The check of a rule. The analysis is imported only for a file that has a struct to analyse."""
    from irlens.constraints.llzk.prefilter import TOO_LARGE, is_too_large, structs_of
    from irlens.llzk.module import module_of
    from irlens.llzk.symbols import name_span

    structs = structs_of(module_of(document))
    skipped = [s for s in structs if is_too_large(s, document.settings.budgets.constraint_steps)]
    if skipped and code == "analysis-limit":
        others = f" and {len(skipped) - 1} more" * (len(skipped) > 1)
        message = f"the constraints of this struct{others} were not analysed, because {TOO_LARGE}"
        yield Finding(code, name_span(document.source.data, skipped[0].op), message)
    if len(skipped) < len(structs):
        from irlens.constraints.llzk.findings import findings

        yield from findings(code, document)

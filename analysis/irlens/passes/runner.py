"""The pass runner: runs a pass or an action, and verifies its result before the user gets it."""

from collections import Counter
from collections.abc import Callable

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding
from irlens.passes.registry import DeclinedError, Options, Pass, Rewrite
from irlens.syntax.text import apply_edits
from irlens.workspace.document import Document


class Outcome(NamedTuple):
    rewrite: Rewrite
    document: Document
    """Holds the new text. The workspace does not know it."""


def run_pass(document: Document, chosen: Pass, options: Options, may_spoil: bool = False) -> Outcome:
    """Raises `DeclinedError`. `document` stays as it is.

    With `may_spoil`, only its text and findings do: the pass changes its IR, which saves lowering a copy.
    """
    run = chosen.run
    if run is None or document.language not in chosen.languages:
        raise DeclinedError(f"{chosen.name} is not a pass for {document.language.upper()} files")
    return run_verified(document, lambda copy: run(copy, options), may_spoil, options.processes)


def run_verified(
    document: Document, rewrite: Callable[[Document], Rewrite], may_spoil: bool = False, processes: int = 1
) -> Outcome:
    """Runs a rewrite on a copy, and declines its result if that has an error that the original has not."""
    copy = document if may_spoil else document.copy()
    try:
        result = rewrite(copy)
        if not result.edits:
            return Outcome(result, document.copy() if may_spoil else document)
        changed = copy.rewritten(apply_edits(document.source.data, result.edits))
    except DeclinedError:
        raise
    except Exception as error:
        raise DeclinedError(
            f"irlens failed: {type(error).__name__}: {error}", code="internal-error"
        ) from error
    # A rewrite that spans files is valid only as a whole, and is checked by the pass that makes it.
    if not result.other_files and (fault := _new_error(document, changed, processes)):
        line = changed.source.lines.line_of(fault.span.start) + 1
        message = f"the result would be invalid on its line {line}: {fault.message}"
        raise DeclinedError(message, code="internal-error")
    return Outcome(result, changed)


def _new_error(before: Document, after: Document, processes: int) -> Finding | None:
    after.module.map_functions(lambda _: None, after.module.declared, processes)
    errors = [finding for finding in after.module.findings if finding.is_invalidity]
    if not errors:
        return None
    allowed = Counter((finding.code, finding.message) for finding in before.module.findings)
    for error in errors:
        allowed[error.code, error.message] -= 1
        if allowed[error.code, error.message] < 0:
            return error
    return None

"""Jobs that are more than one call of the library. Arguments and results are plain data."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from irlens.ide.cursor import Cursor
from irlens.ide.hover import sections
from irlens.ide.pass_dumps import Change, NoChangeError
from irlens.ide.views import NothingToDrawError, all_views
from irlens.ir.findings import Finding
from irlens.passes.registry import DeclinedError
from irlens.rules.check import free_memory, function_findings, is_checked
from irlens.workspace.document import Document
from irlens.workspace.language import LANGUAGES
from irlens.workspace.sniffing import pass_dump, refusal

T = TypeVar("T")

_SLICE_SECONDS = 0.005


def load(document: Document) -> bool:
    return bool(refusal(document) or document.module)


def prepare_for_hovers(_: object) -> None:
    """These imports are half the time of a first hover on a read."""
    with suppress(ImportError):  # There may be no islpy.
        for name in (
            "irlens.ide.zone_text",
            "irlens.poly.construction.scop_builder",
            "irlens.poly.detection.scop_detection",
            "irlens.poly.analysis.zones",
        ):
            import_module(name)
    for language in LANGUAGES:
        sections(language)


def at_cursor(document: Document, offset: int, ask: Callable[..., T], *arguments: Any) -> T:
    return ask(Cursor(document, offset), *arguments)


def in_section(document: Document, index: int, job: Callable[..., T], *arguments: Any) -> T:
    """Has a job done on one section of a pass dump."""
    dump = pass_dump(document)
    return job(dump and dump.aligned(dump.sections[index]), *arguments)


def change_or_reason(document: Document, ask: Callable[..., Change], *arguments: Any) -> Change | str:
    try:
        return ask(document, *arguments)
    except NoChangeError as error:
        return str(error)


def draw(cursor: Cursor, kind: str, parameters: Mapping[str, int]) -> dict[str, Any]:
    views = all_views()
    if kind not in views:
        raise DeclinedError(f"there is no view {kind}; the views are {', '.join(views)}")
    try:
        return views[kind].draw(cursor, parameters)._asdict()
    except NothingToDrawError as error:
        return {"message": str(error)}


def analyse_slice(document: Document, first: int) -> tuple[int, list[Finding]]:
    """The findings in some functions from `first` on, and the index of the next.

    Only the first may be new work. So a hover waits for one function at most, and a slice that never ends
    has a known cause.
    """
    free_memory(document)
    module, end = document.module, time.monotonic() + _SLICE_SECONDS
    found: list[Finding] = []
    for index in range(first, len(module.declared)):
        function = module.load(module.declared[index])
        if index > first and (time.monotonic() > end or not is_checked(document, function)):
            return index, found
        found += function_findings(document, function)
    return len(module.declared), found

"""Hover on a loop: its loop-carried dependences, and the nest as C-like loops."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.hover.trip_counts import loop_at
from irlens.ide.markdown import code_block, escape, shortened
from irlens.poly import NotModelledError, scop_of

_MAX_LISTING_LENGTH = 2000


def describe(cursor: Cursor) -> str | None:
    loop = loop_at(cursor)
    if loop is None:
        return None
    try:
        scop = scop_of(loop.header.block.function, loop, cursor.document.settings.budgets.isl_operations)
        from irlens.poly.printing.ast_listing import listing_of

        listing = listing_of(scop, cursor.module)
    except NotModelledError as error:
        return f"The loop has no polyhedral model: {escape(str(error))}"
    dependence = listing.carried[loop]
    verdict = (
        f"Its iterations depend on each other: {dependence}"
        if dependence
        else "Its iterations are independent"
    )
    if scop.assumptions and not dependence:
        verdict += f", if {' and '.join(dict.fromkeys(assumption.claim for assumption in scop.assumptions))}"
    loops = code_block(shortened(listing.text, _MAX_LISTING_LENGTH), "c") if listing.text else ""
    return f"{escape(verdict)}\n\n{loops}".rstrip()


SECTION = Section(61, describe, is_deep=True)

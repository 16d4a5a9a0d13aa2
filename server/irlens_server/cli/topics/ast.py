"""Each loop nest as C-like loops, and whether its iterations are independent.

A statement is L and its line, called with the iteration of each loop around it, counted from 0.
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from irlens.flow.loops import loops
from irlens.flow.ssa_view import ssa_view
from irlens.ir.core import Function
from irlens.passes.registry import Pass, find_pass
from irlens.poly import NotModelledError, scop_of
from irlens.workspace.document import Document
from irlens_server.cli.errors import UsageError

FORMATS = ("text", "json")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--after", metavar="PASS", help="also show what this loop pass would make of each nest"
    )


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    chosen = arguments.after and find_pass(arguments.after)
    if arguments.after and not (chosen and chosen.preview and document.language in chosen.languages):
        raise UsageError(f"`{arguments.after}` is no loop pass for this file")
    shown = [
        {"name": function.symbol, "nests": list(_nests(document, function, chosen))} for function in functions
    ]
    if arguments.format == "json":
        return json.dumps({"functions": shown}, indent=2)
    return "\n\n".join("\n".join(_lines(function)) for function in shown)


def _nests(document: Document, function: Function, chosen: Pass | None) -> Iterator[dict[str, Any]]:
    """A loop that has no model is followed by those in it."""
    function = function.analysis(ssa_view).function
    module, pending = document.module, function.analysis(loops).outermost[::-1]
    while pending:
        loop = pending.pop()
        name = module.node_name(loop.header)
        try:
            scop = scop_of(function, loop, document.settings.budgets.isl_operations)
            from irlens.poly.printing.ast_listing import listing_of

            listing = listing_of(scop, module)
        except NotModelledError as error:
            yield {"loop": name, "ast": None, "reason": str(error)}
            pending += reversed(loop.children)
        else:
            yield {
                "loop": name,
                "ast": listing.text,
                "dependences": {
                    module.node_name(inner.header): why for inner, why in listing.carried.items()
                },
                "assumptions": listing.assumptions,
            } | ({"after": chosen.preview(document, function, loop)} if chosen and chosen.preview else {})


def _lines(function: dict[str, Any]) -> Iterator[str]:
    yield f"@{function['name']}" + ("" if function["nests"] else ": no loops")
    for nest in function["nests"]:
        if nest["ast"] is None:
            yield f"  nest {nest['loop']} has no model: {nest['reason']}"
            continue
        yield f"  nest {nest['loop']}"
        yield from (f"    {line}" for line in nest["ast"].splitlines() or ["(it has no effect)"])
        for loop, dependence in nest["dependences"].items():
            yield f"    // {loop}: {dependence or 'iterations are independent'}"
        yield from (f"    // assumes that {claim}" for claim in nest["assumptions"])
        if "after" in nest:
            yield "  after the pass"
            yield from (f"    {line}" for line in nest["after"].splitlines())

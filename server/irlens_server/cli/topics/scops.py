"""The polyhedral model of each function: statements, domains, schedules, accesses and assumptions.

A loop that the function's model has in a box is also modelled on its own.
"""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from irlens import poly
from irlens.ir.core import Function
from irlens.workspace.document import Document
from irlens_server.cli.errors import InputError
from irlens_server.cli.terminal import printable

FORMATS = ("text", "json")


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    require_isl()
    from irlens.poly.printing.reports import scop_reports

    operations = document.settings.budgets.isl_operations
    reports = [{"name": f.symbol, "scops": scop_reports(f, document.module, operations)} for f in functions]
    if arguments.format == "json":
        return json.dumps({"functions": reports})
    return "\n".join("".join(f"{printable(line)}\n" for line in _lines(report)) for report in reports)


def require_isl() -> None:
    try:
        poly.require_isl()
    except poly.NotModelledError as error:
        raise InputError(f"analysis-limit: {error}") from None


def _lines(function: dict[str, Any]) -> Iterator[str]:
    yield f"@{function['name']}"
    for scop in function["scops"]:
        if "reason" in scop:
            yield f"  {scop['region']} is not modelled: {scop['reason']}"
            continue
        yield f"  {scop['region']}"
        yield from (f"    {name} is {text}" for name, text in (scop["parameters"] | scop["arrays"]).items())
        for assumption in scop["assumptions"]:
            holds = f": {assumption['holds']}" if assumption["holds"] else ""
            yield f"    assumes that {assumption['claim']} (line {assumption['line']}){holds}"
        for obstacle in scop["obstacles"]:
            yield f"    line {obstacle['line']} is not exact: {obstacle['reason']}"
        for statement in scop["statements"]:
            yield f"    {statement['name']} ({', '.join(statement['blocks'])})"
            yield f"      domain     {statement['domain']}"
            yield f"      schedule   {statement['schedule']}"
            for access in statement["accesses"]:
                line = f"  (line {access['line']})" if access["line"] else ""
                yield f"      {access['kind']:<10} {access['relation']}{line}"

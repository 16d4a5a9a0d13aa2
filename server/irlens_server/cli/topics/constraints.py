"""Whether each LLZK struct's constraints determine its public members, with a counterexample where not.

--function names a struct by one of its functions, as in Decoder::constrain. The budget is ten times that of
`irlens check`.
"""

import json
from argparse import ArgumentParser, Namespace

from irlens.constraints.llzk.report import Report
from irlens.ir.core import Function
from irlens.workspace.document import Document
from irlens_server.cli.errors import InputError
from irlens_server.cli.terminal import printable

FORMATS = ("text", "json")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--equations", action="store_true", help="also list each struct's constraints")


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    if document.language != "llzk":
        raise InputError(f"{document.path}: only LLZK has constraints")
    report = Report(document, functions if arguments.function else None, arguments.equations)
    if arguments.format == "json":
        return json.dumps({"structs": report.as_json()})
    return "\n".join(map(printable, report.lines()))

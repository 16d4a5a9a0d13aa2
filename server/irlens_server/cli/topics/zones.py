"""Which write each read sees, and what each array element is known to hold.

A source relates the iterations of a read to those of a write: L12[i] is the access on line 12 in iteration i
of its loop, counting from 0, and Entry[] is what memory held before. Known content is given as
L12[i] -> [element -> value]: it holds after a write until the next, and at a load.

With --format svg it draws the elements against time, for the parameter values that --set gives.
"""

import json
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import Any

from irlens.ide.views import NothingToDrawError
from irlens.ir.core import Function
from irlens.workspace.document import Document
from irlens_server.cli.errors import InputError, UsageError
from irlens_server.cli.inputs import one_function
from irlens_server.cli.terminal import printable
from irlens_server.cli.topics.scops import require_isl

FORMATS = ("text", "json", "svg")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        dest="parameters",
        metavar="NAME=NUMBER",
        type=_setting,
        action="append",
        default=[],
        help="a parameter's value in the picture, as n=6",
    )


def _setting(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"[%@]?(.+)=(-?[0-9]{1,80})", text)
    if match is None:
        raise ArgumentTypeError(f"`{text}` is not of the form n=6")
    return match[1], int(match[2])


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    require_isl()
    if arguments.format == "svg":
        return _picture(document, one_function(document, functions), dict(arguments.parameters))
    if arguments.parameters:
        raise UsageError("--set is for --format svg")
    reports = [_report(document, function) for function in functions]
    if arguments.format == "json":
        return json.dumps({"functions": reports})
    return "\n".join("".join(f"{printable(line)}\n" for line in _lines(report)) for report in reports)


def _picture(document: Document, function: Function, parameters: dict[str, int]) -> str:
    from irlens.ide.views.zones import picture_of

    try:
        picture = picture_of(document, function, None, parameters)
    except NothingToDrawError as error:
        raise InputError(str(error)) from error
    for name in parameters.keys() - picture.parameters.keys():
        raise UsageError(f"there is no parameter `{name}`, only: {', '.join(picture.parameters) or 'none'}")
    return picture.svg or ""


def _report(document: Document, function: Function) -> dict[str, Any]:
    from irlens.poly.printing.reports import read_reports, zone_reports

    question = function, document.module, document.settings.budgets.isl_operations
    return {"name": function.symbol, "reads": list(read_reports(*question)), "zones": zone_reports(*question)}


def _lines(function: dict[str, Any]) -> Iterator[str]:
    yield f"@{function['name']}"
    for read in function["reads"]:
        yield f"  line {read['line']} reads {read['source'] or 'from an unknown source: ' + read['reason']}"
        if "source_in_nest" in read:
            yield f"    there it reads {read['source_in_nest']}"
    for assumption in dict.fromkeys(
        text for read in function["reads"] for text in read.get("assumptions", ())
    ):
        yield f"  assuming that {assumption}"
    for zones in function["zones"]:
        if "reason" in zones:
            yield f"  {zones['region']} is not modelled: {zones['reason']}"
        elif zones["known_content"]:
            yield f"  known content in {zones['region']}"
            yield "    where " + ", ".join(f"{name} is {label}" for name, label in zones["names"].items())
            for span in (span for array in zones["known_content"] for span in array["spans"]):
                yield f"    {'after' if span['by'] == 'write' else 'at':<5} {span['holds']}"
                if "until" in span:
                    yield f"      until {span['until']}"

"""Report errors and warnings in files."""

import json
from argparse import ArgumentParser, Namespace

from irlens.rules.check import check
from irlens.rules.registry import all_rules
from irlens.workspace.settings import Overrides
from irlens.workspace.workspace import Workspace
from irlens_server.cli import inputs
from irlens_server.cli.terminal import emit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=inputs.input_path)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--select", type=lambda text: frozenset(text.split(",")))
    inputs.add_reading_arguments(parser)


def run(arguments: Namespace) -> int:
    workspace = Workspace(overrides=Overrides(tuple(arguments.include_folders), arguments.select))
    found = []
    for path in arguments.paths:
        document = inputs.load_document(workspace, path, arguments.language)
        for finding in check(document):
            start, end = map(document.source.lines.position, finding.span)
            rule = all_rules().get(finding.code)
            severity = rule.severity if rule else "error" if finding.is_invalidity else "hint"
            found.append(
                {"path": str(path), "line": start.line + 1, "column": start.column + 1}
                | {"end_line": end.line + 1, "end_column": end.column + 1, "code": finding.code}
                | {"severity": severity, "message": finding.message, "related": []}
            )
    lines = ("{path}:{line}:{column}: {code}: {message}\n".format_map(entry) for entry in found)
    emit(json.dumps(found) + "\n" if arguments.format == "json" else "".join(lines))
    return int(any(entry["severity"] != "hint" for entry in found))

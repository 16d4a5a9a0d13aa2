"""One JSON list, with a finding on each line."""

import json

from irlens_server.cli.report import Diagnostic, Range, Report


def render(report: Report) -> str:
    return "[" + ",\n ".join(json.dumps(_entry(found)) for found in report.diagnostics) + "]\n"


def _entry(found: Diagnostic) -> dict[str, object]:
    return {
        "path": str(found.path),
        **_range(found.location),
        "code": found.code,
        "severity": found.severity,
        "message": found.message,
        **_source(found.location),
        "related": [
            {"path": str(path), **_range(place), "message": message, **_source(place)}
            for path, place, message in found.related
        ],
        "fixes": [
            {
                "title": fix.title,
                "safe": fix.is_safe,
                "edits": [{**_range(place), "text": text} for place, text in fix.replacements],
            }
            for fix in found.fixes
        ],
    }


def _source(place: Range) -> dict[str, object]:
    if place.source is None:
        return {}
    path, line, column = place.source
    return {"source": {"path": str(path), "line": line, "column": max(1, column)}}


def _range(place: Range) -> dict[str, int]:
    return {
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
    }

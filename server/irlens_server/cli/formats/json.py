"""One JSON list, with a finding on each line."""

import json

from irlens_server.cli.report import Diagnostic, Range, Report


def render(report: Report) -> str:
    return "[" + ",\n ".join(json.dumps(_entry(found)) for found in report.diagnostics) + "]\n"


def _entry(found: Diagnostic) -> dict[str, object]:
    path = str(found.path)
    return {
        "path": path,
        **_range(found.location),
        "code": found.code,
        "severity": found.severity,
        "message": found.message,
        "related": [{"path": path, **_range(place), "message": message} for place, message in found.related],
        "fixes": [
            {
                "title": fix.title,
                "safe": fix.is_safe,
                "edits": [{**_range(place), "text": text} for place, text in fix.replacements],
            }
            for fix in found.fixes
        ],
    }


def _range(place: Range) -> dict[str, int]:
    return {
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
    }

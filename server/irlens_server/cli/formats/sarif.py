"""SARIF 2.1.0, for code scanning."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from os import fsencode
from pathlib import Path
from urllib.parse import quote

from irlens import __version__
from irlens.rules.registry import Rule, all_rules
from irlens_server.cli.inputs import from_here
from irlens_server.cli.report import Diagnostic, Range, Report, Suggestion

Json = dict[str, object]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "hint": "note"}


def render(report: Report) -> str:
    found = report.diagnostics
    notifications = [{"level": "error", "message": _message(failure)} for failure in report.failures]
    run = {
        "tool": {
            "driver": {"name": "irlens", "version": __version__, "rules": [*map(_rule, all_rules().values())]}
        },
        "invocations": [
            {"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [*map(_result, found, _fingerprints(found))],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> Json:
    manual = (rule.explanation or rule.summary).strip()
    return {
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": manual, "markdown": manual},
        "defaultConfiguration": {"level": _LEVELS[rule.severity], "enabled": rule.is_default},
    }


def _result(found: Diagnostic, fingerprint: str) -> Json:
    related = [
        {"id": number, **_location(path, place), "message": _message(message)}
        for number, (path, place, message) in enumerate(found.related, 1)
    ]
    # GitHub shows a related location only where the message links to it.
    links = (f"\n[{_escaped(message)}]({number})" for number, (_, _, message) in enumerate(found.related, 1))
    return {
        "ruleId": found.code,
        "level": _LEVELS[found.severity],
        "message": {"text": _escaped(found.message) + "".join(links)} if related else _message(found.message),
        "locations": [_location(found.path, found.location)],
        "relatedLocations": related,
        "fixes": [_fix(found.path, fix) for fix in found.fixes if fix.replacements],
        "partialFingerprints": {"irlens/v1": fingerprint, "primaryLocationLineHash": fingerprint},
    }


def _fix(path: Path, fix: Suggestion) -> Json:
    replacements = [
        {"deletedRegion": _region(place), "insertedContent": {"text": text}}
        for place, text in fix.replacements
    ]
    return {
        "description": _message(fix.title),
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": replacements}],
        "properties": {"safe": fix.is_safe},
    }


def _fingerprints(diagnostics: list[Diagnostic]) -> Iterator[str]:
    """They outlast moved lines, new indentation and renumbered values. Equal ones are numbered."""
    seen: Counter[str] = Counter()
    for found in diagnostics:
        line = re.sub(r"\s+|(?<=[%!#])\d+", "", "".join(found.location.excerpt or ()))
        facts = json.dumps([from_here(found.path).as_posix(), found.code, found.function, line])
        seen[facts] += 1
        yield f"{sha256(facts.encode()).hexdigest()[:32]}:{seen[facts]}"


def _message(text: str) -> Json:
    return {"text": _escaped(text, has_links="](" in text)}


def _escaped(text: str, has_links: bool = True) -> str:
    """In SARIF, braces mark placeholders and `[a](b)` is a link."""
    if has_links:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return text.replace("{", "{{").replace("}", "}}")


def _location(path: Path, place: Range) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(place)}}


def _artifact(path: Path) -> Json:
    path = from_here(path)
    return {"uri": path.as_uri() if path.is_absolute() else quote(fsencode(path.as_posix()))}


def _region(place: Range) -> Json:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }

"""The baseline: a file that lists known findings, so that only new ones are reported."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding
from irlens.syntax.encoding import decode, readable
from irlens.version import __version__
from irlens.workspace.document import Document
from irlens.workspace.sections import function_name_at
from irlens.workspace.settings_file import SettingsError
from irlens.workspace.workspace import FileStamp, stamp_of

VERSION = 1
_MAX_TEXT_LENGTH = 200
# What a compiler numbers afresh each time. A change to these is a change to the format, and to VERSION.
_UNSTABLE = (
    (r"\s+", " "),
    (r"(?:, ![-\w.]+ ![0-9]+)+| loc\(.*| #[0-9]+\b", ""),
    (r"(?<=[%^!@])[0-9]+\b|(?<=17h)[0-9a-f]{16}(?=E)", "_"),
    (r"([%^][-\w$.]*?[a-zA-Z])[._]?[0-9]+\b|(@[-\w$.]+?)[._][0-9]+\b|(\w)_[0-9]+(?=::)", r"\1\2\3"),
)


class Entry(NamedTuple):
    """What identifies a finding when the IR is generated again: no line, and no number of a value."""

    path: str
    """From the baseline's folder."""
    function: str
    code: str
    text: str
    message: str


class Baseline(NamedTuple):
    counts: Counter[Entry]
    compares_messages: bool
    """Not if another release wrote the file, since that may have worded them otherwise."""


def entry_of(document: Document, finding: Finding, baseline: Path) -> Entry:
    """A finding with no span is about the whole file, which may not be IR at all."""
    lines = document.source.lines
    line = lines.line_around(finding.span.start)
    start = max(line.start, finding.span.start - _MAX_TEXT_LENGTH)
    text = lines.data[start : min(line.end, start + 4 * _MAX_TEXT_LENGTH)].decode(errors="ignore")
    return Entry(
        _relative(document.path.absolute(), baseline.absolute()),
        "" if finding.is_invalidity else _stable(function_name_at(document, finding.span.start)),
        finding.code,
        _stable(re.split(r";|//", text)[0])[:_MAX_TEXT_LENGTH] if finding.span.end else "",
        _stable(re.sub(r"\b[0-9]+\b", "_", finding.message)),
    )


@lru_cache(maxsize=8)
def _relative(path: Path, baseline: Path) -> str:
    return Path(os.path.relpath(path.resolve(), baseline.resolve().parent)).as_posix()


def _stable(text: str) -> str:
    for pattern, replacement in _UNSTABLE:
        text = re.sub(pattern, replacement, text)
    return readable(text).strip()


def new_findings(document: Document, findings: list[Finding], path: Path) -> list[Finding]:
    """Of more equal findings than the baseline has, the last are new. A broken baseline holds none."""
    baseline = read_baseline(path)
    if isinstance(baseline, SettingsError):
        return findings
    seen: Counter[Entry] = Counter()
    new = []
    for finding in sorted(findings, key=lambda finding: finding.span):
        entry = entry_of(document, finding, path)
        entry = entry if baseline.compares_messages else entry._replace(message="")
        seen[entry] += 1
        if seen[entry] > baseline.counts[entry]:
            new.append(finding)
    return new


def baseline_text(entries: Iterable[Entry]) -> str:
    """JSON with one sorted line for each finding, so that a diff shows what came and went."""
    lines = ",".join(f"\n  {json.dumps(entry._asdict())}" for entry in sorted(entries))
    return f'{{"version": {VERSION}, "irlens": "{__version__}", "findings": [{lines}\n]}}\n'


def read_baseline(path: Path) -> Baseline | SettingsError:
    return _read(path.absolute(), stamp_of(path))


@lru_cache(maxsize=8)
def _read(path: Path, stamp: FileStamp) -> Baseline | SettingsError:
    try:
        stored = json.loads(readable(decode(path.read_bytes())[0].decode()))
    except OSError as error:
        reason = (error.strerror or "").lower()
        return SettingsError(path, f"cannot read the baseline: {reason}; `--write-baseline` makes one")
    except (ValueError, RecursionError) as error:
        return SettingsError(path, f"is not a baseline, since it is not JSON: {error}")
    if (
        not isinstance(stored, dict)
        or not isinstance(stored.get("findings"), list)
        or "version" not in stored
    ):
        return SettingsError(path, "is not a baseline, which has a `version` and a list of `findings`")
    if stored["version"] != VERSION:
        return SettingsError(
            path, f"has version {stored['version']!r}, and this irlens reads version {VERSION}"
        )
    baseline = Baseline(Counter(), stored.get("irlens") == __version__)
    for number, item in enumerate(stored["findings"], 1):
        if not isinstance(item, dict) or not all(isinstance(item.get(key), str) for key in Entry._fields):
            return SettingsError(path, f"finding {number} must have the strings {', '.join(Entry._fields)}")
        entry = Entry(*(item[key] for key in Entry._fields))
        baseline.counts[entry if baseline.compares_messages else entry._replace(message="")] += 1
    return baseline

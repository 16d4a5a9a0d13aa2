"""Workflow commands, which GitHub Actions shows as annotations."""

from irlens_server.cli.inputs import from_here
from irlens_server.cli.report import Diagnostic, Report

_LEVELS = {"error": "error", "warning": "warning", "hint": "notice"}
# With these escaped, nothing from a file can end the command or start another.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "".join(map(_command, report.diagnostics))


def _command(found: Diagnostic) -> str:
    place = found.location
    properties = {"file": from_here(found.path).as_posix(), "line": place.line, "endLine": place.end_line}
    if place.line == place.end_line:  # GitHub refuses columns on several lines.
        properties |= {"col": place.column, "endColumn": place.end_column}
    properties["title"] = f"irlens ({found.code})"
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    # GitHub annotates only the first ten of a level. For the others there is the log, which has the message.
    lines = [
        f"{properties['file']}:{place.line}:{place.column}: {found.code}: {found.message}",
        *(
            f"{'line ' if path == found.path else from_here(path).as_posix() + ':'}{note.line}: {message}"
            for path, note, message in found.related
        ),
    ]
    message = "\n".join(lines).translate(_IN_MESSAGE)
    return f"::{_LEVELS[found.severity]} {listed}::{message}\n"

"""Calling the `irlens` command in a scratch folder, without starting a process."""

import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple
from unittest.mock import patch

from irlens_server.cli.dispatch import run

IRLENS = [sys.executable, "-m", "irlens_server"]
"""For the tests that need a real process."""


class Call(NamedTuple):
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()

    @property
    def json(self):
        return json.loads(self.stdout)


def irlens(*words, stdin=b""):
    out, errors = TextIOWrapper(BytesIO(), write_through=True), StringIO()
    with redirect_stdout(out), redirect_stderr(errors), patch("sys.stdin", TextIOWrapper(BytesIO(stdin))):
        status = run([str(word) for word in words])
    return Call(status, out.buffer.getvalue(), errors.getvalue())


def found_by(*words):
    """The path, line and code of each finding of `irlens check`."""
    entries = irlens("check", "--format", "json", *words).json
    return [(Path(entry["path"]).as_posix(), entry["line"], entry["code"]) for entry in entries]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return path

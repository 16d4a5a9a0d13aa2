"""Shell scripts that stand in for `opt` and its kin."""

import os
from pathlib import Path

import pytest


def fake(path, script):
    if os.name != "posix":
        pytest.skip("needs a POSIX shell")
    path = Path(path).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
    path.chmod(0o755)
    return str(path)

"""The memory of the server and its worker on a module of 60 MB, beside opt's. The target is four times that.

Usage: python benchmarks/server_memory.py. Needs Linux, clang-22, llvm-22 and libstb-dev.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import inputs
from command_line import peak_megabytes
from report import table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import lsp

lsp.TIMEOUT = 3000


def megabytes(process, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def seconds_until(wait, editor, uri):
    start = editor.last_sent
    wait(uri)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder, lsp.Editor(folder) as editor:
        path = inputs.linked_copies(inputs.module(Path(folder)))
        peer = peak_megabytes(["opt-22", "-passes=verify", "-disable-output", path])
        text = path.read_text()
        uri = editor.open(path.name, text)
        rows = [("First diagnostics", f"{seconds_until(editor.first_diagnostics, editor, uri):.1f} s")]
        site = text.index(", ptr %", text.index(" = load ", len(text) // 2)) + len(", ptr %")
        for end, typed in ((site, "zz"), (site + 2, "")):
            editor.edit(uri, site, end, typed)
            keystroke = seconds_until(editor.first_diagnostics, editor, uri)
        rows.append(("A keystroke", f"{keystroke:.2f} s"))
        rows.append(("The whole analysis", f"{seconds_until(editor.diagnostics, editor, uri):.1f} s"))
        rows.append(("Memory of `opt -passes=verify`", f"{peer:,.0f} MB"))
        for when, field in (("once all is analysed", "VmRSS"), ("each at its peak", "VmHWM")):
            server, worker = (megabytes(process, field) for process in (editor.process.pid, editor.worker()))
            figure = f"{server:,.0f} + {worker:,.0f} MB, {(server + worker) / peer:.1f} times `opt`'s"
            rows.append((f"Memory of the server and its worker, {when}", figure))
        table((f"The server on {path.stat().st_size / 1e6:.0f} MB", "Figure"), rows)


if __name__ == "__main__":
    main()

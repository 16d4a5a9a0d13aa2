"""irlens beside the C++ tools that are installed, on the same text.

Usage: python benchmarks/peers.py. A row whose peer is missing is printed without it.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inputs
from report import milliseconds, seconds, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lsp import SERVE, Editor

WHOLE_TEXT = 1
OPERAND = re.compile(r'(?m)^ *%\S+ = (?:"?felt\.(?:add|mul)"?[ (]|load \w+, ptr )%')


def keystroke(command, path):
    """The median time from misspelling an operand to the error's arrival, over nine places."""
    text, times = path.read_text(), []
    sites = [found.end() for found in OPERAND.finditer(text)]
    with Editor(path.parent, command=command, log=subprocess.DEVNULL) as editor:
        uri = editor.open(path.name, text)
        editor.first_diagnostics(uri)
        for tenth in range(1, 10):
            site = sites[len(sites) * tenth // 10]
            assert errors_after(editor, uri, site, site, "zz"), command
            times.append(time.perf_counter() - editor.last_sent)
            assert not errors_after(editor, uri, site, site + 2, ""), command
            time.sleep(0.1)
    return statistics.median(times)


def errors_after(editor, uri, start, end, typed):
    if editor.capabilities["textDocumentSync"]["change"] == WHOLE_TEXT:
        editor.set_text(uri, editor.texts[uri][:start] + typed + editor.texts[uri][end:])
    else:
        editor.edit(uri, start, end, typed)
    return [found for found in editor.first_diagnostics(uri) if found["severity"] == 1]


def circuit_server(folder, **shape):
    """LLZK's own server, or else MLIR's, which reads the generic form and verifies none of LLZK's rules."""
    for name, is_generic in (("llzk-lsp-server", False), ("mlir-lsp-server-22", True)):
        if shutil.which(name):
            path = inputs.circuit(folder, "peer.mlir", is_generic=is_generic, **shape)
            return f"`{name}`", keystroke([name], path)
    return None


def opt(path, *options):
    return f"`opt-22 {options[0]}`", seconds(["opt-22", *options, path])


def row(work, ours, peer):
    against = (
        [f"{peer[0]}, {milliseconds(peer[1])}", f"{ours / peer[1]:.2f}"] if peer else ["not installed", ""]
    )
    return work, milliseconds(ours), *against


def rows(folder):
    circuit, located = inputs.circuit(folder), inputs.circuit(folder, "located.llzk", has_locations=True)
    module, optimised = inputs.module(folder), inputs.module(folder, "-O2 -g", "optimised.ll")
    verifying = ("-passes=verify", "-disable-output")
    server, verify = circuit_server(folder), opt(module, *verifying)
    yield row("Keystroke, the circuit", keystroke(SERVE, circuit), server)
    yield row(
        "The same with locations", keystroke(SERVE, located), circuit_server(folder, has_locations=True)
    )
    yield row("Keystroke, the module", keystroke(SERVE, module), verify)
    yield row("`check`, the circuit", seconds(["irlens", "check", circuit]), server)
    yield row("`check`, the module", seconds(["irlens", "check", module]), verify)
    yield row("The same at `-O2 -g`", seconds(["irlens", "check", optimised]), opt(optimised, *verifying))
    sroa = seconds(["irlens", "opt", "-p", "sroa", module])
    yield row("`opt -p sroa`, the module", sroa, opt(module, "-passes=sroa", "-S"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table(("Work", "irlens", "Against", "Ratio"), rows(Path(scratch)))

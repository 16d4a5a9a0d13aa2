"""How long a hover on a read or a write takes in a kernel of 300 lines, through a real server.

python benchmarks/zones.py
"""

import re
import statistics
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lsp import Editor
from support.random_nests import WRITERS, Access, Define, For, Sum

LINES = 300
ACCESS = re.compile(r"\b(load|store|array\.read|array\.write) ")


def sweep(number):
    """A five-point stencil over %C, between a read of one vector and a write of the other."""
    i, j = f"%i{number}", f"%j{number}"
    source, target = ("%A", "%B") if number % 2 else ("%B", "%A")

    def at(name, offset=0):
        return Sum(offset, ((1, name),))

    around = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    reads = [Access("%C", [at(i, y), at(j, x)], f"%v{number}_{k}") for k, (y, x) in enumerate(around)]
    inner = [
        *reads,
        Define(f"%new{number}", reads[0].name),
        Access("%C", [at(i), at(j)], f"%new{number}", True),
    ]
    body = [
        Access(source, [at(i, -1)], f"%edge{number}"),
        For(j, Sum(1), at("%n"), 1, inner, number % 2),
        Access(target, [at(i)], f"%edge{number}", True),
    ]
    return For(i, Sum(1), at("%n"), 1, body, number % 2)


def kernel(language):
    nests = ([For("%t", Sum(0), Sum(10), 1, list(map(sweep, range(sweeps))), 0)] for sweeps in count(1))
    return next(text for text in map(WRITERS[language], nests) if text.count("\n") >= LINES)


def hover(editor, uri, offset):
    start = time.perf_counter()
    answer = editor.request(
        "textDocument/hover", {"textDocument": {"uri": uri}, "position": editor.position(uri, offset)}
    )
    taken = (time.perf_counter() - start) * 1e3
    assert re.search("reads `|writes `", answer["contents"]["value"]), answer
    return taken


def main():
    for language, name in (("llvm", "kernel.ll"), ("llzk", "kernel.llzk")):
        text = kernel(language)
        first, *others = (match.start() + 1 for match in ACCESS.finditer(text))
        with tempfile.TemporaryDirectory() as folder, Editor(folder) as editor:
            uri = editor.open(name, text)
            editor.diagnostics(uri)
            cold = hover(editor, uri, first)
            fresh, again = ([hover(editor, uri, offset) for offset in others] for _ in range(2))
        print(f"{name}: {len(text.splitlines())} lines, {len(others) + 1} accesses")
        print(f"  first hover of the server    {cold:6.1f} ms")
        for label, times in (("first hover on each access", fresh), ("the same hovers again", again)):
            print(f"  {label:<28} {statistics.median(times):6.1f} ms median, {max(times):6.1f} ms at most")


if __name__ == "__main__":
    main()

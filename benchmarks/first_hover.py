"""How long the first hover in a function takes, once the file has been checked.

It points at the result of a load, in each of the module's functions with a loop: that asks for the most.
"""

import math
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import inputs
from report import milliseconds, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lsp import Editor

FUNCTION = re.compile(r"(?ms)^define .*?^}")
LOAD = re.compile(r"%(?=\S+ = load )")


def hover(editor, place):
    """Its time, and whether the answer is complete."""
    start = time.perf_counter()
    answer = editor.request("textDocument/hover", place)
    return time.perf_counter() - start, "has not finished" not in str(answer)


def measure(editor, path):
    text, chance = path.read_text(), random.Random(1)
    uri = editor.open(path.name, text)
    editor.diagnostics(uri)
    first, complete = [], []
    for function in (found for found in FUNCTION.finditer(text) if "!llvm.loop" in found[0]):
        site = chance.choice(list(LOAD.finditer(text, *function.span()))).end()
        place = {"textDocument": {"uri": uri}, "position": editor.position(uri, site)}
        start = time.perf_counter()
        first.append(answer := hover(editor, place))
        while not answer[1]:
            answer = hover(editor, place)
        complete.append(time.perf_counter() - start)
    editor.close(uri)
    times = sorted(taken for taken, _ in first)
    figures = statistics.median(times), times[math.ceil(0.95 * len(times)) - 1]
    whole = f"{sum(is_whole for _, is_whole in first)} of {len(first)}"
    return [*map(milliseconds, figures), whole, milliseconds(max(complete))]


def main():
    headings = ("First hover", "Median", "95th percentile", "Complete at once", "Longest until complete")
    with tempfile.TemporaryDirectory() as folder, Editor(folder) as editor:
        files = {
            "The module": inputs.module(Path(folder)),
            "The module at `-O2`": inputs.module(Path(folder), "-O2", "optimised.ll"),
        }
        table(headings, ([name, *measure(editor, path)] for name, path in files.items()))


if __name__ == "__main__":
    main()

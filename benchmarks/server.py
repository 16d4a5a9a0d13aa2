"""How quickly the server answers, and whether its memory stays flat.

python benchmarks/server.py latency FILE...    keystrokes, and requests while the analysis runs
python benchmarks/server.py endurance FILE     10,000 edits, then 200 files opened and closed (Linux)
"""

import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lsp import Editor

OPERAND = re.compile(r"(?m)^ *%\S+ = (?:felt\.(?:add|mul) |load \w+, ptr |pod\.read )%")
REQUESTS = ("hover", "definition", "completion")
SITES = 40


def latency(editor, path):
    uri = editor.open(path.name, path.read_text())
    start = time.perf_counter()
    editor.first_diagnostics(uri)
    print(f"{path.name}: first diagnostics after {time.perf_counter() - start:.2f} s")
    times = {name: [] for name in ("keystroke", *REQUESTS)}
    sites = [match.end() for match in OPERAND.finditer(editor.texts[uri])]
    for site in random.Random(1).choices(sites, k=SITES):
        place = {"textDocument": {"uri": uri}, "position": editor.position(uri, site)}
        for end, text in ((site, "zz"), (site + 2, "")):
            editor.edit(uri, site, end, text)
            times["keystroke"].append(timed(editor.first_diagnostics, uri, since=editor.last_sent))
        # Each edit has started the analysis again.
        for name in REQUESTS:
            times[name].append(timed(editor.request, f"textDocument/{name}", place))
        time.sleep(0.1)
    for name, taken in times.items():
        median, slow = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"  {name:<11} median {median * 1e3:6.1f} ms   95th percentile {slow * 1e3:6.1f} ms")
    editor.close(uri)


def timed(action, *arguments, since=None):
    start = since or time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def endurance(editor, path):
    text, chance = path.read_text(), random.Random(1)
    uri = editor.open(path.name, text)
    for count in range(2, 10_001, 2):
        site = chance.randrange(len(text))
        for end, typed in ((site, f"{count:05}"), (site + 5, "")):
            editor.edit(uri, site, end, typed)
            editor.ask("hover", uri, position=editor.position(uri, site))
        editor.heard.clear()
        if count % 2000 == 0:
            editor.diagnostics(uri)
            print(f"{count} edits: {resident(editor)}")
    for count in range(1, 201):
        other = editor.open(f"{count}{path.suffix}", text.replace("%", f"%v{count}"))
        editor.diagnostics(other)
        editor.close(other)
        if count % 50 == 0:
            print(f"{count} files: {resident(editor)}")


def resident(editor):
    sizes = []
    for name, process in (("server", editor.process.pid), ("worker", editor.worker())):
        kilobytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]
        sizes.append(f"{name} {int(kilobytes) / 1024:.0f} MB")
    return ", ".join(sizes)


def main():
    measure = {"latency": latency, "endurance": endurance}.get(sys.argv[1]) if sys.argv[2:] else None
    if measure is None:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, Editor(folder) as editor:
        for name in sys.argv[2:]:
            measure(editor, Path(name))


if __name__ == "__main__":
    main()

"""How quickly the server answers, and whether its memory stays flat.

python benchmarks/server.py latency FILE...    keystrokes, and requests while the analysis runs
python benchmarks/server.py endurance FILE     10,000 edits, then 200 files opened and closed (Linux)
"""

import math
import random
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from itertools import cycle
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lsp import Editor

OPERAND = re.compile(r"(?m)^ *%\S+ = (?:felt\.(?:add|mul) |load \w+, ptr |pod\.read )%")
REQUESTS = ("hover", "definition", "completion")
SITES = 60


def latency(editor, path):
    uri = editor.open(path.name, path.read_text())
    opened = editor.last_sent
    sites = random.Random(1).choices([found.end() for found in OPERAND.finditer(editor.texts[uri])], k=SITES)
    places = [{"textDocument": {"uri": uri}, "position": editor.position(uri, site)} for site in sites]
    print(f"{path.name}: first diagnostics after {timed(editor.first_diagnostics, uri, since=opened):.2f} s")

    times = defaultdict(list)
    analysis = editor.start("irlens/awaitAnalysis", {"textDocument": {"uri": uri}})
    for place in cycle(places):
        taken = ask_each(editor, place)
        if editor.has_answered(analysis):
            break
        record(times, taken)
        time.sleep(0.01)
    report(f"while the whole file is analysed, which ends at {time.perf_counter() - opened:.2f} s", times)

    times = defaultdict(list)
    for site, place in zip(sites, places, strict=True):
        for end, text in ((site, "zz"), (site + 2, "")):
            editor.edit(uri, site, end, text)
            times["keystroke"].append(timed(editor.first_diagnostics, uri, since=editor.last_sent))
        record(times, ask_each(editor, place))
        time.sleep(0.1)
    report("right after a keystroke, while its function is analysed again", times)

    times = defaultdict(list)
    editor.diagnostics(uri)
    for place in places:
        for name in ("first hover", "next hover"):
            times[name].append(timed(editor.request, "textDocument/hover", place))
    report("with nothing else to do, when a hover waits for its function's zones and recurrences", times)
    editor.close(uri)


def ask_each(editor, place):
    return {name: timed(editor.request, f"textDocument/{name}", place) for name in REQUESTS}


def record(times, taken):
    for name, seconds in taken.items():
        times[name].append(seconds)


def report(heading, times):
    print(f"  {heading}")
    for name, taken in times.items():
        median, slow = statistics.median(taken), sorted(taken)[math.ceil(0.95 * len(taken)) - 1]
        figures = f"median {median * 1e3:6.1f} ms   95th percentile {slow * 1e3:6.1f} ms"
        print(f"    {name:<11} {figures}   of {len(taken)}")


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
            editor.first_diagnostics(uri)
            if chance.random() < 0.2:
                editor.ask("hover", uri, position=editor.position(uri, site))
        editor.heard.clear()
        if count % 2000 == 0:
            editor.diagnostics(uri)
            print(f"{count} edits: {resident(editor)}")
    for count in range(1, 201):
        other = editor.open(f"{count}{path.suffix}", re.sub(r"%(?=[a-z])", f"%v{count}", text))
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
    measures = {"latency": latency, "endurance": endurance}
    measure = measures.get(sys.argv[1]) if sys.argv[2:] else None
    if measure is None:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, Editor(folder) as editor:
        for name in sys.argv[2:]:
            measure(editor, Path(name))


if __name__ == "__main__":
    main()

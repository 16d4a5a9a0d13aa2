"""Time and memory of `irlens check` on whole circuits, and how many of them get a verdict.

    python benchmarks/constraints.py [FOLDER]

Without a folder of `.llzk` files, it makes circuits of its own: bit decompositions, decoders and long chains.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from report import milliseconds, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.circuits import IS_ZERO, circuit, decoder, struct, to_bits


def chain(length, inner, last_is_constrained=True):
    calls = "\n".join(f"c{k} = {inner.name}({f'c{k - 1}.out + {k}' if k else 'a'})" for k in range(length))
    last = f"c{length - 1}.out"
    return inner, struct(
        "Chain", "a -> x", f"{calls}\nx = {last}", calls + f"\nx == {last}" * last_is_constrained
    )


def own_circuits(folder):
    power = "s = x * x; f = s * s; out = f * x + 7"
    hash_round = struct("Round", "x -> out | s f", power, power.replace(" = ", " == "))
    selector = struct(
        "Select", "a -> x", "d = Decoder(a); x = d.h1", "d = Decoder(a); x == d.h1; d.found == 1"
    )
    circuits = {
        "bits-253": [to_bits(253)],
        "bits-254": [to_bits(254)],
        "bits-one-unchecked": [to_bits(128, unchecked=[64])],
        "decoder-64": [decoder(64)],
        "decoder-forced": [decoder(64), selector],
        "rounds-2000": chain(2000, hash_round),
        "rounds-2000-loose": chain(2000, hash_round, last_is_constrained=False),
        "is-zero-1000": chain(1000, IS_ZERO),
    }
    for name, structs in circuits.items():
        (folder / f"{name}.llzk").write_text(circuit(*structs))


def measured(path):
    """Seconds and peak megabytes of one `check`, and the main struct's verdict."""
    start = time.perf_counter()
    process = subprocess.Popen(
        ["irlens", "check", path], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    taken = time.perf_counter() - start
    assert os.waitstatus_to_exitcode(status) in (0, 1), path
    shown = subprocess.run(["irlens", "show", "constraints", "--format", "json", path], capture_output=True)
    structs = json.loads(shown.stdout)["structs"] if shown.returncode == 0 else []
    verdict = next((entry["verdict"] for entry in structs if entry["is_main"]), "without a main struct")
    return taken, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), verdict


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        if len(sys.argv) == 1:
            own_circuits(folder)
        results = {path.stem: measured(path) for path in sorted(folder.glob("*.llzk"))}
    times, megabytes, verdicts = zip(*results.values(), strict=True)
    slowest = max(results, key=lambda name: results[name][0])
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())
    row = [
        counts,
        milliseconds(statistics.median(times)),
        f"{milliseconds(max(times))} ({slowest})",
        f"{max(megabytes):.0f} MB",
    ]
    table(["Circuits", "`check`, median", "Slowest", "Most memory"], [row])


if __name__ == "__main__":
    main()

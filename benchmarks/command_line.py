"""The time of `irlens check` on small files, and its time and memory on large ones, beside opt's.

Usage: python benchmarks/command_line.py. Needs Linux, clang-22, llvm-22, libstb-dev, and irlens on PATH.
"""

import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
STB = """
#define STB_IMAGE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_truetype.h>
"""
CLANG = "clang-22 -S -emit-llvm -w -O0 -Xclang -disable-O0-optnone -fno-discard-value-names -x c - -o -"
LARGEST_BYTES = 60_000_000
COMMANDS = ("opt-22 -passes=verify -disable-output", "irlens check --jobs 1", "irlens check")


def seconds(command, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
        assert done.returncode in (0, 1), command
    return statistics.median(times)


def peak_megabytes(command):
    """Of a process together with its children. A page that they share counts once."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError, IndexError):  # One of them has just ended.
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                reports = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *children)]
                peak = max(peak, sum(int(report.split("Pss:")[1].split()[0]) for report in reports))
            time.sleep(0.01)
    return peak / 1024


def modules(folder):
    """The stb headers as clang compiles them, and one module of many renamed copies."""
    text = subprocess.run(CLANG.split(), input=STB, stdout=subprocess.PIPE, text=True, check=True).stdout
    copies = [folder / f"{number}.ll" for number in range(-(-LARGEST_BYTES // len(text)))]
    for number, path in enumerate(copies):
        path.write_text(text.replace("@stb", f"@stb{number}"))
    subprocess.run(["llvm-link-22", "-S", *copies, "-o", folder / "all.ll"], check=True)
    return copies[0], folder / "all.ll"


def main():
    for path in sorted(EXAMPLES.glob("*.ll*")):
        print(f"{path.name:<40} {seconds(['irlens', 'check', path], runs=15) * 1e3:6.0f} ms")
    with tempfile.TemporaryDirectory() as folder:
        for path in modules(Path(folder)):
            print(f"\n{path.stat().st_size / 1e6:.1f} MB of LLVM IR")
            for command in COMMANDS:
                words = [*command.split(), path]
                print(f"{command:<40} {seconds(words, runs=3):6.2f} s {peak_megabytes(words):6.0f} MB")


if __name__ == "__main__":
    main()

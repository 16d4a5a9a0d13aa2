"""The time of `irlens check` on small files, and its time and memory on large ones, beside opt's.

Usage: python benchmarks/command_line.py [OTHER], where OTHER is the `irlens` of another version, to compare
with on the small files. Needs Linux, clang-22, llvm-22, libstb-dev, and irlens on PATH.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import inputs
from report import milliseconds, seconds, table

EXAMPLES = Path(__file__).parents[1] / "examples"
COMMANDS = ("opt-22 -passes=verify -disable-output", "irlens check --jobs 1", "irlens check")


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


def cost(command):
    return f"{seconds(command, runs=1):.2f} s, {peak_megabytes(command):,.0f} MB"


def small_row(programs, path):
    """The programs take turns, since the machine's speed drifts."""
    rounds = [[seconds([program, "check", path], runs=1) for program in programs] for _ in range(9)]
    return f"`{path.name}`", *(milliseconds(statistics.median(times)) for times in zip(*rounds, strict=True))


def main():
    programs = ["irlens", *sys.argv[1:]]
    table(("File", *programs), (small_row(programs, path) for path in sorted(EXAMPLES.glob("*.ll*"))))
    with tempfile.TemporaryDirectory() as folder:
        module = inputs.module(Path(folder))
        paths = (module, inputs.linked_copies(module))
        large = (
            (f"`{command}`", *(cost([*command.split(), path]) for path in paths)) for command in COMMANDS
        )
        table(("Command", *(f"{path.stat().st_size / 1e6:.1f} MB" for path in paths)), large)


if __name__ == "__main__":
    main()

"""Timing a command, and printing figures as the tables of docs/performance.md."""

import statistics
import subprocess
import time


def seconds(command, runs=3):
    """The median wall time, after one run that fills the system's caches."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        times.append(time.perf_counter() - start)
        assert done.returncode in (0, 1), (command, done.stderr)
    return statistics.median(times[1:])


def milliseconds(taken):
    return f"{taken * 1e3:,.0f} ms"


def table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)

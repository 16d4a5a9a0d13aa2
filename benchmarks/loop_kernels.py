"""The run time of loop kernels after `optimize-loops`, beside `clang -O3` alone and with Polly.

Usage: python benchmarks/loop_kernels.py [KERNEL...]. Needs clang-22, and irlens on PATH. Times are the least
CPU time of three runs. It fails if a kernel leaves other bits in memory than it does without irlens.
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from report import milliseconds, table

SOURCE = Path(__file__).with_suffix(".c").read_text()
KERNELS = {
    name: (size, calls) for name, size, calls in re.findall(r"(?m)^KERNEL\((\w+), (\d+), (\d+)", SOURCE)
}
CLANG = ("clang-22", "-O3", "-w", "-ffp-contract=off", "-fno-math-errno")
PRELUDE = """
#define M (N > 200 ? 1 : N)
#define ARGUMENTS int n, int steps, double alpha, double beta, double A[N][N], double B[N][N], \\
  double C[N][N], double D[N][N], double E[N][N], double P[M][M][M], double Q[M][M][M], \\
  double *w, double *x, double *y, double *z
double sqrt(double);
"""
TIMER = """
#include <stdio.h>
#include <string.h>
#include <time.h>
struct { double matrix[5][N + 1][N], cube[2][M + 1][M][M], vector[4][N + 8]; } m;
void kernel(ARGUMENTS);
int main(void) {
  double *all = (double *)&m;
  unsigned long bits, hash = 1, count = sizeof m / sizeof *all;
  for (unsigned long i = 0; i < count; i++) all[i] = ((hash = hash * 6364136223846793005 + 1) >> 54) / 1024.;
  for (int i = 0; i < N; i++) m.matrix[2][i][i] += N;
  clock_t start = clock();
  for (int call = 0; call < CALLS; call++)
    kernel(N, 40, 1.5, 1.2, m.matrix[0], m.matrix[1], m.matrix[2], m.matrix[3], m.matrix[4], m.cube[0],
           m.cube[1], m.vector[0], m.vector[1], m.vector[2], m.vector[3]);
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  for (unsigned long i = 0; i < count; i++) memcpy(&bits, all + i, 8), hash = hash * 1099511628211 + bits;
  printf("%f %lx", seconds, hash);
}
"""


def output(*command, folder):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def prepare(name, folder):
    """Writes timer.c, and kernel.ll as clang's front end gives it."""
    size, calls = KERNELS[name]
    head = f"#define N {size}\n#define CALLS {calls}\n{PRELUDE}"
    kernels = "#define KERNEL(name, size, calls) static inline void name(ARGUMENTS)\n"
    chosen = re.sub(rf"(?m)^KERNEL\({name},.*\)", "void kernel(ARGUMENTS)", SOURCE)
    Path(folder, "kernel.c").write_text(head + kernels + chosen)
    Path(folder, "timer.c").write_text(head + TIMER)
    output(*CLANG, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "kernel.c", folder=folder)


def timed(folder, *arguments):
    """The seconds, and a hash of memory."""
    output(*CLANG, *arguments, "timer.c", "-lm", "-o", "timer", folder=folder)
    runs = [output("./timer", folder=folder).split() for _ in range(3)]
    return min(float(seconds) for seconds, _ in runs), runs[0][1]


def rows(names):
    gains = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            prepare(name, folder)
            output("irlens", "opt", "-p", "sroa,optimize-loops", "kernel.ll", "-o", "new.ll", folder=folder)
            (plain, wanted), (ours, got) = timed(folder, "kernel.ll"), timed(folder, "new.ll")
            polly, _ = timed(folder, "kernel.ll", "-mllvm", "-polly")
        if got != wanted:
            sys.exit(f"{name} gives another result after optimize-loops")
        gains.append((plain / ours, polly / ours))
        yield (
            name,
            KERNELS[name][0],
            *map(milliseconds, (plain, polly, ours)),
            *(f"{g:.2f}" for g in gains[-1]),
        )
    means = (f"{statistics.geometric_mean(column):.2f}" for column in zip(*gains, strict=True))
    yield "geometric mean", "", "", "", "", *means


if __name__ == "__main__":
    headings = ("Kernel", "n", "clang -O3", "with Polly", "after irlens", "Speed-up on clang", "on Polly")
    table(headings, rows(sys.argv[1:] or KERNELS))

"""The run time of a matrix product before and after the loop passes.

Usage: python benchmarks/matrix_product.py [SIZE]. Needs clang-22, and irlens on PATH.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

KERNEL = """
void product(long n, double *C, double *A, double *B) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) sum += A[i * n + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}
"""
TIMER = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
void product(long, double *, double *, double *);
int main(int count, char **arguments) {
  long n = atol(arguments[1]);
  double *A = malloc(n * n * 8), *B = malloc(n * n * 8), *C = malloc(n * n * 8), total = 0;
  for (long i = 0; i < n * n; i++) A[i] = i % 7, B[i] = i % 11;
  clock_t start = clock();
  product(n, C, A, B);
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  for (long i = 0; i < n * n; i++) total += C[i] * (i % 13);
  printf("%f %.0f", seconds, total);
}
"""
PIPELINES = (
    "sroa",
    "sroa,delicm,interchange-loops",
    "sroa,delicm,tile-loops",
    "sroa,delicm,interchange-loops,tile-loops",
)


def output(command, folder):
    return subprocess.run(command.split(), cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    size = sys.argv[1] if sys.argv[1:] else "1024"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.c").write_text(KERNEL)
        Path(folder, "timer.c").write_text(TIMER)
        output("clang-22 -S -emit-llvm -O2 -Xclang -disable-llvm-passes kernel.c", folder)
        totals = set()
        for passes in PIPELINES:
            output(f"irlens opt -p {passes} kernel.ll -o new.ll", folder)
            output("clang-22 -O2 new.ll timer.c -o timer", folder)
            runs = [output(f"./timer {size}", folder).split() for _ in range(3)]
            totals |= {total for _, total in runs}
            print(f"{passes:42} {min(float(seconds) for seconds, _ in runs):6.2f} s")
    if len(totals) > 1:
        sys.exit("the results differ")


if __name__ == "__main__":
    main()

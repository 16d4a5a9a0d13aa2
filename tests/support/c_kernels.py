"""Loop kernels in C: compiling, rewriting and running them, and seeded random ones."""

import random
import re
import subprocess

from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass
from support.fixtures import document_of
from support.programs import program

DRIVER = """
int printf(const char *, ...);
unsigned long memory[3000];
__attribute__((noinline)) void report(unsigned long result) {
  for (int i = 0; i < 3000; i++) { result = result * 1099511628211 + memory[i]; memory[i] = i * i; }
  printf("%lx\\n", result);
}
__attribute__((noinline, optnone)) unsigned long tick(void) { static unsigned long now; return ++now; }
"""
ENVIRONMENT = """
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
jmp_buf handler;
__attribute__((weak)) void unwind_at(long n) { if (n == 3) longjmp(handler, 1); }
"""
"""For nests that round, and that unwind. `longjmp` stands in for an exception, in a function that
is weak so that clang does not infer `nounwind`."""
PROMISES = {
    "tick": "nounwind willreturn memory(inaccessiblemem: readwrite)",
    "fesetround": "nounwind willreturn strictfp memory(inaccessiblemem: readwrite)",
    "unwind_at": "willreturn memory(none)",
}
UNOPTIMISED = "-Xclang -disable-O0-optnone"
WITH_LIFETIMES = "-O1 -Xclang -disable-llvm-passes"


def _piped(command, text):
    name, *arguments = command.split()
    done = subprocess.run(
        [program(name), *arguments], input=text, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def compiled(source, flags=UNOPTIMISED):
    """Calls get the attributes in `PROMISES`, which C cannot spell."""
    text = _piped(f"clang-22 -S -emit-llvm -w -fno-discard-value-names {flags} -x c - -o -", source)
    for name, attributes in PROMISES.items():
        text = re.sub(rf"(call \w+ @{name}\(.*\))", rf"\1 {attributes}", text)
    return rewritten(text, "sroa", function=None)[0]


def rewritten(text, name, function="f"):
    outcome = run_pass(document_of(text, "llvm"), find_pass(name), Options(function, tile_size=3))
    return outcome.document.source.data.decode(), [note.message for note in outcome.rewrite.notes]


def output(text, optimised=False):
    """Only an optimiser acts on metadata and lifetimes, and so shows where they are wrong."""
    return _piped("lli-22", _piped("opt-22 -S -O2", text)) if optimised else _piped("lli-22 -O0", text)


class RandomNest:
    """Counters start at `lo`, which may be near a limit of its type. Subscripts count from there."""

    def __init__(self, chance, is_plain):
        self.chance, self.is_plain, self.counters = chance, is_plain, []
        self.axes = chance.choice([(0, 1), (1, 0), (1, 2), (0, 2)])

    def subscript(self):
        terms = [
            f"{self.chance.choice([1, 1, 1, 2, -1, 9])} * ({c} - lo)"
            for c in self.counters
            if self.chance.random() < 0.6
        ]
        return " + ".join([*terms, str(self.chance.randrange(3))])

    def element(self, arrays="AAB"):
        array = self.chance.choice(arrays)
        if not self.is_plain:
            return f"{array}[{self.subscript()}]"
        counters = [self.counters[n % len(self.counters)] for n in self.axes]
        counters = counters if array == "A" else self.chance.choices(self.counters, k=2)
        row, column = (f"{counter} - lo + {self.chance.choice('11102')}" for counter in counters)
        return f"((unsigned long (*)[32]){array})[{row}][{column}]"

    def statement(self):
        one = self.element("A" if self.is_plain else "AAB")
        other, last = self.element("ABB"), self.counters[-1]
        plain = f"{one} = 3 * {other} + {last};"
        usual = [
            *[plain] * (1 if self.is_plain else 5),
            f"{one} += {other} * {self.element()};",
            f"if ({last} - lo < 2) {plain}",
            f"{{ unsigned long t = {other}; if ({last} - lo > 1) {one} = t * t;"
            f" {self.element()} ^= t + 1; }}",
            f"{{ unsigned long t = 1; for (long k = 0; k < 3; k++) t = 5 * t + B[k]; {one} = t; }}",
            f"{{ unsigned long t = {one}; for (T k = lo; k < hi; k++) t = 3 * t + B[k - lo]; {one} = t; }}",
            f"{{ unsigned long t = {other} + 1; for (T k = lo; k < hi; k++) {one} += t * (k - lo); }}",
        ]
        odd = [
            f"if ({self.element()} % 3) {plain} else s++;",
            f"s += {other};",
            f"{one} = tick();",
            f"if ({last} - lo > 4) return s + {other};",
            f"{{ unsigned long t = 0; {{ unsigned long own[4];"
            f" for (long k = 0; k < 4; k++) own[k] = {other} + k;"
            f" for (long k = 0; k < 4; k++) t += own[k]; }}"
            f" {{ unsigned long own[4]; own[0] = t; own[1] = 5; {one} = own[hi & 1]; }} }}",
        ]
        return self.chance.choice(usual if self.is_plain and self.chance.random() < 0.9 else usual + odd)

    def loop(self, depth):
        counter, step = f"i{len(self.counters)}", 1 if self.is_plain else self.chance.choice([1, 1, 1, 2])
        end = self.chance.choice(["hi", "hi", "hi - 1", *self.counters])
        self.counters.append(counter)
        body = [self.loop(depth - 1)] if depth else [self.statement()]
        if self.chance.random() < 0.25:
            body.insert(self.chance.randrange(2), self.statement())
        self.counters.pop()
        return f"for (T {counter} = lo; {counter} < {end}; {counter} += {step}) {{ {' '.join(body)} }}"


class RandomNestWithEnvironment(RandomNest):
    """Most statements could be reordered, were it not for the rounding mode or for unwinding."""

    def statement(self):
        one, other, last = self.element("A"), self.element("B"), self.counters[-1]
        return self.chance.choice(
            [
                f"{one} += {other} + 1;",
                f"{{ {one} += {other} + 1; unwind_at({last} - lo); }}",
                f"{{\n#pragma STDC FENV_ACCESS ON\n{one} += (long)rint({last} - lo + 0.5);"
                f" fesetround(({last} - lo & 1) * (FE_UPWARD - FE_DOWNWARD) + FE_DOWNWARD); }}",
            ]
        )


def random_program(seed, count, flags=WITH_LIFETIMES, is_plain=False, has_environment=False):
    """Plain nests step by one through matrices, so that a scheduler has something to find."""
    chance, kernels, calls = random.Random(seed), [], []
    kind = RandomNestWithEnvironment if has_environment else RandomNest
    for index in range(count):
        type, limit = chance.choice([("long", 2**63), ("int", 2**31)])
        nest = kind(chance, is_plain).loop(chance.randint(1, 2)).replace("T ", f"{type} ")
        signature = f"unsigned long f{index}({type} lo, {type} hi, unsigned long *A, unsigned long *B)"
        kernels.append(f"__attribute__((noinline)) {signature} {{ unsigned long s = 0; {nest} return s; }}")
        for low, high in ((0, 0), (0, 1), (-2, 5), (1, 14), (limit - 9, limit - 2), (1 - limit, 6 - limit)):
            calls += [
                f"report(f{index}({low}L, {high}L, memory + 500, memory + {at}));" for at in (2000, 503)
            ]
    prelude = ""
    if has_environment:
        prelude, flags = ENVIRONMENT, f"{flags} -fexceptions"  # or clang marks every function `nounwind`
        calls = [f"if (setjmp(handler)) report(0); else {call}" for call in calls]
    main = f"__attribute__((noinline, optnone)) int main() {{ {''.join(calls)} }}"
    return compiled(DRIVER + prelude + "".join(kernels) + main, flags)

"""What clang makes of C idioms. Each function named `bad_*` has a fault, and none named `ok_*` has."""

import subprocess

import pytest

from irlens.rules.check import check
from support.fixtures import document_of
from support.programs import program

SOURCE = """
int next(void); void use(int); void fill(int *);
struct Bits { unsigned a : 3, b : 5, c : 20; };
struct Longs { long a, b; };
struct Ints { int a, b, c; };
struct Padded { char a; int b; };
union Either { int i; char c; long l; };
void take(struct Longs, struct Ints, struct Padded, union Either);
typedef float Vector __attribute__((vector_size(16)));

int ok_bit_fields(int x) { struct Bits b; b.a = x; b.c = 0; return b.a; }
void ok_passed_in_registers(void) {
  struct Longs l; struct Ints i; struct Padded p; union Either e;
  l.a = i.a = p.a = p.b = e.c = 1;
  take(l, i, p, e);
}
struct Chars { char a, b, c; } pass(struct Chars);
struct Chars ok_in_part_of_a_register(void) { struct Chars c; c.b = 1; pass(c); return c; }
struct Ints ok_returned_in_registers(void) { struct Ints i; i.c = 1; return i; }
int ok_copy(void) { struct Ints a, b; a.a = 1; b = a; return b.a; }
Vector ok_lanes(float x) { Vector v; v[0] = x; v[1] = x; v[2] = x; v[3] = x; return v; }
int ok_same_condition(_Bool c) { int x; if (c) x = 1; next(); return c ? x : 0; }
int ok_flag(void) { int x, set = 0; if (next()) x = set = 1; return set ? x : 0; }
int ok_loaded_twice(int *p) { int x; if (*p) x = 1; return *p ? x : 0; }
int ok_all_cases(unsigned k) { int x; switch (k & 1) { case 0: x = 1; break; case 1: x = 2; } return x; }
int ok_ordered(int a, int b) { int x; if (a < b) x = 1; if (a == b) x = 2; if (b < a) x = 3; return x; }
int ok_range(char c) { int x; if (c >= 'a' && c <= 'z') x = 1; return c == 'q' ? x : 0; }
int ok_no_overflow(int n) { int x; if (n < 1) x = 1; return n + 1 < 0 ? x : 0; }
int ok_previous(int n) { int p, s = 0; for (int i = 0; i < n; i++) { if (i) s += p; p = i; } return s; }
int ok_runs_once(int n) { int x; if (n < 1) return 0; for (int i = 0; i < n; i++) x = i; return x; }
int ok_negative_count(int n) { int a[9]; for (int i = 0; i <= n; i++) a[i] = i; return a[n / 2]; }
int ok_escaped(void) { int x; fill(&x); return x; }
int ok_through_pointer(int c) { int a, b, *p = c ? &a : &b; *p = 1; return c ? a : b; }
int ok_cleared(void) { struct Ints i; __builtin_memset(&i, 0, sizeof i); return i.c; }
int ok_volatile(void) { volatile int x; if (next()) return x; x = 1; return next(); }

int bad_plain(void) { int x; return x; }
int bad_argument(int c) { int x; if (c > 3) x = 1; return x; }
int bad_negative(int c) { int x; if (c >= 0) x = 1; return x; }
int bad_call(void) { int x; if (next()) x = 1; return x; }
int bad_memory(int *p) { int x; if (!p) return 0; if (*p) x = 1; return x; }
void bad_field(void) { struct Ints i; i.b = 1; use(i.a); }
int bad_copy(void) { struct Ints a, b; a.a = 1; b = a; return b.c; }
int bad_short_loop(void) { int a[4]; for (int i = 0; i < 3; i++) a[i] = i; return a[3]; }
int bad_short_memset(void) { int a[4]; __builtin_memset(a, 0, 12); return a[3]; }
int bad_missing_case(int k) { int x; switch (k) { case 0: x = 1; break; case 1: x = 2; } return x; }
int bad_bit_field(void) { struct Bits b; return b.b; }
int bad_one_byte(void) { int x; *(char *)&x = 1; return x + 1; }
int bad_new_life(void) { int s = 0; for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; s += x; } return s; }
"""


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "aarch64-linux-gnu"])
def test_only_the_faulty_functions_get_a_warning(target):
    unoptimised_with_lifetimes = ["-O1", "-Xclang", "-disable-llvm-passes"]
    command = [
        program("clang-22"),
        f"--target={target}",
        *unoptimised_with_lifetimes,
        "-S",
        "-emit-llvm",
        "-w",
    ]
    done = subprocess.run(
        [*command, "-xc", "-", "-o-"], input=SOURCE, capture_output=True, text=True, check=True
    )
    document = document_of(done.stdout, "llvm")
    warned = [document.module.function_at(finding.span.start).symbol for finding in check(document)]
    assert warned == [f.symbol for f in document.module.functions if f.symbol.startswith("bad_")]

"""Seeded C functions whose pointers overlap, with accesses of mixed width, calls and counters that wrap."""

from random import Random

_WIDTHS = {"u8": 1, "u16": 2, "u32": 4, "u64": 8}
_PRELUDE = """
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
int printf(const char *, ...);
u64 G[300], H[300], *kept = H + 8;
void keep(void *p) { kept = p; }
void poke(void) { kept[0] += 3; kept[1] ^= 5; G[8]++; }
void set(void *p) { *(u32 *)p += 9; }
"""
_MAIN = """
int main(void) {
  for (int f = 0; f < sizeof all / sizeof *all; f++) {
    u64 sum = 0;
    for (int run = 0; run < 20; run++) {
      for (int i = 0; i < 300; i++) G[i] = i * 0x9e3779b97f4a7c15 + run, H[i] = ~G[i] * 77;
      u64 *places[] = {H + 8, H + 9, G + 8, G + 7};
      kept = H + 8;
      sum = sum * 31 + all[f]((u8 *)(H + 8), (u8 *)places[run % 4], run % 5);
      for (int i = 0; i < 300; i++) sum = sum * 31 + G[i] + 3 * H[i];
    }
    printf("f%d %llx\\n", f, sum);
  }
}
"""


class _Maker:
    """Subscripts stay between -8 and 255 + 30, and the local array is only indexed with small ones."""

    def __init__(self, random):
        self.random, self.elements = random, []
        self.types = random.choice([["u64"], ["u32"], ["u8"], ["u32", "u32", "u64", "u8", "u16"]])
        self.bases = random.sample(["p", "p", "q", "r", "(G + 8)", "(L + 8)", "(L + 8)", "kept"], 2)

    def element(self, counters):
        pick, base = self.random.choice, self.random.choice(self.bases)
        earlier = [text for text, depth in self.elements if depth <= len(counters)]
        if earlier and self.random.random() < 0.5:
            return pick(earlier[-3:])
        counter = pick([*counters, *counters, "n", "0", "0"])
        subscripts = [counter] * 4 + [f"{counter} + 1", f"{counter} - 1", "1", f"{counter} & 1", "s & 1"]
        if base in ("p", "q", "(G + 8)"):
            subscripts += [f"(u8)({counter} + 254)", f"(u8)({counter} * 128)"]
        self.elements.append((f"(({pick(self.types)} *){base})[{pick(subscripts)}]", len(counters)))
        return self.elements[-1][0]

    def loop(self, counters):
        pick, i = self.random.choice, f"i{len(counters)}"
        start, end, body = pick(["0", "1"]), pick(["n", "3", *counters]), self.block([*counters, i])
        step = pick(["t += 3;", f"t += {i};", "t += n;", f"t = {i} * n;", ""])
        return (
            pick(
                [
                    f"for (int {i} = {start}; {i} < {end}; {i}++) {{ {body} {step} }}",
                    f"for (long {i} = {end}; {i} >= {start}; {i} -= {pick([1, 2])}) {{ {body} {step} }}",
                    f"{{ int {i} = {start}; do {{ {body} {step} }} while (++{i} < {end}); }}",
                    f"for (u8 w = 254, {i} = 0; w != (u8){end}; w++, {i}++) {{ {body} {step} }}",
                    f"for (u8 *e = p, {i} = 0; e < p + {end}; e++, {i}++) {{ {body} {step} }}",
                    f"{{ u64 c = {(at := self.element(counters))}; for (int {i} = 0; {i} < {end}; {i}++)"
                    f" {{ s = s * 3 + {at} + c; {body} {at} = c = s; }} }}",
                ]
            )
            + " s = s * 5 + t;"
        )

    def statement(self, counters, may_nest):
        pick, at = self.random.choice, self.element(counters)
        kind = pick(["read"] * 5 + ["write"] * 4 + ["other"] + ["loop", "loop", "if"] * may_nest)
        if kind == "loop" and len(counters) < 2:
            return self.loop(counters)
        if kind == "if":
            test = pick(["s & 4", "n > 2", "p == q", *(f"{i} {t}" for i in counters for t in ("& 1", "> 1"))])
            leave = pick(["", "", "", "kept = H; return s;", *["break;"] * bool(counters)])
            return f"if ({test}) {{ {self.block(counters, False)} {leave} }}"
        if kind == "write":
            return f"{at} = {pick(['s', 's', '0', '7', 'n', *counters])};"
        if kind == "other":
            size = pick(["1", "8", "n", f"n * {_WIDTHS[self.types[0]]}"])
            return pick(
                [
                    f"__builtin_memset(&{at}, {pick([0, 0, 1])}, {size});",
                    f"__builtin_memmove(&{at}, &{self.element(counters)}, {size});",
                    f"__atomic_fetch_add((u8 *)&{at}, 1, __ATOMIC_RELAXED);",
                    f"*(volatile u8 *)&{at} = s;",
                    f"set(&{at});",
                    "poke();",
                    "keep(L + 8);",
                    f"r = {pick(['q', '(u8 *)(L + 8)', '(u8 *)(u64)(L + 8)', 's & 2 ? p : r'])};",
                ]
            )
        return f"s = s * 33 + {at};"

    def block(self, counters, may_nest=True):
        count = self.random.randint(2, 4) if counters or not may_nest else 6
        return "\n".join(self.statement(counters, may_nest) for _ in range(count))


def random_program(seeds):
    """It prints a checksum of each function's result and of memory, for overlapping and apart arguments."""
    functions = [
        f"u64 f{seed}(u8 *p, u8 *q, int n) {{\n"
        "u64 s = n, L[40] = {0}; u8 *r = p + 8; u16 t = 65530;\n"
        f"{_Maker(Random(seed)).block([])}\nreturn s;\n}}\n"
        for seed in seeds
    ]
    table = f"u64 (*all[])(u8 *, u8 *, int) = {{{', '.join(f'f{seed}' for seed in seeds)}}};"
    return "".join([_PRELUDE, *functions, table, _MAIN])

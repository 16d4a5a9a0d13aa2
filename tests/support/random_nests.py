"""Seeded loop nests over arrays, written in both languages and run directly from their description."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

SIDE = 40
"""Of every array. Subscripts stay within it for 0 <= n <= MOST."""
MOST = 5
_OFFSET = 14


class Sum(NamedTuple):
    constant: int
    terms: tuple = ()

    def at(self, numbers):
        return self.constant + sum(scale * numbers[name] for scale, name in self.terms)


@dataclass(eq=False)
class Access:
    """A read of `name`, or with `is_write` a write of it. Without subscripts, the data choose the element."""

    array: str
    subscripts: list
    name: str
    is_write: bool = False
    line: int = 0


class Define(NamedTuple):
    name: str
    operand: str


class For(NamedTuple):
    counter: str
    start: Sum
    end: Sum
    step: int
    body: list
    style: int


class If(NamedTuple):
    """`test` is `<`, `==` or `even`, of `sum` against zero; or `data`."""

    test: str
    sum: Sum
    then: list
    otherwise: list


RANKS = {"%A": 1, "%B": 1, "%C": 2}


class _Maker:
    def __init__(self, random, is_affine):
        self.random, self.is_affine, self.numbers = random, is_affine, count()

    def sum(self, counters, constant, most_terms=2):
        names = self.random.choices([*counters, *counters, "%n"], k=self.random.randint(0, most_terms))
        return Sum(
            constant, tuple((self.random.choice([1, 1, 1, -1]), name) for name in dict.fromkeys(names))
        )

    def access(self, counters, name, is_write):
        array = self.random.choice(["%A", "%A", "%A", "%B", "%C"])
        subscripts = [
            self.sum(counters, _OFFSET + self.random.randint(0, 1), 1 + (self.random.random() < 0.3))
            for _ in range(RANKS[array])
        ]
        is_opaque = not self.is_affine and array != "%C" and self.random.random() < 0.15
        return Access(array, [] if is_opaque else subscripts, name, is_write)

    def body(self, counters, values, budget):
        items, values = [], list(values)
        for _ in range(self.random.randint(2, 3)):
            kind = self.random.choice(
                ["read", "read", "write", "write", "for", "if"]
                if counters
                else ["for", "for", "read", "write"]
            )
            name = f"%v{next(self.numbers)}"
            if kind == "for" and budget and len(counters) < 2:
                start, end = (
                    self.sum(counters, 0, 1),
                    self.random.choice([Sum(3), Sum(0, ((1, "%n"),)), self.sum(counters, 1, 1)]),
                )
                start = Sum(
                    self.random.randint(0, 1),
                    tuple(term for term in start.terms if term[0] > 0 and term[1] != "%n"),
                )
                body = self.body([*counters, name], values, budget - 1)
                items.append(
                    For(name, start, end, self.random.choice([1, 1, 2]), body, self.random.randrange(2))
                )
            elif kind == "if" and budget:
                test = self.random.choice(["<", "==", "even"] + ["data"] * 2 * (not self.is_affine))
                sides = [
                    self.body(counters, values, 0),
                    self.body(counters, values, 0) if self.random.random() < 0.3 else [],
                ]
                items.append(If(test, self.sum(counters, -self.random.randint(0, 2)), *sides))
            elif kind == "read":
                items.append(self.access(counters, name, False))
                values.append(name)
            else:
                if self.random.random() < 0.6:
                    items.append(Define(name, self.random.choice(values)))
                    values.append(name)
                items.append(self.access(counters, self.random.choice(values[-2:]), True))
        return items


def random_nest(random, is_affine=True):
    return _Maker(random, is_affine).body([], ["%x"], 3)


class Event(NamedTuple):
    access: Access
    iterations: tuple
    element: tuple
    """The array, then the subscripts."""
    value: tuple
    """What is written, or what the read defines: the value's name and the iterations that made it."""
    scope: dict
    """The same of every value that is defined so far."""


def run(items, n, data):
    """The accesses in order. `data` is a `Random` that stands for what the model cannot know."""

    def walk(items, numbers, iterations, scope):
        for item in items:
            if isinstance(item, For):
                for iteration, number in enumerate(
                    range(item.start.at(numbers), item.end.at(numbers), item.step)
                ):
                    yield from walk(
                        item.body, {**numbers, item.counter: number}, (*iterations, iteration), scope
                    )
            elif isinstance(item, If):
                number = item.sum.at(numbers)
                holds = {
                    "<": number < 0,
                    "==": number == 0,
                    "even": number % 2 == 0,
                    "data": data.random() < 0.5,
                }
                yield from walk(item.then if holds[item.test] else item.otherwise, numbers, iterations, scope)
            elif isinstance(item, Define):
                scope[item.name] = item.name, iterations
            else:
                if not item.is_write:
                    scope[item.name] = item.name, iterations
                subscripts = [each.at(numbers) for each in item.subscripts] or [_OFFSET + data.randrange(3)]
                yield Event(item, iterations, (item.array, *subscripts), scope[item.name], dict(scope))

    return list(walk(items, {"%n": n}, (), {"%x": ("%x", ())}))


class _Writer:
    def __init__(self):
        self.lines, self.numbers = [], count()

    def emit(self, text, name=None):
        name = name or f"%t{next(self.numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def sum(self, total):
        value = self.constant(total.constant)
        for scale, name in total.terms:
            value = self.add(value, name, scale)
        return value

    def items(self, items):
        for item in items:
            getattr(self, f"on_{type(item).__name__.lower()}")(item)
            if isinstance(item, Access):
                item.line = len(self.lines)


class _Llvm(_Writer):
    block = "entry"

    def constant(self, number):
        return str(number)

    def add(self, left, right, scale):
        return self.emit(f"{'add' if scale > 0 else 'sub'} nsw i64 {left}, {right}")

    def start(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def unknown(self):
        return self.emit("call i64 @data()")

    def on_define(self, item):
        self.emit(f"fneg double {item.operand}", item.name)

    def on_access(self, item):
        subscripts = ", ".join(
            f"i64 {each}" for each in list(map(self.sum, item.subscripts)) or [self.unknown()]
        )
        type = "double" if RANKS[item.array] == 1 else f"[{SIDE} x double]"
        address = self.emit(f"getelementptr inbounds {type}, ptr {item.array}, {subscripts}")
        self.lines.append(
            f"store double {item.name}, ptr {address}"
            if item.is_write
            else f"{item.name} = load double, ptr {address}"
        )

    def on_if(self, item):
        number, stem = self.unknown() if item.test == "data" else self.sum(item.sum), f"b{next(self.numbers)}"
        number = self.emit(f"srem i64 {number}, 2") if item.test == "even" else number
        test = self.emit(f"icmp {'slt' if item.test == '<' else 'eq'} i64 {number}, 0")
        self.lines.append(f"br i1 {test}, label %{stem}.then, label %{stem}.else")
        for name, items in (("then", item.then), ("else", item.otherwise)):
            self.start(f"{stem}.{name}")
            self.items(items)
            self.lines.append(f"br label %{stem}.end")
        self.start(f"{stem}.end")

    def on_for(self, item):
        """Style 0 tests at the top, and style 1 before the loop and at the bottom."""
        start, end, stem, before = self.sum(item.start), self.sum(item.end), item.counter[1:], self.block

        def branch(counter, target):
            test = self.emit(f"icmp slt i64 {counter}, {end}")
            self.lines.append(f"br i1 {test}, label %{stem}.{target}, label %{stem}.end")

        branch(start, "head") if item.style else self.lines.append(f"br label %{stem}.head")
        self.start(f"{stem}.head")
        self.emit(f"phi i64 [ {start}, %{before} ], [ %{stem}.next, %{stem}.latch ]", item.counter)
        if not item.style:
            branch(item.counter, "body")
            self.start(f"{stem}.body")
        self.items(item.body)
        self.lines.append(f"br label %{stem}.latch")
        self.start(f"{stem}.latch")
        self.emit(f"add nsw i64 {item.counter}, {item.step}", f"%{stem}.next")
        branch(f"%{stem}.next", "head") if item.style else self.lines.append(f"br label %{stem}.head")
        self.start(f"{stem}.end")


def as_llvm(items, is_local=False, attribute="noalias"):
    """With `is_local`, `%A` starts unwritten, and only 0 <= n <= MOST runs. It notes each access's line."""
    writer = _Llvm()
    arrays = ", ".join(f"ptr {attribute} {name}" for name in RANKS if name != "%A" or not is_local)
    writer.lines = [
        "declare i64 @data() memory(inaccessiblemem: readwrite)",
        f"define void @f(i64 %n, double %x, {arrays}) {{",
        "entry:",
    ]
    if is_local:
        writer.emit(f"alloca [{SIDE} x double]", "%A")
    writer.items(_guarded(items) if is_local else items)
    return "\n".join([*writer.lines, "ret void", "}", ""])


FELT = '!felt.type<"bn128">'


class _Llzk(_Writer):
    def constant(self, number):
        return self.emit(f"arith.constant {number} : index")

    def add(self, left, right, scale):
        return self.emit(f"arith.{'addi' if scale > 0 else 'subi'} {left}, {right} : index")

    def unknown(self):
        return self.emit("llzk.nondet : index")

    def on_define(self, item):
        self.emit(f"felt.pow {item.operand}, %x : {FELT}, {FELT}", item.name)

    def on_access(self, item):
        place = f"{item.array}[{', '.join(list(map(self.sum, item.subscripts)) or [self.unknown()])}]"
        text = f"array.write {place} = {item.name}" if item.is_write else f"{item.name} = array.read {place}"
        self.lines.append(f"{text} : {_array_type(item.array)}, {FELT}")

    def on_if(self, item):
        number = self.unknown() if item.test == "data" else self.sum(item.sum)
        number = (
            self.emit(f"arith.remsi {number}, {self.constant(2)} : index") if item.test == "even" else number
        )
        test = self.emit(
            f"arith.cmpi {'slt' if item.test == '<' else 'eq'}, {number}, {self.constant(0)} : index"
        )
        self.lines.append(f"scf.if {test} {{")
        self.items(item.then)
        self.lines.append("} else {")
        self.items(item.otherwise)
        self.lines.append("}")

    def on_for(self, item):
        """Style 1 is circom's: an `scf.while` with a felt counter. Its end must not be negative."""
        start, end, step = self.sum(item.start), self.sum(item.end), self.constant(item.step)
        if not item.style or any(scale < 0 for scale, _ in item.end.terms):
            self.lines.append(f"scf.for {item.counter} = {start} to {end} step {step} {{")
            self.items(item.body)
            self.lines.append("}")
            return
        start, end, step = (self.emit(f"cast.tofelt {each} : index, {FELT}") for each in (start, end, step))
        tested, counter = f"{item.counter}_tested", f"{item.counter}_felt"
        self.emit(f"scf.while ({tested} = {start}) : ({FELT}) -> {FELT} {{")
        test = self.emit(f"bool.cmp lt({tested}, {end}) : {FELT}, {FELT}")
        self.lines += [f"scf.condition({test}) {tested} : {FELT}", "} do {", f"^bb0({counter}: {FELT}):"]
        self.emit(f"cast.toindex {counter} : {FELT}", item.counter)
        self.items(item.body)
        self.lines += [f"scf.yield {self.emit(f'felt.add {counter}, {step} : {FELT}, {FELT}')} : {FELT}", "}"]


def as_llzk(items, is_local=False):
    writer = _Llzk()
    arrays = ", ".join(f"{name}: {_array_type(name)}" for name in RANKS if name != "%A" or not is_local)
    allowed = "attributes {function.allow_non_native_field_ops}"
    head = f"function.def @f(%n: index, %x: {FELT}, {arrays}) {allowed} {{"
    writer.lines = ["module attributes {llzk.lang} {", head]
    if is_local:
        writer.emit(f"array.new : {_array_type('%A')}", "%A")
    writer.items(_guarded(items) if is_local else items)
    return "\n".join([*writer.lines, "function.return", "}", "}", ""])


def _array_type(name):
    return f"!array.type<{','.join([str(SIDE)] * RANKS[name])} x {FELT}>"


def _guarded(items):
    return [If("<", Sum(-1, ((-1, "%n"),)), [If("<", Sum(-MOST - 1, ((1, "%n"),)), items, [])], [])]


WRITERS = {"llvm": as_llvm, "llzk": as_llzk}

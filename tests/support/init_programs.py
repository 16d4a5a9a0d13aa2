"""Random programs that write and read leaves, in a tiny language that runs in Python and prints as both IRs.

A program has the arguments `s` and `t`, an array of `ROWS` pairs and a pair, whose leaves hold small numbers.
An expression is a number, a name, or `(operator, left, right)`. A leaf is `(row, field)`, where the row is an
expression, or None for the lone pair.
"""

import operator
from collections import defaultdict
from contextlib import suppress
from itertools import count, product

ROWS = 3
FIELDS = ("x", "y")
INPUTS = range(-2, 6)
OPERATORS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sge": operator.ge,
    "add": operator.add,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
COMPARISONS = ("eq", "ne", "slt", "sge")
LOGIC = ("and", "or", "xor")


class Generator:
    """Without `is_hard`, all that it makes is within what the analysis decides exactly."""

    def __init__(self, random, is_hard, has_copies):
        self.random, self.is_hard, self.has_copies, self.numbers = random, is_hard, has_copies, count()

    def program(self):
        return self.block([], 0, 9)

    def block(self, counters, depth, most):
        return [self.statement(counters, depth) for _ in range(self.random.randint(most // 2, most))]

    def statement(self, counters, depth):
        kinds = ["write"] * 5 + ["read"] * 3 + ["flag"] + ["copy"] * self.has_copies
        kinds += ["if", "if", "if", "for"] * (depth < 3)
        kind = self.random.choice(kinds + ["return"] * (depth > 0 and self.is_hard))
        if kind == "if":
            arms = [self.block(counters, depth + 1, most) for most in (3, 2)]
            return kind, self.condition(counters, 0), *arms
        if kind == "for":
            counter = f"i{next(self.numbers)}"
            end = self.random.choice([0, 1, 2, ROWS, ROWS, *["s", "t"] * 2 * self.is_hard])
            return kind, counter, end, self.block([*counters, counter], depth + 1, 3)
        if kind == "flag":
            return kind, self.random.choice([0, 1, 2, *[("add", "flag", 1), "s"] * self.is_hard])
        if kind == "copy":
            return kind, self.row(counters), self.random.random() < 0.5
        leaf = self.random.choice([None, self.row(counters)]), self.random.choice(FIELDS)
        return kind, leaf, next(self.numbers)

    def row(self, counters):
        return self.random.choice([*range(ROWS), *counters * 3])

    def condition(self, counters, depth):
        if depth < 2 and self.random.random() < 0.25:
            return self.random.choice(LOGIC), *(self.condition(counters, depth + 1) for _ in range(2))
        left = self.random.choice(["s", "t", "flag", ("add", "s", 1), *counters])
        right = self.random.randrange(3)
        if self.is_hard and self.random.random() < 0.3:
            left, right = self.random.choice([("s", "t"), (("mul", "s", 2), 1), (("add", "s", "t"), right)])
        return self.random.choice(COMPARISONS), left, right


class _ReturnError(Exception):
    pass


def outcomes(program, can_return):
    """For each read that runs: for each input on which it does, whether one of its instances failed."""
    found = defaultdict(list)
    for s, t in product(INPUTS, repeat=2):
        failed = defaultdict(bool)
        with suppress(_ReturnError):
            _run(program, {"s": s, "t": t, "flag": 0, "can_return": can_return}, set(), failed)
        for number, has_failed in failed.items():
            found[number].append(has_failed)
    return found


def _value(expression, names):
    if isinstance(expression, tuple):
        return OPERATORS[expression[0]](*(_value(part, names) for part in expression[1:]))
    return names.get(expression, expression)


def _run(block, names, written, failed):
    for statement in block:
        match statement:
            case "if", condition, then, otherwise:
                _run(then if _value(condition, names) else otherwise, names, written, failed)
            case "for", counter, end, body:
                for iteration in range(min(_value(end, names), ROWS)):
                    names[counter] = iteration
                    _run(body, names, written, failed)
            case "flag", expression:
                names["flag"] = _value(expression, names)
            case "copy", row, is_out:
                target, source = (None, _value(row, names))[:: 1 if is_out else -1]
                copied = {(target, field) for field in FIELDS if (source, field) in written}
                written -= {(target, field) for field in FIELDS}
                written |= copied
            case "write", (row, field), _:
                written.add((_value(row, names), field))
            case "read", (row, field), number:
                failed[number] |= (_value(row, names), field) not in written
            case "return", *_ if names["can_return"]:
                raise _ReturnError


class _Printer:
    """A read is marked by a comment that holds its number."""

    def __init__(self):
        self.lines, self.numbers = [], count()

    def define(self, text):
        name = f"%v{next(self.numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def block(self, block):
        for kind, *parts in block:
            getattr(self, f"on_{kind}")(*parts)


class Llzk(_Printer):
    language, can_return = "llzk", False

    def text(self, program):
        self.block(program)
        return f"""!P = !pod.type<[@x: index, @y: index]>
!A = !array.type<{ROWS} x !P>
!H = !pod.type<[@pair: !P, @flag: index]>
module attributes {{llzk.lang}} {{
function.def @f(%s: index, %t: index) {{
%zero = arith.constant 0 : index
%one = arith.constant 1 : index
%rows = array.new : !A
%holder = pod.new {{@flag = %zero}} : !H
{chr(10).join(self.lines)}
function.return
}}
}}"""

    def value(self, expression):
        match expression:
            case int():
                return self.define(f"arith.constant {expression} : index")
            case "flag":
                return self.define("pod.read %holder[@flag] : !H, index")
            case str():
                return f"%{expression}"
        name, operands = expression[0], ", ".join(map(self.value, expression[1:]))
        opcode = f"cmpi {name}," if name in COMPARISONS else f"{name}i"
        operands += " overflow<nsw>" * (name in ("add", "mul"))
        return self.define(f"arith.{opcode} {operands} : {'i1' if name in LOGIC else 'index'}")

    def take(self, row):
        if row is None:
            return self.define("pod.read %holder[@pair] : !H, !P")
        return self.define(f"array.read %rows[{self.value(row)}] : !A, !P")

    def put(self, row, pair):
        if row is None:
            self.lines.append(f"pod.write %holder[@pair] = {pair} : !H, !P")
        else:
            self.lines.append(f"array.write %rows[{self.value(row)}] = {pair} : !A, !P")

    def on_if(self, condition, then, otherwise):
        self.lines.append(f"scf.if {self.value(condition)} {{")
        self.block(then)
        self.lines.append("} else {")
        self.block(otherwise)
        self.lines.append("}")

    def on_for(self, counter, end, body):
        bound = self.define(f"arith.minsi {self.value(end)}, {self.value(ROWS)} : index")
        self.lines.append(f"scf.for %{counter} = %zero to {bound} step %one {{")
        self.block(body)
        self.lines.append("}")

    def on_flag(self, expression):
        self.lines.append(f"pod.write %holder[@flag] = {self.value(expression)} : !H, index")

    def on_copy(self, row, is_out):
        target, source = (None, row) if is_out else (row, None)
        self.put(target, self.take(source))

    def on_write(self, leaf, _):
        pair = self.take(leaf[0])
        self.lines.append(f"pod.write {pair}[@{leaf[1]}] = %one : !P, index")
        self.put(leaf[0], pair)

    def on_read(self, leaf, number):
        self.define(f"pod.read {self.take(leaf[0])}[@{leaf[1]}] : !P, index // read {number}")

    def on_return(self, *_):
        pass


class Llvm(_Printer):
    """As clang writes it without optimisation: every variable is an alloca."""

    language, can_return = "llvm", True

    def __init__(self):
        super().__init__()
        self.variables = ["s", "t", "flag"]

    def text(self, program):
        self.block(program)
        allocas = "\n".join(f"%{name} = alloca i32" for name in self.variables)
        return f"""%P = type {{ i32, i32 }}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(i32 %s.in, i32 %t.in) {{
entry:
%rows = alloca [{ROWS} x %P]
%pair = alloca %P
{allocas}
store i32 %s.in, ptr %s
store i32 %t.in, ptr %t
store i32 0, ptr %flag
{chr(10).join(self.lines)}
br label %return
return:
ret void
}}"""

    def value(self, expression):
        match expression:
            case int():
                return str(expression)
            case str():
                return self.define(f"load i32, ptr %{expression}")
        name, operands = expression[0], ", ".join(map(self.value, expression[1:]))
        opcode = f"icmp {name}" if name in COMPARISONS else name if name in LOGIC else f"{name} nsw"
        return self.define(f"{opcode} {'i1' if name in LOGIC else 'i32'} {operands}")

    def pair(self, row):
        if row is None:
            return "%pair"
        index = self.define(f"sext i32 {self.value(row)} to i64")
        return self.define(f"getelementptr inbounds [{ROWS} x %P], ptr %rows, i64 0, i64 {index}")

    def leaf(self, row, field):
        return self.define(
            f"getelementptr inbounds %P, ptr {self.pair(row)}, i32 0, i32 {FIELDS.index(field)}"
        )

    def on_if(self, condition, then, otherwise):
        n = next(self.numbers)
        self.lines += [f"br i1 {self.value(condition)}, label %then{n}, label %else{n}", f"then{n}:"]
        self.block(then)
        self.lines += [f"br label %end{n}", f"else{n}:"]
        self.block(otherwise)
        self.lines += [f"br label %end{n}", f"end{n}:"]

    def on_for(self, counter, end, body):
        self.variables.append(counter)
        self.lines += [f"store i32 0, ptr %{counter}", f"br label %test{counter}", f"test{counter}:"]
        goes_on = self.value(("and", ("slt", counter, end), ("slt", counter, ROWS)))
        self.lines += [f"br i1 {goes_on}, label %body{counter}, label %end{counter}", f"body{counter}:"]
        self.block(body)
        following = self.value(("add", counter, 1))
        self.lines += [f"store i32 {following}, ptr %{counter}", f"br label %test{counter}", f"end{counter}:"]

    def on_flag(self, expression):
        self.lines.append(f"store i32 {self.value(expression)}, ptr %flag")

    def on_copy(self, row, is_out):
        target, source = map(self.pair, (None, row) if is_out else (row, None))
        self.lines.append(f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 8, i1 false)")

    def on_write(self, leaf, _):
        self.lines.append(f"store i32 1, ptr {self.leaf(*leaf)}")

    def on_read(self, leaf, number):
        self.define(f"load i32, ptr {self.leaf(*leaf)} ; read {number}")

    def on_return(self, *_):
        self.lines += ["br label %return", f"dead{next(self.numbers)}:"]


class LlvmWithCalls(Llvm):
    """The rows are on the heap, behind a pointer in a variable. Some statements move to functions."""

    def __init__(self, random):
        super().__init__()
        self.random, self.functions, self.counters = random, [], []

    def text(self, program):
        size = f"i64 {8 * ROWS}"
        self.functions += [
            "declare ptr @malloc(i64)",
            "define internal ptr @make(i64 %n) {\n%p = call ptr @malloc(i64 %n)\nret ptr %p\n}",
        ]
        maker = self.random.choice(["malloc", "make"])
        self.lines += [f"%heap = call ptr @{maker}({size})", "store ptr %heap, ptr %rows"]
        text = super().text(program).replace(f"%rows = alloca [{ROWS} x %P]", "%rows = alloca ptr")
        return text.replace("define void @f", "\n".join([*self.functions, "define void @f"]))

    def pair(self, row):
        if row is None:
            return "%pair"
        index = self.define(f"sext i32 {self.value(row)} to i64")
        return self.define(
            f"getelementptr inbounds %P, ptr {self.define('load ptr, ptr %rows')}, i64 {index}"
        )

    def on_for(self, counter, end, body):
        self.counters.append(counter)
        super().on_for(counter, end, body)
        self.counters.pop()

    def on_read(self, leaf, number):
        super().on_read(leaf, number)
        self.define(f"add i32 {self.lines[-1].split()[0]}, 1")

    def block(self, block):
        for statement in block:
            if "'return'" not in repr(statement) and self.random.random() < 0.25:
                self.outline(statement)
            else:
                super().block([statement])

    def outline(self, statement):
        name, numbers = f"@g{next(self.numbers)}", ["s", "t", *self.counters]
        given = [f"i32 {self.value(each)}" for each in numbers]
        given += [f"ptr {self.define('load ptr, ptr %rows')}", "ptr %pair", "ptr %flag"]
        self.lines.append(f"call void {name}({', '.join(given)})")
        outer = self.lines, self.variables
        self.lines, self.variables = [], list(numbers)
        super().block([statement])
        parameters = [*(f"i32 %{each}.in" for each in numbers), "ptr %rows.in", "ptr %pair", "ptr %flag"]
        lines = [
            f"define internal void {name}({', '.join(parameters)}) {{",
            "%rows = alloca ptr",
            *(f"%{each} = alloca i32" for each in self.variables),
            *(f"store i32 %{each}.in, ptr %{each}" for each in numbers),
            "store ptr %rows.in, ptr %rows",
            *self.lines,
            "ret void\n}",
        ]
        self.functions.append("\n".join(lines))
        self.lines, self.variables = outer

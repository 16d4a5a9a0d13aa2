"""Seeded functions of loops and arithmetic at small widths, in both languages."""

from itertools import count

from support.tracing import closed

PREDICATES = ["slt", "ult", "ne", "sle", "ule", "sgt", "ugt", "sge", "uge", "eq", "slt", "ult", "ne"]


class _Writer:
    def __init__(self, random):
        self.random = random
        self.lines = []
        self._numbers = count()

    def fresh(self, stem="v"):
        return f"%{stem}{next(self._numbers)}"

    def emit(self, text):
        name = self.fresh()
        self.lines.append(f"  {name} = {text}")
        return name

    def chance(self, probability):
        return self.random.random() < probability

    def recent(self, scope):
        return self.random.choice(scope[-4:] if self.chance(0.6) else scope)


class _LlvmWriter(_Writer):
    def __init__(self, random):
        super().__init__(random)
        self.bits = random.choice([1, 2, 3, 4, 4, 5, 5, 6, 8])
        self.type = f"i{self.bits}"
        self.block = "%entry"
        self.has_flags = self.chance(0.6)

    def constant(self):
        half = 1 << self.bits - 1
        number = self.random.choice([0, 1, 1, 1, -1, 2, 3, 4, -2, half - 1, self.random.randrange(2 * half)])
        return str((number + half) % (2 * half) - half)

    def operand(self, scope):
        return self.constant() if self.chance(0.35) else self.recent(scope)

    def flags(self):
        return self.random.choice(["", "nsw ", "nuw ", "nsw ", "nuw nsw "]) if self.has_flags else ""

    def start_block(self, name):
        self.lines.append(f"{name[1:]}:")
        self.block = name

    def value(self, scope):
        type, a, b, pick = self.type, self.recent(scope), self.operand(scope), self.random.choice
        kind = pick(["wrap"] * 5 + ["bits", "shift", "select", "wide", "wide", "narrow"])
        if kind == "wrap":
            return self.emit(
                f"{pick(['add', 'add', 'sub', 'mul'])} {self.flags() * self.chance(0.4)}{type} {a}, {b}"
            )
        if kind == "bits":
            return self.emit(f"{pick(['and', 'or', 'xor', 'udiv', 'urem', 'sdiv', 'srem'])} {type} {a}, {b}")
        if kind == "shift":
            amount = self.random.randrange(self.bits)
            a = self.emit(f"shl {type} {a}, {amount}") if self.chance(0.4) else a
            return self.emit(
                f"{pick(['shl', 'lshr', 'ashr'])} {type} {a}, {self.random.randrange(self.bits)}"
            )
        if kind == "select":
            test = self.emit(f"icmp {pick(PREDICATES)} {type} {a}, {b}")
            first, second = pick([(a, b), (b, a), (self.operand(scope), a)])
            return self.emit(f"select i1 {test}, {type} {first}, {type} {second}")
        if kind == "narrow" and self.bits > 1:
            narrow = f"i{self.random.randrange(1, self.bits)}"
            return self.emit(
                f"{pick(['zext', 'sext'])} {narrow} {self.emit(f'trunc {type} {a} to {narrow}')} to {type}"
            )
        wide = self.emit(f"{pick(['add', 'mul', 'udiv'])} i12 {self.widened(a)}, {pick([1, 2, 3, 4])}")
        return self.emit(f"trunc i12 {wide} to {type}")

    def widened(self, value):
        return self.emit(f"{self.random.choice(['zext', 'sext'])} {self.type} {value} to i12")

    def condition(self, left, scope):
        type, right = self.type, self.operand(scope)
        if self.chance(0.15):
            type, left, right = "i12", self.widened(left), self.widened(right)
        if self.chance(0.2):
            left, right = right, left
        return self.emit(f"icmp {self.random.choice(PREDICATES)} {type} {left}, {right}")

    def exit_test(self, counters, outer, inner, done):
        def test():
            return self.condition(self.random.choice(counters), inner if self.chance(0.15) else outer)

        go, onwards = test(), self.fresh("b")
        if self.chance(0.15):
            forms = ["and i1 {}, {}", "or i1 {}, {}", "select i1 {}, i1 {}, i1 false"]
            go = self.emit(self.random.choice(forms).format(go, test()))
        targets = (onwards, done) if self.chance(0.8) else (done, onwards)
        self.lines.append(f"  br i1 {go}, label {targets[0]}, label {targets[1]}")
        self.start_block(onwards)

    def body(self, scope, depth):
        for _ in range(self.random.randrange(4)):
            scope.append(self.value(scope))
        if depth and self.chance(0.5):
            self.guarded_loop(scope, depth - 1)

    def guarded_loop(self, scope, depth):
        """Adds to `scope` a value that the loop computes."""
        start = self.operand(scope)
        if self.chance(0.5):
            scope.append(self.loop(scope, depth, start))
            return
        inside, join, skipping = self.fresh("b"), self.fresh("b"), self.block
        self.lines.append(f"  br i1 {self.condition(start, scope)}, label {inside}, label {join}")
        self.start_block(inside)
        result = self.loop(scope, depth, start)
        self.lines.append(f"  br label {join}")
        finishing = self.block
        self.start_block(join)
        scope.append(self.emit(f"phi {self.type} [ {start}, {skipping} ], [ {result}, {finishing} ]"))

    def loop(self, outer, depth, start):
        header, done, entering = self.fresh("loop"), self.fresh("b"), self.block
        self.lines.append(f"  br label {header}")
        self.start_block(header)
        phis, position = [self.fresh("i") for _ in range(self.random.randint(1, 3))], len(self.lines)
        scope, shape = [*outer, *phis], self.random.choice(["top", "bottom", "bottom", "both"])
        self.body(scope, 0)
        result = self.recent(scope)
        if shape != "bottom":
            self.exit_test([phis[0], phis[0], scope[-1]], outer, scope, done)
        self.body(scope, depth)
        steps = [self.constant() if self.chance(0.8) else self.recent(outer)]
        steps += [
            self.random.choice([self.operand(outer), earlier, self.recent(scope)]) for earlier in phis[:-1]
        ]
        updates = [
            self.emit(
                f"{self.random.choice(['add'] * 6 + ['sub', 'mul'])} {self.flags()}{self.type} {phi}, {step}"
            )
            for phi, step in zip(phis, steps, strict=True)
        ]
        self.widened(self.random.choice(updates + phis))
        if shape != "top":
            self.exit_test([updates[0], updates[0], phis[0], scope[-1]], outer, scope, done)
        if len(phis) > 1 and self.chance(0.2):
            updates[1] = self.random.choice([phis[0], updates[0]])
        self.lines.append(f"  br label {header}")
        starts = [start, *(self.operand(outer) for _ in phis[1:])]
        self.lines[position:position] = [
            f"  {phi} = phi {self.type} [ {first}, {entering} ], [ {update}, {self.block} ]"
            for phi, first, update in zip(phis, starts, updates, strict=True)
        ]
        self.start_block(done)
        return self.random.choice(updates) if shape == "bottom" else result


def random_llvm(random):
    writer = _LlvmWriter(random)
    scope = ["%a", "%b", "%c"]
    writer.body(scope, 0)
    for _ in range(random.choice([1, 1, 2])):
        writer.guarded_loop(scope, 1)
        result = writer.emit(f"xor {writer.type} {scope[-1]}, %a")
        writer.body(scope, 0)
    promise = " mustprogress" * writer.chance(0.4)
    head = f"define {writer.type} @f({', '.join(f'{writer.type} {name}' for name in scope[:3])}){promise} {{"
    return "\n".join([head, "entry:", *writer.lines, f"  ret {writer.type} {result}", "}", ""])


class _LlzkWriter(_Writer):
    """Each scope maps a type to the values that have it."""

    def __init__(self, random):
        super().__init__(random)
        self.felt = random.choice(
            ['!felt.type<"small">', '!felt.type<"small">', "!felt.type", '!felt.type<"bn254">']
        )

    def constant(self, type):
        number = self.random.choice([0, 1, 1, 1, 2, 3, 4, 7, 12])
        if type == "index":
            return self.emit(f"arith.constant {number if self.chance(0.85) else -number} : index")
        return self.emit(f"felt.const {number}" + f" : {type}" * ("<" in type))

    def operand(self, scope, type):
        return self.constant(type) if self.chance(0.45) else self.recent(scope[type])

    def binary(self, type, names, a, b):
        felt_name, index_name = names
        if type == "index":
            return self.emit(f"arith.{index_name} {a}, {b} : index")
        return self.emit(f"felt.{felt_name} {a}, {b} : {type}, {type}")

    def value(self, scope):
        type, pick = self.random.choice(list(scope)), self.random.choice
        a = self.recent(scope[type])
        if self.chance(0.3):
            to_felt = f"cast.tofelt {a} : index, {self.felt}"
            other = self.felt if type == "index" else "index"
            scope[other].append(self.emit(to_felt if type == "index" else f"cast.toindex {a} : {type}"))
            return
        names = [("add", "addi"), ("sub", "subi"), ("mul", "muli")] * 3
        names += [
            ("uintdiv", "divui"),
            ("umod", "remui"),
            ("bit_and", "andi"),
            ("shr", "minsi"),
            ("div", "maxui"),
        ]
        scope[type].append(self.binary(type, pick(names), a, self.operand(scope, type)))

    def body(self, scope, depth):
        for _ in range(self.random.randrange(4)):
            self.value(scope)
        if depth and self.chance(0.5):
            self.loop(scope, depth - 1)

    def loop(self, outer, depth):
        """Returns the loop's last result, which it also adds to `outer`."""
        carried_type, counted = self.random.choice(list(outer)), self.chance(0.4)
        type = "index" if counted else self.random.choice([self.felt, self.felt, "index"])
        start, initial, bound = (self.operand(outer, t) for t in (type, carried_type, type))
        step = (
            self.emit(f"arith.constant {self.random.randint(1, 3)} : index")
            if counted
            else self.constant(type)
        )
        counter, carried, result = self.fresh("i"), self.fresh("x"), self.fresh("r")
        if counted:
            self.lines.append(
                f"  {result} = scf.for {counter} = {start} to {bound} step {step} "
                f"iter_args({carried} = {initial}) -> ({carried_type}) {{"
            )
        else:
            self.while_head(result, (type, carried_type), (start, initial), (counter, carried), bound)
        scope = {key: list(values) for key, values in outer.items()}
        scope[type].append(counter)
        scope[carried_type].append(carried)
        self.body(scope, depth)
        more = self.binary(carried_type, ("add", "addi"), carried, self.operand(scope, carried_type))
        if counted:
            self.lines += [f"  scf.yield {more} : {carried_type}", "  }"]
        else:
            following = self.binary(
                type, ("add", "addi") if self.chance(0.75) else ("sub", "subi"), counter, step
            )
            self.lines += [f"  scf.yield {following}, {more} : {type}, {carried_type}", "  }"]
            outer[type].append(f"{result}#0")
        outer[carried_type].append(result if counted else f"{result}#1")
        return outer[carried_type][-1], carried_type

    def while_head(self, result, types, starts, arguments, bound):
        i, x, listed = self.fresh("h"), self.fresh("h"), ", ".join(types)
        self.lines.append(
            f"  {result}:2 = scf.while ({i} = {starts[0]}, {x} = {starts[1]}) : ({listed}) -> ({listed}) {{"
        )
        if self.chance(0.2):
            bound = self.binary(types[0], ("bit_or", "ori"), bound, self.constant(types[0]))
        if types[0] == "index":
            go = self.emit(f"arith.cmpi {self.random.choice(PREDICATES)}, {i}, {bound} : index")
        else:
            predicate = self.random.choice(["lt", "lt", "lt", "le", "gt", "ge", "ne"])
            go = self.emit(f"bool.cmp {predicate}({i}, {bound}) : {types[0]}, {types[0]}")
        self.lines.append(f"  scf.condition({go}) {i}, {x} : {listed}")
        self.lines += ["  } do {", f"  ^bb0({arguments[0]}: {types[0]}, {arguments[1]}: {types[1]}):"]


def random_llzk(random):
    writer = _LlzkWriter(random)
    felt = writer.felt
    scope = {felt: ["%a", "%b"], "index": ["%c", writer.emit("poly.read_const @N : index")]}
    writer.body(scope, 0)
    result, type = writer.loop(scope, 1)
    writer.body(scope, 0)
    field = f'#felt.field<"small", {random.choice([13, 31, 97])}>'
    lines = [
        f"module attributes {{llzk.lang, llzk.fields = {field}}} {{",
        "poly.template @T {",
        "poly.param @N : index",
        f"function.def @f(%a: {felt}, %b: {felt}, %c: index) -> {type}",
        "    attributes {function.allow_non_native_field_ops} {",
        *writer.lines,
        f"  function.return {result} : {type}",
    ]
    return "\n".join([*lines, "}", "}", "}", ""])


def random_inputs(random, function):
    """Mostly small numbers, some of them negative."""

    def number(modulus):
        return random.randrange(modulus) if modulus < 300 else random.randint(-2, 12) % modulus

    moduli = {
        argument: closed(function.semantics.domain(argument.type)).modulus for argument in function.arguments
    }
    return {"@N": number(1 << 64)} | {argument: number(modulus) for argument, modulus in moduli.items()}

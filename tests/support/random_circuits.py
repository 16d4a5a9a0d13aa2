"""Seeded random LLZK functions that move pods and arrays about in every way, and return a checksum."""

from random import Random
from typing import NamedTuple

FELT = "!F"


class Pod(NamedTuple):
    records: tuple

    def __str__(self):
        return "!pod.type<[" + ", ".join(f"@{name}: {type}" for name, type in self.records) + "]>"


class Array(NamedTuple):
    rank: int
    element: object

    def __str__(self):
        return f"!array.type<{','.join('2' * self.rank)} x {self.element}>"

    def indexed(self, count):
        return self.element if count == self.rank else Array(self.rank - count, self.element)


PAIR = Pod((("x", FELT), ("y", FELT)))
ROW = Array(1, FELT)
BUS = Pod((("row", ROW), ("none", Pod(())), ("z", FELT)))
SUB = "!struct.type<@Sub>"
SLOT = Pod((("count", FELT), ("comp", SUB)))
TYPES = [
    PAIR,
    ROW,
    BUS,
    Array(2, FELT),
    Array(1, PAIR),
    Array(1, BUS),
    Array(2, PAIR),
    Pod((("pair", PAIR), ("bus", BUS))),
    Pod((("pairs", Array(1, PAIR)), ("row", ROW))),
    SLOT,
    Array(1, SLOT),
    Array(1, Pod((("pairs", Array(1, PAIR)), ("z", FELT)))),
    Array(1, Pod(())),
]

HEADER = """!F = !felt.type<"babybear">
module attributes {{llzk.lang, llzk.main = !struct.type<@Main>}} {{
  global.def @shared : {held}
  function.def @helper(%given: {held}, %a: !F, %s: !F) -> ({held}, !F) attributes {{{allowed}}} {{
{helper}
  }}
  struct.def @Sub {{
    struct.member @out : !F {{llzk.pub}}
    function.def @product(%a: !F) -> !struct.type<@Sub> {{
      %self = struct.new : <@Sub>
      struct.writem %self[@out] = %a : <@Sub>, !F
      function.return %self : !struct.type<@Sub>
    }}
  }}
  struct.def @Main {{
    struct.member @out : !F {{llzk.pub}}
    struct.member @state : {held}
    function.def @product(%a: !F, %s: !F) -> !struct.type<@Main> attributes {{{allowed}}} {{
      %self = struct.new : <@Main>
{main}
      function.return %self : !struct.type<@Main>
    }}
  }}
}}
"""
SUM = Pod((("sum", FELT),))


def random_circuit(seed):
    """Its inputs are any felt, and 0, 1 or 2, which steers the branches."""
    random = Random(seed)
    types = random.sample(TYPES, random.randint(1, 3))
    helper, main = (_Function(random, types, is_main) for is_main in (False, True))
    helper.visible.append(("%given", types[0]))
    helper.statements(4, 1)
    helper.emit(f"function.return {helper.pick(types[0])}, {helper.checksum()} : {types[0]}, !F")
    main.statements(14, 3)
    main.emit(f"struct.writem %self[@out] = {main.checksum()} : <@Main>, !F")
    allowed = "function.allow_witness, function.allow_constraint, function.allow_non_native_field_ops"
    return HEADER.format(held=types[0], allowed=allowed, helper=helper.text(), main=main.text())


class _Function:
    def __init__(self, random, types, is_main):
        self.random, self.types, self.is_main = random, types, is_main
        self.lines, self.visible, self.indices = [], [], ["%c0", "%c1"]
        self.depth, self.count = 2 + is_main, 0
        for n in range(3):
            self.emit(f"%c{n} = arith.constant {n} : index")
            self.emit(f"%f{n} = felt.const {n} : !F")
            self.emit(f"%is{n} = bool.cmp eq(%s, %f{n}) : !F, !F")
        self.emit("%trips = cast.toindex %s : !F")
        self.emit(f"%sum = pod.new {{@sum = %f1}} : {SUM}")

    def text(self):
        return "\n".join(self.lines)

    def emit(self, line):
        self.lines.append("  " * self.depth + line)

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def define(self, text, type):
        name = self.name()
        self.emit(f"{name} = {text}")
        if isinstance(type, Pod | Array):
            self.visible.append((name, type))
        return name

    def pick(self, type):
        if type == FELT:
            return self.define(
                f"felt.add %a, {self.define(f'felt.const {self.count} : !F', FELT)} : !F, !F", FELT
            )
        if type == SUB:
            return self.define(f"function.call @Sub::@product({self.pick(FELT)}) : (!F) -> {SUB}", SUB)
        known = [name for name, other in self.visible if other == type]
        return self.random.choice(known) if known and self.random.random() < 0.8 else self.create(type)

    def create(self, type):
        if self.random.random() < 0.15:
            return self.define(f"llzk.nondet : {type}", type)
        if isinstance(type, Pod):
            given = [
                f"@{name} = {self.pick(part)}" for name, part in type.records if self.random.random() < 0.7
            ]
            return self.define(f"pod.new {{{', '.join(given)}}} : {type}", type)
        count = 2**type.rank if self.random.random() < 0.6 else 0
        return self.define(
            f"array.new {', '.join(self.pick(type.element) for _ in range(count))} : {type}", type
        )

    def any_value(self):
        if not self.visible:
            self.create(self.types[0])
        return self.random.choice(self.visible[-8:])

    def place(self, name, type):
        """The type of a random part, the text that reads it, and that which writes `VALUE` to it."""
        if isinstance(type, Pod):
            record, part = self.random.choice(type.records)
            at = f"{name}[@{record}]"
            return part, f"pod.read {at} : {type}, {part}", f"pod.write {at} = VALUE : {type}, {part}"
        count = self.random.randint(1, type.rank)
        at, part = f"{name}[{', '.join(self.random.choices(self.indices, k=count))}]", type.indexed(count)
        if count < type.rank:
            return part, f"array.extract {at} : {type}", f"array.insert {at} = VALUE : {type}, {part}"
        return part, f"array.read {at} : {type}, {part}", f"array.write {at} = VALUE : {type}, {part}"

    def write(self, name, type):
        if type == Pod(()):
            return
        part, read, write = self.place(name, type)
        if part in (FELT, SUB) or self.random.random() < 0.4:
            self.emit(write.replace("VALUE", self.pick(part)))
            return
        inner = self.define(read, part)
        self.write(inner, part)
        if self.random.random() < 0.75:
            self.emit(write.replace("VALUE", inner))

    def observe(self, name, type):
        if type == FELT:
            old = self.define(f"pod.read %sum[@sum] : {SUM}, !F", FELT)
            doubled = self.define(f"felt.mul {old}, %f2 : !F, !F", FELT)
            new = self.define(f"felt.add {doubled}, {name} : !F, !F", FELT)
            self.emit(f"pod.write %sum[@sum] = {new} : {SUM}, !F")
        elif type == SUB:
            self.observe(self.define(f"struct.readm {name}[@out] : {SUB}, !F", FELT), FELT)
        elif type != Pod(()):
            for _ in range(2):
                part, read, _ = self.place(name, type)
                self.observe(self.define(read, part), part)

    def checksum(self):
        for name, type in self.random.sample(self.visible, min(4, len(self.visible))):
            self.observe(name, type)
        return self.define(f"pod.read %sum[@sum] : {SUM}, !F", FELT)

    def statements(self, count, nesting):
        choices = [lambda: self.write(*self.any_value())] * 5 + [lambda: self.observe(*self.any_value())] * 2
        choices += [
            lambda: self.create(self.random.choice(self.types)),
            self.select,
            self.equate,
            self.measure,
        ]
        choices += [self.call, self.member, self.shared] * self.is_main
        nested = (self.branch, self.count_up, self.repeat) * 2 + (self.switch, self.execute, self.quantify)
        choices += [lambda: self.random.choice(nested)(nesting - 1)] * 4 * (nesting > 0)
        for _ in range(count):
            self.random.choice(choices)()

    def condition(self):
        return f"%is{self.random.randrange(3)}"

    def select(self):
        name, type = self.any_value()
        self.define(f"arith.select {self.condition()}, {name}, {self.pick(type)} : {type}", type)

    def equate(self):
        name, type = self.any_value()
        if SUB not in str(type):
            self.emit(f"constrain.eq {name}, {self.pick(type)} : {type}")

    def measure(self):
        """An array's length, through a cast that forgets it. The cast back gives the array a second name."""
        name, type = self.any_value()
        if isinstance(type, Array):
            vague = str(type).replace("2", "?", 1)
            cast = self.define(f"poly.unifiable_cast {name} : ({type}) -> {vague}", vague)
            length = self.define(f"array.len {cast}, %c0 : {vague}", "index")
            self.observe(self.define(f"cast.tofelt {length} : index, !F", FELT), FELT)
            self.define(f"poly.unifiable_cast {cast} : ({vague}) -> {type}", type)

    def quantify(self, _):
        name, type = self.any_value()
        if not isinstance(type, Array):
            return
        result, element, outer = self.name(), self.name(), len(self.visible)
        self.emit(
            f"{result} = bool.{self.random.choice(('forall', 'exists'))} {element} in {name} : {type} {{"
        )
        leaf, part = element, type.indexed(1)
        while isinstance(part, Pod | Array) and part != Pod(()):
            part, read, _ = self.place(leaf, part)
            leaf = self.define(read, part)
        holds = self.define(f"bool.cmp lt(%a, {leaf if part == FELT else '%s'}) : !F, !F", "i1")
        self.emit(f"bool.yield {holds} }}")
        del self.visible[outer:]
        self.observe(self.define(f"cast.tofelt {result} : i1, !F", FELT), FELT)

    def call(self):
        type, name = self.types[0], self.name()
        self.emit(
            f"{name}:2 = function.call @helper({self.pick(type)}, %a, %s) : ({type}, !F, !F) -> ({type}, !F)"
        )
        self.visible.append((f"{name}#0", type))
        self.observe(f"{name}#1", FELT)

    def member(self):
        self.store("struct.writem %self[@state] = VALUE : <@Main>,", "struct.readm %self[@state] : <@Main>,")

    def shared(self):
        self.store("global.write @shared = VALUE :", "global.read @shared :")

    def store(self, write, read):
        type = self.types[0]
        if self.random.random() < 0.5:
            self.emit(f"{write.replace('VALUE', self.pick(type))} {type}")
        else:
            self.define(f"{read} {type}", type)

    def carried(self):
        return [self.any_value() for _ in range(self.random.choice((0, 0, 1, 1, 2)))]

    def results(self, types):
        names = [self.name() for _ in types]
        return list(zip(names, types, strict=True)), f"{', '.join(names)} = " if names else ""

    def region(self, arguments, handed, nesting, end):
        """Mostly hands on what it was given, and sometimes another value of that type."""
        outer = len(self.visible)
        self.visible += arguments
        self.depth += 1
        self.statements(self.random.randint(0, 3), nesting)
        values = [(name if self.random.random() < 0.6 else self.pick(type), type) for name, type in handed]
        end(values)
        self.depth -= 1
        del self.visible[outer:]

    def yielding(self, values):
        if values:
            self.emit(f"scf.yield {_typed(values)}")

    def branch(self, nesting):
        handed = self.carried()
        results, names = self.results([type for _, type in handed])
        self.emit(f"{names}scf.if {self.condition()} {f'-> ({_types(handed)}) ' if handed else ''}{{")
        self.region([], handed, nesting, self.yielding)
        if handed or self.random.random() < 0.5:
            self.emit("} else {")
            self.region([], handed, nesting, self.yielding)
        self.emit("}")
        self.visible += results

    def switch(self, nesting):
        handed = self.carried()
        results, names = self.results([type for _, type in handed])
        self.emit(f"{names}scf.index_switch %trips{f' -> {_types(handed)}' if handed else ''}")
        for label in ("case 0", "case 2", "default"):
            self.emit(f"{label} {{")
            self.region([], handed, nesting, self.yielding)
            self.emit("}")
        self.visible += results

    def execute(self, nesting):
        handed = self.carried()
        results, names = self.results([type for _, type in handed])
        self.emit(f"{names}scf.execute_region {f'-> ({_types(handed)}) ' if handed else ''}{{")
        self.region([], handed, nesting, self.yielding if handed else lambda _: self.emit("scf.yield"))
        self.emit("}")
        self.visible += results

    def count_up(self, nesting):
        initial, counter = self.carried(), self.name()
        (results, names), (arguments, _) = (self.results([type for _, type in initial]) for _ in range(2))
        carried = f"iter_args({_assigned(arguments, initial)}) -> ({_types(initial)}) " if initial else ""
        self.emit(
            f"{names}scf.for {counter} = %c0 to {self.random.choice(('%c2', '%trips'))} step %c1 {carried}{{"
        )
        self.indices.append(counter)
        self.region(arguments, arguments, nesting, self.yielding)
        self.indices.pop()
        self.emit("}")
        self.visible += results

    def repeat(self, nesting):
        initial = [("%f0", FELT), *self.carried()]
        (results, names), (tested, _), (stepped, _) = (
            self.results([t for _, t in initial]) for _ in range(3)
        )
        self.emit(
            f"{names}scf.while ({_assigned(tested, initial)}) : ({_types(initial)}) -> ({_types(initial)}) {{"
        )

        def test(values):
            goes_on = self.define(f"bool.cmp lt({tested[0][0]}, %s) : !F, !F", FELT)
            self.emit(f"scf.condition({goes_on}) {_typed([tested[0], *values])}")

        def step(values):
            self.yielding([(self.define(f"felt.add {stepped[0][0]}, %f1 : !F, !F", FELT), FELT), *values])

        self.region(tested[1:], tested[1:], 0, test)
        self.emit("} do {")
        self.emit(f"^bb0({', '.join(f'{name}: {type}' for name, type in stepped)}):")
        self.region(stepped[1:], stepped[1:], nesting, step)
        self.emit("}")
        self.visible += results[1:]


def _types(values):
    return ", ".join(str(type) for _, type in values)


def _typed(values):
    return f"{', '.join(name for name, _ in values)} : {_types(values)}"


def _assigned(arguments, values):
    return ", ".join(
        f"{argument} = {value}" for (argument, _), (value, _) in zip(arguments, values, strict=True)
    )

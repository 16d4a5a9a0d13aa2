"""Running LLZK."""

import random

import pytest

from irlens.llzk.interpreter import Options, RunError, call
from irlens.llzk.types import BUILTIN_FIELDS
from irlens.rules.check import errors_in
from support.fixtures import document_of

P = BUILTIN_FIELDS["babybear"].prime


def outcome(signature, body, inputs=(), before="", **options):
    """The results of `@f`, or the message and the lines of the stack, counted from the body's first."""
    head = f"""\
!F = !felt.type<"babybear">
!A = !array.type<2 x !F>
!M = !array.type<2,2 x !F>
!In = !pod.type<[@n: !F]>
!Out = !pod.type<[@in: !In]>
module attributes {{llzk.lang}} {{
{before}
function.def @f{signature} attributes {{function.allow_witness, function.allow_non_native_field_ops}} {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
"""
    document = document_of(f"{head}{body}\n}}\n}}\n", "llzk")
    assert errors_in(document) == []
    try:
        return call(document, document.module.functions[-1], inputs, Options(**options))
    except RunError as error:
        return str(error), [document.module.line(place.op) - head.count("\n") for place in error.stack]


def signed(x):
    return x if 2 * x < P else x - P


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("sub", lambda a, b: a - b),
        ("mul", lambda a, b: a * b),
        ("div", lambda a, b: a * pow(b, P - 2, P)),
        ("pow", lambda a, b: pow(a, b, P)),
        ("umod", lambda a, b: a % b),
        ("sintdiv", lambda a, b: int(signed(a) / signed(b))),
        ("bit_or", lambda a, b: a | b),
        ("shl", lambda a, b: a * pow(2, b, P)),
    ],
)
def test_field_arithmetic(name, meaning):
    numbers = random.Random(name)
    for a, b in [(P - 7, 2), *((numbers.randrange(P), numbers.randrange(1, P)) for _ in range(8))]:
        body = f"%r = felt.{name} %a, %b : !F, !F\nfunction.return %r : !F"
        assert outcome("(%a: !F, %b: !F) -> !F", body, [a, str(b)]) == [str(meaning(a, b) % P)]


def test_the_inverse_of_zero_is_zero_but_a_division_by_it_stops():
    body = "%r = felt.inv %a : !F\nfunction.return %r : !F"
    assert outcome("(%a: !F) -> !F", body, [0]) == ["0"]
    body = "%r = felt.div %a, %a : !F, !F\nfunction.return %r : !F"
    assert outcome("(%a: !F) -> !F", body, [0]) == ("division by zero", [1])


def test_a_plain_felt_needs_a_field_only_where_the_prime_matters():
    signature, body = "(%a: !felt.type) -> !felt.type", "%r = felt.neg %a\nfunction.return %r : !felt.type"
    assert outcome(signature, body, [0]) == ["0"]
    assert "--field" in outcome(signature, body, [1])[0]
    assert outcome(signature, body, [1], field=BUILTIN_FIELDS["babybear"]) == [str(P - 1)]


@pytest.mark.parametrize(("aggregates", "wanted"), [("copy", ["1", "1"]), ("alias", ["2", "2"])])
def test_aggregates_in_containers_and_calls(aggregates, wanted):
    setter = "function.def @set(%p: !In, %x: !F) {\npod.write %p[@n] = %x : !In, !F\nfunction.return\n}"
    body = """%in = pod.new {@n = %old} : !In
        %out = pod.new {@in = %in} : !Out
        pod.write %in[@n] = %new : !In, !F
        %got = pod.read %out[@in] : !Out, !In
        %stored = pod.read %got[@n] : !In, !F
        %other = pod.new {@n = %old} : !In
        function.call @set(%other, %new) : (!In, !F) -> ()
        %passed = pod.read %other[@n] : !In, !F
        function.return %stored, %passed : !F, !F"""
    assert outcome("(%old: !F, %new: !F) -> (!F, !F)", body, [1, 2], setter, aggregates=aggregates) == wanted


def test_unwritten_leaves():
    body = """%v = array.new : !A
        %x = array.read %v[%c0] : !A, !F
        %y = array.read %v[%c0] : !A, !F
        %d = felt.sub %x, %y : !F, !F
        function.return %x, %d : !F, !F"""
    assert outcome("() -> (!F, !F)", body) == ["0", "0"]
    first, second = (outcome("() -> (!F, !F)", body, uninit="random", seed=seed) for seed in (1, 2))
    assert first[0] != second[0]
    assert first[1] == second[1] == "0"
    assert outcome("() -> (!F, !F)", body, uninit="fail") == ("%x is used, but was never written", [4])
    returned = "%p = pod.new : !Out\nfunction.return %p : !Out"
    assert outcome("() -> !Out", returned, uninit="fail") == ("output result0.in.n was never written", [])


def test_structured_and_plain_control_flow():
    body = """%sum = scf.for %k = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
          %next = arith.addi %s, %k : index
          scf.yield %next : index
        }
        %power = scf.while (%x = %c1) : (index) -> index {
          %more = arith.cmpi ult, %x, %sum : index
          scf.condition(%more) %x : index
        } do {
        ^bb0(%y: index):
          %twice = arith.addi %y, %y : index
          scf.yield %twice : index
        }
        %k = scf.index_switch %n -> index case 5 { scf.yield %c1 : index } default { scf.yield %c0 : index }
        %is = arith.cmpi eq, %k, %c1 : index
        cf.cond_br %is, ^done(%power : index), ^done(%sum : index)
        ^done(%r: index):
        function.return %r : index"""
    assert [outcome("(%n: index) -> index", body, [n]) for n in (5, 4, -3)] == [[16], [6], [0]]


def test_subarrays_and_quantifiers():
    body = """%row = array.extract %m[%c0] : !M
        array.insert %m[%c1] = %row : !M, !A
        %zero = felt.const 0 : !F
        %has = bool.exists %e in %row : !A {
          %is = bool.cmp eq(%e, %zero) : !F, !F
          bool.yield %is
        }
        function.return %m, %has : !M, i1"""
    assert outcome("(%m: !M) -> (!M, i1)", body, [[[1, 0], [3, 4]]]) == [[["1", "0"], ["1", "0"]], True]
    assert outcome("(%m: !M) -> (!M, i1)", body, [[1, 2, 3, 4]]) == [[["1", "2"], ["1", "2"]], False]


def test_globals_and_ram():
    before = "global.def const @table : !A = [5, 6]\nglobal.def @last : !F"
    body = """%t = global.read @table : !A
        %x = array.read %t[%c1] : !A, !F
        array.write %t[%c0] = %x : !A, !F
        global.write @last = %x : !F
        %y = global.read @last : !F
        ram.store %c1, %y : !F
        %z = ram.load %c1 : !F
        %again = global.read @table : !A
        function.return %z, %again : !F, !A"""
    assert outcome("() -> (!F, !A)", body, before=before, aggregates="alias") == ["6", ["5", "6"]]


TEMPLATES = """\
poly.template @T {
  poly.param @N : index
  poly.expr @Twice {
    %n = poly.read_const @N : index
    %r = arith.addi %n, %n : index
    poly.yield %r : index
  }
  struct.def @Row {
    struct.member @cells : !array.type<@Twice x !F> {llzk.pub}
    function.def @compute() -> !struct.type<@T::@Row<[@N]>> {
      %self = struct.new : <@T::@Row<[@N]>>
      function.return %self : !struct.type<@T::@Row<[@N]>>
    }
    function.def private @constrain(!struct.type<@T::@Row<[@N]>>)
  }
  function.def @size(%v: !array.type<@N x !F>) -> index {
    %n = poly.read_const @Twice : index
    function.return %n : index
  }
}
poly.template @U {
  poly.param @E : !poly.tvar<@E>
  function.def @make() -> !poly.tvar<@E> attributes {function.allow_witness} {
    %e = function.call @E::@compute() : () -> !poly.tvar<@E>
    function.return %e : !poly.tvar<@E>
  }
}"""


@pytest.mark.parametrize(
    ("called", "type", "wanted"),
    [
        ("@T::@size(%v) : (!A)", "index", 4),
        ("@T::@Row::@compute() : ()", "!struct.type<@T::@Row<[1]>>", {"cells": ["0"] * 2}),
        (
            "@T::@Row::@compute() {(%c1)} : ()",
            "!struct.type<@T::@Row<[affine_map<(d) -> (d + 2)>]>>",
            {"cells": ["0"] * 6},
        ),
        ("@U::@make() : ()", "!struct.type<@T::@Row<[2]>>", {"cells": ["0"] * 4}),
    ],
)
def test_template_parameters(called, type, wanted):
    body = f"%r = function.call {called} -> {type}\nfunction.return %r : {type}"
    assert outcome(f"(%v: !A) -> {type}", body, [[1, 2]], TEMPLATES) == [wanted]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("%r = array.read %v[%i] : !A, !F", "index -1 is out of range for an array of size 2"),
        ("%r = arith.remui %c1, %c0 : index", "division by zero"),
        ("scf.for %k = %c0 to %c1 step %i { }", "must be positive"),
        ("%r = array.new : <100000,100000 x !In>", "more than 10000000 leaves"),
        ("%r = array.new {(%i)} : <affine_map<(d) -> (d)> x !F>", "cannot have the size -1"),
        ("scf.while : () -> () { scf.condition(%t) } do { scf.yield }", "not ended after 20000 steps"),
        ("function.call @f(%v, %i, %t) : (!A, index, i1) -> ()", "nested more than 1000 deep"),
        ("function.call @outside() : () -> ()", "only declared"),
        ("custom.op %v", "custom.op cannot be run"),
    ],
)
def test_a_failure_names_its_line(body, words):
    signature, before = "(%v: !A, %i: index, %t: i1)", "function.def private @outside()"
    message, lines = outcome(
        signature, body + "\nfunction.return", [[1, 2], -1, True], before, most_steps=20000
    )
    assert words in message
    assert lines[0] == 1

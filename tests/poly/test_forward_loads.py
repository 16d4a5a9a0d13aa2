"""The pass `forward-loads` and its code action. test_compiled_c.py also runs what it makes of LLVM IR."""

import re
from random import Random

import pytest

from irlens.ide.actions import offers, perform
from irlens.syntax.text import apply_edits
from support.commands import irlens
from support.fixtures import with_cursor
from support.random_nests import FELT, MOST, SIDE, as_llzk, random_nest
from support.small_loops import llvm_loop, llzk_function

USE = "store volatile i64 %v, ptr null"


def forwarded(text, *options):
    language = "llzk" if "llzk.lang" in text else "llvm"
    call = irlens("opt", "-p", "forward-loads", *options, "-", "--language", language, stdin=text.encode())
    assert call.status == 0, call.stderr
    return call.text


def value_used(body, **options):
    """What stands for `%v`, which `body` loads."""
    return re.search(r"volatile i64 (\S+), ptr null", forwarded(llvm_loop(f"{body}\n{USE}", **options)))[1]


def test_only_the_load_and_its_uses_change():
    text = llvm_loop(f"store i64 %x, ptr %at ; kept\n%v = load i64, ptr %at\n{USE}")
    assert forwarded(text) == text.replace("  %v = load i64, ptr %at\n", "").replace("%v", "%x")


def test_a_value_from_the_iteration_before():
    body = "store i64 %x, ptr %at\n%v = load i64, ptr %back"
    assert value_used(body, before="store i64 %x, ptr %A") == "%x"
    assert value_used(body, before="store i64 0, ptr %A") == "%v"


def test_a_phi_that_carries_what_memory_holds():
    text = llvm_loop(
        "%v = load i64, ptr %back\n%new = mul i64 %v, %v\nstore i64 %new, ptr %at",
        before="%first = load i64, ptr %A",
    ).replace("  %at =", "  %carried = phi i64 [ %first, %entry ], [ %new, %loop ]\n  %at =")
    assert "%new = mul i64 %carried, %carried" in forwarded(text)


@pytest.mark.parametrize(
    ("between", "wanted"),
    [
        ("store i64 0, ptr %back", "%x"),
        ("store i64 0, ptr %B", "%v"),
        ("store i8 0, ptr %at", "%v"),
        ("call void @unknown()", "%v"),
        ("call void @unknown() memory(read)", "%x"),
        ("fence acquire", "%v"),
        ("%was = atomicrmw add ptr %B, i64 1 monotonic", "%v"),
        ("%flag = load atomic i8, ptr %B acquire, align 1", "%v"),
    ],
)
def test_what_may_come_between(between, wanted):
    body = f"store i64 %x, ptr %at\n{between}\n%v = load i64, ptr %at"
    assert value_used(body, arguments="ptr %A, ptr %B") == wanted


@pytest.mark.parametrize(
    "load", ["load volatile i64, ptr %at", "load atomic i64, ptr %at monotonic, align 8"]
)
def test_a_load_that_others_can_see_stays(load):
    assert value_used(f"store i64 %x, ptr %at\n%v = {load}") == "%v"


@pytest.mark.parametrize(("escape", "wanted"), [("", "%x"), ("call void @take(ptr %A)", "%v")])
def test_a_call_reaches_a_local_only_once_it_has_escaped(escape, wanted):
    body = "store i64 %x, ptr %A\ncall void @unknown()\n%v = load i64, ptr %A"
    assert value_used(body, before=f"%A = alloca [8 x i64]\n{escape}", arguments="ptr %B") == wanted


def test_a_subscript_that_wraps_comes_back_to_an_element():
    body = """
        %byte = and i64 %i, 255
        %wrapped = getelementptr i64, ptr %A, i64 %byte
        store i64 0, ptr %wrapped
        %v = load i64, ptr %A
    """
    assert value_used(body, before="store i64 %x, ptr %A", end=256) == "%x"
    assert value_used(body, before="store i64 %x, ptr %A", end=257) == "%v"


@pytest.mark.parametrize(("promise", "wanted"), [("!range !0", "%v"), ("!range !0, !noundef !1", "%first")])
def test_a_load_that_may_give_poison_stands_for_no_other(promise, wanted):
    text = llvm_loop(f"%first = load i64, ptr %at, {promise}\n%v = load i64, ptr %at\n{USE}")
    assert USE.replace("%v", wanted) in forwarded(text + "!0 = !{i64 0, i64 9}\n!1 = !{}\n")


def test_a_value_whose_region_has_ended_is_not_used():
    body = """
        scf.for %i = %c0 to %c1 step %c1 {
          %square = felt.mul %x, %x : !F, !F
          array.write %A[%c0] = %square : !Row, !F
        }
        %v = array.read %A[%c0] : !Row, !F
    """
    assert forwarded(llzk_function(body)) == llzk_function(body)


def test_arguments_that_may_be_one_array():
    body = """
        array.write %A[%c0] = %x : !Row, !F
        %square = felt.mul %x, %x : !F, !F
        array.write %B[%c0] = %square : !Row, !F
        %v = array.read %A[%c0] : !Row, !F
    """
    text = llzk_function(body, "%A: !Row, %B: !Row")
    assert "array.read" not in forwarded(text)
    assert forwarded(text, "--aggregates", "alias") == text


def test_the_action_is_offered_only_where_it_acts():
    title = "Replace %v by the value already in memory"
    document, offset = with_cursor(
        llvm_loop(f"store i64 %x, ptr %at\n%v = lo<|>ad i64, ptr %at\n{USE}"), "llvm"
    )
    assert (title, None) in offers(document, offset)
    assert b"load" not in apply_edits(document.source.data, perform(document, offset, title).edits)
    elsewhere = with_cursor(llvm_loop("store i64 %x, ptr %at\n%v = lo<|>ad i64, ptr %back"), "llvm")
    assert title not in dict(offers(*elsewhere))


def as_circuit(function):
    """A circuit that runs the function of `as_llzk` and publishes a checksum of what it has loaded."""
    _, _, *body, _, _, _ = function.splitlines()
    row, square = f"!array.type<{SIDE} x {FELT}>", f"!array.type<{SIDE},{SIDE} x {FELT}>"
    lines = []
    for line in body:
        lines.append(line)
        if loaded := re.match(r"(%v\d+) = array.read", line):
            name = loaded[1]
            lines += [
                f"{name}_old = global.read @sum : {FELT}",
                f"{name}_scaled = felt.mul {name}_old, %x : {FELT}, {FELT}",
                f"{name}_new = felt.add {name}_scaled, {name} : {FELT}, {FELT}",
                f"global.write @sum = {name}_new : {FELT}",
            ]
    arguments = f"%n: index, %x: {FELT}, %A: {row}, %B: {row}, %C: {square}"
    main, nest = "!struct.type<@Main>", "\n".join(lines)
    return f"""module attributes {{llzk.lang, llzk.main = {main}}} {{
        global.def @sum : {FELT} = #felt<const 1 : {FELT}>
        struct.def @Main {{
          struct.member @out : {FELT} {{llzk.pub}}
          function.def @compute(%size: {FELT}, {arguments.partition(", ")[2]}) -> {main}
              attributes {{function.allow_non_native_field_ops}} {{
            %self = struct.new : {main}
            %n = cast.toindex %size : {FELT}
            {nest}
            %sum = global.read @sum : {FELT}
            struct.writem %self[@out] = %sum : {main}, {FELT}
            function.return %self : {main}
          }}
          function.def @constrain(%self: {main}, %size: {FELT}, {arguments.partition(", ")[2]}) {{
            function.return
          }}
        }}
    }}"""


def test_a_circuit_computes_the_same(tmp_path):
    inputs, removed = tmp_path / "inputs.json", 0
    rows = [list(range(start, start + SIDE)) for start in range(0, (SIDE + 2) * SIDE, SIDE)]
    inputs.write_text(str([MOST, 3, rows[0], rows[1], rows[2:]]))

    def witness(text):
        call = irlens("run", "-", "--language", "llzk", "--inputs", inputs, stdin=text.encode())
        assert call.status == 0, call.stderr
        return call.json

    for seed in range(10):
        text = as_circuit(as_llzk(random_nest(Random(seed))))
        changed = forwarded(text)
        removed += text.count("array.read") - changed.count("array.read")
        assert witness(changed) == witness(text), text
    assert removed

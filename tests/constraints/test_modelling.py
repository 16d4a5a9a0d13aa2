"""From LLZK to polynomials: what is modelled, and that nothing is claimed from what is not."""

from pathlib import Path

import pytest

import irlens
from irlens.constraints.llzk.circuit import circuit_of
from irlens.rules.check import errors_in
from irlens.syntax.text import Edit
from irlens.workspace.workspace import Workspace
from support.circuits import IS_ZERO, circuit, struct, to_bits
from support.fixtures import document_of

HEAD = """
!F = !felt.type<"babybear">
!A = !array.type<2 x !F>
!P = !pod.type<[@v: !A, @w: !F]>
!S = !struct.type<@S>
module attributes {llzk.lang, llzk.main = !S} {
  global.def const @five : !F = 5
  global.def @seven : !F = 7
  global.def @changed : !F = 1
  function.def private @outside(!F) -> !F
  function.def @pin(%x: !F, %y: !F) attributes {function.allow_constraint} {
    constrain.eq %x, %y : !F, !F
    function.return
  }
  struct.def @S {
    struct.member @x : !F {llzk.pub, column}
    struct.member @p : !P
    function.def @compute(%a: !F) -> !S {
      %self = struct.new : !S
      global.write @changed = %a : !F
      function.return %self : !S
    }
    function.def @constrain(%self: !S, %a: !F) attributes {function.allow_non_native_field_ops} {
      %x = struct.readm %self[@x] : !S, !F
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = felt.const 1 : !F
      %small = bool.cmp lt(%a, %one) : !F, !F
"""
PINNED = "constrain.eq %x, %a : !F, !F\n"
ROW = "%old = struct.readm %self[@x] : !S, !F {tableOffset = -1 : index}\nconstrain.eq %x, %old : !F, !F\n"
OUTSIDE = "%y = function.call @outside(%a) : (!F) -> !F\nconstrain.eq %x, %y : !F, !F\n"
BOX = "%box = array.new %a, %a : !A\n{}\n%y = array.read %box[%c0] : !A, !F\nconstrain.eq %x, %y : !F, !F"
GLOBAL = "%g = global.read @{} : !F\n%y = felt.mul %g, %x : !F, !F\nconstrain.eq %y, %a : !F, !F"


def main_of(text):
    document = document_of(text, "llzk")
    assert not errors_in(document)
    return circuit_of(document).mains[0]


def with_body(body):
    return main_of(HEAD + body + "\nfunction.return\n}\n}\n}\n")


@pytest.mark.parametrize(
    "body",
    [
        "function.call @pin(%x, %a) : (!F, !F) -> ()",
        GLOBAL.format("five"),
        GLOBAL.format("seven"),
        ROW + PINNED,
        OUTSIDE + PINNED,
        BOX.format("array.write %box[%c1] = %x : !A, !F"),
        "%y = scf.if %small -> !F { scf.yield %a : !F } else { scf.yield %one : !F }\n"
        "constrain.eq %x, %y : !F, !F",
        "%n = cast.toindex %a : !F\nscf.for %i = %c0 to %n step %c1 { constrain.eq %x, %one : !F, !F }\n"
        + PINNED,
    ],
)
def test_determined_by_what_can_be_modelled(body):
    assert with_body(body).verdict == "determined"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (ROW, "a column is read at another row"),
        (OUTSIDE, "outside is only declared"),
        (GLOBAL.format("changed"), "the global @changed may change"),
        (BOX.format("scf.if %small { array.write %box[%c0] = %x : !A, !F }"), "depends on a signal"),
        (BOX.format("%k = cast.toindex %a : !F\narray.write %box[%k] = %x : !A, !F"), "out of its field"),
        (
            BOX.format(
                "%alias = arith.select %small, %box, %box : !A\narray.write %alias[%c0] = %x : !A, !F"
            ),
            "out of its field",
        ),
        (
            "%box = array.new : !A\n%y = array.read %box[%c0] : !A, !F\nconstrain.eq %x, %y : !F, !F",
            "never written",
        ),
    ],
)
def test_unknown_with_the_reason(body, reason):
    main = with_body(body)
    assert main.verdict == "unknown"
    assert reason in main.doubt.reason


def test_aggregates_are_constrained_leaf_by_leaf_under_readable_names():
    main = with_body("""
        %p = struct.readm %self[@p] : !S, !P
        %square = felt.mul %a, %a : !F, !F
        %v = array.new %x, %square : !A
        %q = pod.new {@v = %v, @w = %one} : !P
        constrain.eq %p, %q : !P, !P""")
    equations = [
        main.system.ring.spell_equation(c.polynomial, main.signal_name) for c in main.system.constraints
    ]
    assert equations == ["x − p.v[0] = 0", "a² − p.v[1] = 0", "p.w = 1"]


PRODUCT = """
!F = !felt.type<"babybear">
module attributes {llzk.lang, llzk.main = !struct.type<@Main>} {
  struct.def @Square {
    struct.member @out : !F {llzk.pub}
    function.def @product(%a: !F) -> !struct.type<@Square> {
      %self = struct.new : <@Square>
      %computed = felt.mul %a, %a : !F, !F
      struct.writem %self[@out] = %computed : <@Square>, !F
      %out = struct.readm %self[@out] : <@Square>, !F
      %square = felt.mul %a, %a : !F, !F
      constrain.eq %out, %square : !F, !F
      function.return %self : !struct.type<@Square>
    }
  }
  struct.def @Main {
    struct.member @x : !F {llzk.pub}
    struct.member @s : !struct.type<@Square>
    function.def @product(%a: !F) -> !struct.type<@Main> {
      %self = struct.new : <@Main>
      %s = function.call @Square::@product(%a) : (!F) -> !struct.type<@Square>
      struct.writem %self[@s] = %s : <@Main>, !struct.type<@Square>
      %computed = struct.readm %s[@out] : <@Square>, !F
      struct.writem %self[@x] = %computed : <@Main>, !F
      %x = struct.readm %self[@x] : <@Main>, !F
      %inner = struct.readm %s[@out] : <@Square>, !F
      constrain.eq %x, %inner : !F, !F
      function.return %self : !struct.type<@Main>
    }
  }
}
"""


def test_a_product_with_a_subcomponent():
    assert main_of(PRODUCT).verdict == "determined"
    loose = PRODUCT.replace("constrain.eq %out, %square : !F, !F", "")
    found = main_of(loose).counterexample
    assert [w["x"] == w["s"]["out"] for w in found.witnesses] == [True, True]
    with pytest.raises(Exception, match="constraint fails"):
        for witness in found.witnesses:
            irlens.run(document_of(PRODUCT, "llzk"), found.inputs, constraints=True, witness=witness)


def test_a_product_that_constrains_the_value_that_it_stores_is_not_accused():
    assert (
        main_of(PRODUCT.replace("constrain.eq %out, %square", "constrain.eq %computed, %square")).verdict
        == "unknown"
    )


def test_a_size_that_only_compute_knows():
    main = main_of("""
        !F = !felt.type<"babybear">
        !V = !array.type<affine_map<(d0) -> (d0)> x !F>
        !S = !struct.type<@S>
        module attributes {llzk.lang, llzk.main = !S} {
          struct.def @S {
            struct.member @v : !V
            function.def @compute() -> !S {
              %self = struct.new : !S
              %c2 = arith.constant 2 : index
              %v = array.new {(%c2)} : !V
              struct.writem %self[@v] = %v : !S, !V
              function.return %self : !S
            }
            function.def @constrain(%self: !S) {
              function.return
            }
          }
        }""")
    assert [main.signal_name(signal) for signal in range(len(main.system.signals))] == ["v[0]", "v[1]"]


def replace(document, old, new):
    start = document.source.data.index(old.encode())
    document.edit(Edit(start, start + len(old), new))


def systems(document):
    return {instance.struct.name: instance.system for instance in circuit_of(document).instances()}


def test_an_edit_redoes_that_struct_and_its_users_only():
    main = struct("Main", "a -> x", "z = IsZero(a); x = z.out", "z = IsZero(a); x == z.out")
    document = document_of(circuit(to_bits(4), IS_ZERO, main), "llzk")
    before = systems(document)
    replace(document, "module attributes", "// moved\nmodule attributes")
    assert all(system is before[name] for name, system in systems(document).items())
    replace(document, "felt.inv", "felt.neg")
    assert [name for name, system in systems(document).items() if system is before[name]] == ["Bits"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("@five : !F = 5", "@five : !F = 0"),
        ("@p : !P", "@p : !P {llzk.pub}"),
        ("global.write @changed", "global.write @seven"),
        ("    constrain.eq %x, %y : !F, !F\n", ""),
        ('"babybear"', '"bn128"'),
        ("module attributes", "\n\n// moved\nmodule attributes"),
    ],
)
def test_a_cached_answer_equals_a_fresh_one(old, new):
    body = """%f = global.read @five : !F\n%s = global.read @seven : !F\n%g = felt.mul %f, %s : !F, !F
        %y = felt.mul %g, %x : !F, !F
        function.call @pin(%y, %a) : (!F, !F) -> ()\nfunction.return\n}\n}\n}\n"""
    document = document_of(HEAD + body, "llzk")
    assert circuit_of(document).mains[0].verdict == "determined"
    irlens.check(document)
    replace(document, old, new)
    fresh = document_of(document.source.data.decode(), "llzk")
    assert irlens.check(document) == irlens.check(fresh)
    assert [i.verdict for i in circuit_of(document).instances()] == [
        i.verdict for i in circuit_of(fresh).instances()
    ]


def test_a_fault_in_an_included_file_is_reported_at_its_user(tmp_path):
    library = circuit(struct("Loose", "a -> out", "out = a", "")).replace(
        ", llzk.main = !struct.type<@Loose>", ""
    )
    (tmp_path / "library.llzk").write_text(library)
    text = circuit(struct("Main", "a -> x", "z = Loose(a); x = z.out", "z = Loose(a); x == z.out"))
    text = text.replace("@Loose", "@lib::@Loose").replace(
        "struct.def", 'include.from "library.llzk" as @lib\nstruct.def'
    )
    (tmp_path / "main.llzk").write_text(text)
    (found,) = irlens.check(Workspace().load(Path(tmp_path / "main.llzk")))
    assert found.message.endswith("the subcomponent z is under-constrained")

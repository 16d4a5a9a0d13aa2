"""The guards by which circom computes a subcomponent after its last input, once their counts are scalars."""

import re
from itertools import count
from random import Random

import pytest

from support.scalarizing import results_of, scalarize

SUB = """
struct.def @Sub {
  struct.member @out : !F {llzk.pub}
  function.def @compute(%a: !F) -> !S {
    %self = struct.new : !S
    struct.writem %self[@out] = %a : !S, !F
    function.return %self : !S
  }
  function.def @constrain(%self: !S, %a: !F) { function.return }
}
"""


def spelled_out(function):
    text = (SUB + function).replace("!Slot", "!pod.type<[@count: index, @comp: !S]>")
    return text.replace("!S", "!struct.type<@Sub<[]>>")


def circuit(inputs, steps):
    """A step is None for one input, or a loop as `(kind, trips, steps)`. Its trips may be `%n`."""
    numbers = count()

    def text(step):
        k = next(numbers)
        if step is None:
            return f"""%was{k} = pod.read %slot[@count] : !Slot, index
                %left{k} = arith.subi %was{k}, %c1 : index
                pod.write %slot[@count] = %left{k} : !Slot, index
                %done{k} = arith.cmpi eq, %left{k}, %c0 : index
                scf.if %done{k} {{
                  %mark = felt.const {k + 1} : !F // input {k}
                  %sub = function.call @Sub::@compute(%mark) : (!F) -> !S
                  pod.write %slot[@comp] = %sub : !Slot, !S
                }}
            """
        kind, trips, inner = step
        bound = (
            f"%to{k} = arith.constant {trips} : index"
            if trips != "%n"
            else f"%to{k} = arith.addi %n, %c0 : index"
        )
        if kind == "for":
            return f"{bound}\nscf.for %i{k} = %c0 to %to{k} step %c1 {{\n{''.join(map(text, inner))}}}\n"
        return f"""{bound}
            %end{k} = cast.tofelt %to{k} : index, !F
            %last{k} = scf.while (%i{k} = %f0) : (!F) -> !F {{
              %more = bool.cmp lt(%i{k}, %end{k}) : !F, !F
              scf.condition(%more) %i{k} : !F
            }} do {{
            ^bb0(%j{k}: !F):
              {"".join(map(text, inner))}%next{k} = felt.add %j{k}, %f1 : !F, !F
              scf.yield %next{k} : !F
            }}
        """

    function = f"""function.def @f(%n: index) -> !F attributes {{function.allow_witness}} {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %f0 = felt.const 0 : !F
        %f1 = felt.const 1 : !F
        %inputs = arith.constant {inputs} : index
        %slot = pod.new {{@count = %inputs}} : !Slot
        {"".join(map(text, steps))}%comp = pod.read %slot[@comp] : !Slot, !S
        %out = struct.readm %comp[@out] : !S, !F
        function.return %out : !F
    }}"""
    return spelled_out(function)


@pytest.mark.parametrize(
    ("inputs", "steps", "guards_left"),
    [
        (3, [None, None, None], 0),
        (5, [("for", 4, [None]), None], 0),
        (5, [("while", 4, [None]), None], 0),
        (7, [("while", 2, [("while", 3, [None])]), None], 0),
        (7, [("for", 2, [None, ("while", 2, [None])]), None], 0),
        (5, [None, ("while", 4, [None])], 1),
    ],
)
def test_guards_with_one_outcome_are_folded_and_no_struct_is_merged(inputs, steps, guards_left):
    before = circuit(inputs, steps)
    after, notes = scalarize(before)
    assert (after.count("scf.if"), notes) == (guards_left, [])
    assert not re.search(r"(scf\.|nondet).*struct\.type", after)
    assert re.findall("//.*", after) == re.findall("//.*", before)
    assert results_of(after, 0) == results_of(before, 0) != ["0"]


def random_steps(random, depth=2):
    def step():
        trips = random.choice([0, 1, 2, 3, "%n"])
        return (random.choice(["for", "while"]), trips, random_steps(random, depth - 1))

    return [step() if depth and random.random() < 0.5 else None for _ in range(random.randint(1, 3))]


@pytest.mark.parametrize("seed", range(30))
def test_the_same_input_completes_the_subcomponent(seed):
    random = Random(seed)
    before = circuit(random.randint(1, 6), random_steps(random))
    after, _ = scalarize(before)
    assert [results_of(after, n) for n in range(3)] == [results_of(before, n) for n in range(3)]


def test_a_guard_that_is_not_taken_keeps_what_an_element_held():
    before = spelled_out("""function.def @f(%i: index) -> !F attributes {function.allow_witness} {
        %c0 = arith.constant 0 : index
        %seven = felt.const 7 : !F
        %sub = function.call @Sub::@compute(%seven) : (!F) -> !S
        %first = pod.new {@count = %i, @comp = %sub} : !Slot
        %slots = array.new %first : <1 x !Slot>
        %slot = array.read %slots[%c0] : <1 x !Slot>, !Slot
        %done = arith.cmpi eq, %i, %c0 : index
        scf.if %done {
          %eight = felt.const 8 : !F
          %other = function.call @Sub::@compute(%eight) : (!F) -> !S
          pod.write %slot[@comp] = %other : !Slot, !S
        }
        %comp = pod.read %slot[@comp] : !Slot, !S
        %out = struct.readm %comp[@out] : !S, !F
        function.return %out : !F
    }""")
    after, _ = scalarize(before)
    assert [results_of(after, i) for i in range(2)] == [["8"], ["7"]]


def test_a_guard_with_a_group_of_results_and_loops_around_it():
    before = """function.def @f(%a: !F, %n: index) -> !F {
      %c1 = arith.constant 1 : index
      %p = pod.new {@count = %c1, @v = %a} : <[@count: index, @v: !F]>
      %count = pod.read %p[@count] : <[@count: index, @v: !F]>, index
      %never = arith.cmpi ne, %count, %c1 : index
      %0:2 = scf.if %never -> (!F, !F) {
        scf.yield %a, %a : !F, !F
      } else {
        %1 = felt.add %a, %a : !F, !F
        scf.for unsigned %i = %c1 to %n step %c1 {
          pod.write %p[@v] = %1 : <[@count: index, @v: !F]>, !F
        }
        scf.yield %1, %a : !F, !F
      }
      %1 = pod.read %p[@v] : <[@count: index, @v: !F]>, !F
      %2 = felt.add %1, %0#0 : !F, !F
      function.return %2 : !F
    }"""
    after, _ = scalarize(before)
    assert "scf.if" not in after and "scf.for unsigned" in after
    assert [results_of(after, 5, n) for n in (1, 2)] == [["15"], ["20"]]

"""Mutated programs crash nothing, and a document that was edited answers as a fresh one does."""

import re
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from irlens.llzk import interpreter
from irlens.passes.registry import DeclinedError, Options, find_pass
from irlens.passes.runner import run_pass
from irlens.rules.check import check
from irlens.syntax.text import Edit
from support.circom import component_array
from support.fixtures import document_of

TEMPLATED = """\
!F = !felt.type<"babybear">
!Cell = !pod.type<[@value: !F, @used: i1]>
!Row = !array.type<@N x !Cell>
!Box = !struct.type<@T::@Box<[@N]>>
#twice = affine_map<(d) -> (2 * d)>
module attributes {llzk.lang, llzk.main = !struct.type<@T::@Box<[2]>>} {
  global.def const @weights : !array.type<2 x !F> = [3, 5]
  poly.template @T {
    poly.param @N : index
    struct.def @Box {
      struct.member @out : !F {llzk.pub}
      struct.member @row : !Row
      function.def @compute(%a: !F {function.arg_name = "a"}) -> !Box {
        %self = struct.new : !Box loc(#here)
        %c0 = arith.constant 0 : index
        %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
        %n = poly.read_const @N : index
        %row = array.new : !Row
        %spare = array.new {(%n)} : <#twice x !Cell>
        %weights = global.read @weights : !array.type<2 x !F>
        %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %a) -> (!F) {
          %weight = array.read %weights[%i] : <2 x !F>, !F
          %used = bool.cmp lt(%weight, %a) : !F, !F
          %cell = pod.new {@value = %so_far, @used = %used} : !Cell
          array.write %row[%i] = %cell : !Row, !Cell
          %next = felt.mul %so_far, %weight : !F, !F
          scf.yield %next : !F
        } {loop_label = "fill"}
        struct.writem %self[@row] = %row : !Box, !Row
        struct.writem %self[@out] = %sum : !Box, !F
        function.return %self : !Box
      }
      function.def @constrain(%self: !Box, %a: !F {function.arg_name = "a"}) {
        %row = struct.readm %self[@row] : !Box, !Row
        %any = llzk.nondet : !Cell
        constrain.in %row, %any : !Row, !Cell
        function.return
      }
    }
    verif.contract @Grows for @T::@Box (%self: !Box, %a: !F {function.arg_name = "a"}) {
      %holds = bool.cmp ge(%a, %a) : !F, !F
      verif.require_compute %holds
    }
  }
}
#here = loc("box.circom":1:2)
"""
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.llzk"))
SEEDS = [TEMPLATED, component_array(stores_back=False), *(path.read_text("utf-8") for path in EXAMPLES)]
TOKEN = re.compile(rb'"[^"\n]*"|[%@!#^]?[\w$.]+|->|::|[!-~]')
LINE = re.compile(rb"(?m)^.*\n")


def mutation(data, random):
    """Half of them put a token or line in the place of a like one, which often leaves the program valid."""
    parts = list(random.choice((TOKEN, TOKEN, LINE)).finditer(data))
    part = random.choice(parts)
    other = random.choice(parts)[0].decode()
    alike = random.choice([each for each in parts if each[0][0] == part[0][0]])[0].decode()
    edits = [Edit(*part.span(), ""), Edit(*part.span(), other), Edit(part.start(), part.start(), other)]
    return random.choice(edits + [Edit(*part.span(), alike)] * 3)


def rewrite_and_run(document):
    for name in ("pod-to-scalar", "array-to-scalar"):
        try:
            document = run_pass(document, find_pass(name), Options()).document
        except DeclinedError as declined:
            assert declined.code != "internal-error", declined
    for function in document.module.functions:
        with suppress(interpreter.RunError):
            inputs = [1] * len(function.arguments)
            interpreter.call(document, function, inputs, interpreter.Options(most_steps=5000))


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_mutations(seed):
    random, document, valid = Random(seed), document_of(SEEDS[seed], "llzk"), 0
    original = document.source.data.decode()
    assert not document.module.findings
    for _ in range(40):
        if random.random() < 0.8:
            document.edit(Edit(0, len(document.source.data), original))
        document.edit(mutation(document.source.data, random))
        text, findings = document.source.data.decode(), check(document)
        assert findings == check(document.copy(text.encode())), text
        assert "internal-error" not in {found.code for found in findings}, text
        if not any(found.is_invalidity for found in findings):
            valid += 1
            rewrite_and_run(document)
    assert valid >= 3

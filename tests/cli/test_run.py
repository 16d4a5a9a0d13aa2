"""`irlens run`."""

import pytest

from support.commands import irlens, write

LIBRARY = """\
module attributes {llzk.lang} {
  function.def @positive(%x: !felt.type<"babybear">) {
    %zero = felt.const 0 : <"babybear">
    %ok = bool.cmp ne(%x, %zero) : !felt.type<"babybear">, !felt.type<"babybear">
    bool.assert %ok, "zero is not allowed"
    function.return
  }
}
"""
CIRCUIT = """\
!F = !felt.type<"babybear">
!S = !struct.type<@Main>
module attributes {llzk.lang, llzk.main = !S} {
  include.from "lib.llzk" as @lib
  struct.def @Main {
    struct.member @out : !F {llzk.pub}
    struct.member @hidden : !F
    function.def @compute(%a: !F {function.arg_name = "left"}, %b: !F {function.arg_name = "é"}) -> !S {
      %self = struct.new : !S
      function.call @lib::@positive(%b) : (!F) -> ()
      %r = felt.mul %a, %b : !F, !F
      struct.writem %self[@out] = %r : !S, !F
      function.return %self : !S
    }
    function.def private @constrain(!S, !F, !F)
  }
}
"""


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    write("lib.llzk", LIBRARY)
    write("main.llzk", CIRCUIT)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_inputs_by_name_in_any_encoding(encoding):
    write("in.json", '{"é": "0x10", "left": -1}\r\n'.encode(encoding))
    assert irlens("run", "main.llzk", "--inputs", "in.json").json == {"out": str(2013265921 - 16)}


def test_inputs_in_the_call_and_on_standard_input():
    assert irlens("run", "main.llzk", "--inputs", "[3, 4]").json == {"out": "12"}
    assert irlens("run", "main.llzk", "--inputs", "-", stdin=b"[3, 5]").json == {"out": "15"}


def test_a_failure_shows_the_calls_across_files():
    done = irlens("run", "main.llzk", "--inputs", "[3, 0]")
    assert (done.status, done.stdout) == (1, b"")
    assert done.stderr.splitlines() == [
        "irlens: lib.llzk:5:5: assertion failed: zero is not allowed",
        "  in positive at lib.llzk:5:5",
        "  in Main::compute at main.llzk:10:7",
    ]


def test_a_file_without_a_main_struct_runs_by_function():
    assert "no module has `llzk.main`" in irlens("run", "lib.llzk").stderr
    assert irlens("run", "lib.llzk", "--function", "positive", "--inputs", "[1]").json == []


@pytest.mark.parametrize(
    ("inputs", "status", "words"),
    [
        ("[1]", 1, "the number of inputs is 1, but must be 2"),
        ("[1.5, 1]", 1, "input left does not fit its type"),
        ("[true, 1]", 1, "input left does not fit its type"),
        ('{"lefd": 1}', 1, "did you mean `left`?"),
        ('{"left": 1}', 1, "`é` is missing"),
        ("[1,]", 1, "--inputs:1:"),
        pytest.param("[" * 100_000 + "]", 1, "input-limit", id="deep"),
        pytest.param(f"[{'9' * 5000}, 1]", 1, "input-limit", id="long"),
        ("absent.json", 2, "cannot read absent.json"),
    ],
)
def test_wrong_inputs(inputs, status, words):
    done = irlens("run", "main.llzk", "--inputs", inputs)
    assert done.status == status
    assert words in done.stderr

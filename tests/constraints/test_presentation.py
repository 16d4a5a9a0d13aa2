"""Hovers, the lens, the two witnesses side by side, and the commands."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from irlens.ide.hover import hover
from irlens.ide.llzk.witness_view import verdict_lenses
from irlens.ide.markdown import plain
from irlens.ide.views import NothingToDrawError, all_views
from support.circuits import IS_ZERO, circuit, struct
from support.commands import irlens, write
from support.fixtures import document_of
from support.ide import at, cursor_in

LOOSE = (Path(__file__).parents[2] / "examples" / "is_zero.llzk").read_text(encoding="utf-8")
SOUND = LOOSE.replace("// constrain.eq", "constrain.eq")
BITS = """\
!F = !felt.type<"babybear">
!A = !array.type<4 x !F>
!S = !struct.type<@Bits>
module attributes {llzk.lang, llzk.main = !S} {
  struct.def @Bits {
    struct.member @out : !A {llzk.pub}
    function.def @compute(%in: !A) -> !S {
      %self = struct.new : !S
      struct.writem %self[@out] = %in : !S, !A
      function.return %self : !S
    }
    function.def @constrain(%self: !S, %in: !A) {
      %out = struct.readm %self[@out] : !S, !A
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %zero = felt.const 0 : !F
      %one = felt.const 1 : !F
      scf.for %i = %c0 to %c4 step %c1 {
        %bit = array.read %out[%i] : !A, !F
        %less = felt.sub %bit, %one : !F, !F
        %product = felt.mul %bit, %less : !F, !F
        constrain.eq %product, %zero : !F, !F loc("bits.circom":7:3)
      }
      constrain.eq %out, %in : !A, !A
      function.return
    }
  }
}
"""


def shown(text, marked):
    return plain(hover(cursor_in(at(text, marked), "llzk")))


def test_hover_on_a_constraint():
    text = shown(BITS, "const<|>rain.eq %product")
    assert text.startswith("out[i]·(out[i] − 1) = 0")
    assert "It makes 4 equations:\n\n- out[0]² − out[0] = 0" in text
    assert shown(LOOSE, "const<|>rain.eq %out").startswith("out = 1 − in·inverse")


@pytest.mark.parametrize("place", ["struct.member @o<|>ut", "struct.readm %self[@o<|>ut]"])
def test_hover_on_a_member(place):
    assert "- assigned at line 19\n- constrained at line 30, line 32\n- determined by" in shown(SOUND, place)
    assert "not determined: out can be 0 or " in shown(LOOSE, place)
    assert "failed" not in shown(LOOSE, place)


def test_hover_on_a_free_member_of_a_determined_struct():
    assert "not proved determined: inverse; the struct's outputs are" in shown(SOUND, "member @in<|>verse")


def test_hover_on_a_struct():
    assert "@IsZero is determined: its output is proved unique" in shown(SOUND, "struct.def @Is<|>Zero")


def test_a_lens_on_each_struct():
    text = circuit(IS_ZERO, struct("Main", "a -> x", "x = a", ""))
    assert verdict_lenses(document_of(text, "llzk")) == [
        (text.index("struct.def @IsZero"), "Determined", False),
        (text.index("struct.def @Main"), "Under-constrained: show the two witnesses", True),
    ]


def test_the_two_witnesses_have_their_differences_first():
    text = circuit(struct("Main", "a -> same x | m", "same = a; m = a; x = m", "same == a; x == m"))
    picture = all_views()["witnesses"].draw(cursor_in(at(text, "<|>struct.def"), "llzk"), {})
    assert [row["name"] for row in picture.data["rows"]] == ["x", "m", "a", "same"]
    sides = zip(picture.data["left"].splitlines(), picture.data["right"].splitlines(), strict=True)
    assert [left == right for left, right in sides] == [False, False, True, True]
    assert "witness 2" in "".join(ElementTree.fromstring(picture.svg).itertext())
    with pytest.raises(NothingToDrawError, match="is determined"):
        all_views()["witnesses"].draw(cursor_in(at(SOUND, "<|>struct.def"), "llzk"), {})


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_show_gives_witnesses_that_run_accepts(in_scratch_folder):
    write("loose.llzk", LOOSE)
    write("sound.llzk", SOUND)
    (report,) = irlens("show", "constraints", "loose.llzk", "--format", "json").json["structs"]
    assert (report["name"], report["is_main"], report["verdict"]) == ("IsZero", True, "under-constrained")
    inputs, witnesses = json.dumps(report["counterexample"]["inputs"]), report["counterexample"]["witnesses"]
    assert irlens("run", "loose.llzk", "--inputs", inputs, "--members", "all").json == witnesses[0]
    for file, statuses in (("loose.llzk", [0, 0]), ("sound.llzk", [0, 1])):
        runs = (
            irlens("run", file, "--inputs", inputs, "--constraints", "--witness", json.dumps(w))
            for w in witnesses
        )
        assert [done.status for done in runs] == statuses


def test_a_failing_constraint_gives_its_place_source_iteration_and_values(in_scratch_folder):
    write("bits.llzk", BITS)
    assert irlens("run", "bits.llzk", "--inputs", "[[0, 1, 1, 0]]", "--constraints").status == 0
    done = irlens("run", "bits.llzk", "--inputs", "[[0, 1, 3, 0]]", "--constraints")
    assert (done.status, done.stdout) == (1, b"")
    assert done.stderr.splitlines() == [
        "irlens: bits.llzk:23:9: constraint fails: %product is 6, but %zero is 0",
        "  in Bits::constrain at bits.llzk:23:9, from bits.circom:7:3",
        "    in iteration 2 of the loop at line 19",
    ]
    done = irlens(
        "run",
        "bits.llzk",
        "--inputs",
        "[[0, 1, 1, 0]]",
        "--constraints",
        "--witness",
        '{"out": [0, 1, 0, 0]}',
    )
    assert "constraint fails: %out[2] is 0, but %in[2] is 1" in done.stderr


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--witness", "{}"], 2, "--witness needs --constraints"),
        (["--constraints", "--witness", "{}"], 1, "`out` is missing from witness"),
        (["--constraints", "--witness", "[]"], 1, "must be an object"),
        (["--constraints", "--witness", '{"out": [1]}'], 1, "witness.out must be a list of length 4"),
    ],
)
def test_wrong_witnesses(in_scratch_folder, flags, status, words):
    write("bits.llzk", BITS)
    done = irlens("run", "bits.llzk", "--inputs", "[[0, 1, 1, 0]]", *flags)
    assert done.status == status
    assert words in done.stderr


def test_an_unwritten_value_says_where_it_was_created(in_scratch_folder):
    write("s.llzk", circuit(struct("S", "a -> x | m", "x = m + a", "")))
    done = irlens("run", "s.llzk", "--inputs", "[1]", "--uninit", "fail")
    assert done.stderr.splitlines()[-1] == "  the value was created at s.llzk:6:1"

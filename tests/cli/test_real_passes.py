"""`opt` with the passes that irlens ships, on the examples."""

from pathlib import Path

import pytest

from support.commands import irlens, write
from support.small_files import FORMS

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMENTS = {".ll": "; déjà vu\n", ".llzk": "// déjà vu\n"}


def example(name):
    return COMMENTS[Path(name).suffix] + (EXAMPLES / name).read_text(encoding="utf-8").replace("×", "x")


@pytest.mark.parametrize(
    ("passes", "name"),
    [
        ("pod-to-scalar,array-to-scalar", "countdown.llzk"),
        ("pod-to-scalar", "point.llzk"),
        ("sroa", "range.ll"),
        ("tile-loops", "prefix_sums.ll"),
    ],
)
def test_a_rewrite_keeps_the_form_in_which_the_file_was_saved(passes, name):
    wanted = irlens("opt", "-p", passes, write(name, example(name))).text
    assert wanted != example(name)
    for form, saved in FORMS.items():
        path = write(f"{form} é/{name.upper()}", saved(example(name)))
        assert irlens("opt", "-p", passes, path).stdout == saved(wanted), form


def test_an_llvm_function_with_an_error_is_left_and_the_others_are_rewritten():
    good = example("range.ll")
    bad = "define void @bad() {\n  %a = alloca i8\n  store i8 %missing, ptr %a\n  ret void\n}\n"
    call = irlens("opt", "-p", "sroa", write("a.ll", good + bad))
    assert call.text == irlens("opt", "-p", "sroa", write("good.ll", good)).text + bad
    assert call.status == 1 and "undefined-name: %missing" in call.stderr


def test_an_error_outside_functions_stops_every_rewrite():
    call = irlens("opt", "-p", "sroa", write("a.ll", example("range.ll") + "@g = global nonsense\n"))
    assert (call.status, call.stdout) == (1, b"")


@pytest.mark.parametrize("command", ["check", "opt -p sroa"])
def test_bitcode_is_named_as_such(command):
    call = irlens(*command.split(), write("a.bc", b"BC\xc0\xde" + bytes(99)))
    assert call.status == 1 and "llvm-dis" in call.text + call.stderr

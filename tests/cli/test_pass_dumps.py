import re
import subprocess
from pathlib import Path

import pytest

from support.commands import found_by, irlens, write
from support.dumps import AFTER, FIRST, SIMPLIFIED, STEPS, line_of
from support.programs import program
from support.small_files import CLEAN, FORMS

SOURCE = """
struct point { int x, y; };
static int square(int x) { return x * x; }
int energy(struct point *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += square(p[i].y); return s; }
void grow(double *A, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i * n + j] += 1; }
"""


def passes(dump, *flags):
    listed = irlens("show", "passes", "--format", "json", write("dump.log", dump), *flags).json["passes"]
    return [(entry["pass"], entry["unit"], entry["changed"]) for entry in listed]


@pytest.mark.parametrize("form", ["plain", "crlf", "cr", "utf-16", "no final newline"])
def test_a_pass_has_changed_something_if_more_than_numbers_differ(form):
    dump = FORMS[form](AFTER)
    assert [changed for _, _, changed in passes(dump)] == [None, False, True, True, False, False]
    assert found_by("dump.log") == []


def test_in_a_dump_from_before_each_pass_a_change_belongs_to_the_banner_above():
    steps = zip(("SROAPass", "InstCombinePass", "GVNPass"), (FIRST, FIRST, SIMPLIFIED), strict=True)
    dump = "".join(f"*** IR Dump Before {name} on fill ***\n{text}" for name, text in steps)
    assert passes(dump) == [
        ("SROAPass", "fill", False),
        ("InstCombinePass", "fill", True),
        ("GVNPass", "fill", None),
    ]


def test_a_pass_diff_from_standard_input():
    diff = irlens("show", "passes", "-", "--diff", "--pass", "instcombine", stdin=AFTER.encode()).text
    assert diff.startswith("*** InstCombinePass changed @fill\n--- after VerifierPass (line 2)\n")
    assert "-  %same = add i64 %n, 0\n" in diff and "nuw" not in diff


def test_the_diff_of_a_loop_pass_is_that_of_its_blocks():
    diff = irlens("show", "passes", write("dump.log", AFTER), "--diff", "--pass", "indvar").text
    assert diff.startswith("*** IndVarSimplifyPass changed loop %loop in function fill\n")
    assert re.findall(r"(?m)^[-+] .*", diff) == [
        "-  %next = add nsw i64 %i, 1",
        "+  %next = add nuw nsw i64 %i, 1",
    ]


def test_a_dump_that_ends_in_a_loop_pass_has_its_diff():
    dump = write("dump.log", AFTER[: AFTER.index("; *** IR Dump After LICM")])
    assert "+  %next = add nuw nsw" in irlens("show", "passes", dump, "--diff").text


def test_one_compilation_is_not_compared_with_the_one_before():
    assert passes(AFTER + AFTER.replace("a.ll", "b.ll")) == passes(AFTER) * 2


def test_an_error_in_a_section_is_reported_once_on_its_line():
    dump = AFTER.replace("%next, %n", "%next, %same")
    assert found_by(write("dump.ll", dump)) == [
        ("dump.ll", line_of(dump, "%same", "InstCombine"), "undefined-name")
    ]


def test_a_dump_that_is_cut_off_anywhere_gets_at_most_one_message():
    dump = AFTER + f"; *** IR Dump After {STEPS[0][0]} ***\n{STEPS[0][1]}"
    messages = set()
    for end in range(AFTER.index("; *** IR Dump After SROA"), len(dump), 61):
        found = irlens("check", "--format", "json", write("dump.log", dump[:end])).json
        assert len(found) <= 1 and all(entry["message"].endswith("is cut off here") for entry in found)
        messages.update(entry["message"] for entry in found)
        assert irlens("show", "passes", "dump.log").status == 0
    assert len(messages) >= 4


def test_mlir_functions_are_compared_across_scopes():
    module = "!F = !felt.type\n" + CLEAN.replace("!felt.type", "!F")
    function = "".join(line[2:] for line in CLEAN.splitlines(keepends=True)[1:-1])
    steps = {"A (a)": module, "B (b)": function, "C (c)": function.replace("mul", "add"), "D (d)": module}
    dump = "".join(f"// -----// IR Dump After {name} //----- //\n{text}\n" for name, text in steps.items())
    assert (
        passes(dump)
        == passes(dump.replace("\n", " \r\n", 9))
        == [
            ("A (a)", "[module]", None),
            ("B (b)", "square", False),
            ("C (c)", "square", True),
            ("D (d)", "[module]", True),
        ]
    )
    assert found_by("dump.log") == []
    assert [
        line for _, line, _ in found_by(write("dump.mlir", dump.replace("return %product", "return %q")))
    ] == [6]


def test_what_is_no_dump_and_what_is_not_one_module_are_told_apart():
    assert "not a pass dump" in irlens("show", "passes", write("a.llzk", CLEAN)).stderr
    assert "irlens show passes" in irlens("opt", "-p", "sroa", write("dump.ll", AFTER)).stderr


@pytest.mark.parametrize(
    "flags", ["-print-after-all", "-print-before-all", "-print-after-all -print-module-scope"]
)
def test_no_verdict_contradicts_print_changed(flags):
    command = [
        program("clang-22"),
        "-S",
        "-emit-llvm",
        "-O1",
        "-Xclang",
        "-disable-llvm-passes",
        write("a.c", SOURCE),
    ]
    subprocess.run(command, check=True, timeout=120)

    def dump(flags):
        command = [program("opt-22"), "-O2", "-disable-output", *flags.split(), "a.ll"]
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stderr

    truth = [b"omitted" not in line for line in re.findall(rb"IR Dump After .*", dump("-print-changed"))]
    verdicts = [changed for _, _, changed in passes(dump(flags))]
    assert all(ours in (theirs, None) for ours, theirs in zip(verdicts, truth, strict=True))
    assert verdicts.count(None) < len(verdicts) / 20 and found_by(Path("dump.log")) == []


def test_with_no_module_above_what_a_function_leaves_out_is_no_error():
    assert found_by(write("dump.log", f"*** IR Dump After SROAPass on fill ***\n{FIRST}" * 2)) == []

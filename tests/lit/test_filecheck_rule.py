import random
import subprocess

import pytest

from irlens.rules.check import check
from irlens.rules.fixing import fix_all
from support.fixtures import document_of
from support.programs import program

TEST = """\
; RUN: opt -passes=gvn -S %s | FileCheck %s --check-prefixes=CHECK,GVN -DWIDTH=i8
; RUN: opt -passes=dce -S %s \\
; RUN:   | FileCheck --check-prefix CHECK --check-prefix=DCE -DWIDTH=i8 %s
; NOTE: CHECK lines are kept short.

; CHECK-LABEL: define [[WIDTH]] @twice(
; CHECK-SAME:    [[IN:%[a-z]+]])
; GVN-NEXT:      %[[#FIRST:]] = shl {{.*}} [[IN]]
; GVN-NEXT:      %[[#NEXT:FIRST + 1]] = or [[[IN]] x i8] [[#@LINE]] [[#%x,max(NEXT, 2)]]
; DCE-COUNT-2:   add
; DCE{LITERAL}:  [[NOT_A_VARIABLE]]
; COM: CHECK: [[SWITCHED_OFF]]
define i8 @twice(i8 %in) {
  ret i8 %in
}
"""


def said(text, language="llvm"):
    document = document_of(text, language)
    return [(document.source.text(*f.span), f.message) for f in check(document) if f.code == "filecheck"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_sound_test(newline):
    assert said(TEST.replace("\n", newline)) == []


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("{{.*}} [[IN]]", "[[INN]]", "INN", "not defined; did you mean IN?"),
        ("FIRST + 1", "LAST + 1", "LAST", "not defined"),
        ("FIRST + 1", "NEXT + 1", "NEXT", "not defined"),
        ("shl {{.*}}", "[[#NEXT]]", "NEXT", "its definition comes later"),
        ("COUNT-2:   add", "NEXT: [[#FIRST]]", "FIRST", "in the run that checks CHECK, DCE"),
        ("CHECK-SAME", "CHECK-SMAE", "CHECK-SMAE", "did you mean CHECK-SAME?"),
        ("CHECK-SAME", "CHECK_SAME", "CHECK_SAME", "did you mean CHECK-SAME?"),
        ("CHECK-SAME", "CHEK-SAME", "CHEK-SAME", "did you mean CHECK-SAME?"),
        ("CHECK-LABEL:", "CHECK-LABEL", "CHECK-LABEL", "colon"),
        ("CHECK-SAME:", "CHECK-SAME :", "CHECK-SAME", "colon"),
        ("CHECK,GVN", "CHECK", "GVN-NEXT", "no RUN line uses the prefix GVN"),
        ("CHECK-LABEL", "CHECK-DAG", "CHECK-SAME:", "no match before it"),
    ],
)
def test_one_slip_gives_one_finding(old, new, place, words):
    ((text, message),) = said(TEST.replace(old, new))
    assert text == place and words in message


@pytest.mark.parametrize("slip", ["CHECK-SMAE:", "CHECK-SAME", "CHECK-SAME  :", "CHCEK-SAME:"])
def test_fixes_are_opt_in(slip):
    document = document_of(TEST.replace("CHECK-SAME:", slip), "llvm")
    assert fix_all(document, unsafe=False).document.source.data == document.source.data
    assert fix_all(document, unsafe=True).document.source.data == TEST.encode()


@pytest.mark.parametrize(
    "lines",
    [
        "; CHECK-NEXT: no RUN line, so no lit test",
        "; RUN: opt %s | FileCheck %s --check-prefix=CHECK-%arch\n; CHECK-ARM-NEXT: [[X]]",
        "; RUN: opt %s | %check_output %s\n; OTHER-NEXT: x",
        "; RUN: opt %s | FileCheck %S/expected.txt\n; CHECK-NEXT: [[X]]",
        "; DEFINE: %{run} = FileCheck %s --check-prefix=A\n; RUN: opt %s | %{run}\n; A: x\n; A-NEXT: y",
        "; RUN: opt %s\n; FIXME: opt %s | FileCheck %s --check-prefix=LATER\n; LATER-NEXT: x",
        "; RUN: opt %s | FileCheck %s\n; CHECK it folds.\n; Check: this too\n; TODO-NEXT: ret\n; GVN: why",
    ],
)
def test_what_may_be_meant_is_left_alone(lines):
    assert said(lines) == []


def test_a_forgotten_filecheck():
    ((_, message),) = said("; RUN: opt -S %s\n; CHECK: one\n; CHECK-NEXT: two\n")
    assert "no RUN line uses the prefix CHECK" in message


def test_a_label_ends_the_scope_of_variables_in_llzk():
    text = """\
        // RUN: llzk-opt %s | FileCheck --enable-var-scope %s
        // CHECK: %[[V:.*]] = [[$MAP:#.*]]
        // CHECK-LABEL: @g
        // CHECK: %[[V]], [[$MAP]]
    """
    ((text, message),) = said(text, "llzk")
    assert text == "V" and "--enable-var-scope" in message


@pytest.mark.parametrize("seed", range(40))
def test_agreement_with_filecheck(seed, tmp_path):
    """Each directive has its line in the input, so FileCheck fails only for the mistakes that we report."""
    rng = random.Random(seed)
    flags = ["--check-prefixes=A,B", "--allow-unused-prefixes"]
    flags += rng.sample(["--enable-var-scope", "-DX=7", "-D#N=7", "-D$G=7"], 3)
    lines, output = [], []
    for number in range(4):
        prefix, suffix = rng.choice("AAB") if number else "A", rng.choice(["", "", "", "-NEXT", "-LABEL"])
        blocks = ["[[X:7]]", "[[X]]", "[[$G]]", "[[#N:]]", "[[#N]]", "[[#M:N]]", "{{7}}"]
        lines.append(f"; {prefix}{suffix}: line{number} {'7' if suffix == '-LABEL' else rng.choice(blocks)}")
        output.append(f"line{number} 7")
    text = f"; RUN: FileCheck %s {' '.join(flags)}\n" + "\n".join(lines) + "\n"
    (tmp_path / "test.ll").write_text(text)
    command = [program("FileCheck-22"), tmp_path / "test.ll", *flags]
    done = subprocess.run(command, input="\n".join(output), text=True, capture_output=True)
    assert bool(said(text)) == bool(done.returncode), text + done.stderr

import os
import subprocess
from textwrap import dedent

import pytest

from support.commands import IRLENS, found_by, irlens, write
from support.small_files import CLEAN, FORMS, MISSPELLED


def test_text_shows_the_source_with_marks_and_notes():
    write(
        "a.llzk", MISSPELLED.replace("    function.return", "\t%product = felt.const 1\n    function.return")
    )
    call = irlens("check", "a.llzk")
    assert call.status == 1
    assert call.text == dedent("""\
        error[undefined-name]: %valeu is not defined; did you mean %value?
         --> a.llzk:3:33
          |
        3 |     %product = felt.mul %value, %valeu : !felt.type, !felt.type // déjà vu
          |                                 ^^^^^^
          = help: Change to %value (--unsafe-fixes)

        error[redefined-name]: %product is already defined
         --> a.llzk:4:2
          |
        3 |     %product = felt.mul %value, %valeu : !felt.type, !felt.type // déjà vu
          |     -------- first defined here
        4 |     %product = felt.const 1
          |     ^^^^^^^^

        Checked 1 file: 2 errors.
        `irlens explain undefined-name` says more about a rule.
        """)


def test_text_cuts_long_lines_and_shows_no_control_characters():
    write(
        "a.llzk", MISSPELLED.replace("%valeu", " " * 5000 + "%valeu").replace("déjà", "\x1b[2J" + "x" * 5000)
    )
    excerpt, marks = irlens("check", "a.llzk").text.splitlines()[3:5]
    assert len(excerpt) < 300
    assert "\x1b" not in excerpt
    assert excerpt.index("%valeu") == marks.index("^")


def test_json_counts_characters_from_one():
    write("a.llzk", 'module attributes {llzk.lang, note = "é😀", other = #missing} {\n}\n')
    (entry,) = irlens("check", "--format", "json", "a.llzk").json
    assert [entry[key] for key in ("line", "column", "end_line", "end_column")] == [1, 52, 1, 60]
    assert (entry["code"], entry["severity"], entry["related"]) == ("undefined-name", "error", [])


def test_github_commands_escape_what_comes_from_the_file():
    write("a,b.llzk", MISSPELLED)
    assert irlens("check", "--format", "github").text == (
        "::error file=a%2Cb.llzk,line=3,endLine=3,col=33,endColumn=39,title=irlens (undefined-name)"
        "::a,b.llzk:3:33: undefined-name: %25valeu is not defined; did you mean %25value?\n"
    )


def test_a_clean_file_exits_with_zero():
    write("a.llzk", CLEAN)
    assert irlens("check", "a.llzk") == (0, b"Checked 1 file: nothing to report.\n", "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "missing.ll"], "cannot read missing.ll: no such file"),
        (["check", "--frobnicate"], "unrecognized arguments: --frobnicate"),
        (["check", "--select", "syntax-eror"], "did you mean `syntax-error`?"),
        (["check", "-"], "needs --language"),
        (["check", "notes.txt"], "give --language"),
        (["check", "-I", "nowhere"], "no such folder"),
        (["chek"], "did you mean `check`?"),
        (["show", "cgf", "a.llzk"], "did you mean `cfg`?"),
        (["explain", "invalid-ops"], "did you mean `invalid-op`?"),
    ],
)
def test_a_wrong_call_is_one_line_and_status_two(words, message):
    write("notes.txt", "")
    call = irlens(*words)
    assert (call.status, call.stdout, call.stderr.count("\n")) == (2, b"", 1)
    assert message in call.stderr


def test_the_other_files_are_checked_when_one_is_missing():
    write("a.llzk", MISSPELLED)
    call = irlens("check", "gone.llzk", "a.llzk")
    assert call.status == 2
    assert "undefined-name" in call.text


@pytest.mark.parametrize("form", FORMS)
def test_findings_and_fixes_are_the_same_however_the_file_is_saved(form):
    path = write("dé jà.LLZK", FORMS[form](MISSPELLED))
    assert found_by() == [(path.name, 3, "undefined-name")]
    assert irlens("check", "--unsafe-fixes").status == 0
    assert path.read_bytes() == FORMS[form](CLEAN)


def test_fix_leaves_unsafe_fixes_alone():
    path = write("a.llzk", MISSPELLED)
    assert irlens("check", "--fix").status == 1
    assert path.read_bytes() == MISSPELLED.encode()


def test_fixing_standard_input_prints_the_text():
    call = irlens("check", "-", "--language", "llzk", "--unsafe-fixes", stdin=MISSPELLED.encode())
    assert (call.status, call.text) == (0, CLEAN)
    assert "Applied 1 fix." in call.stderr


def test_a_folder_is_searched_as_gitignore_and_exclude_allow():
    for name in ("a", "build/b", "kept/c", "kept/gen_d", "kept/gen_keep", ".hidden/e", "vendor/f"):
        write(f"{name}.llzk", MISSPELLED)
    write("circuit.mlir", MISSPELLED)
    write("other.mlir", "func.func @f() { ??? }")
    write(".git/info/exclude", "")
    write(".gitignore", "build/\ngen_*\n!\n")
    write("kept/.gitignore", "!gen_keep.llzk\n")
    write("irlens.toml", 'exclude = ["vendor"]')

    def checked(*words):
        return [path for path, _, _ in found_by(*words)]

    assert checked() == ["a.llzk", "circuit.mlir", "kept/c.llzk", "kept/gen_keep.llzk"]
    assert checked("kept", "kept/c.llzk") == ["kept/c.llzk", "kept/gen_keep.llzk"]
    assert checked("build", "vendor") == ["build/b.llzk", "vendor/f.llzk"]
    assert checked("--force-exclude", "vendor/f.llzk", "other.mlir", "a.llzk") == ["a.llzk"]


UNWRITTEN = """define i8 @f{0}() {{
  %cell = alloca i8
  %held = load i8, ptr %cell
  ret i8 {1}
}}
"""


@pytest.mark.parametrize(("files", "functions"), [(4, 2), (1, 300)], ids=["files", "functions"])
def test_several_processes_report_what_one_does(files, functions):
    text = "".join(UNWRITTEN.format(n, "%held" if n % 2 else "%hold") for n in range(functions))
    for number in range(files):
        write(f"{number}.ll", text + "; padding\n" * (24_000 // files))
    shared = subprocess.run([*IRLENS, "check", "--jobs", "2"], capture_output=True, timeout=120)
    assert (shared.returncode, shared.stdout) == irlens("check", "--jobs", "1")[:2]
    assert shared.stdout.count(b"error[undefined-name]") == files * functions // 2
    assert shared.stdout.count(b"warning[uninit-read]") == files * functions


def test_a_terminal_gets_colour_and_progress():
    pty = pytest.importorskip("pty")
    write("a.llzk", MISSPELLED)
    write("b.llzk", CLEAN)
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([*IRLENS, "check"], stdout=theirs, stderr=theirs, env=environment, timeout=120)
    shown = os.read(ours, 10_000)
    for end in (ours, theirs):
        os.close(end)
    assert b"Checking: 2/2 files" in shown
    assert b"\x1b[1;31merror[undefined-name]" in shown


def test_a_small_check_imports_nothing_heavy():
    write("a.llzk", CLEAN)
    command = [IRLENS[0], "-X", "importtime", *IRLENS[1:], "check", "a.llzk"]
    listing = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in listing.splitlines()}
    assert "tree_sitter" in imported
    assert not imported & {"islpy", "lsprotocol", "pygraphviz", "pathspec", "multiprocessing", "tomllib"}


def test_a_flex_scanner_is_passed_over():
    write("scanner.ll", "%option noyywrap\n%%\n[0-9]+ { return 1; }\n%%\n")
    write("typo.ll", "%%T = type { i8 }\n")
    assert {path for path, _, _ in found_by()} == {"typo.ll"}
    assert found_by("--force-exclude", "scanner.ll") == []


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("shell", ['"$@" >&-', 'ulimit -f 1; PYTHONUNBUFFERED=1 "$@" >out'])
def test_output_that_cannot_all_be_written_is_status_2(shell):
    write("a.ll", "".join(f"@a{n} = global ptr @b{n}\n" for n in range(50)))
    done = subprocess.run(["sh", "-c", shell, "sh", *IRLENS, "check"], capture_output=True, timeout=120)
    assert done.returncode == 2 and done.stderr.startswith(b"irlens: cannot write the output")

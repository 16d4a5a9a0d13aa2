import subprocess
from pathlib import Path

import pytest

from support.commands import found_by, irlens, write
from support.fake_programs import fake
from support.programs import program
from support.small_files import CLEAN

UNWRITTEN = "define i32 @f() {\n  %x = alloca i32\n  %v = load i32, ptr %x\n  ret i32 %v\n}\n"
MAGIC = b"BC\xc0\xde"


def messages(*words):
    return [entry["message"] for entry in irlens("check", "--format", "json", *words).json]


def test_bitcode_is_read_and_never_overwritten():
    subprocess.run([program("llvm-as-22"), write("a.ll", UNWRITTEN)], check=True, timeout=60)
    stored = Path("a.bc").read_bytes()
    assert [code for _, _, code in found_by("--unsafe-fixes", "a.bc")] == ["uninit-read"]
    assert "alloca" not in irlens("opt", "-p", "sroa", "-", stdin=stored).text
    assert irlens("opt", "-p", "sroa", "--in-place", "a.bc").status == 2
    assert Path("a.bc").read_bytes() == stored
    assert "cannot read it" in messages(write("cut.bc", stored[:100]))[0]


def test_the_newest_program_on_path_that_can_read_it_is_taken(monkeypatch):
    write("a.bc", MAGIC)
    fake("llvm-dis", "echo never")
    monkeypatch.setenv("PATH", f".:{Path('bin').absolute()}")
    assert "`llvm-dis` is not installed; it comes with LLVM" in messages("a.bc")[0]
    fake("bin/llvm-dis", "echo too old >&2; exit 1")
    for version in (9, 21):
        fake(f"bin/llvm-dis-{version}", f"echo '@a = global ptr @v{version}'")
    assert messages("a.bc") == ["@v21 is not defined"]
    Path("bin/llvm-dis").unlink()
    Path("bin/llvm-dis").symlink_to("llvm-dis-9")
    assert messages("a.bc") == ["@v21 is not defined"]
    assert messages("a.bc", "--llvm-dis", "llvm-dis-9") == ["@v9 is not defined"]


def test_bytecode_is_read_through_llzk_opt():
    reader = fake("reader", f"cat {write('text', CLEAN).absolute()}")
    assert irlens("check", "--llzk-opt", reader, write("a.mlirbc", b"ML\xefR\x01")).status == 0


@pytest.mark.parametrize(
    ("script", "message"),
    [("exec sleep 100", "was stopped after 1 s"), ("kill -SEGV $$", "signal 11"), ("exit 3", "status 3")],
)
def test_a_program_that_fails_or_hangs_is_a_message_and_the_rest_goes_on(script, message):
    write("irlens.toml", "[budgets]\nprogram-seconds = 1" * ("sleep" in script))
    write("a.ll", UNWRITTEN)
    broken = fake("broken", script)
    call = irlens("check", "--verify-with", broken, "a.ll")
    assert call.status == 2 and message in call.stderr and "uninit-read" in call.text
    assert message in messages("--llvm-dis", broken, write("a.bc", MAGIC), "a.ll")[0]


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("<stdin>:1:1: warning: old\n  define\nopt: <stdin>:3:8: error: not so", 3),
        ("not so\n  %v = load i32, ptr %x, align 4\nopt: <stdin>: error: input module is broken!", 3),
        ("not so\nptr @f", 1),
    ],
)
def test_a_verdict_is_placed_on_its_line(said, line):
    opt = fake("opt-1", f"cat {write('said', said).absolute()} >&2; exit 1")
    write("a.llzk", CLEAN)
    write("b.ll", UNWRITTEN)
    write("c.ll", "nonsense")
    found = found_by("--verify-with", opt, "--select", "invalid-op")
    assert found == [("b.ll", line, "invalid-op"), ("c.ll", 1, "syntax-error")]
    assert "opt-1: not so" in messages("--verify-with", opt, "b.ll")


def test_the_real_opt_finds_what_is_left():
    write("a.ll", 'define void @f() "frame-pointer"="sometimes" {\n  ret void\n}\n')
    write("b.ll", UNWRITTEN)
    assert found_by("--verify-with", program("opt-22"), "--select", "invalid-op") == [
        ("a.ll", 1, "invalid-op")
    ]


def test_settings_choose_no_program_and_no_argument():
    write("irlens.toml", 'include-folders = ["lib"]')
    irlens(
        "check", "--verify-with", fake("llzk-opt", 'echo "$@" >arguments'), write("-x.llzk", CLEAN).absolute()
    )
    assert Path("arguments").read_text() == f"-I {Path.cwd()} --split-input-file -\n"
    assert irlens("check", "--verify-with", "no-such-opt").status == 2
    write("irlens.toml", 'verify-with = "opt"')
    assert "is not a setting" in irlens("check").stderr

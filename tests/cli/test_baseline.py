import json
from pathlib import Path

import pytest

from support.commands import found_by, irlens, write
from support.small_files import MISSPELLED


def function(name, *bodies):
    return f"define void @{name}() {{\n{''.join(bodies)}  ret void\n}}\n"


def read(number, type="i32"):
    load = f"  %{number} = alloca {type}\n  %v{number} = load {type}, ptr %{number}\n"
    return load + f"  call void @use({type} %v{number})\n"


USE = "declare void @use(...)\n"


@pytest.fixture
def known():
    write("build/a.ll", USE + function("f", read(1)))
    write("b.llzk", MISSPELLED)
    assert irlens("check", "--write-baseline", "known.json") == (
        0,
        b"",
        "irlens: wrote 2 findings to known.json\n",
    )
    return Path("known.json")


def test_it_holds_when_lines_move_and_values_are_renumbered(known):
    before = known.read_text()
    write("build/a.ll", "; new\n" + USE + function("e") + function("f", "  %1 = add i8 0, 0\n", read(2)))
    summary = b"Checked 2 files: nothing new; 2 findings in the baseline.\n"
    assert irlens("check", "--baseline", known) == (0, summary, "")
    irlens("check", "--write-baseline", known)
    assert known.read_text() == before and len(before.splitlines()) == 4


def test_another_finding_an_equal_one_and_one_elsewhere_are_new(known):
    write("build/a.ll", USE + function("f", read(1, "i8"), read(2), read(3)) + function("g", read(1)))
    assert [line for _, line, _ in found_by("--baseline", known)] == [4, 10, 16]


def test_the_setting_applies_from_any_folder(known, monkeypatch):
    write("irlens.toml", 'baseline = "known.json"')
    monkeypatch.chdir("build")
    assert found_by("a.ll", "..") == []


def test_version_1_from_a_release_with_other_messages_opens():
    write("a.ll", USE + function("f", read(1)))
    entry = {"path": "a.ll", "function": "f", "code": "uninit-read", "text": "%v = load i32, ptr %_"}
    stored = {"version": 1, "irlens": "0.0", "findings": [entry | {"message": "other words"}]}
    assert found_by("--baseline", write("known.json", json.dumps(stored).encode("utf-16"))) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD", "line 1 column 1"),
        ("[]", "is not a baseline"),
        ('{"version": 2, "findings": []}', "has version 2"),
        ('{"version": 1, "findings": [{}]}', "finding 1 must have"),
    ],
)
def test_a_wrong_baseline_is_named_and_not_overwritten(known, content, message):
    write(known, content)
    for flag in ("--baseline", "--write-baseline"):
        call = irlens("check", flag, known)
        assert call.status == 2 and message in call.stderr
    assert known.read_text() == content


def test_a_check_that_finds_no_file_says_why():
    assert "has no .ll, .llzk or .mlir file" in irlens("check").stderr
    for name in ("build/a.ll", "old/b.ll", "docs/c.txt", "other.mlir", "d.bc"):
        write(name, "")
    write(".gitignore", "build\ndocs\n")
    write("irlens.toml", 'exclude = ["old"]')
    call = irlens("check")
    assert (call.status, call.stdout) == (0, b"")
    assert [line.split(";")[0].replace(f"{Path.cwd()}/", "") for line in call.stderr.splitlines()] == [
        "irlens: no file was checked:",
        "  other.mlir has no `llzk.lang` attribute",
        "  build is covered by .gitignore",
        "  d.bc is binary",
        "  old is covered by the `exclude` setting",
    ]

"""`opt` itself, over a pass of the tests' own that renames `product`."""

import re
import stat
import subprocess
from pathlib import Path

import pytest

from irlens.passes.registry import DeclinedError, Note, Pass, Rewrite
from irlens.syntax.text import Edit, Span
from support.commands import irlens, write
from support.programs import program
from support.small_files import CLEAN, FORMS, MISSPELLED

RENAMED = CLEAN.replace("product", "result")


def renaming(data):
    return [Edit(*match.span(), "result") for match in re.finditer(b"product", data)]


def rename(document, options):
    return Rewrite(renaming(document.source.data))


def rename_both(document, options):
    other = Path("other.llzk")
    return Rewrite(
        renaming(document.source.data), (), {other: renaming(document.workspace.load(other).source.data)}
    )


def remark(document, options):
    return Rewrite(notes=[Note(Span(34, 40), f"{options.function} {options.aggregates} {options.tile_size}")])


def decline(document, options):
    raise DeclinedError("too many leaves", Span(34, 40), "input-limit")


def damage(document, options):
    return Rewrite(renaming(document.source.data)[:1])


@pytest.fixture(autouse=True)
def own_passes(monkeypatch):
    passes = {
        run.__name__: Pass(run.__name__, "", ("llzk",), run)
        for run in (rename, rename_both, remark, decline, damage)
    }
    monkeypatch.setattr("irlens_server.cli.commands.opt.find_pass", passes.get)


@pytest.mark.parametrize("form", FORMS)
def test_the_result_keeps_the_form_of_the_file(form):
    path, wanted = write("a.llzk", FORMS[form](CLEAN)), FORMS[form](RENAMED)
    assert irlens("opt", "-p", "rename", path) == (0, wanted, "")
    assert irlens("opt", "-p", "rename", path, "-o", "b.llzk") == (0, b"", "")
    assert irlens("opt", "-p", "rename", path, "--in-place") == (0, b"", "")
    assert path.read_bytes() == Path("b.llzk").read_bytes() == wanted


def test_in_place_keeps_the_mode_and_a_link():
    write("real/a.llzk", CLEAN).chmod(0o640)
    Path("link.llzk").symlink_to("real/a.llzk")
    assert irlens("opt", "-p", "rename", "link.llzk", "--in-place").status == 0
    assert Path("link.llzk").is_symlink()
    (real,) = Path("real").iterdir()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (RENAMED.encode(), 0o640)


def test_with_nothing_to_do_the_input_is_printed_and_notes_go_to_stderr():
    flags = ["--function", "@square", "--aggregates", "alias", "--tile-size", "8"]
    call = irlens("opt", "-p", "remark", "-", "--language", "llzk", *flags, stdin=CLEAN.encode())
    assert call == (0, CLEAN.encode(), "<stdin>:2:3: note: remark: square alias 8\n")


@pytest.mark.parametrize("form", ["plain", "no final newline"])
def test_patch_accepts_the_diff(form):
    path = write("a.llzk", FORMS[form](CLEAN))
    diff = irlens("opt", "-p", "remark,rename", path, "--diff").stdout
    subprocess.run([program("patch"), "--silent", "-p0"], input=diff, check=True, timeout=60)
    assert path.read_bytes() == FORMS[form](RENAMED)


def test_a_rewrite_of_two_files_is_written_whole_or_not_at_all(monkeypatch):
    paths = write("a.llzk", CLEAN), write("other.llzk", FORMS["utf-16"](CLEAN))
    before = [path.read_bytes() for path in paths]
    assert "other.llzk must change too" in irlens("opt", "-p", "rename_both", "a.llzk").stderr
    with monkeypatch.context() as patches:
        patches.setattr("os.access", lambda path, mode: path.name != "other.llzk")
        assert irlens("opt", "-p", "rename_both", "a.llzk", "--in-place").status == 2
    assert [path.read_bytes() for path in sorted(Path().iterdir())] == before
    assert irlens("opt", "-p", "rename_both", "a.llzk", "--in-place").status == 0
    assert [path.read_bytes() for path in paths] == [RENAMED.encode(), FORMS["utf-16"](RENAMED)]


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        ("!T = !U\n" + CLEAN, ["-p", "rename"], 1, "a.llzk:1:6: undefined-name: "),
        (CLEAN, ["-p", "rename,decline"], 1, "a.llzk:2:3: input-limit: too many leaves"),
        (CLEAN, ["-p", "damage"], 1, "the result would be invalid"),
        (CLEAN, ["-p", "nothing"], 2, "there is no pass `nothing`"),
        (CLEAN, ["-p", "rename", "--function", "sqare"], 2, "did you mean `square`?"),
        (CLEAN, ["-p", "rename", "--tile-size", "0"], 2, "not a positive whole number"),
    ],
)
def test_a_failure_leaves_the_file_alone(text, flags, status, message):
    path = write("a.llzk", text)
    call = irlens("opt", *flags, path, "--in-place")
    assert (call.status, path.read_bytes()) == (status, text.encode())
    assert message in call.stderr


def test_an_error_inside_a_function_leaves_the_rest_to_rewrite():
    call = irlens("opt", "-p", "rename", write("a.llzk", MISSPELLED))
    assert (call.status, "a.llzk:3:33: undefined-name: " in call.stderr) == (1, True)
    assert call.stdout not in (b"", MISSPELLED.encode())

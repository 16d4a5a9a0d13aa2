"""A change to a file lowers again the files that include it, and no others."""

import pytest

from irlens.rules.check import check
from irlens.syntax.text import Edit
from irlens.workspace.workspace import Workspace


def module(*lines):
    return "module attributes {llzk.lang} {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


LEAF = module("function.def @g() { function.return }")
MIDDLE = module('include.from "leaf.llzk" as @leaf')
TOP = module(
    'include.from "middle.llzk" as @middle',
    "function.def @f() {\n function.call @middle::@leaf::@g() : () -> ()\n function.return\n }",
)


@pytest.fixture
def top(tmp_path):
    (tmp_path / "leaf.llzk").write_text(LEAF)
    (tmp_path / "middle.llzk").write_text(MIDDLE)
    document = Workspace().open(tmp_path / "top.llzk", TOP, "llzk")
    assert check(document) == []
    return document


def test_opening_editing_and_closing_another_file_lowers_nothing(top, tmp_path):
    before, workspace = top.module, top.workspace
    other = workspace.open(tmp_path / "other.llzk", TOP, "llzk")
    workspace.reload_settings()
    check(other)
    other.edit(Edit(0, 0, "\n"))
    workspace.forget(other.path)
    workspace.forget_files()
    workspace.refresh()
    assert top.module is before


def test_an_edit_two_includes_away_is_followed_and_undone_by_closing(top, tmp_path):
    leaf = top.workspace.open(tmp_path / "leaf.llzk", LEAF, "llzk")
    assert check(top) == []
    leaf.edit(Edit(LEAF.index("@g"), LEAF.index("@g") + 2, "@h"))
    assert [finding.code for finding in check(top)] == ["undefined-name"]
    top.workspace.forget(leaf.path)
    assert check(top) == []


def test_a_file_that_goes_and_comes_back_through_a_setting_is_followed(top, tmp_path):
    (tmp_path / "leaf.llzk").unlink()
    top.workspace.refresh()
    assert check(top)
    (tmp_path / "irlens.toml").write_text('include-folders = ["lib"]')
    top.workspace.reload_settings()
    assert check(top)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "leaf.llzk").write_text(LEAF)
    top.workspace.reload_settings()
    assert check(top) == []


def test_a_missing_file_that_one_includer_has_found_is_found_by_all(tmp_path):
    workspace = Workspace()
    first, second = (workspace.open(tmp_path / name, MIDDLE, "llzk") for name in ("a.llzk", "b.llzk"))
    assert check(first) and check(second)
    before = second.module
    (tmp_path / "leaf.llzk").write_text(LEAF)
    assert check(first) == []
    workspace.refresh()
    assert second.module is not before

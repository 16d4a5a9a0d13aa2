from pathlib import Path

import pytest

from irlens.workspace.settings import Budgets
from support.commands import found_by, irlens, write
from support.small_files import CLEAN, FORMS, MISSPELLED

IGNORING = 'ignore = ["undefined-name"] # déjà vu\n'
OPAQUE = CLEAN.replace(
    "    function.return", '    "trace.value"(%value) : (!felt.type) -> ()\n    function.return'
)


def test_each_file_has_the_nearest_settings_above_it():
    for name in ("a", "quiet/deep/b", "quiet/loud/c", "quiet/python/d"):
        write(f"{name}.llzk", MISSPELLED)
    write("quiet/pyproject.toml", "[tool.irlens]\n" + IGNORING)
    write("quiet/loud/irlens.toml", "")
    write("quiet/python/pyproject.toml", "[project]\ndependencies = ['irlens']")
    assert [path for path, _, _ in found_by()] == ["a.llzk", "quiet/loud/c.llzk"]


@pytest.mark.parametrize("form", FORMS)
def test_settings_are_read_however_they_are_saved(form):
    write("a.llzk", MISSPELLED)
    write("irlens.toml", FORMS[form](IGNORING + "[budgets]\n  file-megabytes = 1\n"))
    assert found_by() == []


def test_flags_go_on_top_of_the_settings():
    write("a.llzk", OPAQUE.replace("%value, %value", "%value, %valeu"))
    write("irlens.toml", IGNORING)

    def codes(*flags):
        return [code for _, _, code in found_by(*flags)]

    assert codes() == ["unknown-dialect"]
    assert codes("--ignore", "unknown-dialect") == []
    assert codes("--select", "undefined-name") == ["undefined-name"]
    assert codes("--extend-select", "undefined-name") == ["undefined-name", "unknown-dialect"]


def test_selecting_other_rules_does_not_hide_that_a_file_is_unreadable():
    write("a.llzk", CLEAN.replace("%value, %value", "%value,,"))
    assert found_by("--select", "unknown-dialect") == [("a.llzk", 3, "syntax-error")]


def test_a_severity_decides_the_exit_status():
    write("a.llzk", OPAQUE)
    assert irlens("check").status == 0
    write("irlens.toml", 'severities.unknown-dialect = "warning"')
    call = irlens("check")
    assert (call.status, call.text[:24]) == (1, "warning[unknown-dialect]")


def test_include_folders_count_from_the_settings_file():
    write("project/lib/square.llzk", CLEAN)
    write(
        "project/src/a.llzk",
        """
        module attributes {llzk.lang} {
          include.from "square.llzk" as @lib
          function.def @f(%x: !felt.type) {
            %y = function.call @lib::@square(%x) : (!felt.type) -> !felt.type
            function.return
          }
        }
        """,
    )
    assert irlens("check").status == 1
    assert irlens("check", "-I", "project/lib").status == 0
    write("project/irlens.toml", 'include-folders = ["lib"]')
    assert irlens("check").status == 0


def test_a_file_past_the_size_limit_is_not_read():
    write("a.llzk", MISSPELLED + "/" * 2**20)
    write("irlens.toml", "budgets.file-megabytes = 1")
    assert found_by() == [("a.llzk", 1, "input-limit")]
    call = irlens("show", "cfg", "a.llzk")
    assert call.status == 1
    assert "larger than 1 MB" in call.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("include_folders = []", "`include_folders` is not a setting; did you mean `include-folders`?"),
        ("colour = true", "`colour` is not a setting; the keys are select, "),
        ('select = "invalid-op"', '`select` must be a list of strings, as in select = ["invalid-op"]'),
        ('ignore = ["invalid-opp"]', "`ignore`: there is no rule `invalid-opp`; did you mean `invalid-op`?"),
        ('severities.invalid-op = "warn"', "`severities.invalid-op` must be error, warning or hint"),
        ("budgets.file-megabyte = 1", "`budgets.file-megabyte` is not a setting; did you mean"),
        ("budgets.file-megabytes = true", "`budgets.file-megabytes` must be a positive whole number"),
        ("budgets = 3", "`budgets` must be a table"),
        ("\nselect =\xa0[]", r"is not valid TOML: Invalid value (at line 2, column 9): 'select =\xa0[]'"),
    ],
)
def test_a_wrong_setting_names_its_file_and_key(text, message):
    write("a.llzk", CLEAN)
    write("irlens.toml", text.encode())
    call = irlens("check", "a.llzk")
    assert (call.status, call.stdout) == (2, b"")
    assert f"irlens.toml: {message}" in call.stderr


def test_the_manual_has_a_valid_example_and_the_true_budgets():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    write("irlens.toml", manual.split("```toml")[1].split("```")[0])
    write("a.llzk", CLEAN)
    assert irlens("check").status == 0
    for name, default in Budgets()._asdict().items():
        assert f"| `{name.replace('_', '-')}` | {default:,} |" in manual

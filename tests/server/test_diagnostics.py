"""Diagnostics through a real server, as files, includes and settings change."""

from support.lsp import codes
from support.samples import LIBRARY, USER


def test_an_error_comes_and_goes_with_its_edit(editor):
    uri = editor.open("a.llzk", LIBRARY)
    assert editor.diagnostics(uri) == []
    editor.replace(uri, "return %twice", "return %twic")
    (found,) = editor.first_diagnostics(uri)
    assert (found["code"], found["severity"], found["source"]) == ("undefined-name", 1, "irlens")
    assert editor.text_in(uri, found["range"]) == "%twic"
    editor.set_text(uri, LIBRARY)
    assert editor.first_diagnostics(uri) == []


def test_closing_a_document_clears_its_diagnostics(editor):
    uri = editor.open("a.llzk", "}")
    assert editor.diagnostics(uri)
    editor.close(uri)
    editor.wait_until(lambda: editor.published[uri]["diagnostics"] == [])


def test_an_unsaved_document_is_checked(editor):
    assert codes(editor.diagnostics(editor.open("untitled:Untitled-1", "}", "llzk"))) == [(1, "syntax-error")]


def test_what_is_not_ir_gets_one_message_and_no_features(editor):
    uri = editor.open("a.ll", "BC\xc0\xde\ndeclare void @f()")
    (found,) = editor.first_diagnostics(uri)
    assert "llvm-dis" in found["message"]
    assert editor.ask("documentSymbol", uri) is None


def test_a_flood_of_findings_is_cut(editor):
    found = editor.diagnostics(
        editor.open("a.ll", "".join(f"@g{n} = global ptr @{n}\n" for n in range(1005)))
    )
    assert len(found) == 1001
    assert found[-1]["message"].startswith("5 more findings")


def test_mlir_is_left_alone_until_it_is_marked_as_llzk(editor):
    uri = editor.open("a.mlir", "module {\n  %a = felt.nonsense %b\n}\n")
    assert editor.ask("documentSymbol", uri) is None
    assert uri not in editor.published
    editor.replace(uri, "module", "module attributes {llzk.lang}")
    assert [line for line, _ in codes(editor.diagnostics(uri))] == [2]


def test_a_wrong_setting_is_told_once_and_a_right_one_takes_effect(editor):
    settings = editor.write("irlens.toml", 'ignoer = ["undefined-name"]')
    uri = editor.open("a.llzk", LIBRARY.replace("return %twice", "return %no"))
    editor.open("b.llzk", LIBRARY)
    assert codes(editor.diagnostics(uri)) == [(4, "undefined-name")]
    (told,) = editor.heard_of("window/showMessage")
    assert all(part in told["message"] for part in ("irlens.toml", "ignoer", "ignore"))
    editor.write("irlens.toml", 'ignore = ["undefined-name"]')
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": settings, "type": 2}]})
    assert editor.diagnostics(uri) == []


def test_a_wrong_editor_option_is_told(editor):
    editor.notify("workspace/didChangeConfiguration", {"settings": {"irlens": {"codeLens": "no"}}})
    editor.wait_until(lambda: editor.heard_of("window/showMessage"))
    assert "irlens.codeLens" in editor.heard_of("window/showMessage")[0]["message"]


def test_a_document_follows_the_file_that_it_includes(editor):
    uri = editor.open("user.llzk", USER)
    assert [line for line, _ in codes(editor.diagnostics(uri))] == [4]
    library = editor.write("library.llzk", LIBRARY)
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": library, "type": 1}]})
    assert editor.diagnostics(uri) == []
    editor.open("library.llzk", LIBRARY)
    editor.replace(library, "@double", "@twice")
    assert codes(editor.diagnostics(uri)) == [(4, "undefined-name")]
    editor.close(library)
    assert editor.diagnostics(uri) == []


def test_a_changed_include_is_noticed_without_a_watcher(editor):
    editor.write("library.llzk", LIBRARY)
    uri = editor.open("user.llzk", USER)
    assert editor.diagnostics(uri) == []
    editor.write("library.llzk", LIBRARY.replace("@double", "@twice"))
    editor.replace(uri, "@main", "@start")
    assert codes(editor.diagnostics(uri)) == [(4, "undefined-name")]

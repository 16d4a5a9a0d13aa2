"""Code actions, lenses and the pass preview, through a real server."""

import shutil
from pathlib import Path

import pytest

from support.lsp import MODERN, Editor, ResponseError, codes
from support.samples import LIBRARY, LOOP, POD

STALE = -32801
FIXTURES = Path(__file__).parents[1] / "editors/workspace"


def titled(actions, start):
    return next(action for action in actions if action["title"].startswith(start))


def is_scalarized(text):
    return "pod.read" not in text and "llzk.nondet" in text and "// déjà 🙂 vu" in text


def test_a_quick_fix_comes_with_its_edit(editor):
    uri = editor.open("a.llzk", LIBRARY.replace("return %twice", "return %twic"))
    fix = titled(editor.actions(uri, "return %tw<|>ic"), "Change to %twice")
    assert (fix["kind"], codes(fix["diagnostics"])) == ("quickfix", [(4, "undefined-name")])
    editor.apply(fix["edit"])
    assert editor.texts[uri] == LIBRARY


def test_a_warning_can_be_silenced(editor):
    uri = editor.open("a.llzk", POD)
    assert editor.diagnostics(uri)
    editor.apply(titled(editor.actions(uri, "%y = pod.<|>read"), "Ignore")["edit"])
    assert editor.diagnostics(uri) == []


@pytest.mark.parametrize(
    ("name", "text", "place"), [("a.llzk", POD, "%point"), ("a.ll", LOOP, "%slot")], ids=["llzk", "llvm"]
)
def test_a_rewrite_is_computed_only_when_chosen(editor, name, text, place):
    uri = editor.open(name, text)
    action = titled(editor.actions(uri, place, only=["refactor"]), "Scalarize")
    assert "edit" not in action
    editor.apply(editor.request("codeAction/resolve", action)["edit"])
    assert f"{place} =" not in editor.texts[uri]
    assert not [found for found in editor.diagnostics(uri) if found["severity"] == 1]


@pytest.mark.parametrize("change", ["edit", "reopen"])
def test_an_action_for_an_old_text_is_refused(editor, change):
    uri = editor.open("a.llzk", POD)
    action = titled(editor.actions(uri, "%point"), "Scalarize")
    editor.edit(uri, 0, 0, "\n") if change == "edit" else editor.open("a.llzk", "\n" + POD)
    with pytest.raises(ResponseError) as raised:
        editor.request("codeAction/resolve", action)
    assert raised.value.code == STALE


ESCAPING = LOOP.replace("  br label %loop\nloop", "  store ptr %slot, ptr %A\n  br label %loop\nloop")


def test_an_action_that_cannot_apply_gives_its_reason(editor):
    actions = editor.actions(editor.open("a.ll", ESCAPING), "%slot")
    assert titled(actions, "Scalarize")["disabled"]["reason"]


@pytest.mark.parametrize("can_apply", [True, False])
def test_a_client_that_cannot_resolve_gets_a_command_or_the_edit(tmp_path, can_apply):
    literals = {"codeActionLiteralSupport": MODERN["textDocument"]["codeAction"]["codeActionLiteralSupport"]}
    with Editor(
        tmp_path, {"workspace": {"applyEdit": can_apply}, "textDocument": {"codeAction": literals}}
    ) as editor:
        uri = editor.open("a.llzk", POD)
        action = titled(editor.actions(uri, "%point"), "Scalarize")
        editor.request("workspace/executeCommand", action["command"]) if can_apply else editor.apply(
            action["edit"]
        )
        assert is_scalarized(editor.texts[uri])
        assert editor.actions(editor.open("a.ll", ESCAPING), "%slot") == []


def test_a_lens_counts_and_applies(editor):
    uri = editor.open("a.llzk", POD)
    (lens,) = editor.ask("codeLens", uri)
    assert (lens["range"]["start"]["line"], lens["command"]["title"]) == (2, "1 pod can be scalarized")
    editor.request("workspace/executeCommand", lens["command"])
    assert is_scalarized(editor.texts[uri])


def test_a_lens_outlives_an_edit_and_a_second_click_is_ignored(editor):
    uri = editor.open("a.llzk", POD)
    (lens,) = editor.ask("codeLens", uri)
    editor.edit(uri, 0, 0, "\n\n")
    for _ in range(2):
        editor.request("workspace/executeCommand", lens["command"])
        assert is_scalarized(editor.texts[uri])


def test_a_lens_whose_count_is_out_of_date_is_refused(editor):
    uri = editor.open("a.llzk", POD)
    (lens,) = editor.ask("codeLens", uri)
    editor.replace(uri, "%point = ", "%other = pod.new : !P\n%point = ")
    with pytest.raises(ResponseError) as raised:
        editor.request("workspace/executeCommand", lens["command"])
    assert raised.value.code == STALE


def test_a_preview_has_the_text_of_every_file_that_it_changes(editor):
    shutil.copytree(FIXTURES, editor.root, dirs_exist_ok=True)
    uri = editor.open("library.llzk", (FIXTURES / "library.llzk").read_text())
    preview = editor.ask("irlens/previewPass", uri, **{"pass": "pod-to-scalar"})
    (other,) = preview["otherFiles"]
    assert other["uri"].endswith("/user.llzk")
    assert "@L::@first(%i, %i)" in other["text"]


def test_a_struct_has_its_verdict_as_a_lens_that_leads_to_the_witnesses(editor):
    text = (FIXTURES / "divide.llzk").read_text()
    (lens,) = editor.ask("codeLens", editor.open("a.llzk", text))
    kind, uri, position = lens["command"]["arguments"]
    assert lens["command"]["command"] == "irlens.showView"
    view = editor.ask("irlens/view", uri, position=position, kind=kind)
    assert view["data"]["left"] != view["data"]["right"]
    (lens,) = editor.ask("codeLens", editor.open("b.llzk", text.replace("eq %product", "eq %quotient")))
    assert lens["command"] == {"title": "Determined", "command": ""}


def test_lenses_and_hints_follow_the_editor_options(editor):
    uri = editor.open("a.ll", LOOP)
    everything = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}

    def shown_with(options):
        editor.notify("workspace/didChangeConfiguration", {"settings": {"irlens": options}})
        labels = [hint["label"] for hint in editor.ask("inlayHint", uri, range=everything)]
        return bool(editor.ask("codeLens", uri)), "+ 4 bytes" in labels

    assert shown_with({"codeLens": False, "inlayHints": {"offsets": False}}) == (False, False)
    assert editor.heard_of("workspace/inlayHint/refresh")
    assert shown_with({}) == (True, True)


def test_a_preview_changes_nothing_until_it_is_applied(editor):
    uri = editor.open("a.llzk", POD)
    assert "pod-to-scalar" in [found["name"] for found in editor.ask("irlens/passes", uri)]
    preview = editor.ask("irlens/previewPass", uri, **{"pass": "pod-to-scalar"})
    assert is_scalarized(preview["text"])
    assert preview["edit"]["documentChanges"][0]["textDocument"]["version"] == preview["version"] == 1
    argument = {"textDocument": {"uri": uri, "version": 1}, "pass": "pod-to-scalar"}
    command = {"command": "irlens.applyPass", "arguments": [argument]}
    editor.request("workspace/executeCommand", command)
    assert editor.texts[uri] == preview["text"]
    with pytest.raises(ResponseError) as raised:
        editor.request("workspace/executeCommand", command)
    assert raised.value.code == STALE


def test_a_preview_says_why_a_pass_declines(editor):
    preview = editor.ask("irlens/previewPass", editor.open("a.llzk", POD), **{"pass": "sroa"})
    assert (preview["text"], preview["edit"], preview["declined"]) == (
        POD,
        None,
        "sroa is not a pass for LLZK files",
    )


def test_a_view_is_a_picture_or_a_message(editor):
    uri = editor.open("a.ll", LOOP)
    assert "data-line" in editor.ask("irlens/view", uri, "%next", kind="cfg")["svg"]
    assert list(editor.ask("irlens/view", uri, "%pair", kind="cfg")) == ["version", "message"]
    with pytest.raises(ResponseError, match="there is no view"):
        editor.ask("irlens/view", uri, "%next", kind="other")


def test_fix_all_applies_only_safe_fixes(editor):
    broken = LIBRARY.replace("return %twice", "return %twic")
    uri = editor.open("a.llzk", broken.replace("llzk.lang", 'veridise.lang = "llzk"'))
    (action,) = editor.actions(uri, "module", only=["source.fixAll"])
    editor.apply(editor.request("codeAction/resolve", action)["edit"])
    assert editor.texts[uri] == broken.replace("llzk.lang", 'llzk.lang = "llzk"')

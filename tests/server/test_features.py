"""Each request once through a real server. What the answers should be is tested in tests/ide."""

import pytest

from support.lsp import Editor, ResponseError
from support.samples import LIBRARY, POD, USER


def test_hover(editor):
    uri = editor.open("a.llzk", POD)
    hover = editor.ask("hover", uri, "felt.add %<|>x")
    assert hover["contents"]["value"].startswith("```llzk\n%x: !felt.type\n```")
    assert f"[line 6]({uri}#L6)" in hover["contents"]["value"]
    assert editor.text_in(uri, hover["range"]) == "%x"


def test_references_and_highlights(editor):
    uri = editor.open("a.llzk", POD)
    uses = editor.ask("references", uri, "%point", context={"includeDeclaration": False})
    assert [use["range"]["start"]["line"] for use in uses] == [5, 6]
    assert [found["kind"] for found in editor.ask("documentHighlight", uri, "%point")] == [3, 2, 2]
    assert len(editor.ask("documentHighlight", uri, "@x")) == 3


def test_navigation_into_an_included_file(editor):
    library, uri = editor.write("library.llzk", LIBRARY), editor.open("user.llzk", USER)
    target = editor.ask("definition", uri, "@double")
    assert (target["uri"], target["range"]["start"]) == (library, {"line": 1, "character": 15})
    (link,) = editor.ask("documentLink", uri)
    assert (editor.text_in(uri, link["range"]), link["target"]) == ("library.llzk", library)


def test_rename_reaches_the_files_that_include_this_one(editor):
    user, uri = editor.write("user.llzk", USER), editor.open("library.llzk", LIBRARY)
    unrelated = editor.open("other.llzk", LIBRARY)
    assert editor.text_in(uri, editor.ask("prepareRename", uri, "@double")) == "@double"
    editor.apply(editor.ask("rename", uri, "@double", newName="twice"))
    assert editor.texts[user] == USER.replace("@double", "@twice")
    assert editor.texts[uri] == LIBRARY.replace("@double", "@twice")
    assert editor.texts[unrelated] == LIBRARY


def test_rename_refuses_a_clash(editor):
    with pytest.raises(ResponseError, match="%x is already defined"):
        editor.ask("rename", editor.open("a.llzk", POD), "%sum", newName="x")


def test_call_hierarchy_across_files(editor):
    user, uri = editor.write("user.llzk", USER), editor.open("library.llzk", LIBRARY)
    (double,) = editor.ask("prepareCallHierarchy", uri, "felt.add")
    (call,) = editor.request("callHierarchy/incomingCalls", {"item": double})
    assert (call["from"]["name"], call["from"]["uri"], len(call["fromRanges"])) == ("main", user, 1)
    (back,) = editor.request("callHierarchy/outgoingCalls", {"item": call["from"]})
    assert (back["to"], back["fromRanges"]) == (double, call["fromRanges"])


def test_outline_and_workspace_symbols(editor):
    library, uri = editor.write("library.llzk", LIBRARY), editor.open("a.llzk", POD)
    assert [symbol["name"] for symbol in editor.ask("documentSymbol", uri)] == ["!P", "@f"]
    (found,) = editor.request("workspace/symbol", {"query": "DBL"})
    assert (found["name"], found["location"]["uri"]) == ("@double", library)


def test_completion_gives_snippets(editor):
    uri = editor.open("a.llzk", POD)
    (item,) = editor.ask("completion", uri, "pod.rea<|>d")["items"]
    assert editor.text_in(uri, item["textEdit"]["range"]) == "pod.rea"
    assert item["textEdit"]["newText"].startswith("pod.read ${1:pod}[${2:")


def test_signature_help(editor):
    editor.write("library.llzk", LIBRARY)
    found = editor.ask("signatureHelp", editor.open("user.llzk", USER), "@double(<|>")
    (signature,) = found["signatures"]
    assert (
        signature["label"][slice(*signature["parameters"][found["activeParameter"]]["label"])]
        == "%v: !felt.type"
    )


def test_folding_and_selection(editor):
    uri = editor.open("a.llzk", POD)
    assert [(f["startLine"], f["endLine"]) for f in editor.ask("foldingRange", uri)] == [(1, 9), (2, 8)]
    (selection,) = editor.ask("selectionRange", uri, positions=[editor.at(uri, "[@<|>y]")["position"]])
    assert [editor.text_in(uri, s["range"]) for s in (selection, selection["parent"])] == ["@y", "[@y]"]


def test_semantic_tokens_in_full_by_range_and_as_a_delta(editor):
    uri = editor.open("a.llzk", LIBRARY)
    types = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    old = editor.ask("semanticTokens/full", uri)
    assert [types[kind] for kind in old["data"][3::5]] == [
        "function",
        "parameter",
        "variable",
        "parameter",
        "parameter",
        "variable",
    ]
    line = {"start": {"line": 3, "character": 0}, "end": {"line": 3, "character": 9}}
    assert editor.ask("semanticTokens/range", uri, range=line)["data"] == [
        3,
        20,
        6,
        types.index("variable"),
        0,
    ]
    editor.replace(uri, "%v, %v", "%v,  %v")
    (change,) = editor.ask("semanticTokens/full/delta", uri, previousResultId=old["resultId"])["edits"]
    old["data"][change["start"] : change["start"] + change["deleteCount"]] = change["data"]
    assert old["data"] == editor.ask("semanticTokens/full", uri)["data"]
    assert "data" in editor.ask("semanticTokens/full/delta", uri, previousResultId="forgotten")


def test_a_client_without_capabilities_gets_the_plainest_forms(tmp_path):
    with Editor(tmp_path, capabilities={}) as editor:
        uri = editor.open("a.llzk", POD)
        hover = editor.ask("hover", uri, "felt.add %<|>x")["contents"]
        assert hover["kind"] == "plaintext"
        assert hover["value"].startswith("%x: !felt.type\n\nDefined at line 6: %x = pod.read %point[@x]")
        assert [symbol["location"]["uri"] for symbol in editor.ask("documentSymbol", uri)] == [uri, uri]
        assert editor.ask("completion", uri, "pod.rea<|>d")["items"][0]["textEdit"]["newText"] == "pod.read"
        assert list(editor.ask("rename", uri, "%sum", newName="s")) == ["changes"]
        assert not editor.heard_of("client/registerCapability")


def test_a_mangled_function_is_found_by_either_name(editor):
    uri = editor.open("a.ll", "declare i32 @_ZN2ns3addEii(i32, i32)")
    (symbol,) = editor.ask("documentSymbol", uri)
    assert (symbol["name"], symbol["detail"]) == ("ns::add(int, int)", "@_ZN2ns3addEii")
    for query, name in (("ns::add", "ns::add(int, int)"), ("_ZN2ns", "@_ZN2ns3addEii")):
        assert [found["name"] for found in editor.request("workspace/symbol", {"query": query})] == [name]

"""Starting, stopping, and messages that are not what they should be."""

import subprocess
import sys

import pytest

from support.lsp import Editor, ResponseError
from support.samples import POD


def error_code(ask):
    with pytest.raises(ResponseError) as raised:
        ask()
    return raised.value.code


def test_the_life_cycle(tmp_path):
    with Editor(tmp_path, capabilities=None) as editor:
        assert error_code(lambda: editor.request("workspace/symbol", {"query": ""})) == -32002
        assert editor.request("initialize", {"capabilities": {}})["serverInfo"]["name"] == "irlens"
        assert editor.request("shutdown", None) is None
        assert error_code(lambda: editor.request("workspace/symbol", {"query": ""})) == -32600
        editor.notify("exit", None)
        assert editor.process.wait(30) == 0


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"{not json", -32700),
        (b"[" * 100_000, -32700),
        (b"[1]", -32600),
        (b'{"id": null, "method": 3}', -32600),
    ],
    ids=["broken", "deep", "list", "no-version"],
)
def test_what_is_no_message_gets_an_error(editor, body, code):
    editor.send_bytes(body)
    assert error_code(lambda: editor.finish(None)) == code


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("textDocument/hover", {}, -32602),
        ("textDocument/hover", None, -32602),
        (
            "textDocument/hover",
            {"textDocument": {"uri": "a"}, "position": {"line": -1, "character": 0}},
            -32602,
        ),
        ("irlens/previewPass", {"textDocument": {"uri": "a"}}, -32602),
        ("codeAction/resolve", {"title": "", "data": 3}, -32602),
        ("workspace/executeCommand", {"command": "irlens.applyPass"}, -32602),
        ("workspace/executeCommand", {"command": "other", "arguments": [1]}, -32602),
        ("irlens/unheardOf", {"pass": 1}, -32601),
    ],
)
def test_a_malformed_request_gets_an_error(editor, method, params, code):
    assert error_code(lambda: editor.request(method, params)) == code


def test_a_malformed_notification_does_no_harm(editor):
    uri = editor.open("a.llzk", POD)
    editor.notify("textDocument/didChange", {"textDocument": {"uri": uri}})
    editor.notify("textDocument/didClose", {"textDocument": {"uri": "file:///never/opened"}})
    assert editor.ask("definition", uri, "%x, %y")


def test_positions_past_the_end_and_unknown_documents_have_no_answer(editor):
    uri = editor.open("a.llzk", POD)
    far = {"line": 999, "character": 999}
    assert editor.ask("hover", uri, position=far) is None
    assert editor.ask("hover", "file:///never/opened.ll", position=far) is None


def test_the_server_ends_with_its_client(tmp_path):
    client = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with Editor(tmp_path, processId=client.pid) as editor:
        client.communicate(b"\n")
        assert editor.process.wait(30) == 1


def test_the_worker_imports_no_protocol_library():
    program = (
        "import sys, irlens_server.lsp.worker.process, irlens_server.lsp.worker.jobs; print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert {"irlens", "pygls", "lsprotocol"} & set(loaded.split()) == {"irlens"}


def test_enum_values_of_a_later_protocol_are_ignored(tmp_path):
    text_document = {
        "hover": {"contentFormat": ["html", "markdown"]},
        "documentSymbol": {"symbolKind": {"valueSet": [1, 99]}},
        "completion": {"completionItemKind": {"valueSet": [99]}, "insertTextMode": 9},
        "publishDiagnostics": {"tagSupport": {"valueSet": [9]}},
    }
    workspace = {"workspaceEdit": {"failureHandling": "pray", "resourceOperations": ["copy"]}}
    with Editor(tmp_path, {"textDocument": text_document, "workspace": workspace}, trace="loud") as editor:
        place = {"textDocument": {"uri": editor.open("a.llzk", POD)}, "position": {"line": 0, "character": 1}}
        editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": "file:///b.ll", "type": 9}]})
        assert editor.request("textDocument/completion", place | {"context": {"triggerKind": 9}})
        assert editor.request("textDocument/hover", place)["contents"]["kind"] == "markdown"

"""An editor, as far as tests need one, talking to a real server process."""

import json
import queue
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from textwrap import dedent

from support.programs import program

SERVE = [sys.executable, "-c", "from irlens_server.cli import main; main()", "serve", "--stdio"]
TIMEOUT = 60

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n|\r|\n")

MODERN = {
    "window": {"workDoneProgress": True},
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        "inlayHint": {"refreshSupport": True},
    },
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
        "hover": {"contentFormat": ["markdown"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}},
        "rename": {"prepareSupport": True},
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor", "source"]}},
            "disabledSupport": True,
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
    },
}


class ResponseError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Editor:
    """Keeps the text of its documents, and checks the version of each edit that it applies."""

    def __init__(self, root, capabilities=MODERN, encoding="utf-16", command=SERVE, log=None, **start):
        self.root, self.encoding = Path(root), encoding
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log)
        self.texts, self.versions, self.published, self.heard = {}, {}, {}, []
        self._inbox, self._responses, self._last_id = queue.Queue(), {}, 0
        threading.Thread(target=self._read, daemon=True).start()
        if capabilities is not None:
            capabilities = capabilities | {"general": {"positionEncodings": [encoding]}}
            params = {"processId": None, "rootUri": self.root.as_uri(), "capabilities": capabilities} | start
            self.capabilities = self.request("initialize", params)["capabilities"]
            self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(TIMEOUT)
        finally:
            self.process.kill()

    def worker(self):
        """The id of the server's worker process."""
        children = subprocess.run(
            [program("pgrep"), "-P", str(self.process.pid)], capture_output=True, check=True
        )
        return int(children.stdout)

    # Messages

    def send_bytes(self, body):
        self.last_sent = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params):
        self._send(method=method, params=params)

    def start(self, method, params):
        """Sends a request, and gives the id for `finish`."""
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        return self._last_id

    def has_answered(self, request):
        return request in self._responses

    def finish(self, request):
        self.wait_until(lambda: self.has_answered(request))
        response = self._responses.pop(request)
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def request(self, method, params):
        return self.finish(self.start(method, params))

    def wait_until(self, condition):
        while not condition():
            message = self._inbox.get(timeout=TIMEOUT)
            assert message is not None, "the server exited"
            self._take(message)

    def heard_of(self, method):
        """The parameters of each notification or request of one kind from the server."""
        return [message.get("params") for message in self.heard if message["method"] == method]

    def _send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def _read(self):
        length = 0
        with self.process.stdout as stream:
            while line := stream.readline():
                if line.startswith(b"Content-Length:"):
                    length = int(line.split(b":")[1])
                elif not line.strip():
                    self._inbox.put(json.loads(stream.read(length)))
        self._inbox.put(None)

    def _take(self, message):
        method, result = message.get("method"), None
        if method is None:
            self._responses[message["id"]] = message
            return
        self.heard.append(message)
        if method == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        elif method == "workspace/applyEdit":
            self.apply(message["params"]["edit"])
            result = {"applied": True}
        if "id" in message:
            self._send(id=message["id"], result=result)

    # Documents

    def open(self, name, text, language=None):
        uri = name if ":" in name else (self.root / name).as_uri()
        self.texts[uri], self.versions[uri] = text, 1
        self.published.pop(uri, None)
        language = language or {"ll": "llvm"}.get(suffix := name.rpartition(".")[2], suffix)
        item = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return uri

    def write(self, name, text):
        """A file on disk, and its URI."""
        (self.root / name).write_text(dedent(text).lstrip("\n"))
        return (self.root / name).as_uri()

    def close(self, uri):
        del self.texts[uri]
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def edit(self, uri, start, end, text):
        """Replaces characters of the document's text."""
        self._change(
            uri, {"range": {"start": self.position(uri, start), "end": self.position(uri, end)}, "text": text}
        )
        self.texts[uri] = self.texts[uri][:start] + text + self.texts[uri][end:]

    def replace(self, uri, old, new):
        start = self.texts[uri].index(old)
        self.edit(uri, start, start + len(old), new)

    def set_text(self, uri, text):
        self._change(uri, {"text": text})
        self.texts[uri] = text

    def _change(self, uri, change):
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def apply(self, workspace_edit):
        """Applies an edit to open documents, opening the others."""
        changes = dict(workspace_edit.get("changes", {}))
        for change in workspace_edit.get("documentChanges", []):
            uri, version = change["textDocument"]["uri"], change["textDocument"]["version"]
            assert version == (self.versions[uri] if uri in self.texts else None), "a stale edit"
            changes[uri] = change["edits"]
        for uri, edits in changes.items():
            if uri not in self.texts:
                self.open(uri, Path.read_text(self.root / uri.removeprefix(self.root.as_uri() + "/")))
            for edit in reversed(edits):
                self.edit(uri, *self._indices(uri, edit["range"]), edit["newText"])

    # Positions

    def position(self, uri, index):
        lines = _LINE_END.split(self.texts[uri][:index])
        codec, width = _UNITS[self.encoding]
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec, "replace")) // width}

    def at(self, uri, marked):
        """Parameters for the place in the text that `marked` shows by `<|>`, or else for its start."""
        ahead, _, behind = marked.rpartition("<|>")
        index = self.texts[uri].index(ahead + behind) + len(ahead)
        return {"textDocument": {"uri": uri}, "position": self.position(uri, index)}

    def text_in(self, uri, span):
        return self.texts[uri][slice(*self._indices(uri, span))]

    def _indices(self, uri, span):
        text, (codec, width) = self.texts[uri], _UNITS[self.encoding]
        starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
        return [
            starts[p["line"]]
            + len(text[starts[p["line"]] :].encode(codec)[: p["character"] * width].decode(codec))
            for p in (span["start"], span["end"])
        ]

    # Questions

    def ask(self, method, uri, marked=None, **more):
        params = self.at(uri, marked) if marked else {"textDocument": {"uri": uri}}
        return self.request(
            method if method.startswith("irlens/") else f"textDocument/{method}", params | more
        )

    def actions(self, uri, marked, **context):
        position = self.at(uri, marked)["position"]
        span = {"start": position, "end": position}
        return self.ask("codeAction", uri, range=span, context={"diagnostics": [], **context})

    def first_diagnostics(self, uri):
        """The next that are published for the current version."""
        self.wait_until(lambda: self.published.get(uri, {}).get("version") == self.versions[uri])
        return self.published[uri]["diagnostics"]

    def diagnostics(self, uri):
        """Those on screen once the analysis has finished."""
        self.ask("irlens/awaitAnalysis", uri)
        return self.first_diagnostics(uri)


def codes(diagnostics):
    """The line, counted from 1, and the code of each."""
    return [(found["range"]["start"]["line"] + 1, found["code"]) for found in diagnostics]

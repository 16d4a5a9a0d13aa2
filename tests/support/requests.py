"""Every request that the server takes, with the rules that editors hold its answers to."""

import re
from itertools import pairwise

from support.lsp import ResponseError

_REQUEST_FAILED = -32803
_WHOLE = ["documentSymbol", "foldingRange", "codeLens", "documentLink", "semanticTokens/full"]
_AT_A_PLACE = [
    *("hover", "definition", "declaration", "documentHighlight", "completion", "signatureHelp"),
    *("prepareRename", "prepareCallHierarchy"),
]
# These name a session's own state, and differ between two servers that agree.
_TOKENS = {"stamp", "resultId", "version"}
_TYPED = [*'%@!#^{}()[]<>",:=;/ 1x\n\r\f', "", "", "", "", "é", "🙂", "\r\n", "\u2028", "\x85"]


def answers(editor, uri, indices):
    """All that the server says of a document, and of each of these places in it."""
    everything = {"start": editor.position(uri, 0), "end": editor.position(uri, len(editor.texts[uri]))}
    found = {
        "diagnostics": editor.diagnostics(uri),
        "inlayHint": editor.ask("inlayHint", uri, range=everything),
    }
    found |= {method: editor.ask(method, uri) for method in _WHOLE}
    _check_outline(found["documentSymbol"] or [])
    _check_tokens((found["semanticTokens/full"] or {"data": []})["data"])
    for index in indices:
        found[index] = _answers_at(editor, uri, editor.position(uri, index))
    failures = re.findall(".{0,200}(?:irlens failed|internal-error).{0,200}", str(found))
    assert not failures, (failures, editor.texts[uri])
    return _without_tokens(found)


def _answers_at(editor, uri, position):
    def ask(method, **more):
        return _or_refusal(editor.ask, method, uri, position=position, **more)

    span = {"start": position, "end": position}
    found = {method: ask(method) for method in _AT_A_PLACE}
    found["references"] = ask("references", context={"includeDeclaration": True})
    found["rename"] = ask("rename", newName="renamed")
    found["views"] = [ask("irlens/view", kind=kind) for kind in ("cfg", "zones")]
    found["selection"] = editor.ask("selectionRange", uri, positions=[position])
    found["tokens"] = editor.ask("semanticTokens/range", uri, range=span)
    found["actions"] = [
        _or_refusal(editor.request, "codeAction/resolve", action) if "data" in action else action
        for action in editor.ask("codeAction", uri, range=span, context={"diagnostics": []}) or ()
    ]
    found["calls"] = [
        editor.request(f"callHierarchy/{direction}Calls", {"item": item})
        for item in found["prepareCallHierarchy"] or ()
        for direction in ("incoming", "outgoing")
    ]
    return found


def _or_refusal(request, *arguments, **more):
    try:
        return request(*arguments, **more)
    except ResponseError as error:
        if error.code != _REQUEST_FAILED:
            raise
        return str(error)


def _check_outline(symbols):
    """VS Code drops the whole outline for one symbol without a name, or with its name outside it."""
    for symbol in symbols:
        outer, inner = symbol["range"], symbol["selectionRange"]
        ends = [
            (p["line"], p["character"]) for p in (outer["start"], inner["start"], inner["end"], outer["end"])
        ]
        assert symbol["name"].strip(), symbol
        assert ends == sorted(ends), symbol
        _check_outline(symbol.get("children", []))


def _check_tokens(numbers):
    tokens = [numbers[start : start + 3] for start in range(0, len(numbers), 5)]
    assert all(length > 0 for _, _, length in tokens), "an empty token"
    assert all(lines or shift >= length for (_, _, length), (lines, shift, _) in pairwise(tokens)), "overlap"


def _without_tokens(value):
    if isinstance(value, dict):
        return {key: _without_tokens(inner) for key, inner in value.items() if key not in _TOKENS}
    return [_without_tokens(inner) for inner in value] if isinstance(value, list) else value


def random_edit(text, chance):
    """The start, end and new text of what a user might do: type, delete, or paste a piece of the file."""
    start = chance.randrange(len(text) + 1)
    end = min(len(text), start + chance.choice([0, 0, 1, 3, 40]))
    source = chance.randrange(len(text) + 1)
    typed = (
        text[source : source + chance.choice([8, 60])] if chance.random() < 0.15 else chance.choice(_TYPED)
    )
    return outside_line_end(text, start), outside_line_end(text, end), typed


def outside_line_end(text, index):
    """No position lies between a CR and its LF."""
    return index - (text[index - 1 : index + 1] == "\r\n")

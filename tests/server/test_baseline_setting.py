from support.commands import irlens
from support.small_files import MISSPELLED


def test_the_editor_hides_known_findings_and_follows_the_file(editor):
    editor.write("a.llzk", MISSPELLED)
    editor.write("irlens.toml", 'baseline = "baseline.json"')
    baseline = editor.root / "baseline.json"
    irlens("check", "--write-baseline", baseline, editor.root)
    uri = editor.open("a.llzk", "// moved\n" + MISSPELLED)
    editor.request("irlens/awaitAnalysis", {"textDocument": {"uri": uri}})
    assert editor.published[uri]["diagnostics"] == []
    baseline.unlink()
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": baseline.as_uri(), "type": 3}]})
    editor.wait_until(lambda: editor.published[uri]["diagnostics"])
    assert "cannot read the baseline" in editor.heard_of("window/showMessage")[0]["message"]

import pytest

from support.lsp import Editor


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    with Editor(tmp_path_factory.mktemp("workspace")) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor):
    """A modern editor with nothing open in an empty folder. Starting a server for each test would be slow."""
    yield shared_editor
    for uri in list(shared_editor.texts):
        shared_editor.close(uri)
    for path in shared_editor.root.iterdir():
        path.unlink()
    shared_editor.request("workspace/symbol", {"query": ""})
    shared_editor.heard.clear()

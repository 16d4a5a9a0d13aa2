"""Editing, opening and closing leave nothing behind. benchmarks/server.py measures this on real processes."""

import gc
import weakref

import pytest

from irlens.rules.check import check
from irlens.syntax.text import Edit
from irlens.workspace.workspace import Workspace
from support.fixtures import document_of
from support.samples import LIBRARY, USER


def live_objects():
    gc.collect()
    return len(gc.get_objects())


@pytest.mark.parametrize(
    ("text", "language"),
    [("function.def @f() {\n  %a = felt.const 0\n}", "llzk"), ("define i64 @f() {\n  ret i64 0\n}", "llvm")],
    ids=["llzk", "llvm"],
)
def test_every_op_ever_typed_is_not_kept(text, language):
    document, digit = document_of(text, language), text.index("0")

    def objects_after_typing(numbers):
        for number in numbers:
            document.edit(Edit(digit, digit + len(document.source.data) - len(text) + 1, str(number)))
            check(document)
        return live_objects()

    before = objects_after_typing(range(1100))
    assert objects_after_typing(range(1100, 2200)) - before < 2200


def test_a_closed_document_and_its_includes_are_freed(tmp_path):
    (tmp_path / "library.llzk").write_text(LIBRARY)
    workspace = Workspace()
    document = workspace.open(tmp_path / "user.llzk", USER, "llzk")
    check(document)
    watched = [weakref.ref(document), weakref.ref(document.include("library.llzk"))]
    workspace.forget(document.path)
    workspace.forget_files()
    del document
    gc.collect()
    assert [reference() for reference in watched] == [None, None]

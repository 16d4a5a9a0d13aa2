"""Any text can be checked and scalarized, and what is reused after an edit equals what is made afresh."""

import random
import re
from pathlib import Path

import pytest

from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass
from irlens.rules.check import all_findings, check, free_memory, is_checked
from irlens.syntax.text import Edit
from support.fixtures import document_of

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.ll"))
TYPED = [*'%@!#{}()[]<>",=:;*\n\r\0é🙂 ', "", "", "%?", "!1", "/*", "define ", "label ", "0", "ptr ", "type "]


def random_edit(rng, text):
    """In characters."""
    words = list(re.finditer(r"[%@!]?[\w.]+|\S", text))
    lines = list(re.finditer(r"[^\n]*\n", text))
    kind = rng.randrange(4)
    if kind == 0:
        start = rng.randrange(len(text))
        return start, min(len(text), start + rng.randrange(3)), rng.choice(TYPED)
    pool = lines if kind == 1 else words
    return *rng.choice(pool).span(), rng.choice([rng.choice(pool)[0], rng.choice(pool)[0], ""])


def summary(document):
    module = document.module
    ops = [op for function in module.functions for op in function.walk()]
    return (
        str(document.source.tree.root_node),
        check(document),
        [(op.name, op.span, [(v.name, str(v.type)) for v in (*op.operands, *op.results)]) for op in ops],
    )


def ask_every_question(function):
    semantics = function.semantics
    for node in function.flow.nodes:
        for op in node.ops:
            for question in (
                semantics.effects,
                semantics.address,
                semantics.computation,
                semantics.may_not_return,
            ):
                question(op)


def check_edits(seed, path, count):
    rng, original = random.Random(seed), path.read_text(encoding="utf-8")
    document = document_of(original, "llvm")
    for step in range(count):
        text = document.source.data.decode()
        start, end, typed = random_edit(rng, text) if step % 6 else (0, len(text), original)
        document.edit(Edit(len(text[:start].encode()), len(text[:end].encode()), typed))
        assert not document.source.tree.root_node.has_error
        assert summary(document) == summary(document.copy(document.source.data))
        assert [f for f in check(document) if f.code == "internal-error"] == []
        run_pass(document, find_pass("sroa"), Options())  # It raises rather than give an invalid result.
        for function in document.module.functions:
            ask_every_question(function)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_random_edits(path):
    check_edits(1, path, 60)


def test_noise_has_a_tree_without_errors():
    rng = random.Random(2)
    words = [*TYPED, "ret ", "%a = ", "a:", "declare ", "!100 = ", "@g = ", "^0 = ", "tail ", "#dbg_value"]
    for _ in range(1500):
        document = document_of("".join(rng.choices(words, k=rng.randrange(25))), "llvm")
        assert not document.source.tree.root_node.has_error, document.source.data
        assert all(f.code != "internal-error" for f in document.module.findings), document.source.data


TWO_FUNCTIONS = """\
%cell = type { i32 }
define void @f(ptr %p) {
  %x = getelementptr %cell, ptr %p, i32 0, i32 0
  ret void
}
define i32 @g() {
  ret i32 1
}
"""


def bodies_after(old, new):
    """Which functions keep their ops when `old` is replaced, and the findings."""
    document = document_of(TWO_FUNCTIONS, "llvm")
    before = [list(function.walk()) for function in document.module.functions]
    start = TWO_FUNCTIONS.index(old)
    document.edit(Edit(start, start + len(old), new))
    kept = [
        f.symbol for f, ops in zip(document.module.functions, before, strict=True) if list(f.walk()) == ops
    ]
    return kept, [finding.code for finding in document.module.findings]


def test_an_edit_lowers_only_its_own_function():
    assert bodies_after("ret i32 1", "ret i8 1") == (["f"], ["type-mismatch"])


def test_an_edit_to_a_type_lowers_only_the_functions_that_use_it():
    assert bodies_after("{ i32 }", "{}") == (["g"], ["type-mismatch"])


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_reading_by_lines_agrees_with_the_grammar(path):
    """A space after the opening brace takes a function off the quick path."""

    def read(text):
        document = document_of(text, "llvm")
        functions = document.module.functions
        ops = [
            (document.source.text(*op.span), repr(op.operands), op.block.name)
            for f in functions
            for op in f.walk()
        ]
        return ops, [f.message for f in document.module.findings], any(f.is_printed for f in functions)

    text = path.read_text(encoding="utf-8")
    by_lines, by_grammar = read(text), read(re.sub(r"(?m)^(define .* \{)$", r"\1 ", text))
    assert by_lines[:2] == by_grammar[:2]
    assert (by_lines[2], by_grammar[2]) == (True, False)


def test_dropping_the_ops_of_a_large_file_changes_no_answer(monkeypatch):
    callee = "define internal void @set(ptr %p) {\n  ret void\n}\n"
    caller = "define i8 @f{}() {{\n  %a = alloca i8\n  call void @set(ptr %a)\n"
    caller += "  %v = load i8, ptr %a\n  ret i8 %v\n}}\n"
    text = callee + "".join(map(caller.format, range(70)))
    wanted = summary(document_of(text, "llvm"))
    monkeypatch.setattr("irlens.llvm.module._MAX_RESIDENT_BYTES", 100)
    document = document_of(text, "llvm")
    assert document.module.findings == []
    assert not document.module.declared[1].is_resident
    assert len(check(document)) == 70
    free_memory(document)
    document.invalidate()
    assert all(is_checked(document, function) for function in document.module.declared)
    assert not document.module.declared[1].is_resident
    assert summary(document) == wanted
    once = document_of(text, "llvm")
    assert all_findings(once, may_free=True) == check(document)
    assert not once.module.declared[1].is_resident

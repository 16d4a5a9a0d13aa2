"""Outlines, folds, selections, tokens, calls, and findings that move."""

import random

import pytest

from irlens.ide import call_hierarchy, outline, semantic_tokens, structure
from irlens.ide.findings import moved
from irlens.ide.locations import Location
from irlens.ir.findings import Finding
from irlens.syntax.text import Edit, Span, apply_edits, changed_part
from support.fixtures import document_of
from support.ide import at, cursor_in
from support.samples import LOOP, POD


def outline_of(text, language):
    items = outline.flattened(outline.outline(document_of(text, language)))
    return [f"{container} {item.name} {item.kind.value}".strip() for item, container in items]


def test_the_outline_of_a_circuit_survives_an_error():
    text = """
        module attributes {llzk.lang} {
          poly.template @T {
            poly.param @N
            struct.def @S {
              struct.member @m : !felt.type
              struct.member @n : (
              function.def private @compute() -> !struct.type<@T::@S<[@N]>>
            }
          }
        }
    """
    expected = [
        "@T template",
        "@T @N template parameter",
        "@T @S struct",
        "@S @m member",
        "@S @compute function",
    ]
    assert [line for line in outline_of(text, "llzk") if "@n" not in line] == expected


def test_the_outline_of_llvm_has_blocks_and_no_numbered_metadata():
    blocks = [f"@f %{name} block" for name in ("entry", "loop", "done")]
    expected = ["%pair type", '@"🙂" global', "@step function", "@f function", *blocks]
    assert outline_of(LOOP + "!0 = !{}", "llvm") == expected


def test_folds_and_their_limit():
    document = document_of("; one\n; two\n" + LOOP, "llvm")
    assert structure.folds(document, 9) == [
        (0, 1, True),
        (7, 20, False),
        (8, 12, False),
        (13, 18, False),
        (19, 20, False),
    ]
    assert structure.folds(document, 1) == [(7, 20, False)]


def test_a_selection_grows_from_the_name_to_the_file():
    cursor = cursor_in(at(LOOP, "[ %ne<|>xt"), "llvm")
    starts = [cursor.document.source.text(*span)[:9] for span in structure.selections(cursor)]
    assert starts == ["%next", "[ %next, ", "%i = phi ", "loop:\n  %", "define i6", "%pair = t"]


def test_deep_nesting_gives_only_the_innermost_selections():
    assert (
        len(structure.selections(cursor_in("@g = global " + "{" * 999 + "<|>i8" + "}" * 999, "llvm"))) == 50
    )


@pytest.mark.parametrize(
    ("text", "language", "line", "expected"),
    [
        (POD, "llzk", "pod.new", ["%point value", "@x record", "%a argument", "!P type"]),
        (LOOP, "llvm", "getelementptr", ["%second value", "%pair type", "%slot value"]),
        (LOOP, "llvm", "br i1", ["%more value", "%loop block", "%done block"]),
    ],
    ids=["pod", "type", "block"],
)
def test_tokens_tell_names_of_one_shape_apart(text, language, line, expected):
    cursor = cursor_in(at(text, "<|>" + line), language)
    found = semantic_tokens.tokens(cursor.document, Span(cursor.offset, cursor.offset))
    assert [f"{cursor.document.source.text(*token.span)} {token.kind.value}" for token in found] == expected


def test_calls_in_llvm():
    cursor = cursor_in(at(LOOP, "call i64 @<|>step"), "llvm")
    workspace, step = cursor.document.workspace, call_hierarchy.item_at(cursor)
    ((caller, sites),) = call_hierarchy.callers(workspace, Location(step.path, step.name_span))
    assert (caller.name, [span.touches(cursor.offset) for span in sites]) == ("f", [True])
    assert call_hierarchy.callees(workspace, Location(caller.path, caller.name_span)) == [(step, sites)]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (Edit(0, 0, "é"), ["cdef"]),
        (Edit(2, 2, "__"), ["cdef"]),
        (Edit(6, 7, "__"), ["cdef"]),
        (Edit(3, 5, "_"), ["c_f"]),
        (Edit(1, 3, "___"), ["def"]),
        (Edit(5, 8, "_"), ["cde"]),
        (Edit(2, 6, "_"), []),
    ],
)
def test_a_finding_keeps_to_its_text(edit, expected):
    edited = apply_edits(b"abcdefgh", [edit])
    assert [edited[slice(*f.span)].decode() for f in moved([Finding("", Span(2, 6), "")], edit)] == expected


def test_a_whole_new_text_becomes_a_small_edit_of_whole_characters():
    chance = random.Random(1)
    for _ in range(500):
        old, new = ("".join(chance.choices("aéè©🙂🙃", k=chance.randrange(5))).encode() for _ in range(2))
        edit = changed_part(b"<" + old + b">", b"<" + new + b">")
        assert apply_edits(b"<" + old + b">", [edit]) == b"<" + new + b">"
        assert edit.start > 0

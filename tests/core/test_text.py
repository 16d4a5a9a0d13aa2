import random

import pytest

from irlens.syntax.encoding import decode, raw_bytes, readable
from irlens.syntax.lines import LineIndex
from irlens.syntax.text import Edit, apply_edits


def test_only_cr_and_lf_end_lines():
    assert LineIndex("a\r\nb\rc\n\fd\u2028e".encode()).starts == [0, 3, 5, 7]


@pytest.mark.parametrize(("unit", "column"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_columns_count_in_the_given_unit(unit, column):
    lines = LineIndex("\né😀x".encode())
    assert lines.position(7, unit) == (1, column)
    assert lines.offset(1, column, unit) == 7


def test_positions_are_clamped_to_the_line_the_file_and_the_character():
    lines = LineIndex("😀\r\nb".encode())
    assert [lines.offset(0, 99), lines.offset(9, 0), lines.offset(0, 1, "utf-16")] == [4, 7, 0]


def test_an_edited_index_equals_a_fresh_one():
    chance = random.Random(1)
    lines = LineIndex(b"")
    for _ in range(3000):
        start = chance.randint(0, len(lines.data))
        end = min(len(lines.data), start + chance.randrange(4))
        data = apply_edits(
            lines.data, [Edit(start, end, "".join(chance.choices("a\r\n", k=chance.randrange(4))))]
        )
        lines = lines.edited(data, start, end)
        assert lines.starts == LineIndex(data).starts


@pytest.mark.parametrize(
    "codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
def test_a_file_is_read_as_utf8_and_written_back_as_it_was(codec):
    stored = "module {} // déjà\r\n".encode(codec)
    data, encoding = decode(stored)
    assert readable(data.decode()) == "module {} // déjà\r\n"
    assert encoding.encode(data) == stored


def test_any_bytes_are_written_back_as_they_were():
    chance = random.Random(0)
    pieces = [b"a", b"\0", b"\xe9", b"\xff", b"\xfe", b"\xd8", *(c.encode() for c in "é\ufeff\uefe9")]
    marked = ["\ufeffé\uefe9".encode(f"utf-{bits}-{order}") for bits in (16, 32) for order in ("le", "be")]
    for stored in [*marked, *(b"".join(chance.choices(pieces, k=chance.randrange(7))) for _ in range(3000))]:
        data, encoding = decode(stored)
        assert encoding.encode(data) == stored


def test_a_stray_byte_leaves_the_other_characters_alone():
    text = decode(b"\xe9 \xc3\xa9")[0].decode()
    assert (len(text), text[2], raw_bytes(text)) == (3, "é", b"\xe9 \xc3\xa9")


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        apply_edits(b"abc", [Edit(0, 2, ""), Edit(1, 3, "")])

"""Rounds of edits compose to edits of the first text."""

from random import Random

from irlens.passes.edit_composition import Rounds
from irlens.syntax.text import Edit, Span, apply_edits
from support.fixtures import document_of


def random_edits(random, length):
    cuts = sorted(random.choices(range(length + 1), k=2 * random.randint(1, 4)))
    return [Edit(*span, "xyz"[: random.randrange(4)]) for span in zip(cuts[::2], cuts[1::2], strict=True)]


def test_composed_edits_give_the_last_text():
    for seed in range(200):
        random, first = Random(seed), document_of("// abcdefghijklmnopqrstuvw", "llzk")
        rounds = Rounds(first)
        for _ in range(3):
            rounds.add(random_edits(random, len(rounds.document.source.data)))
            assert apply_edits(first.source.data, rounds.edits) == rounds.document.source.data, seed


def test_spans_map_back():
    rounds = Rounds(document_of("// abcdef", "llzk"))
    rounds.add([Edit(4, 5, "XYZ")])
    assert rounds.original_span(Span(8, 9)) == Span(6, 7)
    assert rounds.original_span(Span(5, 6)) == Span(4, 5)

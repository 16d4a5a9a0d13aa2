"""The fix-all loop and the guards around rules, over rules of the tests' own."""

import random
import re

import pytest

from irlens.ir.findings import Finding, Fix
from irlens.rules.fixing import fix_all
from irlens.rules.registry import Rule, Severity
from irlens.syntax.text import Edit, Span, apply_edits
from support.fixtures import document_of, findings_of
from support.small_files import CLEAN


@pytest.fixture
def use_rule(monkeypatch):
    def use(**checks):
        rule = Rule("own", Severity.WARNING, None, **checks)
        monkeypatch.setattr("irlens.rules.check.enabled_rules", lambda settings, language: [rule])

    return use


def replacing(replacements):
    def check(document):
        for old, new in replacements.items():
            for match in re.finditer(old.encode(), document.source.data):
                fix = Fix(f"Write {new}", (Edit(*match.span(), new),), is_safe=True)
                yield Finding("own", Span(*match.span()), old, fixes=(fix,))

    return check


@pytest.mark.parametrize("seed", range(20))
def test_the_edits_of_all_rounds_are_given_against_the_first_text(use_rule, seed):
    use_rule(check_document=replacing({"XY": "ZéZ", "ZZ": "", "YX": "XY", "éé": "X"}))
    document = document_of(CLEAN + "// " + "".join(random.Random(seed).choices("XYZé ", k=40)), "llzk")
    fixed = fix_all(document)
    assert fixed.remaining == []
    assert apply_edits(document.source.data, fixed.edits) == fixed.document.source.data


def test_a_fix_that_breaks_the_file_is_left_out(use_rule):
    use_rule(check_document=replacing({"square": "twice", "felt.mul": "(((", "vu": "lu"}))
    fixed = fix_all(document_of(CLEAN, "llzk"))
    assert fixed.document.source.data.decode() == CLEAN.replace("square", "twice").replace("vu", "lu")
    assert [finding.message for finding in fixed.remaining] == ["felt.mul"]


def test_fixes_that_never_settle_are_given_up(use_rule):
    use_rule(check_document=replacing({"vu": "VU", "VU": "vu"}))
    assert len(fix_all(document_of(CLEAN, "llzk")).remaining) == 1


def test_a_failing_rule_is_an_internal_error_for_that_function_only(use_rule):
    def check(function, document):
        yield Finding("own", Span(0, 1), str(1 / function.symbol.count("q")))

    use_rule(check_function=check)
    text = CLEAN.replace("square", "other") + "// -----\n" + CLEAN
    assert findings_of(document_of(text, "llzk")) == [(2, "internal-error"), (9, "own")]

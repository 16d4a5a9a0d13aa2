"""The rules' docstrings are the manual, so their examples must be true."""

import re
import runpy
from pathlib import Path

import pytest

from irlens.rules.check import check, errors_in
from irlens.rules.fixing import fix_all
from irlens.rules.registry import all_rules
from irlens.workspace.settings import Settings
from support.fixtures import document_of

# These are about irlens, not about a text that would fit in a manual.
WITHOUT_EXAMPLE = {"input-limit", "internal-error", "analysis-limit"}


def example_of(code):
    language, text = re.search(r"```(llzk|llvm)\n(.*?)```", all_rules()[code].explanation, re.DOTALL).groups()
    return document_of(text, language, Settings(extend_select=frozenset({code})))


@pytest.mark.parametrize("code", sorted(all_rules().keys() - WITHOUT_EXAMPLE))
def test_the_example_shows_its_rule_and_no_other_error(code):
    findings = check(example_of(code))
    assert code in {finding.code for finding in findings}
    assert {finding.code for finding in findings if finding.is_invalidity} <= {code}


@pytest.mark.parametrize("code", sorted(all_rules().keys() - WITHOUT_EXAMPLE))
def test_fixing_the_example_settles_and_breaks_nothing(code):
    example = example_of(code)
    fixed = fix_all(example, unsafe=True)
    assert not any(finding.fixes for finding in fixed.remaining)
    assert len(errors_in(fixed.document)) <= len(errors_in(example))


def test_the_rules_page_is_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "write_rules_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_rules_page.py"

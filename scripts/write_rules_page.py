"""Writes docs/rules.md from the rules' docstrings: `python scripts/write_rules_page.py`."""

from pathlib import Path

from irlens.rules.registry import Severity, all_rules

PAGE = Path(__file__).parent.parent / "docs" / "rules.md"
HEAD = """\
<!-- Written by scripts/write_rules_page.py. Edit the docstrings in analysis/irlens/rules/ instead. -->

# Rules

`irlens explain CODE` prints the same text. [Settings](settings.md) choose the rules and their severities.

| Code | Severity | Meaning |
|---|---|---|
"""


def page() -> str:
    rules = sorted(all_rules().values(), key=lambda rule: (list(Severity).index(rule.severity), rule.code))
    rows = (f"| [`{rule.code}`](#{rule.code}) | {rule.standing} | {rule.summary} |\n" for rule in rules)
    entries = (f"\n## {rule.code}\n\n{(rule.explanation or '').strip()}\n" for rule in rules)
    return "".join((HEAD, *rows, *entries))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

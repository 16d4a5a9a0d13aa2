"""Describe a rule or a pass, or list them all."""

from argparse import ArgumentParser, Namespace

from irlens.ir.names import did_you_mean
from irlens.passes.registry import all_passes, find_pass
from irlens.rules.registry import Severity, all_rules
from irlens_server.cli.errors import UsageError
from irlens_server.cli.terminal import emit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", nargs="?", help="a rule's code or a pass's name")


def run(arguments: Namespace) -> int:
    code = arguments.code
    if code is None:
        emit(_overview())
    elif rule := all_rules().get(code):
        emit(f"{rule.code} ({rule.standing})\n\n{(rule.explanation or '').strip()}\n")
    elif (found := find_pass(code)) and found.run:
        emit(
            f"{found.name} (a pass for {' and '.join(map(str.upper, found.languages))})\n\n{found.summary}\n"
        )
    else:
        names = [*all_rules(), *(known.name for known in all_passes() if known.run)]
        hint = did_you_mean(code, names) or "; `irlens explain` lists them"
        raise UsageError(f"there is no rule or pass `{code}`{hint}")
    return 0


def _overview() -> str:
    groups = {
        f"{severity.capitalize()}s": [
            (rule.code, rule.summary + ("" if rule.is_default else " (off unless selected)"))
            for rule in all_rules().values()
            if rule.severity is severity
        ]
        for severity in Severity
    }
    groups["Passes, for `irlens opt -p`"] = [(p.name, p.summary) for p in all_passes() if p.run]
    width = max(len(name) for rows in groups.values() for name, _ in rows)
    return "\n".join(
        f"{title}:\n" + "".join(f"  {name:{width}}  {summary}\n" for name, summary in rows)
        for title, rows in groups.items()
    )

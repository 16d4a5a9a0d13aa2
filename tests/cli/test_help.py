import subprocess

import pytest

from irlens.rules.registry import all_rules
from support.commands import irlens, write
from support.programs import program


def test_explain_lists_every_rule_and_describes_one():
    listed = {line.split()[0] for line in irlens("explain").text.splitlines() if line.startswith("  ")}
    assert listed >= all_rules().keys()
    assert irlens("explain", "syntax-error").text.startswith(
        "syntax-error (error)\n\nThe text does not parse."
    )


def test_help_lists_the_commands_and_topics():
    assert all(f"\n    {name}" in irlens("--help").text for name in ("check", "opt", "show", "explain"))
    assert "cfg" in irlens("show", "--help").text


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ch", "check"),
        ("check --format sa", "sarif"),
        ("check --ignore syn", "syntax-error"),
        ("show cf", "cfg"),
    ],
)
def test_bash_completes(typed, offered):
    write("irlens.bash", irlens("completion", "bash").stdout)
    script = f"""source irlens.bash; COMP_WORDS=(irlens {typed}); COMP_CWORD={len(typed.split())}
        _shtab_irlens; echo "${{COMPREPLY[@]}}" """
    done = subprocess.run([program("bash"), "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == [offered]

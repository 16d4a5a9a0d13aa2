"""The manual's examples run, in a copy of `examples/`, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.commands import irlens

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(pattern.findall(page.read_text(encoding="utf-8")), 1)
        if "irlens" in text
    ]


@pytest.fixture(autouse=True)
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def called(command):
    return irlens(*shlex.split(command, comments=True)[1:])


@pytest.mark.parametrize("text", blocks("console"))
def test_a_command_prints_what_is_shown(text):
    """A line that holds only `…` stands for any number of lines."""
    for example in re.split(r"(?m)^\$ ", text)[1:]:
        command, *shown = example.splitlines()
        call = called(command)
        wanted = "".join(r"(.*\n)*" if line.strip() == "…" else re.escape(line) + "\n" for line in shown)
        assert re.fullmatch(wanted, call.text + call.stderr), call.text + call.stderr


@pytest.mark.parametrize("text", [b for b in blocks("sh") if re.search(r"(?m)^irlens ", b.values[0])])
def test_a_command_succeeds(text):
    for command in re.findall(r"(?m)^irlens .*", text):
        call = called(command)
        assert call.status == 0 or (call.status == 1 and command.startswith("irlens check")), call.stderr


@pytest.mark.parametrize("text", blocks("python"))
def test_a_script_runs_and_its_assertions_hold(text):
    assert "assert " in text
    exec(text, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []

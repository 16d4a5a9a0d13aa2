"""The outline of a 50 MB pass dump, on the command line and in the editor. Needs what inputs.py does."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from inputs import module
from report import milliseconds, seconds, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.lsp import Editor

SIZE = 50_000_000
FORMS = ("-print-after-all", "-print-after-all -print-module-scope")


def dump(source, flags):
    """The whole sections in the first 50 MB of what `opt -O2` prints."""
    command = ["opt-22", "-O2", "-disable-output", *flags.split(), source]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as opt:
        data = opt.stderr.read(SIZE)
        opt.kill()
    path = source.with_name("dump.log")
    path.write_bytes(data[: data.rindex(b"; *** IR Dump")])
    return path


def in_editor(path):
    """From opening the text to its outline, and then the first hover in its last section."""
    text = path.read_text()
    position = {"line": text.count("\n", 0, text.rindex(" = load ")), "character": 3}
    with Editor(path.parent) as editor:
        start = time.perf_counter()
        uri = editor.open(path.name, text, "llvm")
        assert editor.ask("documentSymbol", uri)
        outlined = time.perf_counter()
        assert editor.ask("hover", uri, position=position)
        return outlined - start, time.perf_counter() - outlined


def row(source, flags):
    path = dump(source, flags)
    times = seconds([sys.executable, "-m", "irlens_server", "show", "passes", path]), *in_editor(path)
    size = f"{path.stat().st_size / 1e6:.0f} MB, {path.read_bytes().count(b' IR Dump '):,} sections"
    return f"`{flags}`", size, *map(milliseconds, times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        source = module(Path(folder), "-O1 -Xclang -disable-llvm-passes")
        headings = ("Pass dump", "Size", "`show passes`", "Outline in the editor", "First hover")
        table(headings, (row(source, flags) for flags in FORMS))

"""Files that are not simply one module: lit tests with sections, dumps, binaries."""

import gzip
import random
from io import BytesIO
from pathlib import Path

import pytest

from irlens.rules.check import check
from irlens.rules.fixing import fix_all
from irlens.workspace.settings import Budgets, Settings
from irlens.workspace.workspace import Workspace
from support.fixtures import document_of, findings_of
from support.small_files import CLEAN, MISSPELLED

FUNCTION = "define void @f() {\n  ret void\n}\n"


def test_sections_are_checked_apart_and_include_each_other():
    text = f"""\
// RUN: split-file %s %t && llzk-opt -I %t/lib %t/main.llzk
//--- inputs.json
[1, 2]
//--- lib/square.llzk
{CLEAN}//--- main.llzk
module attributes {{llzk.lang}} {{
  include.from "square.llzk" as @lib
  function.def @g(%x: !felt.type) -> !felt.type {{
    %y = function.call @lib::@square(%x) : (!felt.type) -> !felt.type
    function.return %y : !felt.type
  }}
}}
//--- bad
{MISSPELLED}"""
    assert findings_of(document_of(text, "llzk")) == [(22, "undefined-name")]


def test_sections_of_llvm_ir_may_define_the_same_names():
    assert findings_of(document_of(f";--- a.ll\n{FUNCTION};--- b.ll\n{FUNCTION}", "llvm")) == []


def test_a_heading_is_no_section():
    text = f"{FUNCTION};--- helpers\n{FUNCTION}"
    assert findings_of(document_of(text, "llvm")) == [(5, "redefined-name")]


@pytest.mark.parametrize(
    ("stored", "language", "message"),
    [
        (b"BC\xc0\xde\x35\x14\0\0", "llvm", "this file is LLVM bitcode, and "),
        (b"ML\xefR\x0d\x01", "llzk", "MLIR bytecode"),
        (gzip.compress(FUNCTION.encode()), "llvm", "gzip"),
        (random.Random(1).randbytes(5000), "llvm", "binary data"),
    ],
    ids=range(4),
)
def test_one_message_says_what_the_file_is(stored, language, message):
    (finding,) = check(Workspace().read(BytesIO(stored), Path("file"), language))
    assert message in finding.message


def test_one_whole_dump_and_check_lines_about_dumps_are_ordinary():
    checks = "; CHECK: *** IR Dump After SROAPass on f ***\n" * 2
    assert (
        findings_of(document_of(f"; *** IR Dump After SROAPass on f ***\n{FUNCTION}{checks}", "llvm")) == []
    )


@pytest.mark.parametrize(
    ("plain", "pasted", "cause"),
    [
        (" ", "\u00a0", "no-break"),
        (" ", " \u200b", "invisible"),
        (" ", " \x1b[0;1m", "colour code"),
        ("\n", "\n```", "Markdown fence"),
    ],
)
@pytest.mark.parametrize(("text", "language"), [(FUNCTION, "llvm"), (CLEAN, "llzk")], ids=["llvm", "llzk"])
def test_what_pasting_leaves_behind_is_named_and_taken_out(text, language, plain, pasted, cause):
    document = document_of(pasted.join(text.rsplit(plain, 1)), language)
    assert cause in check(document)[0].message
    assert fix_all(document).document.source.data == text.encode()


def test_an_open_text_past_the_size_limit_is_not_checked():
    document = document_of(MISSPELLED + "/" * 2**20, "llzk", Settings(budgets=Budgets(file_megabytes=1)))
    assert findings_of(document) == [(1, "input-limit")]


def test_a_byte_that_is_not_utf8_counts_as_one_and_names_what_its_escape_names():
    stored = (
        b'@"\xe9" = constant [1 x i8] c"\xe9"\n@t = constant [2 x i8] c"\xc3\xa9"\n@p = global ptr @"\\E9"\n'
    )
    assert check(Workspace().read(BytesIO(stored), Path("a.ll"), None)) == []

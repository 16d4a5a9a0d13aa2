import pytest

from support.dumps import AFTER, STEPS, line_of
from support.fake_programs import fake
from support.lsp import ResponseError, codes
from support.small_files import CLEAN

FUNCTION = "define void @f() {\n  ret void\n}\n"


def at(text, section, dump=AFTER):
    line = line_of(dump, text, section) - 1
    return {"line": line, "character": dump.split("\n")[line].index(text) + 1}


@pytest.fixture(params=[AFTER, AFTER + "noise\n" * 40_000], ids=["small", "large"])
def dump(editor, request):
    return editor.open("build.log", request.param, "log")


def test_the_outline_marks_the_passes_that_changed_something(editor, dump):
    names = [symbol["name"] for symbol in editor.ask("documentSymbol", dump)]
    assert names[:3] == ["VerifierPass on [module]", "SROAPass on fill", "● InstCombinePass on fill"]
    assert len(editor.ask("foldingRange", dump)) == len(names) == 6
    assert editor.diagnostics(dump) == []


def test_a_section_is_a_file_of_its_own(editor, dump):
    def defined_on(text, section):
        return editor.ask("definition", dump, position=at(text, section))["range"]["start"]["line"] + 1

    assert defined_on("%next, %n", "GVN") == line_of(AFTER, "%next =", "GVN")
    assert defined_on("%next, %n", "LICM") == line_of(AFTER, "%next =", "LICM")
    assert defined_on("%pair", "GVN") == line_of(AFTER, "%pair", "Verifier")
    for section in ("GVN", "LICM"):
        editor.diagnostics(dump)
        assert "{0,+,1}" in editor.ask("hover", dump, position=at("%i =", section))["contents"]["value"]
    assert editor.ask("hover", dump, position=at("int x", "SROA")) is None
    assert editor.ask("rename", dump, position=at("%i =", "GVN"), newName="j") is None


def test_stepping_through_the_changes_of_a_function(editor, dump):
    def step(position, direction):
        return editor.ask("irlens/passChange", dump, position=position, direction=direction)

    first = step(at("entry", "Verifier"), "next")
    assert first["pass"] == "InstCombinePass" and "%same" in first["before"]["text"]
    assert "%same" not in first["after"]["text"]
    second = step(first["position"], "next")
    assert second["pass"] == "IndVarSimplifyPass"
    assert step(second["position"], "previous") == first
    assert step(second["position"], "next")["message"] == "the dump shows no change to @fill after this"


@pytest.mark.parametrize(
    ("text", "section", "origin"),
    [
        ("%more =", "GVN", "InstCombinePass"),
        ("%next =", "GVN", "IndVarSimplifyPass"),
        ("%next =", "LICM", "IndVarSimplifyPass"),
        ("%value =", "GVN", ""),
    ],
)
def test_the_pass_that_first_produced_a_line(editor, dump, text, section, origin):
    found = editor.ask("irlens/lineOrigin", dump, position=at(text, section))
    assert found["pass"] == origin and text in AFTER.split("\n")[found["position"]["line"]]


def test_of_a_large_dump_only_visited_sections_are_checked(editor):
    text = AFTER.replace("%next, %n", "%next, %same") + "noise\n" * 40_000
    uri = editor.open("a.ll", text)
    assert editor.diagnostics(uri) == []
    editor.ask("definition", uri, position=at("%i =", "GVN", text))
    assert codes(editor.diagnostics(uri)) == [(line_of(text, "%same", "GVN"), "undefined-name")]


def test_an_mlir_function_without_its_module_has_definitions_and_hovers(editor):
    function = "".join(line[2:] for line in CLEAN.splitlines(keepends=True)[1:-1])
    text = "".join(f"// -----// IR Dump After {name} //----- //\n{function}\n" for name in ("CSE", "SCCP"))
    uri, place = editor.open("dump.txt", text, "plaintext"), at("%product :", "SCCP", text)
    assert editor.ask("definition", uri, position=place)["range"]["start"]["line"] == place["line"] - 1
    assert "!felt.type" in editor.ask("hover", uri, position=place)["contents"]["value"]
    assert editor.diagnostics(uri) == []


def test_a_module_that_was_cut_out_with_its_banner_can_be_edited(editor):
    uri = editor.open("a.ll", "; *** IR Dump After {} ***\n{}".format(*STEPS[0]).replace("%n, 0", "%"))
    assert "%n" in [item["label"] for item in editor.ask("completion", uri, "%same = add i64 %<|>")["items"]]


@pytest.fixture
def configure(editor):
    def configure(**options):
        editor.notify("workspace/didChangeConfiguration", {"settings": {"irlens": options}})

    yield configure
    configure()


def test_the_verdict_of_a_program_comes_on_save(editor, configure):
    configure(verifyWith={"llvm": fake(editor.root / "opt", "echo '<stdin>:2:3: error: no' >&2; exit 1")})
    uri = editor.open("a.ll", FUNCTION)
    assert editor.diagnostics(uri) == []
    for wanted in ([(2, "invalid-op")], []):
        editor.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        assert codes(editor.diagnostics(uri)) == wanted
        fake(editor.root / "opt", "exit 0")
    configure(verifyWith={"llvm": "./opt"})
    editor.diagnostics(uri)
    assert "absolute path" in editor.heard_of("window/showMessage")[-1]["message"]


def test_a_pipeline_is_one_argument_of_the_chosen_opt(editor, configure):
    configure(programs={"opt": fake(editor.root / "opt", 'cat; echo "; $1"')})
    uri = editor.open("a.ll", FUNCTION)
    preview = editor.ask("irlens/previewPipeline", uri, pipeline="gvn -o x; $(y)")
    editor.apply(preview["edit"])
    assert editor.texts[uri] == preview["text"] == FUNCTION + "; -passes=gvn -o x; $(y)\n"
    fake(editor.root / "opt", "echo 'opt: unknown pass name' >&2; exit 1")
    assert editor.ask("irlens/previewPipeline", uri, pipeline="x")["declined"] == "opt: unknown pass name"


def test_bitcode_is_disassembled_or_the_error_says_why_not(editor, configure):
    path = editor.root / "a.bc"
    path.write_bytes(b"BC\xc0\xde")
    configure(programs={"llvm-dis": fake(editor.root / "dis", "echo '; text'")})
    answer = editor.request("irlens/disassemble", {"uri": path.as_uri()})
    assert answer == {"text": "; text\n", "languageId": "llvm"}
    configure(programs={"llvm-dis": "no-such-dis"})
    with pytest.raises(ResponseError, match="`no-such-dis` is not installed"):
        editor.request("irlens/disassemble", {"uri": path.as_uri()})

"""Running the LLZK passes and their actions on text."""

from textwrap import dedent, indent

from irlens.llzk import interpreter
from irlens.passes.registry import Options, find_pass
from irlens.passes.runner import run_pass, run_verified
from support.fixtures import document_of, with_cursor

ALIASES = """!F = !felt.type<"babybear">
!A = !array.type<2 x !F>
!P = !pod.type<[@x: !F, @y: !F]>
!Ps = !array.type<2 x !P>
!Bus = !pod.type<[@row: !A]>
!Empty = !pod.type<[]>
"""
_OPENING = "module attributes {llzk.lang} {\n"


def module_text(definitions):
    return ALIASES + _OPENING + indent(dedent(definitions).strip("\n"), "  ") + "\n}\n"


def valid_document(definitions):
    document = document_of(module_text(definitions), "llzk")
    assert not [found.message for found in document.module.findings if found.is_invalidity]
    return document


def definitions_in(document):
    text = document.source.data.decode()
    return dedent(text[text.index(_OPENING) + len(_OPENING) : text.rindex("}")])


def scalarize(definitions, name="pod-to-scalar", **options):
    """The new definitions, and the messages of the notes."""
    rewrite, document = run_pass(valid_document(definitions), find_pass(name), Options(**options))
    return definitions_in(document), [note.message for note in rewrite.notes]


def check_scalarized(before, after, name="pod-to-scalar", notes=()):
    found, given = scalarize(before, name)
    assert (found, given) == (dedent(after).lstrip("\n"), list(notes)), f"{found}{given}"


def results_of(definitions, *inputs, aggregates="copy"):
    """Of the last function."""
    document = valid_document(definitions)
    options = interpreter.Options(aggregates=aggregates)
    return interpreter.call(document, document.module.functions[-1], inputs, options)


def actions_at(definitions, name="pod-to-scalar"):
    """The document, and the actions at its `<|>` by title."""
    document, offset = with_cursor(module_text(definitions), "llzk")
    return document, {action.title: action for action in find_pass(name).actions(document, offset)}


def after_action(definitions, title, name="pod-to-scalar"):
    document, actions = actions_at(definitions, name)
    assert actions[title].disabled_reason is None
    return definitions_in(run_verified(document, actions[title].rewrite).document)

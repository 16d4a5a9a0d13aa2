"""Completion, signature help and rename."""

import re
from itertools import count

from lsprotocol import types as lsp

from irlens.ide import completion, rename
from irlens.ide.signature_help import PART, signature
from irlens.ide.symbols import Candidate
from irlens.passes.registry import DeclinedError
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.convert import markup
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.kinds import KINDS
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.protocol import RequestFailedError
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.worker.jobs import at_cursor

routes = Routes()

_SNIPPET_SYNTAX = re.compile(r"[$}\\]")


@routes.document(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=list("%@!^#.")))
def complete(server: IrlensServer, buffer: Buffer, params: lsp.CompletionParams) -> lsp.CompletionList:
    found = completion.complete(server.cursor(buffer, params.position))
    typed = server.positions(buffer).range(found.typed)
    takes_snippets = server.supports("text_document.completion.completion_item.snippet_support")
    formats = server.supports("text_document.completion.completion_item.documentation_format")

    def item(rank: int, candidate: Candidate) -> lsp.CompletionItem:
        is_snippet = takes_snippets and candidate.snippet
        return lsp.CompletionItem(
            candidate.label,
            kind=KINDS[candidate.kind].completion,
            detail=candidate.detail or None,
            documentation=markup(candidate.documentation, formats) if candidate.documentation else None,
            sort_text=f"{rank:03}",
            text_edit=lsp.TextEdit(typed, _snippet(candidate) if is_snippet else candidate.label),
            insert_text_format=lsp.InsertTextFormat.Snippet if is_snippet else None,
        )

    return lsp.CompletionList(
        not found.is_complete, [item(*ranked) for ranked in enumerate(found.candidates)]
    )


def _snippet(candidate: Candidate) -> str:
    pieces = PART.split(candidate.label + candidate.snippet)
    pieces, stops = [_SNIPPET_SYNTAX.sub(r"\\\g<0>", piece) for piece in pieces], count(1)
    pieces[1::2] = [f"${{{next(stops)}:{part}}}" for part in pieces[1::2]]
    return "".join(pieces)


@routes.document(
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP,
    lsp.SignatureHelpOptions(trigger_characters=list("(,["), retrigger_characters=list(" :=")),
)
def signature_help(
    server: IrlensServer, buffer: Buffer, params: lsp.SignatureHelpParams
) -> lsp.SignatureHelp | None:
    found = signature(server.cursor(buffer, params.position))
    if found is None:
        return None
    support = "text_document.signature_help.signature_information"
    # Offsets tell parameters of the same text apart. Outside ASCII, clients disagree on their unit.
    takes_offsets = (
        server.supports(f"{support}.parameter_information.label_offset_support") and found.label.isascii()
    )
    formats = server.supports(f"{support}.documentation_format")
    information = lsp.SignatureInformation(
        found.label,
        documentation=markup(found.documentation, formats) if found.documentation else None,
        parameters=[
            lsp.ParameterInformation(place if takes_offsets else found.label[slice(*place)])
            for place in found.parameters
        ],
    )
    return lsp.SignatureHelp([information], active_signature=0, active_parameter=found.active)


@routes.document(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(server: IrlensServer, buffer: Buffer, params: lsp.PrepareRenameParams) -> lsp.Range | None:
    try:
        span = rename.renamed_span(server.cursor(buffer, params.position))
    except DeclinedError as error:
        raise RequestFailedError(str(error)) from error
    return span and server.positions(buffer).range(span)


@routes.document(lsp.TEXT_DOCUMENT_RENAME)
async def on_rename(server: IrlensServer, buffer: Buffer, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    offset = server.positions(buffer).offset(params.position)
    with Progress(server, "Renaming"):
        rewrite = await server.rewrite(buffer, at_cursor, offset, rename.rename, params.new_name)
    return server.workspace_edit(buffer, rewrite)

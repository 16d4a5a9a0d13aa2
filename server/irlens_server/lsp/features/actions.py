"""Code actions and code lenses. Offering one is cheap; its edit is computed once it is chosen."""

from contextlib import suppress
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp
from lsprotocol.types import CodeActionKind

from irlens.ide import actions
from irlens.passes.registry import Rewrite
from irlens.syntax.text import Span
from irlens_server.lsp.buffer import Buffer
from irlens_server.lsp.diagnostics import diagnostics
from irlens_server.lsp.extensions import APPLY_ACTION, SHOW_VIEW, ActionTicket
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.progress import Progress
from irlens_server.lsp.protocol import RequestFailedError, StaleError
from irlens_server.lsp.server import IrlensServer

routes = Routes()

_QUICK_FIX, _REWRITE, _FIX_ALL = "quickfix", "refactor.rewrite", f"{CodeActionKind.SourceFixAll.value}.irlens"
_last_applied: WeakKeyDictionary[Buffer, ActionTicket] = WeakKeyDictionary()


@routes.document(
    lsp.TEXT_DOCUMENT_CODE_ACTION,
    lsp.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _REWRITE, _FIX_ALL], resolve_provider=True),
)
async def code_actions(
    server: IrlensServer, buffer: Buffer, params: lsp.CodeActionParams
) -> list[lsp.CodeAction] | list[lsp.Command]:
    span, context = server.positions(buffer).span(params.range), params.context
    offers = await _offers(server, buffer, span.start, context) if _is_wanted(_REWRITE, context) else []
    if not server.supports("text_document.code_action.code_action_literal_support"):
        return [
            _command(server, buffer, span.start, offer.title) for offer in offers if not offer.disabled_reason
        ]
    found = _quick_fixes(server, buffer, span) if _is_wanted(_QUICK_FIX, context) else []
    for offer in offers:
        found += await _lazy_action(server, buffer, span.start, offer, _REWRITE)
    if _is_wanted(_FIX_ALL, context) and (context.only or actions.has_safe_fixes(buffer.findings)):
        found += await _lazy_action(server, buffer, 0, actions.Offer(actions.FIX_ALL), _FIX_ALL)
    return found


@routes.method(lsp.CODE_ACTION_RESOLVE)
async def resolve(server: IrlensServer, action: lsp.CodeAction) -> lsp.CodeAction:
    if action.data is not None:
        action.edit = await _redeem(server, server.protocol.structured(action.data, ActionTicket))
    return action


@routes.command(APPLY_ACTION)
async def apply_action(server: IrlensServer, data: object) -> None:
    """The second click of a double click is ignored. A lens holds after an edit if it would read the same."""
    ticket = server.protocol.structured(data, ActionTicket)
    buffer = server.buffer(ticket.uri)
    if buffer and _last_applied.get(buffer) == ticket:
        return
    if buffer is None:
        raise StaleError
    _last_applied[buffer] = ticket
    try:
        await apply(server, await _redeem(server, await _renewed(server, buffer, ticket)))
    except BaseException:
        _last_applied.pop(buffer, None)
        raise


@routes.document(lsp.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(server: IrlensServer, buffer: Buffer, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    if not server.options.code_lens:
        return []
    stamp = buffer.stamp
    await buffer.analysed()  # Findings matter more, and leave most of the counting done.
    if buffer.stamp != stamp or buffer is not server.buffers.get(buffer.uri):
        raise StaleError
    lenses = await server.in_worker(buffer, actions.lenses)
    views = await server.in_worker(buffer, actions.view_lenses)
    positions = server.positions(buffer)
    found = [
        lsp.CodeLens(positions.range(Span(lens.offset, lens.offset)), _command(server, buffer, *lens))
        for lens in lenses
    ]
    for offset, title, kind in views:
        place = positions.range(Span(offset, offset))
        show = lsp.Command(title, SHOW_VIEW, arguments=[kind, buffer.uri, place.start])
        found.append(lsp.CodeLens(place, show if kind else lsp.Command(title, "")))
    return found


async def apply(server: IrlensServer, edit: lsp.WorkspaceEdit) -> None:
    if not server.supports("workspace.apply_edit"):
        raise RequestFailedError("this editor does not let the server apply edits")
    result = await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit))
    if not result.applied:
        raise RequestFailedError(f"the editor refused the edit: {result.failure_reason or 'no reason given'}")


def _is_wanted(kind: str, context: lsp.CodeActionContext) -> bool:
    prefixes = [getattr(wanted, "value", wanted) for wanted in context.only or [""]]
    return any(not prefix or f"{kind}.".startswith(f"{prefix}.") for prefix in prefixes)


async def _offers(
    server: IrlensServer, buffer: Buffer, offset: int, context: lsp.CodeActionContext
) -> list[actions.Offer]:
    """A moving cursor does not wait for a busy worker. A user who asks does."""
    is_automatic = context.trigger_kind == lsp.CodeActionTriggerKind.Automatic
    ask = server.in_worker_if_soon if is_automatic else server.in_worker
    with suppress(RequestFailedError):  # The quick fixes are still worth showing.
        return await ask(buffer, actions.offers, offset) or []
    return []


def _quick_fixes(server: IrlensServer, buffer: Buffer, span: Span) -> list[lsp.CodeAction]:
    can_prefer = server.supports("text_document.code_action.is_preferred_support")
    return [
        lsp.CodeAction(
            fix.title,
            kind=_QUICK_FIX,
            diagnostics=diagnostics(server, buffer, [finding]),
            is_preferred=(can_prefer and fix.is_safe) or None,
            edit=server.workspace_edit(buffer, Rewrite(fix.edits)),
        )
        for finding, fix in actions.quick_fixes(buffer.document, buffer.findings, span)
    ]


async def _lazy_action(
    server: IrlensServer, buffer: Buffer, offset: int, offer: actions.Offer, kind: str
) -> list[lsp.CodeAction]:
    """The action in the laziest form that the client takes, or nothing if it cannot be shown."""
    action, reason = lsp.CodeAction(offer.title, kind=kind), offer.disabled_reason
    if not reason:
        if "edit" in (server.supports("text_document.code_action.resolve_support.properties") or ()):
            action.data = server.protocol.unstructured(
                ActionTicket(buffer.uri, buffer.stamp, offset, offer.title)
            )
        elif server.supports("workspace.apply_edit"):
            action.command = _command(server, buffer, offset, offer.title)
        else:
            try:
                rewrite = await server.rewrite(buffer, actions.perform, offset, offer.title)
                action.edit = server.workspace_edit(buffer, rewrite)
            except RequestFailedError as error:
                reason = error.message
    if reason:
        action.disabled = lsp.CodeActionDisabled(reason)
    return [action] if not reason or server.supports("text_document.code_action.disabled_support") else []


def _command(
    server: IrlensServer, buffer: Buffer, offset: int, title: str, function: str | None = None
) -> lsp.Command:
    ticket = server.protocol.unstructured(ActionTicket(buffer.uri, buffer.stamp, offset, title, function))
    return lsp.Command(title=title, command=APPLY_ACTION, arguments=[ticket])


async def _renewed(server: IrlensServer, buffer: Buffer, ticket: ActionTicket) -> ActionTicket:
    if ticket.function is None or ticket.stamp == buffer.stamp:
        return ticket
    lenses = await server.in_worker(buffer, actions.lenses)
    same = [lens for lens in lenses if (lens.title, lens.function) == (ticket.title, ticket.function)]
    return ActionTicket(buffer.uri, buffer.stamp, *same[0]) if len(same) == 1 else ticket


async def _redeem(server: IrlensServer, ticket: ActionTicket) -> lsp.WorkspaceEdit:
    buffer = server.buffer(ticket.uri)
    if buffer is None or buffer.stamp != ticket.stamp:
        raise StaleError
    with Progress(server, ticket.title):
        rewrite = await server.rewrite(buffer, actions.perform, ticket.offset, ticket.title)
    if rewrite.notes:
        server.tell(actions.summary_of_notes(buffer.document, rewrite.notes), lsp.MessageType.Info)
    return server.workspace_edit(buffer, rewrite)

"""The session's lifecycle: initialisation, and changes to settings, folders and files on disk."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from irlens.workspace.language import SUFFIXES
from irlens.workspace.settings_file import SETTINGS_FILES
from irlens_server.lsp.features.routes import Routes
from irlens_server.lsp.options import SECTION, read_options
from irlens_server.lsp.processes import is_alive
from irlens_server.lsp.server import IrlensServer
from irlens_server.lsp.worker.messages import Mirror

routes = Routes()


@routes.method(lsp.INITIALIZE)
def initialize(server: IrlensServer, params: lsp.InitializeParams) -> None:
    if not is_alive(server.process_id):
        server.process_id = None  # The editor is outside our container, where we cannot watch it.
    _take_options(server, params.initialization_options)
    folders_changed(server, None)


@routes.method(lsp.INITIALIZED)
def initialized(server: IrlensServer, params: lsp.InitializedParams) -> None:
    registrations = []
    if server.supports("workspace.did_change_watched_files.dynamic_registration"):
        patterns = [*(f"**/*{suffix}" for suffix in SUFFIXES), *(f"**/{name}" for name in SETTINGS_FILES)]
        patterns.append("**/*baseline*")
        watched = {"watchers": [{"globPattern": pattern} for pattern in patterns]}
        registrations.append(lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, watched))
    if server.supports("workspace.did_change_configuration.dynamic_registration"):
        method = lsp.WORKSPACE_DID_CHANGE_CONFIGURATION
        registrations.append(lsp.Registration("options", method, {"section": SECTION}))
    if registrations:
        server.client_register_capability(lsp.RegistrationParams(registrations))
    _ask_for_options(server)


@routes.method(lsp.SHUTDOWN)
def shutdown(server: IrlensServer, params: None) -> None:
    for buffer in server.buffers.values():
        buffer.stop_analysis()


@routes.method(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def folders_changed(server: IrlensServer, params: object) -> None:
    """pygls has updated its list."""
    uris = list(server.workspace.folders) or [server.workspace.root_uri or ""]
    server.files.roots = [Path(path) for uri in uris if (path := to_fs_path(uri))]
    server.worker.update(Mirror.set_roots, server.files.roots)


@routes.method(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def files_changed(server: IrlensServer, params: lsp.DidChangeWatchedFilesParams) -> None:
    if any(change.uri not in server.buffers for change in params.changes):
        reread_disk(server)


def reread_disk(server: IrlensServer) -> None:
    """Settings are read again, and includes looked for again, since one that was missing may be there now."""
    server.files.reload_settings()
    server.worker.update(Mirror.reload)
    server.note_change()


@routes.method(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def configuration_changed(server: IrlensServer, params: lsp.DidChangeConfigurationParams) -> None:
    reread_disk(server)
    if isinstance(params.settings, dict) and SECTION in params.settings:
        _change_options(server, params.settings[SECTION])
    else:
        _ask_for_options(server)


@routes.method(lsp.WORKSPACE_EXECUTE_COMMAND)
async def execute_command(server: IrlensServer, params: lsp.ExecuteCommandParams) -> None:
    command = server.protocol.fm.commands.get(params.command)
    if command is None:
        raise JsonRpcInvalidParams(f"there is no command {params.command}")
    if not params.arguments or len(params.arguments) != 1:
        raise JsonRpcInvalidParams(f"{params.command} takes one argument")
    await command(params.arguments[0])


def _ask_for_options(server: IrlensServer) -> None:
    if server.supports("workspace.configuration"):
        answer = server.workspace_configuration(
            lsp.ConfigurationParams([lsp.ConfigurationItem(section=SECTION)])
        )
        answer.add_done_callback(partial(_options_arrived, server))


def _options_arrived(server: IrlensServer, answer: Future[Any]) -> None:
    if not answer.cancelled() and not answer.exception() and any(answer.result() or ()):
        _change_options(server, answer.result()[0])


def _change_options(server: IrlensServer, section: object) -> None:
    before = server.options
    _take_options(server, section)
    if server.options.inlay_hints != before.inlay_hints and server.supports(
        "workspace.inlay_hint.refresh_support"
    ):
        server.workspace_inlay_hint_refresh(None)
    if server.options.code_lens != before.code_lens and server.supports(
        "workspace.code_lens.refresh_support"
    ):
        server.workspace_code_lens_refresh(None)


def _take_options(server: IrlensServer, section: object) -> None:
    before, server.options = server.options, read_options(section)
    for problem in server.options.problems:
        if problem not in before.problems:
            server.tell(problem)

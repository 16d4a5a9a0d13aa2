"""The handlers. Each converts its parameters, asks `irlens.ide`, and converts the answer.

Notification handlers are plain functions, since pygls leaks an entry for each call of an async one.
"""

from irlens_server.lsp.features import (
    actions,
    documents,
    dumps,
    editing,
    navigation,
    overview,
    passes,
    programs,
    session,
    tokens,
)
from irlens_server.lsp.server import IrlensServer


def register_features(server: IrlensServer) -> None:
    for module in (
        session,
        documents,
        navigation,
        editing,
        overview,
        tokens,
        actions,
        passes,
        dumps,
        programs,
    ):
        module.routes.register(server)

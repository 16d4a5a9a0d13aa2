"""The worker's main program: requests on standard input, replies on standard output."""

import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress

from irlens.passes.registry import DeclinedError
from irlens_server.lsp.garbage_collection import Collector
from irlens_server.lsp.worker.messages import HEADER, Mirror, Reply, Request, framed, reply_for

_PR_SET_PDEATHSIG = 1


def main(recursion_limit: int) -> None:
    _settle_in(recursion_limit)
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not corrupt a reply.
    mirror, collector = Mirror(), Collector()
    while header := requests.read(HEADER.size):
        request: Request = pickle.loads(requests.read(*HEADER.unpack(header)))
        for update, arguments in request.updates:
            update(mirror, *arguments)
        replies.write(_reply_to(request, mirror))
        replies.flush()
        if request.updates:
            collector.collect_if_pressed()


def _reply_to(request: Request, mirror: Mirror) -> bytes:
    try:
        mirror.workspace.refresh()
        subject = mirror.workspace if request.uri is None else mirror.documents[request.uri]
        return framed(Reply(request.job(subject, *request.arguments)))
    except DeclinedError as error:
        return framed(Reply(failure=str(error)))
    except Exception as error:
        traceback.print_exc()
        return framed(reply_for(error))


def _settle_in(recursion_limit: int) -> None:
    sys.setrecursionlimit(recursion_limit)
    # Analyses allocate much and free little, so frequent collections would find nothing. In a very large
    # file `free_memory` collects sooner than this, and only while the ops that it drops are still young.
    gc.set_threshold(700_000, 4, 4)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # Keystrokes come first.
    if sys.platform == "linux":
        import ctypes

        # Inside a long isl call we would not see our input end, should the server be killed.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # The server is gone.
        main(int(sys.argv[1]))
    os._exit(0)

"""The server's side of the worker: a queue of jobs, deadlines, and replacing the process."""

import asyncio
import logging
import pickle
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from irlens.adt.named_tuple import NamedTuple
from irlens_server.lsp.worker.jobs import load, prepare_for_hovers
from irlens_server.lsp.worker.messages import HEADER, Mirror, Reply, Request, Update, framed, reply_for

T = TypeVar("T")

_log = logging.getLogger(__name__)

# A new worker must lower every file again, so a job that nobody waits for gets this long to end by itself.
# It doubles whenever it was too short: typing would otherwise stop each worker within a huge function.
_GRACE_SECONDS = 3.0
# islpy leaks 32 bytes for each object that a call consumes, so a worker retires after this much work.
_CAREER_SECONDS = 120.0
# Its successor analyses everything again, so a career is also this many times its longest stretch of work.
_STRETCHES_IN_A_CAREER = 20


class WorkerError(Exception):
    """The job failed, declined, or ended the worker twice."""


class DeadlineError(WorkerError):
    pass


class _Job(NamedTuple):
    function: Callable[..., Any]
    uri: str | None
    arguments: tuple[Any, ...]
    seconds: float
    result: asyncio.Future[Any]


class Worker:
    """Runs one job at a time, each on the text as it is when the job starts."""

    def __init__(self, snapshot: Callable[[], list[Update]]) -> None:
        self._snapshot = snapshot
        """The updates that bring a new process up to date."""
        self._process: Process | None = None
        self._updates: list[Update] = []
        self._urgent: deque[_Job] = deque()
        self._background: deque[_Job] = deque()
        self._runner: asyncio.Task[None] | None = None
        self._loaded: set[str] = set()
        self._is_prepared = False
        self._grace = _GRACE_SECONDS
        self._worked = self._stretch = self._longest_stretch = 0.0
        self.current_uri: str | None = None
        """The document that it is working on."""

    def update(self, method: Callable[..., None], *arguments: Any) -> None:
        """Has a method of `Mirror` called before the next job."""
        if method is Mirror.close:
            self._loaded.discard(arguments[0])
        if self._process:
            self._updates.append((method, arguments))

    def submit(
        self, job: Callable[..., T], uri: str | None, *arguments: Any, seconds: float, is_urgent: bool = True
    ) -> asyncio.Future[T]:
        """Cancelling the result drops the job. It may fail with a `WorkerError`."""
        result = asyncio.get_running_loop().create_future()
        queue = self._urgent if is_urgent else self._background
        queue.append(_Job(job, uri, arguments, seconds, result))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run_jobs())
        return result

    async def prepare(self, seconds: float) -> None:
        """Has a new process import what a hover needs, before one asks."""
        if not self._is_prepared:
            with suppress(WorkerError):
                await self.submit(prepare_for_hovers, None, seconds=seconds, is_urgent=False)
                self._is_prepared = True

    async def rest(self) -> None:
        """To be called when the user pauses. The next job starts a new process if this one has retired."""
        if self._runner and not self._runner.done():
            return
        self._worked += self._stretch
        self._stretch, self._longest_stretch = 0.0, max(self._stretch, self._longest_stretch)
        if self._worked > max(_CAREER_SECONDS, _STRETCHES_IN_A_CAREER * self._longest_stretch):
            await self._kill()

    async def stop(self) -> None:
        if self._runner:
            self._runner.cancel()
        await self._kill()

    async def _run_jobs(self) -> None:
        while queue := self._urgent or self._background:
            job = queue.popleft()
            self.current_uri, start = job.uri, time.monotonic()
            try:
                reply = await self._run(job)
            except TimeoutError:
                level = logging.INFO if job.result.cancelled() else logging.WARNING  # Overtaken by an edit.
                _log.log(level, "the worker was stopped, since %s did not end", job.function.__name__)
                await self._kill()
                if job.result.cancelled():
                    self._grace = min(2 * self._grace, job.seconds)
                _fail(job, DeadlineError(f"this took more than {job.seconds:g} s (budgets.worker-seconds)"))
                continue
            self._stretch += time.monotonic() - start
            if reply.failure:
                _fail(job, WorkerError(reply.failure))
            elif not job.result.done():
                job.result.set_result(reply.result)
        self.current_uri = None

    async def _run(self, job: _Job) -> Reply:
        """A worker that has died gets one successor, so that only a job that kills both is a failure."""
        for _ in range(2):
            if job.result.done():
                break
            try:
                await self._load(job)
                return await self._within_deadline(job)
            except TimeoutError:
                raise
            except (OSError, EOFError) as error:
                _log.warning("the worker was lost while running %s: %s", job.function.__name__, error)
                await self._kill()
            except Exception as error:  # Such as a message that does not pickle, whose updates are then lost.
                _log.exception("%s could not be run", job.function.__name__)
                await self._kill()
                return reply_for(error)
        return Reply(failure="the analysis process ended unexpectedly")

    async def _load(self, job: _Job) -> None:
        """Starting and parsing are never cut short by an edit, since the next job would need them too."""
        if job.uri is not None and job.uri not in self._loaded:
            async with asyncio.timeout(job.seconds):
                if (await self._exchange(Request([], load, job.uri, ()), job.result)).result:
                    self._loaded.add(job.uri)

    async def _within_deadline(self, job: _Job) -> Reply:
        async with asyncio.timeout(job.seconds) as deadline:
            end = deadline.when() or 0

            def hurry(_: object) -> None:
                with suppress(RuntimeError):  # The job has ended meanwhile.
                    deadline.reschedule(min(end, asyncio.get_running_loop().time() + self._grace))

            job.result.add_done_callback(hurry)
            try:
                return await self._exchange(Request([], job.function, job.uri, job.arguments), job.result)
            finally:
                job.result.remove_done_callback(hurry)

    async def _exchange(self, request: Request, result: asyncio.Future[Any]) -> Reply:
        process = self._process or await self._start()
        assert process.stdin and process.stdout
        if result.done():
            return Reply()
        updates, self._updates = self._updates, []
        process.stdin.write(framed(request._replace(updates=updates)))
        (size,) = HEADER.unpack(await process.stdout.readexactly(HEADER.size))
        reply: Reply = pickle.loads(await process.stdout.readexactly(size))
        return reply

    async def _start(self) -> Process:
        # With -P, files in the user's project cannot stand in for our modules.
        command = (sys.executable, "-P", "-m", f"{__package__}.process", str(sys.getrecursionlimit()))
        self._process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
        self._updates = self._snapshot()
        return self._process

    async def _kill(self) -> None:
        process, self._process, self._updates = self._process, None, []
        self._loaded.clear()
        self._is_prepared = False
        self._worked = self._stretch = self._longest_stretch = 0.0
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


def _fail(job: _Job, error: WorkerError) -> None:
    if not job.result.done():
        job.result.set_exception(error)

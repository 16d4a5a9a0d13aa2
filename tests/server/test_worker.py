"""The worker process as it dies, hangs or is overtaken. A stopped process stands in for a long isl call."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from irlens.ide.outline import search
from irlens_server.lsp.worker import handle
from support.lsp import Editor, ResponseError, codes
from support.programs import program
from support.samples import POD

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

UNWRITTEN = (7, "uninit-read")


@contextmanager
def stopped_worker(editor):
    worker = editor.worker()
    os.kill(worker, signal.SIGSTOP)
    try:
        yield worker
    finally:
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)


def analysed(editor, text=POD):
    uri = editor.open("a.llzk", text)
    assert codes(editor.diagnostics(uri)) == [UNWRITTEN]
    return uri


def test_a_killed_worker_is_replaced_unnoticed(editor):
    uri = analysed(editor)
    os.kill(editor.worker(), signal.SIGKILL)
    editor.replace(uri, "    %y =", "\n    %y =")
    assert codes(editor.diagnostics(uri)) == [(8, "uninit-read")]
    with stopped_worker(editor) as worker:
        request = editor.start("textDocument/rename", editor.at(uri, "%sum") | {"newName": "s"})
        editor.ask("definition", uri, "%sum")
        os.kill(worker, signal.SIGKILL)
    assert editor.finish(request)["documentChanges"]
    assert not editor.heard_of("window/showMessage")


def test_a_worker_retires_after_long_work_but_not_after_one_long_stretch(monkeypatch):
    monkeypatch.setattr(handle, "_CAREER_SECONDS", 0)
    starts = []

    async def work_and_rest(worker):
        assert await worker.submit(search, None, "", seconds=60) == []
        await worker.rest()

    async def career():
        worker = handle.Worker(lambda: starts.append("a new process") or [])
        await work_and_rest(worker)
        monkeypatch.setattr(handle, "_STRETCHES_IN_A_CAREER", 0)
        await work_and_rest(worker)
        assert len(starts) == 1
        await work_and_rest(worker)
        assert len(starts) == 2

    asyncio.run(career())


def test_a_job_that_cannot_be_sent_fails_and_the_next_is_done():
    async def work():
        worker = handle.Worker(list)
        bad, good = (worker.submit(search, None, query, seconds=60) for query in (lambda: "", ""))
        with pytest.raises(handle.WorkerError, match="irlens failed"):
            await asyncio.wait_for(bad, 60)
        assert await good == []
        await worker.stop()

    asyncio.run(work())


def test_deep_findings_stay_on_screen_and_move_with_the_text(editor):
    uri = analysed(editor)
    with stopped_worker(editor):
        editor.replace(uri, "    %x =", "\n    %z = felt.neg %nothing\n    %x =")
        assert codes(editor.first_diagnostics(uri)) == [(7, "undefined-name"), (9, "uninit-read")]
        offered = editor.actions(uri, "%y = pod.<|>read", only=["quickfix"])
        assert [action["title"] for action in offered] == ["Ignore uninit-read on this line"]


def test_a_request_can_be_cancelled_or_overtaken(editor):
    uri = analysed(editor)
    rename = editor.at(uri, "%sum") | {"newName": "s"}
    with stopped_worker(editor):
        for interrupt, code in (
            (lambda request: editor.notify("$/cancelRequest", {"id": request}), -32800),
            (lambda request: editor.replace(uri, "déjà", ""), -32801),
        ):
            request = editor.start("textDocument/rename", rename)
            interrupt(request)
            with pytest.raises(ResponseError) as raised:
                editor.finish(request)
            assert raised.value.code == code


def test_closing_one_document_does_not_fail_a_request_about_another(editor):
    other, uri = editor.open("other.llzk", POD), analysed(editor)
    with stopped_worker(editor):
        request = editor.start("irlens/view", editor.at(uri, "%sum") | {"kind": "cfg"})
        editor.close(other)
        editor.ask("definition", uri, "%sum")
    assert editor.finish(request)["svg"]


def test_an_analysis_past_its_deadline_is_given_up_with_progress_shown(editor):
    uri = analysed(editor)
    settings = editor.write("irlens.toml", "budgets.worker-seconds = 2")
    with stopped_worker(editor) as worker:
        editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": settings, "type": 1}]})
        editor.wait_until(lambda: (3, "analysis-limit") in codes(editor.published[uri]["diagnostics"]))
    assert has_ended(worker)
    assert [report["value"]["kind"] for report in editor.heard_of("$/progress")][-2:] == ["begin", "end"]


def test_a_hover_does_without_a_busy_worker_and_says_so(editor):
    uri = analysed(editor, POD + "// " + "long " * 50_000)
    with stopped_worker(editor):
        editor.replace(uri, "déjà", "")
        hover = editor.ask("hover", uri, "%point")["contents"]["value"]
    assert "%point: !pod.type" in hover
    assert "has not finished" in hover
    editor.diagnostics(uri)
    later = (editor.ask("hover", uri, "%point")["contents"]["value"] for _ in range(500))
    assert any("has not finished" not in hover for hover in later)


@pytest.mark.parametrize("ending", ["input", "kill"])
def test_no_worker_is_left_behind(tmp_path, ending):
    if ending == "kill" and sys.platform != "linux":
        pytest.skip("elsewhere a busy worker ends when its job does")
    with Editor(tmp_path) as editor:
        analysed(editor)
        with stopped_worker(editor) as worker:
            editor.process.kill() if ending == "kill" else editor.process.stdin.close()
            editor.process.wait(30)
            assert has_ended(worker)


def has_ended(process):
    for _ in range(100):
        state = subprocess.run(
            [program("ps"), "-o", "state=", "-p", str(process)], capture_output=True
        ).stdout
        if state.strip() in (b"", b"Z"):
            return True
        time.sleep(0.1)
    return False

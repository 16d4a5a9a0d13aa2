import os
import subprocess
import sys

import pytest

from irlens.process_pool import parallel_map

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.mark.parametrize("count", [0, 1, 2, 700])
def test_results_come_in_order(count):
    assert parallel_map(lambda n: n * n, range(count), 3) == [n * n for n in range(count)]


def test_the_work_of_a_fork_that_dies_is_done_again():
    parent = os.getpid()
    assert parallel_map(lambda n: n if os.getpid() == parent else os._exit(1), range(500), 2) == [*range(500)]


def test_forks_end_with_a_parent_that_is_killed():
    script = (
        "import os, time; from irlens.process_pool import parallel_map;"
        "parallel_map(lambda _: (os.write(1, b'.'), time.sleep(100)), range(3), 3)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(3) == b"..."
        parent.kill()
        assert parent.communicate(timeout=60)[0] == b""  # The pipe ends only when all three have.

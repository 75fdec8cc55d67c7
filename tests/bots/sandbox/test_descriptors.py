import os
import select
import signal
import subprocess
import sys

import pytest

from upcard_server.bots.sandbox.descriptors import memfd_create, pidfd_open, pidfd_send_signal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they are Linux's")


def test_a_file_in_memory_is_not_inherited():
    with os.fdopen(memfd_create("test"), "w+b", buffering=0) as file:
        file.write(b"kept")
        assert os.pread(file.fileno(), 9, 0) == b"kept"
        assert not os.get_inheritable(file.fileno())


def test_a_process_is_killed_and_awaited_by_its_descriptor_and_then_is_gone():
    with subprocess.Popen(["sleep", "30"]) as process:
        pidfd = pidfd_open(process.pid)
        assert not os.get_inheritable(pidfd)
        assert not select.select([pidfd], [], [], 0)[0]
        pidfd_send_signal(pidfd, signal.SIGKILL)
        assert select.select([pidfd], [], [], 20)[0]
    assert process.returncode == -signal.SIGKILL
    with pytest.raises(ProcessLookupError):
        pidfd_send_signal(pidfd, signal.SIGKILL)
    os.close(pidfd)

"""All that differs between Linux, macOS and Windows. No other module asks which one this is."""

import sys

if sys.platform == "win32":
    from upcard_server.bots.process import windows as _kind
    from upcard_server.bots.process import windows as _own
elif sys.platform == "linux":
    from upcard_server.bots.process import linux as _own
    from upcard_server.bots.process import posix as _kind
else:
    from upcard_server.bots.process import macos as _own
    from upcard_server.bots.process import posix as _kind

CAN_HOST: bool = _own.CAN_HOST
"""Whether there can be a sandbox here, and so a competition or a worker."""
UNIX_SOCKETS: bool = _kind.UNIX_SOCKETS
TIMER_STEP: float = _kind.TIMER_STEP
"""The seconds by which a timer may be late on an idle machine."""
MOST_WORKERS: int = _kind.MOST_WORKERS
"""How many workers one process can wait for."""

STOP_SIGNALS: tuple[int, ...] = _kind.STOP_SIGNALS
on_signal = _kind.on_signal

split_command = _kind.split_command
shell_line = _kind.shell_line
shell_program = _kind.shell_program

Command = _kind.Command
fork_python = _own.fork_python
Output = _kind.Output
ending = _kind.ending

start_worker = _kind.start_worker
take_socket = _kind.take_socket
kill_worker = _kind.kill_worker
supervise = _own.supervise
adopt_orphans = _own.adopt_orphans
end_descendants = _own.end_descendants

cores = _own.cores
claim_core = _own.claim_core
confine = _own.confine
LoadMeter = _own.LoadMeter

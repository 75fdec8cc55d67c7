"""A launch gives a bot that has said hello, or says why there is none."""

import asyncio

import pytest

from upcard_server.bots.process.log import CappedLog
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault, NoHello, SlowStart
from upcard_server.referee.launch import Launcher


def launch(bot, seconds=30, **how):
    """The stream's tables, and the process once the launcher has closed."""

    async def run():
        async with Launcher(bot, CappedLog()) as launcher:
            process, stream = await launcher.start(seconds, **how)
            return stream.max_tables, process

    return asyncio.run(run())


@pytest.mark.parametrize("terminal", [False, True])
def test_output_goes_to_the_log_or_the_terminal_and_the_process_ends(rig, capfd, terminal):
    bot = rig.sdk(setup="print('loaded')", run="upcard.run(choose, tables=3); time.sleep(100)")
    tables, process = launch(bot, terminal=terminal)
    assert tables == 3
    assert process.status is not None
    assert ("loaded" in capfd.readouterr().out) is terminal
    assert ("loaded" in process.last_words()) is not terminal


@pytest.mark.parametrize(
    ("command", "seconds", "kind", "detail"),
    [
        ("echo no luck; exit 3", 30, Fault, "exited with status 3 at start-up\nno luck"),
        ("exec sleep 100", 0.2, SlowStart, "no hello within 0.2 s"),
    ],
)
def test_a_bot_that_never_calls_is_told_from_one_that_exits(rig, command, seconds, kind, detail):
    with pytest.raises(Fault) as caught:
        launch(rig.command(command), seconds)
    fault = caught.value
    assert (type(fault), fault.reason, fault.detail) == (kind, Reason.NO_START, detail)


def test_a_refused_hello_is_named_as_the_cause(rig):
    with pytest.raises(NoHello, match=r"^sent a wrong or used token"):
        launch(rig.sdk(setup="os.environ['UPCARD_TOKEN'] = 'wrong'"))

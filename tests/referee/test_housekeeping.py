"""Logs, message sizes, leftover processes, and faults of our own."""

import psutil
import pytest

from upcard_server.bots.process.log import MAX_BYTES


def test_a_flood_of_output_is_capped_and_tamed_and_keeps_the_last_words(rig):
    bot = rig.sdk(
        r"""
            if flood:
                os.write(2, b"first words \xff\xfe \x1b[2J\x07 ")
                for _ in range(100):
                    sys.stdout.write("x" * 10**6)
                flood.clear()
        """,
        setup="flood = [True]",
        run="upcard.run(choose); print('last words', end='')",
    )
    played = rig.play(bot, matches=2)
    log = played.logs[0]
    assert not played.forfeits
    assert log.startswith("first words \ufffd\ufffd \\x1b[2J\\x07 xxx")
    assert log.endswith("xxxlast words")
    assert "bytes left out" in log
    assert len(log) < MAX_BYTES + 100


@pytest.mark.slow
def test_bots_that_only_lay_cards_get_huge_batches_in_small_messages(rig):
    script = """
        line, largest, batches = Line(), 0, {}
        for response in line.responses:
            largest = max(largest, response.ByteSize())
            for turn in response.turns:
                ply = len(turn.history)
                batches[ply] = batches.get(ply, 0) + turn.ByteSize() * (turn.deal == 1)
                lay = pb.Move(hurricane={"card": turn.hurricane.hand[0]})
                line.answer(turn, lay if turn.deal == 1 or turn.match_id == 1 else pb.Move())
        print(largest, max(batches.values()))
    """
    played = rig.play(rig.raw(script), rig.raw(script, "other"), game="hurricane", matches=80)
    # To save time, all matches but one are given up after a deal.
    assert (played.records[0].winner, played.records[0].forfeit) == (None, None)
    assert {forfeit.detail for forfeit in played.forfeits.values()} == {"the move is empty"}
    for log in played.logs:
        message, batch = map(int, log.split())
        assert message < 1_000_000 < batch


@pytest.mark.slow
def test_nothing_is_left_of_a_bot_that_detaches_children_and_ignores_sigterm(upcard):
    setup = """
        import signal, subprocess
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        orphan = "sleep 600 & echo $! >> pids; echo $PPID >> pids"
        subprocess.run(["sh", "-c", orphan], start_new_session=True)
    """
    bot = upcard.bot("clingy", setup=setup, run="upcard.run(choose); time.sleep(600)")
    rows = upcard.rows("league", bot, "random", "--game", "66", "--matches", "2")
    assert [row["forfeits"] for row in rows] == [0, 0]
    pids = [int(word) for word in (upcard.folder / "pids").read_text().split()]
    assert len(pids) == 4
    assert not [pid for pid in pids if psutil.pid_exists(pid)]


def test_an_error_in_our_rules_charges_no_bot(upcard):
    upcard.write(
        "broken/sitecustomize.py",
        """
        import sys

        if "upcard_server.workers.child" in sys.orig_argv:
            from upcard.games.sixty_six import scoring

            def after_stop(*_):
                raise ValueError("a slip in the rules")

            scoring.after_stop = after_stop
        """,
    )
    env = {"PYTHONPATH": str(upcard.folder / "broken")}
    done = upcard.fresh.run("league", "random", "greedy", "--game", "66", env=env, status=3)
    assert "a slip in the rules" in done.stderr
    assert "Upcard" in done.stderr
    assert not [match for match in upcard.rows("matches") if match["forfeit"]]

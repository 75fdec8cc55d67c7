"""The sentence on how a match ended."""

import pytest

from upcard_server.replay.result import result_sentence


@pytest.mark.parametrize(
    ("winner", "score", "how", "sentence"),
    [
        (0, (7, 3), {}, "Ada wins, 7 to 3."),
        (1, (3, 7), {}, "Bob wins, 7 to 3."),
        # A decider is won on its own points, so the winner may have the lower score.
        (1, (22, 20), {}, "Bob wins, 20 to 22."),
        (None, (4, 4), {}, "The match is drawn, 4 to 4."),
        (1, (5, 0), {"forfeited": True}, "Bob wins by forfeit."),
        (0, (7, 3), {"you": 0}, "You win, 7 to 3."),
        (1, (3, 7), {"you": 0}, "Bob wins, 7 to 3."),
        (None, (4, 4), {"you": 0}, "A draw, 4 to 4."),
    ],
)
def test_the_winner_and_the_winner_s_score_come_first(winner, score, how, sentence):
    assert result_sentence(["Ada", "Bob"], winner, score, **how) == sentence

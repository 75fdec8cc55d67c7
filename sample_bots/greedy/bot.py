"""Takes whatever looks best right now, and never thinks past the opponent's reply."""

import upcard
from upcard import Card, HurricaneMove, HurricaneView, Rank, SixtySixMove, SixtySixView
from upcard.games.hurricane import PRIORITY, VALUES
from upcard.games.sixty_six import POINTS, beats


def choose(turn: upcard.Turn) -> upcard.Move:
    # `max` keeps the first of equal moves, so shuffling makes ties hard to predict.
    turn.rng.shuffle(turn.legal_moves)
    if isinstance(turn, upcard.SixtySixTurn):
        return max(turn.legal_moves, key=lambda move: rate_sixty_six(move, turn.view))
    if isinstance(turn, upcard.HurricaneTurn):
        return max(turn.legal_moves, key=lambda move: rate_hurricane(move, turn.view))
    raise NotImplementedError(f"greedy does not play {turn.game}")


def rate_sixty_six(move: SixtySixMove, view: SixtySixView) -> float:
    """Stop at once, announce every marriage, never close, and win tricks cheaply."""
    if move.stop:
        return 1000
    if move.exchange:
        return 500
    card = move.card
    if card is None:
        return -1000
    if move.marriage:
        return (400 if card.suit is view.trump else 200) - POINTS[card]
    cost = POINTS[card] + (8 if card.suit is view.trump else 0)
    if view.lead:
        trick = POINTS[card] + POINTS[view.lead]
        return (trick if beats(card, view.lead, view.trump) else -trick) - cost / 2
    if not view.stock_open and is_highest(card, view):
        return POINTS[card]
    return -cost


def is_highest(card: Card, view: SixtySixView) -> bool:
    """Whether the opponent can have no higher card of this suit."""
    theirs = view.unseen + view.opponent_shown
    return not any(other.suit is card.suit and POINTS[other] > POINTS[card] for other in theirs)


def rate_hurricane(move: HurricaneMove, view: HurricaneView) -> float:
    """Capture the most valuable cards, and leave no table that one card could empty."""
    table = sum(VALUES[card] for card in view.table)
    if move.takes:
        gain = sum(worth(card, view) for card in (move.card, *move.takes))
        left = table - VALUES[move.card]
    else:
        gain = -worth(move.card, view) / 2
        left = table + VALUES[move.card]
    if left == 0:
        return gain + 1
    return gain - 0.4 if left <= 10 else gain


def worth(card: Card, view: HurricaneView) -> float:
    """Roughly the share of a point that winning this card brings."""
    share = 0.05 + PRIORITY[card] / 300
    if card.suit is view.rules.scoring_suit:
        share += 1.15 if card.rank is Rank.SEVEN else 0.15
    return share


if __name__ == "__main__":
    upcard.run(choose)

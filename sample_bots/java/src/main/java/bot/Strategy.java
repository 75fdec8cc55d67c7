package bot;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Random;
import upcard.v1.Card;
import upcard.v1.HurricaneMove;
import upcard.v1.HurricaneView;
import upcard.v1.Move;
import upcard.v1.SixtySixMove;
import upcard.v1.SixtySixView;
import upcard.v1.Turn;

/** How the bot plays. This is the file to edit. */
final class Strategy {
  /** What a card counts in 66, by rank: the ace is 1 and the king 13. */
  private static final int[] POINTS = {0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 10, 2, 3, 4};

  /** Picks the legal move that rates highest. The seed breaks ties, so a league can be repeated. */
  static Move choose(Turn turn) {
    var moves = new ArrayList<>(turn.getLegalMovesList());
    Collections.shuffle(moves, new Random(turn.getSeed()));
    return Collections.max(moves, Comparator.comparingInt(move -> rate(move, turn)));
  }

  private static int rate(Move move, Turn turn) {
    if (turn.hasSixtySix()) return rate(move.getSixtySix(), turn.getSixtySix());
    if (turn.hasHurricane()) return rate(move.getHurricane(), turn.getHurricane());
    // A plug-in game: its view is turn.getGeneric().getJson(), and a move is move.getNotation().
    return 0;
  }

  /** 66: takes what is free, never closes, wins a trick if it can, and else plays low. */
  private static int rate(SixtySixMove move, SixtySixView view) {
    if (move.getStop()) return 300;
    if (move.getExchange()) return 200;
    if (move.getMarriage()) return 100;
    if (move.getClose()) return -100;
    Card card = move.getCard();
    Card lead = view.getLead();
    boolean trump = suit(card) == view.getTrumpValue();
    int cost = points(card) + (trump ? 12 : 0);
    if (lead == Card.CARD_UNSPECIFIED) return -cost;
    boolean wins = suit(card) == suit(lead) ? points(card) > points(lead) : trump;
    return wins ? 2 * (points(lead) + points(card)) - cost : -cost;
  }

  /** Hurricane: empties the table if it can, and else takes most, above all of the scoring suit. */
  private static int rate(HurricaneMove move, HurricaneView view) {
    if (move.getTakesCount() == 0) return -worth(move.getCard(), view);
    int gain = worth(move.getCard(), view);
    for (Card card : move.getTakesList()) gain += worth(card, view);
    return move.getTakesCount() == view.getTableCount() ? gain + 20 : gain;
  }

  private static int worth(Card card, HurricaneView view) {
    return (suit(card) == view.getRules().getScoringSuitValue() ? 3 : 1)
        * (rank(card) == 7 ? 5 : 1);
  }

  private static int points(Card card) {
    return POINTS[rank(card)];
  }

  private static int rank(Card card) {
    return (card.getNumber() - 1) / 4 + 1;
  }

  private static int suit(Card card) {
    return (card.getNumber() - 1) % 4 + 1;
  }
}

// How the bot chooses its moves. This is the file to edit.

#include "strategy.h"

using namespace upcard::v1;

namespace {

// 1 is the ace, 11 the jack, 12 the queen and 13 the king.
int rank(int card) { return (card - 1) / 4 + 1; }

// The number of a Suit.
int suit(int card) { return (card - 1) % 4 + 1; }

// A card's points in 66, where the card with more points is also the higher.
int points(int card) {
  constexpr int by_rank[] = {0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 10, 2, 3, 4};
  return by_rank[rank(card)];
}

// Wins tricks when it can, and otherwise parts with its cheapest card.
int sixty_six(const SixtySixView& view, const SixtySixMove& play) {
  if (play.stop()) return 1000;
  if (play.exchange()) return 500;
  if (play.marriage()) return 100;
  if (play.close()) return -1000;
  const Card card = play.card(), lead = view.lead();
  const bool trump = suit(card) == view.trump();
  const int cost = points(card) + (trump ? 10 : 0);
  if (lead == CARD_UNSPECIFIED) return -cost;
  const bool wins = suit(card) == suit(lead) ? points(card) > points(lead) : trump;
  return wins ? 2 * (points(card) + points(lead)) - cost : -cost;
}

// Captures all that it can, above all the whole table and the scoring suit.
int hurricane(const HurricaneView& view, const HurricaneMove& play) {
  const auto value = [&](int card) {
    const bool scoring = suit(card) == view.rules().scoring_suit(), seven = rank(card) == 7;
    return scoring && seven ? 12 : scoring || seven ? 4 : 2;
  };
  if (play.takes().empty()) return -value(play.card());
  int total = value(play.card()) + (play.takes_size() == view.table_size() ? 10 : 0);
  for (const int card : play.takes()) total += value(card);
  return total;
}

int worth(const Turn& turn, const Move& move) {
  if (turn.has_sixty_six()) return sixty_six(turn.sixty_six(), move.sixty_six());
  if (turn.has_hurricane()) return hurricane(turn.hurricane(), move.hurricane());
  // A plug-in game: its view is turn.generic().json(), and a move is move.notation().
  return 0;
}

}  // namespace

// Picks the legal move that looks best right now. proto/upcard/v1/ explains every field.
Move choose(const Turn& turn) {
  // The seed settles ties, so that a league can be repeated.
  const int count = turn.legal_moves_size();
  const int first = static_cast<int>(turn.seed() % static_cast<unsigned>(count));
  const Move* best = &turn.legal_moves(first);
  for (int step = 1; step < count; ++step) {
    const Move& move = turn.legal_moves((first + step) % count);
    if (worth(turn, move) > worth(turn, *best)) best = &move;
  }
  return *best;
}

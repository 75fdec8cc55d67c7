// How the bot plays. This is the file to edit.

import { Card } from "./protocol";
import type {
  HurricaneMove,
  HurricaneView,
  Move,
  SixtySixMove,
  SixtySixView,
  Turn,
} from "./protocol";

/** Picks the legal move that rates highest. The seed breaks ties, so a league can be repeated. */
export function choose(turn: Turn): Move {
  const ratings = turn.legalMoves.map((move) => rate(move, turn));
  const top = ratings.reduce((a, b) => Math.max(a, b));
  const best = turn.legalMoves.filter((_, index) => ratings[index] === top);
  return best[turn.seed % best.length];
}

function rate(move: Move, turn: Turn): number {
  if (turn.sixtySix) return rateSixtySix(move.sixtySix!, turn.sixtySix);
  if (turn.hurricane) return rateHurricane(move.hurricane!, turn.hurricane);
  // A plug-in game: its view is JSON.parse(turn.generic!.json), and a move is move.notation.
  return 0;
}

/** Takes what is free, never closes, wins a trick if it can, and else plays low. */
function rateSixtySix(move: SixtySixMove, view: SixtySixView): number {
  if (move.stop) return 300;
  if (move.exchange) return 200;
  if (move.marriage) return 100;
  if (move.close) return -100;
  const { card } = move;
  const { lead } = view;
  const trump = suit(card) === view.trump;
  const cost = points(card) + (trump ? 12 : 0);
  if (lead === Card.CARD_UNSPECIFIED) return -cost;
  const wins = suit(card) === suit(lead) ? points(card) > points(lead) : trump;
  return wins ? 2 * (points(lead) + points(card)) - cost : -cost;
}

/** Empties the table if it can, and else takes most, above all of the scoring suit. */
function rateHurricane(move: HurricaneMove, view: HurricaneView): number {
  const worth = (card: number) =>
    (suit(card) === view.rules?.scoringSuit ? 3 : 1) *
    (rank(card) === 7 ? 5 : 1);
  if (move.takes.length === 0) return -worth(move.card);
  const gain = [move.card, ...move.takes].reduce<number>(
    (sum, card) => sum + worth(card),
    0,
  );
  return move.takes.length === view.table.length ? gain + 20 : gain;
}

/** What a card counts in 66, by rank: the ace is 1 and the king 13. */
const POINTS = [0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 10, 2, 3, 4];

const rank = (card: number) => Math.floor((card - 1) / 4) + 1;
const suit = (card: number) => ((card - 1) % 4) + 1;
const points = (card: number) => POINTS[rank(card)];

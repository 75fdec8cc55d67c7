// Hurricane and Scopa as docs/rules.md tells them, checked against `upcard moves --turns`:
//
//     upcard moves --game hurricane --turns | node hurricane.mjs
import { deepStrictEqual } from "node:assert";
import { createInterface } from "node:readline";

const RANKS = "A234567JQK";
const RANK_WORDS = "ACE TWO THREE FOUR FIVE SIX SEVEN JACK QUEEN KING".split(" ");
const PRIORITY = [16, 12, 13, 14, 15, 18, 21, 8, 9, 10];

const value = (card) => RANKS.indexOf(card[0]) + 1;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const sorted = (texts) => [...texts].sort();

function* subsets(cards, total) {
  if (total === 0) yield [];
  for (const [i, card] of cards.entries()) {
    if (value(card) > total) continue;
    for (const rest of subsets(cards.slice(i + 1), total - value(card))) yield [card, ...rest];
  }
}

class Deal {
  constructor(deck, dealer, rules) {
    Object.assign(this, { rules, dealer, seat: 1 - dealer, last: null, over: false });
    [this.hands, this.won, this.hurricanes] = [[[], []], [[], []], [0, 0]];
    this.table = deck.slice(3, 7);
    this.stock = [...deck.slice(0, 3), ...deck.slice(7)];
    this.dealRound();
  }

  dealRound() {
    while (this.hands[this.dealer].length < this.rules.hand_size) {
      for (const seat of [1 - this.dealer, this.dealer]) this.hands[seat].push(...this.stock.splice(0, 3));
    }
  }

  legalMoves() {
    return this.hands[this.seat].flatMap((card) => {
      let sets = [...subsets(this.table, value(card))];
      const equal = sets.filter((takes) => takes.length === 1);
      if (this.rules.must_capture && equal.length) sets = equal;
      if (!this.rules.must_capture || !sets.length) sets.push([]);
      return sets.map((takes) => ({ card, takes }));
    });
  }

  play({ card, takes }) {
    const seat = this.seat;
    this.hands[seat] = this.hands[seat].filter((held) => held !== card);
    const roundOver = !this.hands.flat().length;
    this.over = roundOver && !this.stock.length;
    this.table = takes.length ? this.table.filter((c) => !takes.includes(c)) : [...this.table, card];
    if (takes.length) {
      this.won[seat].push(card, ...takes);
      this.last = seat;
      if (!this.table.length && (!this.over || this.rules.last_play_scores)) this.hurricanes[seat]++;
    }
    this.seat = 1 - seat;
    if (this.over && this.last !== null) this.won[this.last].push(...this.table.splice(0));
    if (roundOver && !this.over) this.dealRound();
  }

  priority(won) {
    const count = (card) => (this.rules.equal_courts && value(card) > 7 ? 10 : PRIORITY[value(card) - 1]);
    const best = [..."CDHS"].map((suit) => Math.max(0, ...won.filter((c) => c[1] === suit).map(count)));
    return this.rules.priority_needs_all_suits && best.includes(0) ? 0 : sum(best);
  }

  points(seat) {
    const suit = this.rules.scoring_suit["SUIT_".length];
    const lines = [
      (won) => won.length,
      (won) => won.filter((card) => card[1] === suit).length,
      (won) => won.includes("7" + suit),
      (won) => this.priority(won),
    ];
    return this.hurricanes[seat] + sum(lines.map((line) => line(this.won[seat]) > line(this.won[1 - seat])));
  }

  view(seat) {
    return {
      cards: [this.hands[seat], this.table, this.won[seat], this.won[1 - seat]].map(sorted),
      counts: [this.stock.length, this.hands[1 - seat].length, this.hurricanes[seat], this.hurricanes[1 - seat]],
      last: this.last,
    };
  }
}

// From the protocol's JSON, which leaves out what is 0 or empty.
function readCard(name) {
  const [, rank, , suit] = name.split("_");
  return RANKS[RANK_WORDS.indexOf(rank)] + suit[0];
}
const readMove = ({ hurricane: { card, takes = [] } }) => ({ card: readCard(card), takes: takes.map(readCard) });
const readView = ({ hurricane: v }) => ({
  cards: [v.hand, v.table, v.won, v.opponent_won].map((cards = []) => sorted(cards.map(readCard))),
  counts: [v.stock_size, v.opponent_hand_size, v.hurricanes, v.opponent_hurricanes].map((n) => n ?? 0),
  last: v.last_capturer ?? null,
});
const spelled = (moves) => sorted(moves.map(({ card, takes }) => [card, ...sorted(takes)].join(" ")));

let checked = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const row = JSON.parse(line);
  const { turn, seat } = row;
  const same = (what, ours, theirs) =>
    deepStrictEqual(ours, theirs, `${row.match}, deal ${row.deal}, move ${row.number}: wrong ${what}`);
  const deal = new Deal(row.deck, row.dealer, turn.hurricane.rules);
  for (const played of turn.history ?? []) deal.play(readMove(played.move));
  same("view", deal.view(seat), readView(turn));
  same("legal moves", spelled(deal.legalMoves()), spelled(turn.legal_moves.map(readMove)));
  deal.play(readMove(row.answer));
  same("view afterwards", deal.view(seat), readView(row.view_after));
  same("next seat", deal.over ? null : deal.seat, row.next_seat);
  if (deal.over) same("points", [deal.points(seat), deal.points(1 - seat)], [row.points, row.opponent_points]);
  checked++;
}
console.log(`${checked} moves agree`);

// How the bot chooses its moves. This is the file to edit.

package main

import (
	"slices"

	"bot/build/pb"
)

// choose picks the legal move that looks best right now. proto/upcard/v1/ explains every field.
func choose(turn *pb.Turn) *pb.Move {
	worth := func(move *pb.Move) int {
		if view := turn.GetSixtySix(); view != nil {
			return sixtySix(view, move.GetSixtySix())
		}
		if view := turn.GetHurricane(); view != nil {
			return hurricane(view, move.GetHurricane())
		}
		// A plug-in game: its view is turn.GetGeneric().GetJson(), and a move is move.GetNotation().
		return 0
	}
	// The seed settles ties, so that a league can be repeated.
	start := turn.Seed % uint32(len(turn.LegalMoves))
	moves := slices.Concat(turn.LegalMoves[start:], turn.LegalMoves[:start])
	return slices.MaxFunc(moves, func(a, b *pb.Move) int { return worth(a) - worth(b) })
}

// sixtySix wins tricks when it can, and otherwise parts with its cheapest card.
func sixtySix(view *pb.SixtySixView, move *pb.SixtySixMove) int {
	switch {
	case move.Stop:
		return 1000
	case move.Exchange:
		return 500
	case move.Marriage:
		return 100
	case move.Close:
		return -1000
	}
	card, lead := move.Card, view.Lead
	cost, wins := points(card), suit(card) == view.Trump
	if wins {
		cost += 10
	}
	if suit(card) == suit(lead) {
		wins = points(card) > points(lead)
	}
	if lead != pb.Card_CARD_UNSPECIFIED && wins {
		return 2*(points(card)+points(lead)) - cost
	}
	return -cost
}

// hurricane captures all that it can, above all the whole table and the scoring suit.
func hurricane(view *pb.HurricaneView, move *pb.HurricaneMove) int {
	value := func(card pb.Card) int {
		switch scoring, seven := suit(card) == view.Rules.ScoringSuit, rank(card) == 7; {
		case scoring && seven:
			return 12
		case scoring || seven:
			return 4
		}
		return 2
	}
	total := value(move.Card)
	if len(move.Takes) == 0 {
		return -total
	}
	for _, card := range move.Takes {
		total += value(card)
	}
	if len(move.Takes) == len(view.Table) {
		total += 10
	}
	return total
}

// rank is 1 for the ace, 11 for the jack, 12 for the queen and 13 for the king.
func rank(card pb.Card) int { return int(card-1)/4 + 1 }

func suit(card pb.Card) pb.Suit { return pb.Suit((card-1)%4 + 1) }

// points is a card's worth in 66, where the card with more points is also the higher.
func points(card pb.Card) int { return [14]int{1: 11, 10: 10, 13: 4, 12: 3, 11: 2}[rank(card)] }

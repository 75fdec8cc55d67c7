//! How the bot chooses its moves. This is the file to edit.

use crate::pb::{Card, HurricaneMove, HurricaneView, Move, SixtySixMove, SixtySixView, Turn};
use crate::pb::{r#move::Kind, turn::View};

/// Picks the legal move that looks best right now. proto/upcard/v1/ explains every field.
pub fn choose(turn: &Turn) -> Move {
    let worth = |candidate: &&Move| match (&turn.view, &candidate.kind) {
        (Some(View::SixtySix(view)), Some(Kind::SixtySix(play))) => sixty_six(view, play),
        (Some(View::Hurricane(view)), Some(Kind::Hurricane(play))) => hurricane(view, play),
        // A plug-in game: `View::Generic(view)` has `view.json`, and a move is `Kind::Notation`.
        _ => 0,
    };
    // The seed settles ties, so that a league can be repeated.
    let moves = &turn.legal_moves;
    let (front, back) = moves.split_at(turn.seed as usize % moves.len());
    let best = back.iter().chain(front).max_by_key(worth);
    best.expect("there is always a legal move").clone()
}

/// Wins tricks when it can, and otherwise parts with its cheapest card.
fn sixty_six(view: &SixtySixView, play: &SixtySixMove) -> i32 {
    let (card, lead) = (play.card(), view.lead());
    let trump = suit(card) == view.trump;
    let cost = points(card) + if trump { 10 } else { 0 };
    let wins = if suit(card) == suit(lead) {
        points(card) > points(lead)
    } else {
        trump
    };
    match play {
        SixtySixMove { stop: true, .. } => 1000,
        SixtySixMove { exchange: true, .. } => 500,
        SixtySixMove { marriage: true, .. } => 100,
        SixtySixMove { close: true, .. } => -1000,
        _ if lead != Card::Unspecified && wins => 2 * (points(card) + points(lead)) - cost,
        _ => -cost,
    }
}

/// Captures all that it can, above all the whole table and the scoring suit.
fn hurricane(view: &HurricaneView, play: &HurricaneMove) -> i32 {
    let scoring_suit = view.rules.as_ref().map_or(0, |rules| rules.scoring_suit);
    let value = |card| match (suit(card) == scoring_suit, rank(card) == 7) {
        (true, true) => 12,
        (true, false) | (false, true) => 4,
        (false, false) => 2,
    };
    if play.takes.is_empty() {
        return -value(play.card());
    }
    let clears = play.takes.len() == view.table.len();
    value(play.card()) + play.takes().map(value).sum::<i32>() + if clears { 10 } else { 0 }
}

/// 1 is the ace, 11 the jack, 12 the queen and 13 the king.
fn rank(card: Card) -> i32 {
    (card as i32 - 1) / 4 + 1
}

/// The number of a `Suit`.
fn suit(card: Card) -> i32 {
    (card as i32 - 1) % 4 + 1
}

/// A card's points in 66, where the card with more points is also the higher.
fn points(card: Card) -> i32 {
    match rank(card) {
        1 => 11,
        10 => 10,
        13 => 4,
        12 => 3,
        11 => 2,
        _ => 0,
    }
}

//! The latest games' results by seat, player count and opponent.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::model::AttemptDetail;
use crate::output::ranking::format_score;
use crate::server::web::layout::list;
use crate::server::web::sides::SideNames;
use crate::server::web::text::count;
use crate::store::RankCount;

/// Only this many of the latest games are counted, so that the page is fast for any experiment.
pub const MAX_GAMES: i64 = 10_000;

/// What one row of the table counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Seat(usize),
    Players(usize),
    Opponent(&'a str),
}

/// The pairwise results of one side. Each compares a seat's rank with that of a seat of another side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Score {
    /// A win gives 1 point, and a draw gives half.
    points: f64,
    pairs: i64,
}

#[derive(Debug, Default, PartialEq)]
struct Scores {
    a: Score,
    b: Score,
}

fn scores_by_group(rank_counts: &[RankCount]) -> BTreeMap<Group<'_>, Scores> {
    let is_opponent = |side: &str| side != "A" && side != "B";
    let mut totals: BTreeMap<Group, Scores> = BTreeMap::new();
    for row in rank_counts {
        let seats = || row.sides.iter().zip(&row.ranks);
        for (seat, (side, rank)) in seats().enumerate() {
            if is_opponent(side) {
                continue;
            }
            for (other_side, other_rank) in seats().filter(|&(other, _)| other != side) {
                let points = match rank.cmp(other_rank) {
                    Ordering::Less => 1.0,
                    Ordering::Equal => 0.5,
                    Ordering::Greater => 0.0,
                };
                let mut groups = vec![Group::Seat(seat), Group::Players(row.sides.len())];
                if is_opponent(other_side) {
                    groups.push(Group::Opponent(other_side));
                }
                for group in groups {
                    let Scores { a, b } = totals.entry(group).or_default();
                    let score = if side == "A" { a } else { b };
                    score.points += points * row.games as f64;
                    score.pairs += row.games;
                }
            }
        }
    }
    totals
}

/// `rank_counts` has no games against held-out opponents. Their scores, and those of each player
/// count in a finished attempt, come from `details`, and are shown with the attempt.
pub fn section(rank_counts: &[RankCount], details: &[AttemptDetail], sides: &SideNames) -> Markup {
    let Some(attempt) = rank_counts.first().map(|first| first.attempt) else {
        return html! {};
    };
    let is_verification = attempt.is_some();
    let [a_heading, b_heading] =
        ["A", "B"].map(|side| format!("#Score of {}", sides.get(side, is_verification)));
    let mut groups = scores_by_group(rank_counts);
    for detail in details.iter().filter(|it| Some(it.attempt) == attempt) {
        if let Some(players) = detail.players {
            groups.remove(&Group::Players(players as usize));
        }
    }
    let rows = groups.into_iter().map(|(group, Scores { a, b })| {
        let name = match group {
            Group::Seat(seat) => format!("In seat {seat}"),
            Group::Players(players) => format!("With {players} players"),
            Group::Opponent(name) => format!("Against {name}"),
        };
        let score =
            |it: Score| html! { @if it.pairs > 0 { (format_score(it.points / it.pairs as f64)) } };
        [
            html! { (name) },
            score(a),
            score(b),
            html! { (count(a.pairs + b.pairs)) },
        ]
    });
    html! {
        h2 { "Results" }
        .card #results {
            p.faint {
                "In the latest " (count(rank_counts.iter().map(|row| row.games).sum())) " games of "
                @if is_verification { "verification" } @else { "tuning, where A and B are both trial vectors" }
                ". Each pair compares the rank of a seat with the rank of a seat of another side."
            }
            (list(["", &a_heading, &b_heading, "#Pairs"], rows))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seat_is_compared_only_with_seats_of_other_sides() {
        let rank_count = |sides: [&str; 3], ranks: [i32; 3], games| RankCount {
            attempt: None,
            sides: sides.map(String::from).to_vec(),
            ranks: ranks.to_vec(),
            games,
        };
        let rank_counts = [
            rank_count(["A", "A", "B"], [1, 2, 2], 2),
            rank_count(["old", "B", "old"], [1, 2, 3], 1),
        ];
        let groups = scores_by_group(&rank_counts);
        let score = |points, pairs| Score { points, pairs };
        let assert_scores = |group, a, b| assert_eq!(groups[&group], Scores { a, b });
        assert_scores(Group::Seat(1), score(1.0, 2), score(1.0, 2));
        assert_scores(Group::Players(3), score(3.0, 4), score(2.0, 6));
        assert_scores(Group::Opponent("old"), score(0.0, 0), score(1.0, 2));
    }
}

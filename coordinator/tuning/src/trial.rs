//! A trial compares two vectors on one seed, over line-ups that favour neither of them.

use serde::{Deserialize, Serialize};

pub use crate::released::trial::*;

/// Who takes a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    A,
    B,
    /// One of the trial's opponents, by its index.
    Opponent(usize),
}

impl Side {
    /// The side's index in the list of A, B and the opponents.
    pub fn index(self) -> usize {
        match self {
            Self::A => 0,
            Self::B => 1,
            Self::Opponent(index) => 2 + index,
        }
    }
}

/// How A and B are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrialFormat {
    /// They play each other.
    HeadToHead,
    /// Each plays the same opponents, one for each other seat.
    AgainstPool,
}

impl TrialFormat {
    /// Head to head if there are no opponents, and otherwise against the pool.
    pub fn for_opponents<T>(opponents: &[T]) -> Self {
        if opponents.is_empty() {
            Self::HeadToHead
        } else {
            Self::AgainstPool
        }
    }

    /// The line-ups for two, three or four players. Exchanging A and B gives the same set, and
    /// each side has each seat equally often.
    pub fn line_ups(self, players: usize) -> Vec<Vec<Side>> {
        match self {
            Self::HeadToHead => {
                // All ways to divide the seats as evenly as possible, as bit masks of A's seats.
                let is_balanced =
                    |seats_of_a: &u32| players.abs_diff(2 * seats_of_a.count_ones() as usize) <= 1;
                let side = |seats_of_a: u32, seat: usize| {
                    if seats_of_a >> seat & 1 == 1 {
                        Side::A
                    } else {
                        Side::B
                    }
                };
                let masks = (0..1 << players).filter(is_balanced);
                masks
                    .map(|mask| (0..players).map(|seat| side(mask, seat)).collect())
                    .collect()
            }
            Self::AgainstPool => {
                let line_up = |side: Side, seat: usize| {
                    let mut seats: Vec<Side> = [side]
                        .into_iter()
                        .chain((0..players - 1).map(Side::Opponent))
                        .collect();
                    seats.rotate_right(seat);
                    seats
                };
                (0..players)
                    .flat_map(|seat| [Side::A, Side::B].map(|side| line_up(side, seat)))
                    .collect()
            }
        }
    }
}

/// One side's pairwise results: each of its seats against each seat of the other players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Results {
    fn add<T: Ord>(&mut self, side: Side, line_up: &[Side], scores: &[T]) {
        let seats = || line_up.iter().zip(scores);
        for (_, own) in seats().filter(|(seated, _)| **seated == side) {
            for (_, other) in seats().filter(|(seated, _)| **seated != side) {
                self.wins += u32::from(own > other);
                self.draws += u32::from(own == other);
                self.losses += u32::from(own < other);
            }
        }
    }

    pub fn count(self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// Wins minus losses, divided by the number of results. It goes from -1 to 1.
    pub fn margin(self) -> f64 {
        (f64::from(self.wins) - f64::from(self.losses)) / f64::from(self.count().max(1))
    }
}

/// The results of a trial. Head to head, B's results mirror A's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub games: u32,
    pub a: Results,
    pub b: Results,
}

impl Outcome {
    /// Builds the outcome from A's wins, draws and losses against B.
    pub fn head_to_head(games: u32, [wins, draws, losses]: [u32; 3]) -> Self {
        let a = Results {
            wins,
            draws,
            losses,
        };
        Self {
            games,
            a,
            b: Results {
                wins: losses,
                draws,
                losses: wins,
            },
        }
    }

    /// Counts one game. `scores` has an entry per seat, and higher is better.
    pub fn add_game<T: Ord>(&mut self, line_up: &[Side], scores: &[T]) {
        self.games += 1;
        self.a.add(Side::A, line_up, scores);
        self.b.add(Side::B, line_up, scores);
    }

    /// How much better A did, from -1 to 1. Exchanging the sides negates it exactly.
    pub fn margin(self) -> f64 {
        (self.a.margin() - self.b.margin()) / 2.0
    }
}

/// All that an optimiser may learn from one trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub outcome: Outcome,
    /// See [`score_margin`]. It is `None` if the scores are not known, or if a bot failed.
    pub score_margin: Option<f64>,
    /// How many times longer the result's turns will be than this trial's turns were.
    pub time_ratio: f64,
}

impl Measurement {
    /// The logarithm of the trial's share of the result's turn time. It is 0 at the full time.
    pub(crate) fn log_time(&self) -> f64 {
        0.0 - libm::log(self.time_ratio)
    }
}

impl From<Outcome> for Measurement {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            score_margin: None,
            time_ratio: 1.0,
        }
    }
}

/// Like [`Outcome::margin`], but a result counts (own − other) / (|own| + |other|) in place of ±1.
/// That is about half the logarithm of the ratio of two scores, and needs no knowledge of their
/// scale. `games` has each game's line-up, and its score for each seat.
pub fn score_margin<'a>(games: impl IntoIterator<Item = (&'a [Side], Vec<f64>)>) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for (line_up, scores) in games {
        let seats = || line_up.iter().zip(&scores);
        for (side, sign) in [(Side::A, 1.0), (Side::B, -1.0)] {
            for (_, own) in seats().filter(|(seated, _)| **seated == side) {
                for (_, other) in seats().filter(|(seated, _)| **seated != side) {
                    // Halves cannot overflow.
                    let [own, other] = [own / 2.0, other / 2.0];
                    sum += sign * (own - other) / (own.abs() + other.abs()).max(f64::MIN_POSITIVE);
                    count += 1.0;
                }
            }
        }
    }
    sum / f64::max(count, 1.0)
}

#[cfg(test)]
mod tests {
    use super::Side::{A, B, Opponent};
    use super::*;

    #[test]
    fn line_ups_are_closed_under_exchange_and_fair_to_each_seat() {
        let exchanged = |line_up: &[Side]| -> Vec<Side> {
            line_up
                .iter()
                .map(|&side| [B, A].get(side.index()).copied().unwrap_or(side))
                .collect()
        };
        for (trial_format, games) in [
            (TrialFormat::HeadToHead, [2, 6, 6]),
            (TrialFormat::AgainstPool, [4, 6, 8]),
        ] {
            for (players, games) in (2..=4).zip(games) {
                let all = trial_format.line_ups(players);
                assert_eq!(all.len(), games);
                assert!(
                    all.iter().all(
                        |line_up| line_up.len() == players && all.contains(&exchanged(line_up))
                    )
                );
                let as_a = |seat: usize| all.iter().filter(|line_up| line_up[seat] == A).count();
                assert!((0..players).all(|seat| as_a(seat) == as_a(0) && as_a(seat) > 0));
            }
        }
    }

    #[test]
    fn head_to_head_only_results_between_the_sides_count() {
        let mut outcome = Outcome::default();
        outcome.add_game(&[A, B, B], &[5, 5, 1]);
        outcome.add_game(&[A, A, B], &[9, 0, 3]);
        assert_eq!(outcome, Outcome::head_to_head(2, [2, 1, 1]));
        assert_eq!(outcome.margin(), 0.25);
    }

    #[test]
    fn the_score_margin_depends_on_ratios_and_is_finite_for_any_scores() {
        let margin = |line_up: &[Side], scores: &[f64]| score_margin([(line_up, scores.to_vec())]);
        assert_eq!(margin(&[A, B], &[3.0, 1.0]), 0.5);
        assert_eq!(margin(&[B, A], &[3000.0, 1000.0]), -0.5);
        assert_eq!(margin(&[A, B], &[-1.0, -3.0]), 0.5);
        assert_eq!(margin(&[A, B], &[0.0, 0.0]), 0.0);
        assert_eq!(margin(&[A, B], &[f64::MAX, f64::MIN]), 1.0);
        assert_eq!(margin(&[Opponent(0), B], &[3.0, 1.0]), 0.5);
    }

    #[test]
    fn against_a_pool_each_side_has_results_of_its_own() {
        let mut outcome = Outcome::default();
        outcome.add_game(&[Opponent(1), A, Opponent(0)], &[1, 2, 0]);
        outcome.add_game(&[Opponent(1), B, Opponent(0)], &[3, 2, 0]);
        assert_eq!(
            [outcome.a.margin(), outcome.b.margin(), outcome.margin()],
            [1.0, 0.0, 0.5]
        );
    }
}

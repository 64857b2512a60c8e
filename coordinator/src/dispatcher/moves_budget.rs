//! Decides which games are stored with their moves, so that an experiment's moves fit its budget.
//!
//! Every game keeps its moves until most of the budget is used. The rest is for the games that are among
//! side A's worst losses when they are played. So the worst losses at the end all have their moves, and
//! no stored row is ever changed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tunefarm_tuning::trial::Side;

use crate::model::{GameResult, Trial};

/// One part in this many of the budget is only for the worst losses.
const RESERVED_PARTS: u64 = 5;
const MAX_WORST_LOSSES: usize = 1000;

/// A greater one is worse. `Database::worst_losses` has the same order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Loss {
    /// A's losses minus its wins, against the seats of the other sides.
    deficit: i32,
    /// How far A's lowest score is behind the best one of another side. The bits of positive floats
    /// are in the order of the numbers.
    gap_bits: u64,
    /// Of two equal losses, the quicker one is worse.
    move_bytes: Reverse<u64>,
}

impl Loss {
    /// `None` unless A lost. No bot has failed in `game`.
    fn of(sides: &[Side], game: &GameResult, move_bytes: u64) -> Option<Self> {
        let scores = |is_a: bool| {
            let seats = sides.iter().zip(&game.seats);
            seats.filter_map(move |(&side, seat)| ((side == Side::A) == is_a).then_some(seat.score))
        };
        let (mut deficit, mut gap) = (0, 0.0_f64);
        for own in scores(true) {
            for other in scores(false) {
                deficit += i32::from(other > own) - i32::from(other < own);
                gap = gap.max(other - own);
            }
        }
        (deficit > 0).then_some(Self {
            deficit,
            gap_bits: gap.to_bits(),
            move_bytes: Reverse(move_bytes),
        })
    }
}

/// The budget of one experiment. The moves that a trial [always keeps](Trial::always_keeps_moves) are outside it.
pub struct MovesBudget {
    max_bytes: u64,
    used_bytes: u64,
    /// The phase that `worst` belongs to. It is `None` for tuning.
    attempt: Option<u32>,
    /// The worst losses since the phase began or the coordinator started. The mildest is on top.
    worst: BinaryHeap<Reverse<Loss>>,
    worst_bytes: u64,
}

impl MovesBudget {
    pub fn new(max_bytes: u64, used_bytes: u64) -> Self {
        Self {
            max_bytes,
            used_bytes,
            attempt: None,
            worst: BinaryHeap::new(),
            worst_bytes: 0,
        }
    }

    /// Removes the moves that are not to be stored.
    pub fn apply(&mut self, trial: &Trial, games: &mut [GameResult]) {
        if trial.phase.attempt() > self.attempt {
            *self = Self::new(self.max_bytes, self.used_bytes);
            self.attempt = trial.phase.attempt();
        }
        for (sides, game) in trial.line_ups().iter().zip(games) {
            let bytes = trial.budgeted_move_bytes(game) as u64;
            if bytes == 0 {
                continue;
            }
            let is_worst = Loss::of(sides, game, bytes).is_some_and(|loss| self.add_loss(loss));
            let unreserved = self.max_bytes - self.max_bytes / RESERVED_PARTS;
            if is_worst || self.used_bytes + bytes <= unreserved {
                self.used_bytes += bytes;
            } else {
                game.moves = None;
            }
        }
    }

    /// Returns whether `loss` is among the worst. Those may be as large as half of the free space,
    /// so there are fewer of them as it shrinks, and room is left for a still worse one.
    fn add_loss(&mut self, loss: Loss) -> bool {
        let room = self.max_bytes.saturating_sub(self.used_bytes) / 2;
        let Reverse(bytes) = loss.move_bytes;
        while self.worst.len() >= MAX_WORST_LOSSES || self.worst_bytes + bytes > room {
            match self.worst.peek() {
                Some(Reverse(mildest)) if *mildest < loss => {
                    self.worst_bytes -= mildest.move_bytes.0;
                    self.worst.pop();
                }
                _ => return false,
            }
        }
        self.worst_bytes += bytes;
        self.worst.push(Reverse(loss));
        true
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use tunefarm_bot_core::game::Seed;
    use tunefarm_tuning::optimizers::Comparison;
    use tunefarm_tuning::space::Vector;

    use super::*;
    use crate::model::{Phase, SeatResult, TrialId};

    const GAME_BYTES: u64 = 100;
    const VERIFY: Phase = Phase::Verify {
        attempt: 1,
        holdout: None,
    };

    /// Plays a game that A loses by `gap` points. Returns whether its moves are kept.
    fn keeps(budget: &mut MovesBudget, phase: Phase, gap: f64, failure: Option<&str>) -> bool {
        let trial = Trial {
            turn_ms: None,
            id: TrialId(0),
            phase,
            seed: Seed(1),
            players: 2,
            opponents: Vec::new(),
            comparison: Comparison {
                a: Vector(Vec::new()),
                b: Vector(Vec::new()),
                ticket: 0,
                seed_group: None,
            },
            keep_moves: false,
        };
        let seat = |&side: &Side| SeatResult {
            score: if side == Side::A { 0.0 } else { gap },
            failure: failure.map(str::to_owned),
            stderr: None,
        };
        let mut games = [GameResult {
            seats: trial.line_ups()[0].iter().map(seat).collect(),
            moves: Some("x".repeat(GAME_BYTES as usize)),
        }];
        budget.apply(&trial, &mut games);
        games[0].moves.is_some()
    }

    #[test]
    fn all_games_are_kept_at_first_and_the_worst_losses_of_each_phase_to_the_end() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut budget = MovesBudget::new(5000 * GAME_BYTES, 0);
        let mut kept = 0;
        for (phase, games, spread) in [(Phase::Tune, 50_000, 100.0), (VERIFY, 2000, 1.0)] {
            let gaps = (0..games).map(|_| rng.random_range(-spread..spread));
            let played = gaps.map(|gap| (gap, keeps(&mut budget, phase, gap, None)));
            let mut played: Vec<(f64, bool)> = played.collect();
            let (early, late) = played.split_at(if phase == VERIFY { 0 } else { 4000 });
            assert!(early.iter().all(|&(_, is_kept)| is_kept));
            assert!(late.iter().all(|&(gap, is_kept)| gap > 0.0 || !is_kept));
            kept += played.iter().filter(|&&(_, is_kept)| is_kept).count();
            played.sort_by(|a, b| b.0.total_cmp(&a.0));
            assert!(played[..20].iter().all(|&(_, is_kept)| is_kept));
        }
        assert!(kept <= 5000, "{kept}");
    }

    #[test]
    fn losses_that_get_ever_worse_stay_within_the_budget_and_a_failure_is_outside_it() {
        let mut budget = MovesBudget::new(100 * GAME_BYTES, 30 * GAME_BYTES);
        let kept = (1..1000).filter(|&gap| keeps(&mut budget, VERIFY, gap.into(), None));
        assert_eq!(kept.count(), 69);
        assert!(keeps(&mut budget, VERIFY, 0.0, Some("crash")));
    }
}

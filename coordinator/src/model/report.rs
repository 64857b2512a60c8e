//! What a worker reports about one trial.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::trial::Trial;

#[derive(Clone, Debug, PartialEq)]
pub struct SeatResult {
    /// Always finite. Higher is better.
    pub score: f64,
    /// Why the bot lost by its own fault, such as a crash or a time-out.
    pub failure: Option<String>,
    pub stderr: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GameResult {
    pub seats: Vec<SeatResult>,
    /// They are packed, if that makes them shorter.
    pub moves: Option<String>,
}

impl GameResult {
    pub fn has_failure(&self) -> bool {
        self.seats.iter().any(|seat| seat.failure.is_some())
    }

    /// For each seat, 1 plus the number of seats that did better. A bot that failed ranks behind
    /// every bot that did not.
    pub fn ranks(&self) -> Vec<usize> {
        let sort_key = |seat: &SeatResult| (seat.failure.is_none(), seat.score);
        let rank = |seat: &SeatResult| {
            let others = self.seats.iter().map(sort_key);
            1 + others.filter(|&other| other > sort_key(seat)).count()
        };
        self.seats.iter().map(rank).collect()
    }
}

#[derive(Clone, Debug)]
pub struct TrialReport {
    /// In the order of the trial's line-ups. It is empty if there is an `error`.
    pub games: Vec<GameResult>,
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// Why the worker could not play the trial.
    pub error: Option<String>,
    /// Whether `error` would occur in every trial of the experiment, as a failed build does. The
    /// protocol calls this `is_unfit`.
    pub is_error_permanent: bool,
}

impl TrialReport {
    pub fn failed_games(&self) -> usize {
        self.games.iter().filter(|game| game.has_failure()).count()
    }

    /// A hash that is equal for equal games. It leaves out the text of a failure, because that
    /// may contain paths that differ between machines.
    pub fn fingerprint(&self, trial: &Trial) -> u64 {
        let mut hasher = DefaultHasher::new();
        for game in &self.games {
            if trial.always_keeps_moves(game) {
                game.moves.hash(&mut hasher);
            }
            for seat in &game.seats {
                seat.score.to_bits().hash(&mut hasher);
                seat.failure.is_some().hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `keep_moves` is as a snapshot has it.
    fn fingerprint(keep_moves: bool, failure: Option<&str>, moves: Option<&str>) -> u64 {
        let trial = json!({
            "id": 30, "phase": "tune", "seed": 1, "players": 2, "opponents": [],
            "comparison": { "a": [], "b": [], "ticket": 0 }, "keep_moves": keep_moves,
        });
        let seat = SeatResult {
            score: 1.0,
            failure: failure.map(str::to_owned),
            stderr: None,
        };
        let report = TrialReport {
            games: vec![GameResult {
                seats: vec![seat; 2],
                moves: moves.map(str::to_owned),
            }],
            wall_seconds: 0.0,
            cpu_seconds: 0.0,
            error: None,
            is_error_permanent: false,
        };
        report.fingerprint(&serde_json::from_value(trial).unwrap())
    }

    #[test]
    fn an_audit_compares_only_the_moves_that_every_coordinator_asks_for() {
        for (keep_moves, failure, are_compared) in [
            (false, None, false),
            (true, None, true),
            (false, Some("crash"), true),
        ] {
            let [with, without] =
                [Some("0 UP\n"), None].map(|it| fingerprint(keep_moves, failure, it));
            assert_eq!(with != without, are_compared);
        }
    }
}

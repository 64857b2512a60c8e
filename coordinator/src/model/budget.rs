//! How much an experiment may spend.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const MAX_GAMES: u64 = 100_000_000;
/// One year.
const MAX_SECONDS: f64 = 365.0 * 24.0 * 3600.0;

/// What one phase may spend. If both limits are set, the phase ends at the first one it reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhaseBudget {
    pub games: Option<u64>,
    /// Time counts only while workers are playing games of the experiment.
    pub seconds: Option<f64>,
    /// Whether the phase also ends when more games are unlikely to pay. It then needs no limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_auto: bool,
}

/// The value of `games` in a file, and of the flags for it. In JSON and in protobuf, `auto` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
pub enum Games {
    Count(u64),
    Auto,
}

impl From<u64> for Games {
    fn from(count: u64) -> Self {
        match count {
            0 => Self::Auto,
            _ => Self::Count(count),
        }
    }
}

impl From<Games> for u64 {
    fn from(games: Games) -> Self {
        match games {
            Games::Count(count) => count,
            Games::Auto => 0,
        }
    }
}

/// Why tuning has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TuningEnd {
    /// More games were unlikely to pay.
    Converged,
    Games,
    Time,
    Stopped,
}

/// The SQL views compare two budgets as JSON, so a new field is left out while it has its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub tune: PhaseBudget,
    pub verify: PhaseBudget,
    /// Whether the user has ended tuning before `tune` was used up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tuning_stopped: bool,
    /// Replaces the turn time of the definition's verification clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify_turn_ms: Option<f64>,
}

impl Budget {
    pub const fn new(tune: PhaseBudget, verify: PhaseBudget) -> Self {
        Self {
            tune,
            verify,
            is_tuning_stopped: false,
            verify_turn_ms: None,
        }
    }
}

impl PhaseBudget {
    pub const fn games(games: u64) -> Self {
        Self {
            games: Some(games),
            seconds: None,
            is_auto: false,
        }
    }

    /// Returns `None` if neither is given.
    pub fn new(games: Option<Games>, seconds: Option<f64>) -> Option<Self> {
        let budget = Self {
            games: games.map(u64::from).filter(|&count| count > 0),
            seconds,
            is_auto: games == Some(Games::Auto),
        };
        (budget != Self::default()).then_some(budget)
    }

    pub fn has_limit(self) -> bool {
        self.games.is_some() || self.seconds.is_some()
    }

    pub fn max_games(self) -> u64 {
        self.games.unwrap_or(MAX_GAMES)
    }

    pub fn is_valid(self) -> bool {
        let is_time = |seconds: f64| seconds > 0.0 && seconds <= MAX_SECONDS;
        self != Self::default() && self.max_games() <= MAX_GAMES && self.seconds.is_none_or(is_time)
    }

    /// Whether a limit that is set in both budgets is lower in this one.
    pub fn is_below(self, other: Self) -> bool {
        self.games
            .zip(other.games)
            .is_some_and(|(own, other)| own < other)
            || self
                .seconds
                .zip(other.seconds)
                .is_some_and(|(own, other)| own < other)
    }
}

impl fmt::Display for PhaseBudget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let time = |seconds| {
            humantime::format_duration(Duration::try_from_secs_f64(seconds).unwrap_or_default())
                .to_string()
        };
        let limits = [
            self.games.map(|games| format!("{games} games")),
            self.seconds.map(time),
        ];
        let limits = Vec::from_iter(limits.into_iter().flatten()).join(" or ");
        match (self.is_auto, self.has_limit()) {
            (false, _) => formatter.write_str(&limits),
            (true, false) => formatter.write_str("auto"),
            (true, true) => write!(formatter, "auto, up to {limits}"),
        }
    }
}

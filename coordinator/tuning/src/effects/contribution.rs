//! What the change of one parameter has brought.

use serde::{Deserialize, Serialize};

use super::effect::Point;

/// A parameter does not matter if other values cannot change the strength by more Elo than this.
const NEGLIGIBLE_ELO: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Importance {
    Matters,
    /// The games show that it does not matter, at its start value or near the recommended one.
    Negligible,
    /// There were not enough games to tell.
    #[default]
    Unknown,
}

impl Importance {
    /// `points` are the other values that the judgement is about.
    pub(crate) fn of(has_effect: bool, points: &[Point]) -> Self {
        let is_small =
            |point: &Point| point.elo_low >= -NEGLIGIBLE_ELO && point.elo_high <= NEGLIGIBLE_ELO;
        if has_effect {
            Self::Matters
        } else if points.iter().all(is_small) {
            Self::Negligible
        } else {
            Self::Unknown
        }
    }
}

/// How a parameter's best value changes when turns get longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeTrend {
    Higher,
    Lower,
}

/// The Elo that a change of one parameter has gained, with a 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contribution {
    pub elo: f64,
    pub low: f64,
    pub high: f64,
    pub importance: Importance,
    /// `None` unless trials at several turn times have shown one.
    pub time_trend: Option<TimeTrend>,
}

impl Contribution {
    /// The gain of leaving the value of `point` for the recommended one.
    pub(crate) fn of_leaving(point: Point, importance: Importance) -> Self {
        Self {
            elo: 0.0 - point.elo,
            low: 0.0 - point.elo_high,
            high: 0.0 - point.elo_low,
            importance,
            time_trend: None,
        }
    }
}

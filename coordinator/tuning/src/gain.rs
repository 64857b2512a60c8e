//! Estimates how much each checkpoint of a run had gained over the start vector, from the effects.
//!
//! The effects come from the games that chose the recommendation, so they overstate its gain: even
//! where nothing matters, the recommendation is where chance has made them highest. So a parameter
//! counts only if it has a detectable effect, and then with less than its estimated gain.

use crate::effects::{Finding, Point};
use crate::space::Scale;

/// A gain is lowered by this share of the way to the low end of its interval. The whole way would
/// leave nearly nothing, because the interval also allows for an effect that is no parabola.
const MARGIN_SHARE: f64 = 0.4;

/// One parameter's effect, and its value at each checkpoint. The first checkpoint is the start.
pub struct ParameterPath<'a> {
    pub finding: Finding,
    pub scale: Scale,
    pub curve: &'a [Point],
    pub values: &'a [f64],
}

impl ParameterPath<'_> {
    /// The effect between two points of the curve. Beyond its ends, it is that of the nearer end.
    fn at(&self, value: f64, part: fn(&Point) -> f64) -> f64 {
        let next = self.curve.partition_point(|point| point.value < value);
        let before = self.curve.get(next.wrapping_sub(1));
        let (Some(left), Some(right)) = (before, self.curve.get(next)) else {
            return before.or(self.curve.first()).map_or(0.0, part);
        };
        let scaled = |value: f64| match self.scale {
            Scale::Log => libm::log(value),
            Scale::Linear => value,
        };
        let share =
            (scaled(value) - scaled(left.value)) / (scaled(right.value) - scaled(left.value));
        part(left) + share * (part(right) - part(left))
    }

    /// The Elo that this parameter had gained at each checkpoint.
    fn gains(&self) -> impl Iterator<Item = f64> {
        let elo = |value: f64| self.at(value, |point| point.elo);
        let start = self.values.first().copied().unwrap_or_default();
        let margin = MARGIN_SHARE * self.at(start, |point| point.elo_high - point.elo);
        let has_effect = !matches!(self.finding, Finding::NoEffect | Finding::Fixed);
        self.values.iter().map(move |&value| {
            let gain = if has_effect {
                elo(value) - elo(start)
            } else {
                0.0
            };
            // A loss counts in full.
            (gain - margin).max(gain.min(0.0))
        })
    }
}

/// The estimated gain at each of `checkpoints` checkpoints, in Elo.
pub fn gains(checkpoints: usize, parameters: &[ParameterPath]) -> Vec<f64> {
    let mut totals = vec![0.0; checkpoints];
    for parameter in parameters {
        for (total, gain) in totals.iter_mut().zip(parameter.gains()) {
            *total += gain;
        }
    }
    totals
}

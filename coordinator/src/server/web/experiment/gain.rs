//! The chart of how the gain grew while tuning.

use maud::{Markup, html};
use tunefarm_tuning::effects::{Finding, Point};
use tunefarm_tuning::gain::{ParameterPath, gains};
use tunefarm_tuning::stats::Elo;

use crate::model::{AttemptSummary, ParameterValues, Summary};
use crate::server::web::chart::{Axis, Chart, Interval};
use crate::server::web::text::count;
use crate::store::Curves;

/// The chart shows at least this much Elo, so that noise looks small.
const MIN_ELO: f64 = 10.0;

/// Whether the estimate needs this parameter's curves.
pub fn has_effect(row: &ParameterValues) -> bool {
    !matches!(row.effect, None | Some(Finding::NoEffect | Finding::Fixed))
}

pub fn section(summary: &Summary, curves: &[Curves]) -> Markup {
    let Some(games) = curves.first().map(|it| &it.games).filter(|it| it.len() > 1) else {
        return html! { section #gain {} };
    };
    let mut estimates = estimate(&summary.parameters, curves, games.len());
    limit_to_verdicts(&mut estimates, games, &summary.attempts);
    let verified = summary.attempts.iter().map(|attempt| {
        let interval = Interval {
            value: attempt.elo,
            low: attempt.elo_low,
            high: attempt.elo_high,
        };
        (attempt.tune_games as f64, interval)
    });
    let verified: Vec<(f64, Interval)> = verified.collect();
    let shown = verified.iter().flat_map(|(_, it)| {
        // A very short attempt has an interval that would flatten the line.
        let reach = it.value.abs().max(5.0 * MIN_ELO);
        [it.low.max(it.value - reach), it.high.min(it.value + reach)]
    });
    let y_axis = Axis::linear(estimates.iter().copied().chain(shown).chain([0.0, MIN_ELO]));
    let x_axis = Axis::linear(games.iter().copied());
    let chart = Chart {
        horizontal_lines: &[0.0],
        intervals: &verified,
        ..Chart::new(
            "Estimated Elo over tuning games",
            x_axis,
            y_axis,
            games,
            &estimates,
        )
    };
    html! {
        section #gain {
            h2 { "Gain while tuning" }
            .card.side-by-side {
                (chart.draw())
                div {
                    p { (describe(&summary.parameters, games, &estimates)) }
                    p.faint {
                        "This is a low estimate from the tuning games, and not a verdict. It counts only the parameters with a \
                         detectable effect, so it misses small gains."
                        @if !verified.is_empty() { " A dot with a bar is a verification, and the line is kept below it." }
                    }
                }
            }
        }
    }
}

fn estimate(rows: &[ParameterValues], curves: &[Curves], checkpoints: usize) -> Vec<f64> {
    let with_points = rows.iter().filter(|row| has_effect(row)).filter_map(|row| {
        let curves = curves.iter().find(|it| it.parameter == row.parameter)?;
        Some((row, curves, curves.effect()))
    });
    let with_points: Vec<(&ParameterValues, &Curves, Vec<Point>)> = with_points.collect();
    let paths = with_points
        .iter()
        .map(|(row, curves, points)| ParameterPath {
            finding: row.effect.unwrap_or(Finding::NoEffect),
            scale: row.scale,
            curve: points,
            values: &curves.path,
        });
    gains(checkpoints, &paths.collect::<Vec<_>>())
}

/// Scales the estimated gains down, if fresh games have measured less for a checkpoint.
fn limit_to_verdicts(estimates: &mut [f64], games: &[f64], attempts: &[AttemptSummary]) {
    let mut factor: f64 = 1.0;
    for (index, estimate) in estimates.iter().enumerate() {
        let mut latest_first = attempts.iter().rev();
        let attempt = latest_first.find(|it| it.tune_games as f64 == games[index]);
        if let Some(attempt) = attempt.filter(|_| *estimate > 0.0) {
            factor = factor.min(attempt.elo.max(0.0) / *estimate);
        }
    }
    for estimate in estimates {
        *estimate = estimate.min(factor * *estimate);
    }
}

/// `games` and `estimates` must not be empty.
fn describe(rows: &[ParameterValues], games: &[f64], estimates: &[f64]) -> String {
    let last = games.len() - 1;
    let played = count(games[last] as i64);
    if !rows.iter().any(has_effect) {
        return format!(
            "After {played} games, no parameter has a detectable effect, so the tuning games show no gain."
        );
    }
    let middle = games
        .partition_point(|&it| it <= games[last] / 2.0)
        .saturating_sub(1);
    format!(
        "The gain is estimated at {} Elo for the values after {} games, and at {} for those after {played}. If the line is still rising at its end, more games are likely to help.",
        Elo(estimates[middle]),
        count(games[middle] as i64),
        Elo(estimates[last])
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_line_is_not_above_a_verified_gain_and_a_loss_stays() {
        let limited = |tune_games: i64, elo: f64| {
            let attempt = json!({
                "attempt": 1, "tune_games": tune_games, "games": 100, "confidence": 0.95,
                "verdict": "inconclusive", "elo": elo, "elo_low": elo - 50.0, "elo_high": elo + 50.0,
            });
            let mut estimates = [0.0, -8.0, 20.0, 40.0];
            let attempts = [serde_json::from_value(attempt).unwrap()];
            limit_to_verdicts(&mut estimates, &[0.0, 10.0, 20.0, 30.0], &attempts);
            estimates
        };
        assert_eq!(limited(30, 90.0), [0.0, -8.0, 20.0, 40.0]);
        assert_eq!(limited(30, 10.0), [0.0, -8.0, 5.0, 10.0]);
        assert_eq!(limited(30, -5.0), [0.0, -8.0, 0.0, 0.0]);
        assert_eq!(limited(20, 10.0), [0.0, -8.0, 10.0, 20.0]);
    }
}

//! Charts of each parameter's value over time, and of its estimated effect.

use maud::{Markup, html};
use tunefarm_tuning::effects::Finding;
use tunefarm_tuning::stats::Elo;

use crate::model::ParameterValues;
use crate::output::values::{describe_effect, format_value};
use crate::server::web::badge::{Tone, badge};
use crate::server::web::chart::{Axis, Band, Chart, Interval};
use crate::store::Curves;

/// An effect's chart shows at least this much Elo above and below zero, so that noise looks small.
const MIN_ELO: f64 = 5.0;
/// It shows at most this much. A value that is worse is not worth a closer look.
const MAX_ELO: f64 = 200.0;
/// More cards than this go in a scrolling box, so that the later sections stay easy to reach.
const MAX_CARDS_WITHOUT_SCROLLING: usize = 16;

pub fn charts(rows: &[ParameterValues], curves: &[Curves]) -> Markup {
    html! {
        @if curves.iter().any(|curves| curves.path.len() > 1) {
        h2 { "Parameters" }
        p.faint { "The dashed line marks the start value in the first chart, and the tuned value in the second. Effects and their bands are rough estimates." }
        .cards.scroll[rows.len() > MAX_CARDS_WITHOUT_SCROLLING] {
            @for row in rows.iter().filter(|row| row.effect != Some(Finding::Fixed)) {
                @if let Some(curves) = curves.iter().find(|curves| curves.parameter == row.parameter) { (card(row, curves)) }
            }
        }
        }
    }
}

fn card(row: &ParameterValues, curves: &Curves) -> Markup {
    let effect_badge = match row.effect {
        Some(Finding::AtMin | Finding::AtMax) => badge(Tone::Warning, describe_effect(row)),
        Some(_) => badge(Tone::Plain, describe_effect(row)),
        None => badge(Tone::Plain, "too few games to tell"),
    };
    html! {
        .card {
            h3 { (row.parameter) " " span.faint { (format_value(row, row.start_value)) " → " (format_value(row, row.tuned_value)) } }
            p { (effect_badge) }
            .charts { @if row.kind.is_number() { (number_charts(row, curves)) } @else { (choice_charts(row, curves)) } }
        }
    }
}

/// The axis follows the curve. The band is cut off where it is much wider, as it is after few games.
fn effect_axis(curves: &Curves) -> Axis {
    let low = curves.elo.iter().copied().fold(0.0, f64::min).max(-MAX_ELO);
    let high = curves.elo.iter().copied().fold(0.0, f64::max).min(MAX_ELO);
    let margin = ((high - low) / 2.0).max(4.0 * MIN_ELO);
    let shown = |elo: &f64| elo.clamp((low - margin).max(-MAX_ELO), (high + margin).min(MAX_ELO));
    let band = curves.elo_low.iter().chain(&curves.elo_high);
    Axis::linear(band.map(shown).chain([-MIN_ELO, MIN_ELO]))
}

fn number_charts(row: &ParameterValues, curves: &Curves) -> Markup {
    let bounds = [row.min_value, row.max_value].into_iter().flatten();
    let values = Axis::new(bounds.chain(curves.path.iter().copied()), row.scale);
    let games = Axis::linear(curves.games.iter().copied());
    let history = Chart {
        horizontal_lines: &[row.start_value],
        ..Chart::new(
            "Value over games",
            games,
            values,
            &curves.games,
            &curves.path,
        )
    };
    let tried = curves.tried.iter().copied().chain([row.tuned_value]);
    let tried = Axis::new(tried, row.scale);
    let effect = Chart {
        band: Some(Band {
            low: &curves.elo_low,
            high: &curves.elo_high,
        }),
        vertical_line: Some(row.tuned_value),
        ..Chart::new(
            "Elo by value",
            tried,
            effect_axis(curves),
            &curves.tried,
            &curves.elo,
        )
    };
    html! { (history.draw()) @if curves.tried.len() > 1 { (effect.draw()) } }
}

/// Choices have no order and nothing between them, so each is shown by its name.
fn choice_charts(row: &ParameterValues, curves: &Curves) -> Markup {
    let mut values: Vec<f64> = curves.path.iter().chain(&curves.tried).copied().collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let names: Vec<String> = values.iter().map(|&it| format_value(row, it)).collect();
    let position = |value: &f64| values.partition_point(|it| it < value) as f64;
    let path: Vec<f64> = curves.path.iter().map(position).collect();
    let games = Axis::linear(curves.games.iter().copied());
    let positions = Axis::linear([-0.5, values.len() as f64 - 0.5]);
    let history = Chart {
        horizontal_lines: &[position(&row.start_value)],
        y_names: &names,
        ..Chart::new("Choice over games", games, positions, &curves.games, &path)
    };
    let axis = effect_axis(curves);
    html! {
        (history.draw())
        @if curves.tried.len() > 1 {
            figure {
                figcaption { "Elo by choice" }
                .choices {
                    @for point in curves.effect() {
                        span { (format_value(row, point.value)) }
                        (Interval { value: point.elo, low: point.elo_low, high: point.elo_high }.draw(axis))
                        span.number { (Elo(point.elo)) }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_of_an_effect_follows_its_curve_and_not_a_wide_band() {
        let axis = |elo: [f64; 2], half_width: f64| {
            effect_axis(&Curves {
                parameter: "x".to_owned(),
                games: Vec::new(),
                path: Vec::new(),
                tried: vec![0.0, 1.0],
                elo: elo.to_vec(),
                elo_low: elo.map(|it| it - half_width).to_vec(),
                elo_high: elo.map(|it| it + half_width).to_vec(),
            })
        };
        assert_eq!(axis([-60.0, 0.0], 1000.0), Axis::linear([-90.0, 30.0]));
        assert_eq!(axis([-1000.0, 0.0], 8.0), Axis::linear([-200.0, 8.0]));
        assert_eq!(axis([-1.0, 0.0], 1.0), Axis::linear([-5.0, 5.0]));
    }
}

//! Charts of the latest attempt, and a table of all finished attempts.

use maud::{Markup, html};
use tunefarm_tuning::stats::Elo;

use crate::model::{AttemptDetail, AttemptSummary, Summary, Verdict};
use crate::output::ranking::format_score;
use crate::output::values::round_to_digits;
use crate::server::web::badge::verdict_badge;
use crate::server::web::chart::{Axis, Band, Chart};
use crate::server::web::layout::list;
use crate::server::web::sides::SideNames;
use crate::server::web::text::{count, interval};
use crate::store::VerificationPoint;

pub fn section(summary: &Summary, history: &[VerificationPoint], sides: &SideNames) -> Markup {
    let attempts = &summary.attempts;
    let mut rows: Vec<[Markup; 6]> = Vec::new();
    for attempt in attempts.iter().rev() {
        rows.push(attempt_row(attempt));
        let details = summary.details.iter();
        let details = details.filter(|detail| detail.attempt == attempt.attempt);
        rows.extend(details.map(|detail| detail_row(detail, sides)));
    }
    let scores_heading = if summary.details.is_empty() {
        ""
    } else {
        "Scores"
    };
    let headings = ["", "Verdict", "#Elo", "#Interval", "#Games", scores_heading];
    html! {
        @if !history.is_empty() || !attempts.is_empty() {
            h2 { "Verification" }
            .card #verification {
                @if let Some(last) = history.last().filter(|last| last.verdict == Verdict::Unverified) {
                    p {
                        "So far " (Elo(last.elo)) " Elo (" (interval(last.elo_low, last.elo_high)) ") in " (count(last.games)) " games"
                        @if let Some(llr) = last.llr { ", LLR " (format!("{llr:.2}")) }
                        ". This is not a verdict. Only the final result counts."
                    }
                }
                .side-by-side {
                    @if history.len() > 1 { (charts(history)) }
                    @if !attempts.is_empty() { (list(headings, rows.into_iter())) }
                }
            }
        }
    }
}

fn attempt_row(attempt: &AttemptSummary) -> [Markup; 6] {
    let name = html! {
        "Attempt " (attempt.attempt) ", "
        @if attempt.test.is_some() { "sequential" } @else { "at " (round_to_digits(100.0 * attempt.confidence, 6)) "%" }
    };
    [
        name,
        verdict_badge(attempt.verdict),
        html! { (Elo(attempt.elo)) },
        html! { (interval(attempt.elo_low, attempt.elo_high)) },
        html! { (count(attempt.games)) },
        html! {},
    ]
}

/// Its scores are those that the terminal prints.
fn detail_row(detail: &AttemptDetail, sides: &SideNames) -> [Markup; 6] {
    let name = html! {
        @if let Some(opponent) = &detail.opponent { "↳ against held-out " (opponent) }
        @else { "↳ with " (detail.players.unwrap_or_default()) " players" }
    };
    let score = |side, score| format!("{} {}", sides.get(side, true), format_score(score));
    [
        name,
        verdict_badge(detail.verdict),
        html! { (Elo(detail.elo)) },
        html! { (interval(detail.elo_low, detail.elo_high)) },
        html! { (count(detail.games)) },
        html! { (score("A", detail.tuned_score)) ", " (score("B", detail.start_score)) },
    ]
}

/// `history` must not be empty.
fn charts(history: &[VerificationPoint]) -> Markup {
    let games: Vec<f64> = history.iter().map(|point| point.games as f64).collect();
    let elo: Vec<f64> = history.iter().map(|point| point.elo).collect();
    let low: Vec<f64> = history.iter().map(|point| point.elo_low).collect();
    let high: Vec<f64> = history.iter().map(|point| point.elo_high).collect();
    let llr: Vec<f64> = history.iter().filter_map(|point| point.llr).collect();
    let llr_limits = [history[0].llr_low, history[0].llr_high].map(Option::unwrap_or_default);
    // The first intervals are so wide that they would flatten the rest, so the axis ignores them.
    let ignored = history.len() / 8;
    let elo_range = low[ignored..].iter().chain(&high[ignored..]).copied();
    let x_axis = Axis::linear(games.iter().copied().chain([0.0]));
    let y_axis = Axis::linear(elo_range.chain([0.0]));
    let elo_chart = Chart {
        band: Some(Band {
            low: &low,
            high: &high,
        }),
        horizontal_lines: &[0.0],
        ..Chart::new("Elo over games", x_axis, y_axis, &games, &elo)
    };
    let llr_chart = Chart {
        caption: "LLR over games, between the limits of the test",
        y_axis: Axis::linear(llr.iter().copied().chain(llr_limits)),
        ys: &llr,
        band: None,
        horizontal_lines: &llr_limits,
        ..elo_chart
    };
    html! { (elo_chart.draw()) @if !llr.is_empty() { (llr_chart.draw()) } }
}

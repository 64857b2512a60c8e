//! The card that shows the verdict and the progress.

use maud::{Markup, html};
use tunefarm_tuning::stats::Elo;

use crate::model::{
    AttemptSummary, ExperimentProgress, ExperimentState, ExperimentStatus, Summary, Verdict,
};
use crate::output::endings::{describe_conclusion, describe_tuning};
use crate::output::result::{advice, describe_clock, test_line};
use crate::output::values::round_to_digits;
use crate::server::web::badge::verdict_badge;
use crate::server::web::sides::SideNames;
use crate::server::web::stderr::warning_box;
use crate::server::web::text::{count, interval, is_blocked, progress_bar, time_left};

pub fn section(
    summary: &Summary,
    progress: Option<&ExperimentProgress>,
    sides: &SideNames,
) -> Markup {
    let status = &summary.status;
    html! {
        section.card #verdict {
            @if let Some(last) = summary.attempts.last().filter(|_| status.elo.is_some()) {
                p.headline { (verdict_badge(last.verdict)) " " (Elo(last.elo)) " Elo" }
                p {
                    @if let Some([a, b]) = &sides.0 { "The gain of " (a) " over " (b) " is " }
                    (interval(last.elo_low, last.elo_high))
                    @if last.test.is_some() { " (approximate)" } @else { " at " (round_to_digits(100.0 * last.confidence, 6)) "% confidence" }
                    ", in " (count(last.games)) " games of " (describe_clock(status)) "."
                }
                @for sentence in sentences(summary, last) { p { (sentence) } }
            } @else {
                @let has_ended = matches!(status.state, ExperimentState::Failed | ExperimentState::Cancelled | ExperimentState::Finished);
                p.headline { (verdict_badge(Verdict::Unverified)) " No verdict" @if !has_ended { " yet" } }
                @if !has_ended { p { "The verdict will come from fresh games of " (describe_clock(status)) "." } }
            }
            @if let Some(progress) = progress.filter(|_| status.state.is_running()) { (progress_line(progress, status)) }
            @for note in status.note.iter().chain(&status.warnings) { (warning_box(note)) }
        }
    }
}

/// What is said under a verdict.
fn sentences(summary: &Summary, last: &AttemptSummary) -> impl Iterator<Item = String> {
    let sentences = [
        last.test.as_ref().map(test_line),
        advice(last, &summary.status),
        describe_tuning(summary),
        describe_conclusion(last),
    ];
    sentences.into_iter().flatten()
}

/// The words before a goal that the phase need not end at.
fn goal_qualifier(status: &ExperimentStatus) -> &'static str {
    match status.state {
        _ if status.rival.is_some() => "at most ",
        ExperimentState::Tuning if status.tune_auto => "about ",
        ExperimentState::Verifying if status.verify_auto => "at least ",
        _ => "",
    }
}

fn progress_line(progress: &ExperimentProgress, status: &ExperimentStatus) -> Markup {
    html! {
        p.live {
            // There is no goal before the coordinator has loaded the experiment, or while audits end.
            @if progress.phase_goal > 0 && !is_blocked(progress) {
                (progress_bar(progress)) " " (status.state) ": " (count(progress.phase_games)) " of "
                (goal_qualifier(status))
                (count(progress.phase_goal)) " games"
                @if let Some(speed) = progress.games_per_second { ", " (round_to_digits(speed, 2)) " a second" }
                "; "
            }
            (time_left(progress, status))
        }
    }
}

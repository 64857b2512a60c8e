//! Coloured labels for states and verdicts.

use maud::{Markup, Render, html};

use super::text::is_blocked;
use crate::model::{ExperimentProgress, ExperimentState, ExperimentStatus, RankingState, Verdict};

/// The meaning of a badge's colour.
#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    /// This and `Present` are true only for the moment, so a page that does not update puts them in the past.
    Busy,
    Present,
    Warning,
    Plain,
}

pub fn badge(tone: Tone, label: impl Render) -> Markup {
    let class = match tone {
        Tone::Good => "good",
        Tone::Bad => "bad",
        Tone::Busy => "busy now",
        Tone::Present => "good now",
        Tone::Warning => "warn",
        Tone::Plain => "plain",
    };
    html! { span.badge.(class) { (label) } }
}

pub fn state_badge(state: ExperimentState) -> Markup {
    let tone = match state {
        ExperimentState::Tuning | ExperimentState::Verifying => Tone::Busy,
        ExperimentState::Paused => Tone::Warning,
        ExperimentState::Failed => Tone::Bad,
        ExperimentState::Finished | ExperimentState::Cancelled | ExperimentState::Stopped => {
            Tone::Plain
        }
    };
    badge(tone, state.to_string())
}

pub fn experiment_badge(
    status: &ExperimentStatus,
    progress: Option<&ExperimentProgress>,
) -> Markup {
    if status.state.is_running() && progress.is_some_and(is_blocked) {
        badge(Tone::Bad, "cannot run")
    } else {
        state_badge(status.state)
    }
}

pub fn ranking_badge(state: RankingState) -> Markup {
    let tone = match state {
        RankingState::Running => Tone::Busy,
        RankingState::Failed => Tone::Bad,
        RankingState::Finished | RankingState::Stopped => Tone::Plain,
    };
    badge(tone, state.to_string())
}

pub fn verdict_badge(verdict: Verdict) -> Markup {
    let tone = match verdict {
        Verdict::Better => Tone::Good,
        Verdict::Worse => Tone::Bad,
        Verdict::Inconclusive => Tone::Warning,
        Verdict::Unverified => Tone::Plain,
    };
    badge(tone, verdict.to_string())
}

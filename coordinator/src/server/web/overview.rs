//! The list of rankings and experiments.

use anyhow::Result;
use maud::{Markup, html};
use tunefarm_tuning::stats::Elo;

use super::badge::{experiment_badge, ranking_badge, verdict_badge};
use super::layout::{Page, page_url};
use super::ranking;
use super::stderr::warning_box;
use super::text::{count, interval, is_blocked, progress_bar, time_left};
use crate::model::{ExperimentProgress, ExperimentStatus, RankingStatus};
use crate::output::result::describe_clock;
use crate::store::Database;

pub async fn page(database: &Database) -> Result<Page> {
    let rankings = database.ranking_statuses().await?;
    let mut cards: Vec<Markup> = Vec::new();
    for status in database.statuses().await?.iter().rev() {
        let progress = if status.state.is_running() {
            database.progress(&status.experiment).await?
        } else {
            None
        };
        cards.push(experiment_card(status, progress.as_ref()));
    }
    let main = html! {
        section #rankings {
            @if !rankings.is_empty() { h1 { "Rankings" } }
            @for status in rankings.iter().rev() { (ranking_card(status)) }
        }
        section #experiments {
            h1 { "Experiments" }
            @if cards.is_empty() {
                .card { p { "No experiments yet. Try this one:" } pre { "coordinator submit olymbits-weights" } }
            }
            @for card in cards { (card) }
        }
    };
    Ok(Page {
        title: "Experiments".to_owned(),
        main,
        is_live: true,
    })
}

fn experiment_card(status: &ExperimentStatus, progress: Option<&ExperimentProgress>) -> Markup {
    html! {
        .card.row {
            div {
                h2 { a href=(page_url("experiment", &status.experiment, &[])) { (status.experiment) } }
                p.faint { (status.bot) @if let Some(rival) = &status.rival { " against " (rival) } " · " (describe_clock(status)) }
            }
            div {
                p { (experiment_badge(status, progress)) " " (count(status.tune_games + status.verify_games)) " games" }
                @if let Some(progress) = progress.filter(|it| !is_blocked(it)) {
                    p.faint.live { (progress_bar(progress)) " " (time_left(progress, status)) }
                }
            }
            div {
                p { (verdict_badge(status.verdict)) @if let Some(elo) = status.elo { " " strong { (Elo(elo)) " Elo" } } }
                @if let Some((low, high)) = status.elo_low.zip(status.elo_high) { p.faint { (interval(low, high)) } }
            }
            @for note in status.note.iter().chain(&status.warnings) { (warning_box(note)) }
        }
    }
}

fn ranking_card(status: &RankingStatus) -> Markup {
    html! {
        .card.row {
            div {
                h2 { a href=(page_url("ranking", &status.ranking, &[])) { (status.ranking) } }
                p.faint { (status.game) " · " (status.describe_clock()) }
            }
            div { p { (ranking_badge(status.state)) " " (ranking::progress(status)) } }
            div { p { (status.describe_leader()) } }
            @for note in status.note.iter().chain(&status.warnings) { (warning_box(note)) }
        }
    }
}

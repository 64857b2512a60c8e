//! The list of all workers, and the list of those that played one experiment.

use anyhow::Result;
use maud::{Markup, html};

use super::auth::Access;
use super::badge::{Tone, badge};
use super::controls;
use super::layout::{Page, list};
use super::stderr::warning_box;
use super::text::count;
use crate::model::WorkerStatus;
use crate::output::format_duration;
use crate::output::values::round_to_digits;
use crate::store::{Database, ExperimentWorker};

const MAX_WORKERS: i64 = 1000;
pub const MAX_WORKERS_OF_EXPERIMENT: i64 = 20;

pub async fn page(database: &Database, access: Access) -> Result<Page> {
    let workers = database.workers(MAX_WORKERS).await?;
    let headings = [
        "Worker",
        "State",
        "Sandbox",
        "#Threads",
        "#Games a second",
        "#Games",
        "#Failed games",
        "#Audits passed",
        "",
    ];
    let main = html! {
        h1 { "Workers" }
        section.card {
            @if workers.is_empty() {
                p { "No worker has joined yet. This command prints the line that adds one:" }
                pre { "coordinator invite" }
            } @else {
                (list(headings, workers.iter().map(|worker| row(worker, access))))
            }
            @if workers.len() as i64 == MAX_WORKERS { p.faint { "The SQL view worker_list has the other workers." } }
        }
        (warnings(&workers))
    };
    Ok(Page {
        title: "Workers".to_owned(),
        main,
        is_live: true,
    })
}

fn row(worker: &WorkerStatus, access: Access) -> [Markup; 9] {
    let audits = worker.audits_passed + worker.audits_failed;
    let state = html! {
        @if worker.quarantine.is_some() { (badge(Tone::Bad, "quarantined")) }
        @else if worker.is_present() { (badge(Tone::Present, "present")) }
        @else { (badge(Tone::Plain, format!("gone for {}", format_duration(worker.seconds_ago)))) }
        @if !worker.warnings.is_empty() { " " a href="#warnings" { (badge(Tone::Warning, "warning")) } }
    };
    [
        html! { (worker.worker) },
        state,
        sandbox(worker.sandbox.as_deref()),
        html! { (worker.threads) },
        html! { @if let Some(speed) = worker.games_per_second { (round_to_digits(speed, 3)) } },
        html! { (count(worker.games)) },
        html! { (count(worker.failed_games)) },
        html! { @if audits > 0 { span.bad[worker.audits_failed > 0] { (count(worker.audits_passed)) " of " (count(audits)) } } },
        html! { @if access == Access::Control { (controls::for_worker(&worker.worker, worker.quarantine.is_some())) } },
    ]
}

fn warnings(workers: &[WorkerStatus]) -> Markup {
    let mut notes: Vec<String> = Vec::new();
    for worker in workers {
        let quarantine = worker.quarantine.as_ref();
        let quarantine = quarantine.map(|reason| format!("it is in quarantine: {reason}"));
        for text in quarantine.iter().chain(&worker.warnings) {
            let note = format!("{}: {text}", worker.worker);
            // Workers that share a name share their warnings too.
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    html! {
        section #warnings {
            @if !notes.is_empty() { h2 { "Warnings" } .card { @for note in &notes { (warning_box(note)) } } }
        }
    }
}

/// `description` starts with `full`, `partial` or `none`, and the last two go on with a reason.
fn sandbox(description: Option<&str>) -> Markup {
    match description.map(|text| text.split_once(": ").unwrap_or((text, ""))) {
        None => html! { span.faint { "runs no programs" } },
        Some(("full", _)) => badge(Tone::Good, "full"),
        Some((extent, reason)) => {
            html! { (badge(Tone::Warning, extent)) " " span.faint { (reason) } }
        }
    }
}

/// The sandbox is shown only for an experiment that has programs.
pub fn of_experiment(workers: &[ExperimentWorker], has_programs: bool, access: Access) -> Markup {
    let rows = workers.iter().map(|worker| {
        let trust = html! {
            @if worker.is_quarantined { (badge(Tone::Bad, "quarantined")) }
            @if !worker.disagrees_with.is_empty() { (badge(Tone::Bad, format!("disagrees with {}", worker.disagrees_with.join(", ")))) }
        };
        [
            html! { (worker.worker) " " (trust) },
            html! { @if has_programs { (sandbox(worker.sandbox.as_deref())) } },
            html! { (count(worker.games)) },
            html! { (count(worker.failed_games)) },
            html! { @if access == Access::Control { (controls::for_worker(&worker.worker, worker.is_quarantined)) } },
        ]
    });
    let sandbox_heading = if has_programs { "Sandbox" } else { "" };
    html! {
        section #workers {
            @if !workers.is_empty() {
                h2 { "Workers" }
                .card {
                    (list(["Worker", sandbox_heading, "#Games", "#Failed games", ""], rows))
                    @if workers.len() as i64 == MAX_WORKERS_OF_EXPERIMENT { p.faint { "Workers that played fewer games are not listed." } }
                }
            }
        }
    }
}

//! The page that shows the replay of one game.

use maud::{Markup, html};
use serde_json::json;

use super::games::{failures, replay_url};
use super::layout::{Page, Target, page_url, table};
use super::viewer::ViewerKey;
use crate::model::name_of;
use crate::replay::{Replay, Rerun, Viewer, replay_json};

const SPEEDS: [u32; 4] = [1, 2, 5, 10];

/// `key` is where the coordinator serves the replay's viewer, if it does.
pub fn page(replay: &Replay, target: Target, key: Option<&ViewerKey>) -> Page {
    let Replay {
        experiment,
        game,
        names,
        frames,
        viewer,
        output,
        ..
    } = replay;
    let served_viewer = viewer.as_ref().filter(|it| it.files.is_ok()).zip(key);
    let main = html! {
        h1 { "Game " (game.game_id) " of " @if target == Target::Server { a href=(page_url("games", experiment, &[])) { (experiment) } } @else { (experiment) } }
        p.faint { "Seed " (game.seed) " · " @if game.attempt.is_some() { "verification" } @else { "tuning" } " · played by " (game.worker) }
        @if let Some(output) = output { p #remark { (output.remark) } }
        section.card.codingame[viewer.is_some()].with-stderr[output.is_some()] #replay data-frames=(replay_json(replay)) {
            .stage {
                div {
                    @if let Some((viewer, key)) = served_viewer {
                        (viewer_frame(viewer, key))
                    } @else {
                        @if let Some(viewer) = viewer { (missing_viewer(viewer, replay)) }
                        svg #board role="img" aria-label="The position" {}
                        ul #legend aria-label="Legend" {}
                    }
                }
                @if let Some(output) = output {
                    aside #bot-output {
                        h3 { "stderr of seat " (output.seat) ": " (names[output.seat]) }
                        p.faint #turn-note {}
                        pre #stderr {}
                    }
                }
            }
            .controls {
                button #back type="button" aria-label="Step back" { "‹" }
                button #play type="button" { "Play" }
                button #forward type="button" aria-label="Step forward" { "›" }
                input #scrub type="range" min="0" max=(frames.len() - 1) value="0" autocomplete="off" aria-label="Turn";
                output #turn {}
                @if served_viewer.is_some() {
                    select #speed aria-label="Speed" { @for speed in SPEEDS { option value=(speed) { (speed) "×" } } }
                }
            }
            (table(&["Seat", "#Final score", "Last move", ""], html! {
                @for (seat, name) in names.iter().enumerate() {
                    tr { td { span.seat.{"seat" (seat)} { (seat) ": " (name) } } td.number.score {} td.action {} td.caption {} }
                }
            }))
            pre #summary {}
            @if target == Target::Server { (rerun_links(replay)) }
            p.faint { "Space plays and pauses. ← and → move one turn, or ten with Shift. Home and End go to the first and the last turn." }
        }
        @if game.failures.is_some() { section.card { h2 { "Failures" } (failures(game, true)) } }
    };
    Page {
        title: format!("Game {} of {experiment}", game.game_id),
        main,
        is_live: false,
    }
}

pub fn rerun_url(experiment: &str, game_id: i64, how: Rerun, seat: usize) -> String {
    let game = replay_url(experiment, game_id);
    format!("{game}&run={}&seat={seat}", name_of(how))
}

fn rerun_links(replay: &Replay) -> Markup {
    let choices = [
        (
            Rerun::Input,
            "Run a bot again on this game's input, and show its stderr:",
        ),
        (
            Rerun::Seed,
            "Play this seed again, and show a bot's stderr:",
        ),
    ];
    html! {
        @if !replay.program_seats.is_empty() {
            @for (how, label) in choices {
                p #{"rerun-" (name_of(how))} {
                    (label)
                    @for (index, &seat) in replay.program_seats.iter().enumerate() {
                        @if index > 0 { " ·" }
                        " " a href=(rerun_url(&replay.experiment, replay.game.game_id, how, seat)) { "seat " (seat) }
                    }
                }
            }
        }
    }
}

fn viewer_frame(viewer: &Viewer, key: &ViewerKey) -> Markup {
    let views = viewer.views.iter();
    let durations: Vec<u128> = views.map(|view| view.duration.as_millis()).collect();
    html! {
        iframe #viewer title="The referee's viewer" sandbox="allow-scripts" data-src=(key.player_url()) data-durations=(json!(durations)) {}
        p #viewer-status role="status" { "The referee's viewer is loading." }
        pre.warning #viewer-errors hidden {}
    }
}

/// Says why the page has only text.
fn missing_viewer(viewer: &Viewer, replay: &Replay) -> Markup {
    html! {
        @if let Err(error) = &viewer.files {
            p #viewer-status { "The referee's viewer cannot be shown, so the turns are shown as text:" }
            pre.warning #viewer-errors { (format!("{error:#}")) }
        } @else {
            p #viewer-status {
                "This file has the turns as text. A running coordinator shows the game in the referee's viewer, at "
                code { "/" (replay_url(&replay.experiment, replay.game.game_id)) } "."
            }
        }
    }
}

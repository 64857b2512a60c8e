//! The list of an experiment's games.

use std::cmp::Ordering;

use anyhow::Result;
use maud::{Markup, html};

use super::badge::{Tone, badge};
use super::layout::{Page, list, page_url};
use super::response::unknown_experiment;
use super::sides::SideNames;
use super::stderr::stderr_box;
use crate::config::Request;
use crate::model::Referee;
use crate::store::{Database, Game, GameCursor, GameList, SeatFailure, Selection};

const GAMES_PER_PAGE: usize = 50;

pub async fn page(
    database: &Database,
    name: &str,
    selection: Selection,
    cursor: Option<GameCursor>,
) -> Result<Page> {
    let Request {
        name, definition, ..
    } = database
        .stored_experiment(name)
        .await?
        .ok_or_else(|| unknown_experiment(name))?
        .request;
    let has_replays = !matches!(definition.referee, Referee::Outside(..));
    let is_repeatable = |is_verifying: bool| definition.repeatable_clock(is_verifying).is_some();
    // If a game cannot be played again from its seed, only its stored moves can give a replay.
    let only_with_moves = has_replays
        && match selection {
            Selection::All => !is_repeatable(false) && !is_repeatable(true),
            Selection::Lost => !is_repeatable(true),
            Selection::Failed => false,
        };
    let GameList { games, next_page } = database
        .games(&name, selection, only_with_moves, cursor, GAMES_PER_PAGE)
        .await?;
    let sides = SideNames::of(&definition);
    let (lost_label, result_heading) = match &sides.0 {
        Some([a, _]) => (format!("Lost by {a}"), format!("Result of {a}")),
        None => ("Lost by the tuned side".to_owned(), "Result".to_owned()),
    };
    let headings = [
        "Game",
        &result_heading,
        "Scores by seat",
        "Phase",
        "#Seed",
        "Worker",
    ];
    let tabs = [
        (Selection::All, "All"),
        (Selection::Lost, &lost_label),
        (Selection::Failed, "With a failure"),
    ];
    let link = |game: &Game| {
        let can_replay = has_replays && (game.has_moves || is_repeatable(game.attempt.is_some()));
        can_replay.then(|| replay_url(&name, game.game_id))
    };
    let main = html! {
        h1 { "Games of " a href=(page_url("experiment", &name, &[])) { (name) } }
        nav.tabs {
            @for (tab, label) in tabs {
                a href=(games_url(&name, tab, None)) aria-current=[(tab == selection).then_some("page")] { (label) }
            }
        }
        section.card {
            @if games.is_empty() {
                p { "No such games" @if next_page.is_some() { " among these trials" } @else if selection == Selection::Lost { " in a verification" } "." }
            } @else {
                (list(headings, games.iter().map(|game| cells(game, &sides, link(game)))))
            }
            @if only_with_moves { p.faint { "Only the games whose moves were kept are listed." } }
            @if !has_replays { p.faint { "Games under an outside referee cannot be replayed." } }
            @if next_page.is_some() {
                p { a href=(games_url(&name, selection, next_page)) { "Older games" } }
            }
        }
        @if games.iter().any(|game| game.failures.is_some()) {
            section #failures { h2 { "Failures" } .card { (failures_of(&games, &sides)) } }
        }
    };
    Ok(Page {
        title: format!("Games of {name}"),
        main,
        is_live: false,
    })
}

pub fn games_url(experiment: &str, selection: Selection, cursor: Option<GameCursor>) -> String {
    let show = match selection {
        Selection::All => "all",
        Selection::Lost => "lost",
        Selection::Failed => "failed",
    };
    let mut query = vec![("show", show.to_owned())];
    if let Some(cursor) = cursor {
        query.push(("trial", cursor.trial.to_string()));
        query.push(("line_up", cursor.line_up.to_string()));
    }
    page_url("games", experiment, &query)
}

pub fn replay_url(experiment: &str, game_id: i64) -> String {
    page_url("replay", experiment, &[("game", game_id.to_string())])
}

/// The result of a game for side A.
fn result_badge(a_lead: i32) -> Markup {
    match a_lead.cmp(&0) {
        Ordering::Greater => badge(Tone::Good, "won"),
        Ordering::Equal => badge(Tone::Plain, "level"),
        Ordering::Less => badge(Tone::Bad, "lost"),
    }
}

fn cells(game: &Game, sides: &SideNames, replay_url: Option<String>) -> [Markup; 6] {
    let result = html! {
        @if let Some(lead) = game.a_lead { (result_badge(lead)) }
        @if game.failures.is_some() { " " a href={"#failures-" (game.game_id)} { (badge(Tone::Bad, "failed")) } }
    };
    let scores = html! {
        @for (seat, (side, score)) in game.sides.iter().zip(&game.scores).enumerate() {
            span.seat.{"seat" (seat)} { (sides.get(side, game.attempt.is_some())) " " strong { (score) } } " "
        }
    };
    [
        html! { @if let Some(url) = replay_url { a href=(url) { "▶ " (game.game_id) } } @else { (game.game_id) } },
        result,
        scores,
        html! { @if game.attempt.is_some() { "verify" } @else { "tune" } },
        html! { (game.seed) },
        html! { (game.worker) },
    ]
}

/// Shows each bot failure of these games. Only the stderr of the first game is expanded.
pub fn failures_of(games: &[Game], sides: &SideNames) -> Markup {
    let failed = games.iter().filter(|game| game.failures.is_some());
    html! {
        @for (index, game) in failed.enumerate() {
            div #{"failures-" (game.game_id)} { (seat_failures(game, Some(sides), index == 0)) }
        }
    }
}

/// Shows each bot failure of a game, with the bot's stderr. `is_open` expands the stderr.
pub fn failures(game: &Game, is_open: bool) -> Markup {
    seat_failures(game, None, is_open)
}

fn seat_failures(game: &Game, sides: Option<&SideNames>, is_open: bool) -> Markup {
    html! {
        @for (seat, side) in game.sides.iter().enumerate() {
            @if let Some(SeatFailure { reason, stderr }) = game.failure(seat) {
                details open[is_open] {
                    summary {
                        "Game " (game.game_id) ", seat " (seat)
                        @if let Some(sides) = sides { " (" (sides.get(side, game.attempt.is_some())) ")" }
                        ": " (reason)
                    }
                    (stderr_box(stderr))
                }
            }
        }
    }
}

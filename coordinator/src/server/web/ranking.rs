//! The page of one ranking: the ratings, the results of each pair, and the matches.

use anyhow::Result;
use maud::{Markup, html};
use tunefarm_tuning::stats::Elo;

use super::auth::Access;
use super::badge::{ranking_badge, state_badge};
use super::chart::{Axis, Interval};
use super::controls;
use super::layout::{Page, list, page_url};
use super::response::unknown_ranking;
use super::stderr::warning_box;
use super::text::{count, interval};
use crate::model::{BotRating, MatchStatus, PairResult, RankingState, RankingStatus};
use crate::output::ranking::{format_chance, format_score};
use crate::output::shell_quote;
use crate::store::Database;

/// A bot that is further behind the leader gets no bar, so that it does not hide the gaps at the top.
const MAX_ELO_SHOWN: f64 = 200.0;

pub async fn page(database: &Database, name: &str, access: Access) -> Result<Page> {
    let summary = database.ranking_summary(name).await?;
    let summary = summary.ok_or_else(|| unknown_ranking(name))?;
    let status = &summary.status;
    let name = &status.ranking;
    let matches = database.ranking_matches(name).await?;
    let main = html! {
        section {
            h1 { (name) " " (ranking_badge(status.state)) }
            p.faint { "A ranking of " (summary.bots.len()) " bots · " (status.game) " · " (status.describe_clock()) }
        }
        (leader(status))
        @if access == Access::Control { (controls::for_ranking(name, status.games)) }
        section #ratings {
            h2 { "Ratings" }
            .card {
                (ratings(&summary.bots))
                p.faint { "Zero is a mean of the bots. Most games go to the pairs that settle the top places, so a bot that is far behind has a wide interval." }
            }
        }
        section #pairs {
            @if !summary.pairs.is_empty() { h2 { "Pairs" } .card { (pairs(&summary.pairs)) } }
        }
        section #matches {
            h2 { "Matches" }
            details.card { summary { "The " (matches.len()) " matches, with their games and replays" } (match_list(&matches)) }
        }
    };
    Ok(Page {
        title: name.clone(),
        main,
        is_live: true,
    })
}

pub fn progress(status: &RankingStatus) -> Markup {
    html! {
        @if status.state == RankingState::Running { progress.live value=(status.games) max=(status.budget.max(1)) {} " " }
        (count(status.games))
        @if status.state != RankingState::Finished { " of " (count(status.budget.max(status.games))) }
        " games"
    }
}

fn leader(status: &RankingStatus) -> Markup {
    html! {
        section.card #verdict {
            @if let Some((name, chance)) = status.leader.as_ref().zip(status.chance_best) {
                p.headline { (name) " leads" }
                p { "Its chance of being the best is " strong { (format_chance(chance)) } "." }
            } @else {
                p.headline { "No ratings yet" }
            }
            p { (progress(status)) }
            @if matches!(status.state, RankingState::Stopped | RankingState::Failed) {
                p { "To go on, run " code { "coordinator rank --name " (shell_quote(&status.ranking)) } }
            }
            @for note in status.note.iter().chain(&status.warnings) { (warning_box(note)) }
        }
    }
}

fn ratings(bots: &[BotRating]) -> Markup {
    let interval_of = |bot: &BotRating| {
        Some(Interval {
            value: bot.elo?,
            low: bot.elo_low?,
            high: bot.elo_high?,
        })
    };
    let best = bots.first().and_then(|leader| leader.elo).unwrap_or(0.0);
    let is_shown = |it: &Interval| it.value >= best - MAX_ELO_SHOWN;
    let shown = bots.iter().filter_map(interval_of).filter(is_shown);
    let axis = Axis::linear(shown.flat_map(|it| [it.low, it.high]));
    let headings = [
        "Bot",
        "#Elo",
        "",
        "95% interval",
        "#Chance of best",
        "#Games",
        "#Failed in",
    ];
    let rows = bots.iter().map(|bot| {
        let rating = interval_of(bot);
        [
            html! { @if let Some(place) = bot.place { span.faint { (place) ". " } } (bot.bot) },
            html! { @if let Some(it) = rating { strong { (Elo(it.value)) } } },
            html! { @if let Some(it) = rating.filter(is_shown) { (it.draw(axis)) } },
            html! { @if let Some(it) = rating { (interval(it.low, it.high)) } },
            html! { @if let Some(chance) = bot.chance_best { (format_chance(chance)) } },
            html! { (count(bot.games)) },
            html! { @if bot.failed_games > 0 { span.bad { (count(bot.failed_games)) } } },
        ]
    });
    list(headings, rows)
}

fn pairs(pairs: &[PairResult]) -> Markup {
    let rows = pairs.iter().map(|pair| {
        [
            html! { (pair.bot) span.faint { " against " } (pair.opponent) },
            html! { strong { (format_score(pair.score)) } },
            html! { (count(pair.games)) },
            html! { (count(pair.wins)) " – " (count(pair.draws)) " – " (count(pair.losses)) },
        ]
    });
    list(["Pair", "#Score", "#Games", "#Wins, draws, losses"], rows)
}

fn match_list(matches: &[MatchStatus]) -> Markup {
    let rows = matches.iter().rev().map(|it| {
        let sides = html! { (it.number) ". " (it.a) " against " (it.b) };
        [
            html! { @if it.state.is_some() { a href=(page_url("experiment", &it.experiment, &[])) { (sides) } } @else { (sides) } },
            html! { @if let Some(state) = it.state { (state_badge(state)) } @else { "planned" } },
            html! { (count(it.games as i64)) },
        ]
    });
    list(["Match", "State", "#Games"], rows)
}

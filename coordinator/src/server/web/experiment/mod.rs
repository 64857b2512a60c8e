//! The page of one experiment. The verdict and the values come first, and the evidence follows.

mod failures;
mod gain;
mod parameters;
mod results;
mod values;
mod verdict;
mod verification;

use anyhow::Result;
use maud::{Markup, html};

use super::auth::Access;
use super::badge::experiment_badge;
use super::games::{failures_of, games_url};
use super::layout::{Page, Target, page_url};
use super::response::unknown_experiment;
use super::sides::SideNames;
use super::text::count;
use super::{controls, workers};
use crate::model::{Definition, ExperimentStatus};
use crate::output::endings::describe_ladder;
use crate::store::{Database, Selection};

const PARAMETERS_PER_PAGE: usize = 100;
/// A file has the stderr of this many of the latest failed games.
const MAX_FAILED_GAMES: usize = 10;

/// A served page has charts for a limited number of parameters, from the index `first_charted` on.
/// A file has charts for all parameters.
pub async fn page(
    database: &Database,
    name: &str,
    target: Target,
    access: Access,
    first_charted: usize,
) -> Result<Page> {
    let summary = database.summary(name).await?;
    let summary = summary.ok_or_else(|| unknown_experiment(name))?;
    let status = &summary.status;
    let name = &status.experiment;
    let stored = database.stored_experiment(name).await?;
    let definition = stored
        .ok_or_else(|| unknown_experiment(name))?
        .request
        .definition;
    let sides = SideNames::of(&definition);
    let all = &summary.parameters[..];
    let charted = match target {
        Target::Server => {
            let rest = all.get(first_charted..).unwrap_or_default();
            &rest[..rest.len().min(PARAMETERS_PER_PAGE)]
        }
        Target::File => all,
    };
    let with_curves = charted
        .iter()
        .chain(all.iter().filter(|row| gain::has_effect(row)));
    let with_curves: Vec<&str> = with_curves.map(|row| &row.parameter[..]).collect();
    let held_out = definition.opponents.holdout.iter();
    let held_out: Vec<&str> = held_out.map(|bot| &bot.name[..]).collect();
    let progress = database.progress(name).await?;
    let curves = database.curves(name, &with_curves).await?;
    let history = database.verification_history(name).await?;
    let rank_counts = database
        .latest_ranks(name, &held_out, results::MAX_GAMES)
        .await?;
    let played_by = database
        .workers_of(name, workers::MAX_WORKERS_OF_EXPERIMENT)
        .await?;
    let ranking = database.ranking_of(name).await?;
    let latest_failures = match target {
        Target::Server => html! {},
        Target::File => {
            let failed = database.games(name, Selection::Failed, false, None, MAX_FAILED_GAMES);
            failures_of(&failed.await?.games, &sides)
        }
    };
    let has_programs = definition.programs().next().is_some();
    let main = html! {
        section {
            h1 { (name) " " (experiment_badge(status, progress.as_ref())) }
            (description(status, &sides, ranking.as_deref(), target))
            (allowed_paths(&definition))
        }
        (verdict::section(&summary, progress.as_ref(), &sides))
        // A ranking's command controls its matches.
        @if access == Access::Control && ranking.is_none() { (controls::for_experiment(&summary)) }
        (values::section(&summary))
        (gain::section(&summary, &curves))
        section {
            (parameters::charts(charted, &curves))
            @if charted.len() < all.len() { (chart_page_links(name, all.len(), first_charted)) }
        }
        section { (verification::section(&summary, &history, &sides)) }
        section { (results::section(&rank_counts, &summary.details, &sides)) }
        (workers::of_experiment(&played_by, has_programs, access))
        (failures::section(&summary, latest_failures, target))
    };
    Ok(Page {
        title: name.clone(),
        main,
        is_live: true,
    })
}

fn description(
    status: &ExperimentStatus,
    sides: &SideNames,
    ranking: Option<&str>,
    target: Target,
) -> Markup {
    let name = &status.experiment;
    html! {
        p.faint {
            @if let Some([a, b]) = &sides.0 { "A is " (a) ", and B is " (b) } @else { (status.bot) } " · " (status.game)
            @if let Some(optimizer) = &status.optimizer { " · tuned by " (optimizer) " for " (count(status.tune_games)) " games" }
            @if let Some(ladder) = describe_ladder(status) { " on " (ladder) }
            @if target == Target::Server {
                " · " a href=(page_url("games", name, &[])) { "games" }
                " · " a href=(games_url(name, Selection::Lost, None)) { "lost games" }
                @if let Some(ranking) = ranking { " · a match of " a href=(page_url("ranking", ranking, &[])) { (ranking) } }
            }
        }
    }
}

/// What `[sandbox]` lets the experiment's programs use.
fn allowed_paths(definition: &Definition) -> Markup {
    let paths = &definition.options.paths;
    html! {
        @for (verb, paths) in [("read", &paths.read), ("write", &paths.write)] {
            @if !paths.is_empty() { p.faint { "The sandbox also lets its programs " (verb) " " code { (paths.join(", ")) } } }
        }
    }
}

fn chart_page_links(name: &str, parameter_count: usize, first_charted: usize) -> Markup {
    html! {
        nav.tabs {
            @for first in (0..parameter_count).step_by(PARAMETERS_PER_PAGE) {
                @let url = page_url("experiment", name, &[("from", first.to_string())]);
                a href=(url) aria-current=[(first == first_charted).then_some("page")] {
                    (first + 1) "–" (parameter_count.min(first + PARAMETERS_PER_PAGE))
                }
            }
        }
    }
}

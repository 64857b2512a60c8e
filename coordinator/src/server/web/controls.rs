//! The forms that change an experiment, a ranking or a worker, and the route that they are sent to.

use anyhow::{Result, ensure};
use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::describe;

use super::auth::{Access, is_from_own_page};
use super::response::{unknown_experiment, unknown_ranking};
use super::text::count;
use crate::config::{Overrides, VerifyOptions};
use crate::model::{Control, ExperimentState, Games, MAX_GAMES, Summary, name_of};
use crate::output::shell_quote;
use crate::store::Database;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Pause,
    Resume,
    Stop,
    Tune,
    Verify,
    Delete,
    DeleteRanking,
    Quarantine,
    Unquarantine,
}

#[derive(Deserialize)]
pub struct ControlRequest {
    action: Action,
    /// The name of the experiment, the ranking or the worker.
    name: String,
    /// The new budget, for `tune` and `verify`.
    games: Option<u64>,
}

/// `page.js` sends the form. It first asks the reader `question`, if there is one.
fn form(action: Action, name: &str, question: Option<String>, fields: Markup) -> Markup {
    html! { form.control data-action=(name_of(action)) data-name=(name) data-question=[question] { (fields) } }
}

fn delete_form(action: Action, name: &str, games: i64) -> Markup {
    let games = count(games);
    let question = format!("Delete {name} and its {games} games? This cannot be undone.");
    form(
        action,
        name,
        Some(question),
        html! { button.bad { "Delete" } },
    )
}

/// The field suggests twice the present number of games.
fn games_form(action: Action, name: &str, label: &str, present: i64) -> Markup {
    let suggested = (2 * present).clamp(1000, MAX_GAMES as i64);
    let fields = html! {
        button { (label) }
        label { input name="games" type="number" required min=(present + 1) max=(MAX_GAMES) value=(suggested); " games" }
    };
    form(action, name, None, fields)
}

fn tuning_games(summary: &Summary) -> i64 {
    let status = &summary.status;
    status.tune_games.max(status.tune_budget.unwrap_or(0))
}

fn verification_games(summary: &Summary) -> i64 {
    let played = summary.attempts.last().map_or(0, |last| last.games);
    played.max(summary.status.verify_budget.unwrap_or(0))
}

/// More games do not change a sequential test that has decided.
fn is_decided(summary: &Summary) -> bool {
    let test = summary.attempts.last().and_then(|last| last.test.as_ref());
    test.is_some_and(|test| test.decision.is_some())
}

pub fn for_experiment(summary: &Summary) -> Markup {
    let status = &summary.status;
    let name = &status.experiment;
    html! {
        section.controls #controls {
            @if status.state.is_running() { (form(Action::Pause, name, None, html! { button { "Pause" } })) }
            @else if status.state != ExperimentState::Finished { (form(Action::Resume, name, None, html! { button { "Resume" } })) }
            @if status.state == ExperimentState::Tuning && status.tune_games > 0 { (form(Action::Stop, name, None, html! { button { "Stop tuning and verify" } })) }
            @if status.rival.is_none() { (games_form(Action::Tune, name, "Tune up to", tuning_games(summary))) }
            @if !is_decided(summary) { (games_form(Action::Verify, name, "Verify on", verification_games(summary))) }
            (delete_form(Action::Delete, name, status.tune_games + status.verify_games))
        }
    }
}

pub fn for_ranking(name: &str, games: i64) -> Markup {
    html! { section.controls #controls { (delete_form(Action::DeleteRanking, name, games)) } }
}

pub fn for_worker(name: &str, is_quarantined: bool) -> Markup {
    if is_quarantined {
        return form(
            Action::Unquarantine,
            name,
            None,
            html! { button { "End quarantine" } },
        );
    }
    let question = format!(
        "Put {name} in quarantine? It gets no more work, and the unfinished verifications that it played in start again."
    );
    form(
        Action::Quarantine,
        name,
        Some(question),
        html! { button { "Quarantine" } },
    )
}

/// Answers with a sentence for the reader, which may be empty after a success.
pub async fn handle(
    State(database): State<Database>,
    Extension(access): Extension<Access>,
    headers: HeaderMap,
    request: Result<Json<ControlRequest>, JsonRejection>,
) -> (StatusCode, String) {
    let refusal = if !is_from_own_page(&headers) {
        "Only Tunefarm's own page may use the controls."
    } else if access != Access::Control {
        "The controls need the address that `coordinator invite --controls` prints."
    } else {
        return match apply(&database, request).await {
            Ok(message) => (StatusCode::OK, message),
            Err(error) if error.is::<BadInput>() => (StatusCode::BAD_REQUEST, error.to_string()),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, describe(error.as_ref())),
        };
    };
    (StatusCode::FORBIDDEN, refusal.to_owned())
}

async fn apply(
    database: &Database,
    request: Result<Json<ControlRequest>, JsonRejection>,
) -> Result<String> {
    let readable = request.ok().filter(|it| !it.name.contains('\0'));
    let Json(request) = readable.ok_or_else(|| {
        BadInput::new("the request needs an `action`, a `name`, and a whole number for `games`")
    })?;
    let name = request.name.as_str();
    let experiment = async || -> Result<Summary> {
        let summary = database.summary(name).await?;
        Ok(summary.ok_or_else(|| unknown_experiment(name))?)
    };
    match request.action {
        Action::Pause | Action::Resume => {
            experiment().await?;
            let control = match request.action {
                Action::Pause => Control::Paused,
                _ => Control::Run,
            };
            database.control(name, control).await?;
        }
        Action::Stop => {
            let overrides = Overrides {
                stops_tuning: true,
                ..Overrides::default()
            };
            submit_again(database, name, overrides).await?;
        }
        Action::Tune => {
            let overrides = Overrides {
                games: more_games(&request, tuning_games(&experiment().await?))?,
                ..Overrides::default()
            };
            submit_again(database, name, overrides).await?;
        }
        Action::Verify => {
            let verify = VerifyOptions {
                verify_games: more_games(&request, verification_games(&experiment().await?))?,
                ..VerifyOptions::default()
            };
            let overrides = Overrides {
                verify,
                ..Overrides::default()
            };
            submit_again(database, name, overrides).await?;
        }
        Action::Delete => {
            experiment().await?;
            database.delete(name).await?;
        }
        Action::DeleteRanking => {
            let ranking = database.ranking_summary(name).await?;
            ranking.ok_or_else(|| unknown_ranking(name))?;
            database.delete_ranking(name).await?;
        }
        Action::Quarantine => return quarantine(database, name).await,
        Action::Unquarantine => database.unquarantine(name).await?,
    }
    Ok(String::new())
}

fn more_games(request: &ControlRequest, present: i64) -> Result<Option<Games>> {
    ensure!(
        request.games > Some(present as u64),
        BadInput::new(format!("give more than the present {present} games"))
    );
    Ok(request.games.map(Games::Count))
}

/// Does what `coordinator submit NAME` does with these flags.
async fn submit_again(database: &Database, name: &str, overrides: Overrides) -> Result<()> {
    let stored = database.stored_experiment(name).await?;
    let stored = stored.ok_or_else(|| unknown_experiment(name))?;
    let request = stored.request.with_overrides(overrides)?;
    database.submit(&request).await
}

async fn quarantine(database: &Database, name: &str) -> Result<String> {
    let kept = database.quarantine(name, false).await?;
    if kept.is_empty() {
        return Ok(String::new());
    }
    Ok(format!(
        "{name} played for verdicts that still stand: {}. To verify them again, run: coordinator quarantine --void-verdicts {}",
        kept.join(", "),
        shell_quote(name)
    ))
}

//! `coordinator rank BOT BOT ...`

mod rounds;
mod submit;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;
use tracing::info;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::exit::Interrupted;
use tunefarm_cli::signals::stop_signal;

use crate::app::{App, AppOptions};
use crate::client::Address;
use crate::config::CompareOptions;
use crate::model::ExperimentState;
use crate::output::{command_line, ranking};
use crate::server::web::LiveUpdates;
use crate::store::{Database, retry_on_outage};
use rounds::{POLL_INTERVAL, Rounds};

/// After Ctrl-C, a database that does not answer is given up after this long.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(3);
/// How long another coordinator may be away from the database before this command takes over.
const TAKEOVER_DELAY: Duration = Duration::from_secs(3);
const TEST_FLAGS: [&str; 5] = ["elo0", "elo1", "normalized", "alpha", "beta"];

#[derive(clap::Args)]
#[group(id = "rank")]
#[command(
    mut_args = describe_for_ranking,
    after_help = "A bot is anything that `compare` takes as a side:
  coordinator rank v1.cpp v2.cpp v3.py olymbits-beam --game olymbits --name mine
  coordinator rank v4.cpp --name mine    (adds a version, and keeps the games of the others)"
)]
pub struct Options {
    /// The bots to rank. With the --name of a stored ranking, they are added to it
    #[arg(value_name = "BOT", required_unless_present = "name")]
    bots: Vec<String>,
    /// Take this bot and its games out of the stored ranking; may be repeated
    #[arg(long, value_name = "BOT", requires = "name")]
    remove: Vec<String>,
    #[command(flatten)]
    compare: CompareOptions,
    #[command(flatten)]
    app: AppOptions,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

/// A ranking takes the flags of a comparison, except those of its sequential test.
fn describe_for_ranking(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "games" => flag.help(
            "The games to play, counted from when a bot was last added; a larger number continues \
             the ranking [default: 1000 for each new bot, and at least 2000]",
        ),
        "name" => flag.help(
            "The name to keep the ranking under, so that later calls can add bots [default: made \
             from the bots and the flags]",
        ),
        id if TEST_FLAGS.contains(&id) => flag.hide(true),
        _ => flag,
    }
}

pub async fn run(catalog: Arc<Catalog>, options: Options, address: &Address) -> Result<()> {
    let location = address.local()?;
    let stop = stop_signal()?;
    let (database, request) = submit::submit(&catalog, &options, address, &stop).await?;
    let name = &request.name;
    // This is cancelled by Ctrl-C, when the ranking ends, and when scheduling fails.
    let done = stop.child_token();
    let live_updates = LiveUpdates::default();
    let playing = async {
        let rounds = Rounds::new(&database, name, request.share);
        let played = done.run_until_cancelled(rounds.play()).await;
        let _ = tokio::time::timeout(LEAVE_TIMEOUT, database.leave_ranking(name)).await;
        done.run_until_cancelled(live_updates.send_final_update())
            .await;
        done.cancel();
        played
    };
    let scheduling = async {
        let app = App {
            catalog,
            database: &database,
            location,
            options: &options.app,
            first_experiment: None,
            live_updates: live_updates.clone(),
        };
        let result = schedule_when_needed(app, name, &done).await;
        done.cancel();
        result
    };
    let (played, scheduled) = tokio::join!(playing, scheduling);
    scheduled?;
    played.ok_or(Interrupted(": the same command resumes the ranking"))??;
    print_result(&database, name, &options, address).await
}

/// Starts scheduling as soon as a match waits and no other coordinator runs. Returns when `done`
/// is cancelled.
async fn schedule_when_needed(app: App<'_>, name: &str, done: &CancellationToken) -> Result<()> {
    let database = app.database;
    // This is set once another coordinator has been seen.
    let mut takeover_time: Option<Instant> = None;
    while let Some(other) = done.run_until_cancelled(database.endpoint()).await {
        match other {
            Ok(None) if takeover_time.is_some_and(|time| Instant::now() < time) => {}
            Ok(None) => {
                let matches = database.ranking_matches(name).await.unwrap_or_default();
                let mut matches = matches.iter();
                if let Some(first) = matches.find(|it| it.state == Some(ExperimentState::Stopped)) {
                    let app = App {
                        catalog: app.catalog.clone(),
                        first_experiment: Some(&first.experiment),
                        live_updates: app.live_updates.clone(),
                        ..app
                    };
                    app.try_run(done).await?;
                }
            }
            Ok(Some(other)) => {
                if takeover_time.is_none() {
                    info!(
                        "the coordinator at {} plays the games of `{name}`",
                        other.url
                    );
                }
                takeover_time = Some(Instant::now() + TAKEOVER_DELAY);
            }
            Err(_) => {
                done.run_until_cancelled(database.ensure_running()).await;
                // The other coordinator cannot reconnect before the database is back.
                takeover_time = takeover_time.map(|_| Instant::now() + TAKEOVER_DELAY);
            }
        }
        done.run_until_cancelled(tokio::time::sleep(POLL_INTERVAL))
            .await;
    }
    Ok(())
}

async fn print_result(
    database: &Database,
    name: &str,
    options: &Options,
    address: &Address,
) -> Result<()> {
    let summary = retry_on_outage(|| database.ranking_summary(name)).await?;
    let summary = summary.with_context(|| format!("`{name}` was deleted"))?;
    let mut out = io::stdout().lock();
    if options.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&summary)?)?);
    }
    let arguments = ["rank", "--name", name].map(str::to_owned);
    let command = command_line([&arguments[..], &address.flags()].concat());
    writeln!(out, "{}", ranking::text(&summary))?;
    Ok(writeln!(out, "\nAdd a version with:\n  {command} BOT")?)
}

//! Submits an experiment, waits for its verdict, and schedules it if no other coordinator does.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::exit::Interrupted;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::logging::note;
use tunefarm_cli::text::{describe, printable_lines};
use tunefarm_marks::Syntax;

use super::on_finish::OnFinish;
use super::submit::{LocalGames, Submitted, submit};
use crate::app::{App, AppOptions};
use crate::client::{Address, Client};
use crate::config::Request;
use crate::model::{Control, Definition, ExperimentProgress, ExperimentState, Summary};
use crate::output::interim::unfinished_text;
use crate::output::progress::ProgressDisplay;
use crate::output::result;
use crate::server::web::LiveUpdates;
use crate::store::retry_on_outage;

const INTERRUPTED: Interrupted = Interrupted(": the same command resumes the experiment");
const STILL_RUNNING: Interrupted = Interrupted(
    ": another coordinator goes on with the experiment, until you `pause` or `cancel` it",
);
/// After Ctrl-C, a coordinator that does not answer is given up after this long.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Adding up a comparison's results costs the database more as they grow. So the next time is after
/// this many times as long as it took.
const INTERIM_DELAY_FACTOR: u32 = 40;
/// How long another coordinator may be away from the database before this command takes over.
const TAKEOVER_DELAY: Duration = Duration::from_secs(3);

/// The flags of every command that waits for a verdict.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct WaitOptions {
    #[command(flatten)]
    app: AppOptions,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    on_finish: OnFinish,
}

pub async fn submit_and_wait(
    catalog: Arc<Catalog>,
    request: &Request,
    options: &WaitOptions,
    address: &Address,
    stop: &CancellationToken,
) -> Result<()> {
    let local_games = if address.local().is_ok() && options.app.threads() > 0 {
        LocalGames::Yes
    } else {
        LocalGames::No
    };
    let Submitted { client, name } =
        submit(catalog.clone(), request, local_games, address, stop).await?;
    let name = &name;
    let definition = &request.definition;
    // This is cancelled by Ctrl-C, when the experiment ends, and when scheduling fails.
    let done = stop.child_token();
    let live_updates = LiveUpdates::default();
    let waiting = async {
        let summary = done
            .run_until_cancelled(wait_for_verdict(&client, name, definition))
            .await;
        done.run_until_cancelled(live_updates.send_final_update())
            .await;
        done.cancel();
        summary
    };
    let scheduling = async {
        let Client::Local(database) = &client else {
            return Ok(false);
        };
        let app = App {
            catalog,
            database,
            location: &address.location,
            options: &options.app,
            first_experiment: Some(name),
            live_updates: live_updates.clone(),
        };
        let result = schedule_when_needed(&app, name, &done).await;
        if result.is_err() {
            done.cancel();
        }
        result
    };
    let (summary, scheduled) = tokio::join!(waiting, scheduling);
    let is_alone = scheduled?;
    let Some(summary) = summary.transpose()? else {
        let is_comparison = definition.compare.is_some();
        let interrupted = if is_alone {
            INTERRUPTED
        } else {
            leave(&client, name, is_comparison).await
        };
        let known = tokio::time::timeout(LEAVE_TIMEOUT, known_so_far(&client, name, definition));
        if is_comparison && let Ok(Ok(Some(text))) = known.await {
            note(text);
        }
        return Err(interrupted.into());
    };
    let outcome = report(&summary, options, address);
    stop.run_until_cancelled(options.on_finish.run(&summary))
        .await
        .ok_or(Interrupted(""))?;
    outcome
}

/// After Ctrl-C, while another coordinator has the experiment. Only this command waits for a
/// comparison, so that is paused.
async fn leave(client: &Client, name: &str, is_comparison: bool) -> Interrupted {
    let pause = tokio::time::timeout(LEAVE_TIMEOUT, client.control(name, Control::Paused));
    if is_comparison && matches!(pause.await, Ok(Ok(()))) {
        INTERRUPTED
    } else {
        STILL_RUNNING
    }
}

/// What is known about a comparison after Ctrl-C. The last games may have finished it.
async fn known_so_far(
    client: &Client,
    name: &str,
    definition: &Definition,
) -> Result<Option<String>> {
    if let Some(interim) = client.interim_result(name).await? {
        return Ok(Some(unfinished_text(name, definition, &interim)));
    }
    Ok(match observe(client, name).await? {
        Observation::Ended(summary) => Some(result::text(&summary)),
        Observation::Unfinished(_) => None,
    })
}

/// Prints the result of a finished experiment. For one that failed, it returns the error.
fn report(summary: &Summary, options: &WaitOptions, address: &Address) -> Result<()> {
    let status = &summary.status;
    if status.state == ExperimentState::Failed {
        let cause = printable_lines(status.note.as_deref().unwrap_or_default());
        bail!("`{}` failed: {cause}", status.experiment);
    }
    if options.json {
        writeln!(io::stdout(), "{}", result::json(summary))?;
    } else {
        writeln!(io::stdout(), "{}", result::text(summary))?;
        print_next_steps(summary, address)?;
    }
    Ok(())
}

enum Observation {
    /// The experiment has finished or failed.
    Ended(Box<Summary>),
    Unfinished(ExperimentProgress),
}

async fn observe(client: &Client, name: &str) -> Result<Observation> {
    let progress = client.progress(name).await?;
    if matches!(
        progress.state,
        ExperimentState::Finished | ExperimentState::Failed
    ) {
        // Another command may have resumed it between the two queries.
        let summary = client.summary(name).await?;
        if summary.status.state == progress.state {
            return Ok(Observation::Ended(Box::new(summary)));
        }
    }
    Ok(Observation::Unfinished(progress))
}

/// Shows the experiment's progress until it ends. An outage of any length does not end the wait.
async fn wait_for_verdict(client: &Client, name: &str, definition: &Definition) -> Result<Summary> {
    let mut display = ProgressDisplay::new(definition);
    let mut next_interim = Instant::now();
    let mut is_in_outage = false;
    loop {
        match observe(client, name).await {
            Ok(Observation::Ended(summary)) => return Ok(*summary),
            Ok(Observation::Unfinished(progress)) => {
                is_in_outage = false;
                if progress.state == ExperimentState::Cancelled {
                    bail!("`{name}` was cancelled; the same command resumes it");
                }
                let started = Instant::now();
                if definition.compare.is_some() && started >= next_interim {
                    // An outage is reported when the progress is read.
                    display.interim = client.interim_result(name).await.unwrap_or_default();
                    next_interim = started + INTERIM_DELAY_FACTOR * started.elapsed();
                }
                display.show(&progress);
            }
            Err(error) if error.is::<BadInput>() => return Err(error),
            Err(error) => {
                if !is_in_outage {
                    let cause = describe(error.as_ref());
                    warn!("cannot read the progress of `{name}`, and will keep trying: {cause}");
                }
                is_in_outage = true;
            }
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Starts scheduling as soon as no other coordinator runs the experiment. Returns false if another
/// one still had it at the end.
async fn schedule_when_needed(app: &App<'_>, name: &str, done: &CancellationToken) -> Result<bool> {
    let database = app.database;
    // This is set once another coordinator has been seen.
    let mut takeover_time: Option<Instant> = None;
    while let Some(progress) = done.run_until_cancelled(database.progress(name)).await {
        match progress.ok().flatten().map(|progress| progress.state) {
            Some(ExperimentState::Stopped) => {
                if takeover_time.is_none_or(|time| Instant::now() >= time) {
                    if app.try_run(done).await? {
                        return Ok(true);
                    }
                    // Another coordinator has the lock. It runs only the experiments that were
                    // requested after it started, so request this one again.
                    retry_on_outage(|| database.control(name, Control::Run)).await?;
                }
            }
            Some(state) => {
                let is_first_sight = takeover_time.is_none();
                takeover_time = Some(Instant::now() + TAKEOVER_DELAY);
                if is_first_sight
                    && state != ExperimentState::Finished
                    && let Ok(Some(other)) = database.endpoint().await
                {
                    let url = other.url;
                    info!(
                        "the coordinator at {url} runs `{name}`, and this command follows its progress"
                    );
                }
            }
            None => {
                done.run_until_cancelled(database.ensure_running()).await;
                // The other coordinator cannot reconnect before the database is back.
                if takeover_time.is_some() {
                    takeover_time = Some(Instant::now() + TAKEOVER_DELAY);
                }
            }
        }
        done.run_until_cancelled(tokio::time::sleep(POLL_INTERVAL))
            .await;
    }
    Ok(takeover_time.is_none())
}

/// Prints the commands that apply the result, list its losses and query it.
fn print_next_steps(summary: &Summary, address: &Address) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let status = &summary.status;
    let command = |name: &str, argument: String| address.command(name, &[], &[argument]);
    let bot = &status.bot;
    let is_source = Syntax::of(bot).is_some() && !bot.contains(' ');
    if is_source && status.rival.is_none() && status.elo > Some(0.0) {
        let apply = command("apply", status.experiment.clone());
        writeln!(out, "\nWrite the values into {bot} with:\n  {apply}")?;
    }
    if address.local().is_ok() {
        let losses = command("losses", status.experiment.clone());
        writeln!(out, "\nList the worst losses with:\n  {losses}")?;
        let rows = match status.rival {
            Some(_) => "games, verdict, elo, elo_low, elo_high, llr, decision FROM verifications",
            None => {
                "parameter, value, verdict, elo, elo_low, elo_high, turn_ms FROM best_parameters"
            }
        };
        let name = status.experiment.replace('\'', "''");
        let query = format!("SELECT {rows} WHERE experiment = '{name}'");
        writeln!(out, "\nQuery it with:\n  {}", command("sql", query))?;
    }
    Ok(())
}

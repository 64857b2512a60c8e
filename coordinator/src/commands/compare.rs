//! `coordinator compare A B`

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tracing::info;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::signals::stop_signal;

use super::resolve::Resolver;
use super::wait::{WaitOptions, submit_and_wait};
use crate::client::{Address, Client};
use crate::config::{BotSpec, Bundle, CompareOptions, Overrides, Request, turn_time_beside};

#[derive(clap::Args)]
#[group(id = "compare")]
#[command(
    after_help = "A side is a source, a command, a built-in bot, a stored experiment or an experiment file:
  bot.cpp    bot.cpp:BEAM=400    'python3 old.py'    olymbits-beam:tie_value=0.4,turn_ms=1
  olymbits-weights (its tuned vector)    olymbits-weights:start    bot.toml (its bot and its settings)"
)]
pub struct Options {
    /// The side whose gain is measured
    a: String,
    /// The side that A is measured against
    b: String,
    #[command(flatten)]
    compare: CompareOptions,
    #[command(flatten)]
    wait: WaitOptions,
}

pub async fn run(catalog: Arc<Catalog>, options: Options, address: &Address) -> Result<()> {
    let client = address.open_existing().await?;
    let stop = stop_signal()?;
    let mut bundle = Bundle::default();
    let sides = [
        parse_side(&catalog, &options.a, &client, address, &stop, &mut bundle).await?,
        parse_side(&catalog, &options.b, &client, address, &stop, &mut bundle).await?,
    ];
    let mut flags = options.compare;
    if let Some((file, turn_ms)) = turn_time_beside(&catalog, &sides, &flags) {
        info!(
            "turns are {turn_ms} ms long, as in {}; --turn-ms changes that",
            file.display()
        );
        flags.turn_ms = Some(turn_ms);
    }
    let request = Request::comparison(&catalog, sides, bundle, &flags)?;
    submit_and_wait(catalog, &request, &options.wait, address, &stop).await
}

/// If a built-in bot and a stored experiment have the same name, the name means the bot.
pub(super) async fn parse_side(
    catalog: &Catalog,
    text: &str,
    client: &Client,
    address: &Address,
    stop: &CancellationToken,
    bundle: &mut Bundle,
) -> Result<BotSpec> {
    for name in BotSpec::possible_names(text) {
        if let Some(side) = BotSpec::from_name(catalog, text, name)? {
            return Ok(side);
        } else if let Some(stored) = client
            .stored_experiment(name)
            .await?
            .filter(|stored| stored.request.definition.compare.is_none())
        {
            return Ok(BotSpec::from_experiment(catalog, text, name, stored)?);
        }
    }
    if let Some(name) = BotSpec::possible_names(text).find(|name| is_experiment_file(name)) {
        let file = Resolver::new(catalog, address)
            .resolve(Path::new(name), &Overrides::default(), stop)
            .await?;
        return Ok(BotSpec::from_file(catalog, text, name, file, bundle)?);
    }
    if let Some(side) = BotSpec::from_command(text, bundle)? {
        return Ok(side);
    }
    let stored = client.statuses().await?;
    let known = stored
        .iter()
        .filter(|status| status.rival.is_none())
        .map(|status| status.experiment.as_str())
        .chain(catalog.bots().map(|bot| bot.name as &str));
    Err(BadInput::unknown(
        "bot or experiment",
        BotSpec::possible_names(text).last().unwrap_or_default(),
        known,
    )
    .into())
}

/// `./bot weights.toml` also ends in `.toml`, but it is a command.
fn is_experiment_file(name: &str) -> bool {
    let path = Path::new(name);
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("toml") && (path.is_file() || !name.contains(' '))
}

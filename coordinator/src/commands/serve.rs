//! `coordinator serve` and `coordinator invite`

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_worker::process::{Interrupted, stop_signal};

use crate::host::{Host, Hosting};
use crate::server::{Role, invitation, page_address};
use crate::store::{Location, through_outage};
use crate::terminal::shell_word;
use crate::web::Audience;

/// A killed coordinator's lock goes once its backend notices, which takes a moment.
const LOCK_TRIES: u32 = 10;
const LOCK_PAUSE: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[group(id = "serve")]
pub struct Options {
    #[command(flatten)]
    hosting: Hosting,
}

#[derive(clap::Args)]
pub struct InviteOptions {
    /// Print the line that manages the coordinator from another machine
    #[arg(long)]
    admin: bool,
    /// Print the address of the web page, with its token
    #[arg(long, conflicts_with = "admin")]
    view: bool,
}

pub async fn run(catalog: Arc<Catalog>, options: &Options, location: &Location) -> Result<()> {
    let stop = stop_signal()?;
    let database = stop
        .run_until_cancelled(through_outage(|| location.open()))
        .await
        .ok_or(Interrupted(""))??;
    let host = Host {
        catalog,
        database: &database,
        location,
        options: &options.hosting,
        only: None,
        audience: Audience::default(),
    };
    for _ in 0..LOCK_TRIES {
        if host.try_to_run(&stop).await? {
            return Ok(());
        }
        tokio::time::sleep(LOCK_PAUSE).await;
    }
    let place = database
        .entrance()
        .await?
        .map(|other| format!(", at {}", other.url))
        .unwrap_or_default();
    bail!(
        "another coordinator serves this database{place}; submit to it, or use another --data-dir"
    )
}

pub async fn invite(options: &InviteOptions, location: &Location) -> Result<()> {
    let entrance = if location.is_unused()? {
        None
    } else {
        location.open().await?.entrance().await?
    };
    let entrance = entrance
        .context("no coordinator is running: start `coordinator serve`, or an experiment")?;
    let line = if options.admin {
        let (token, pin) = (
            Role::Admin.token(&location.data_dir()?)?,
            entrance.pin.map(|pin| format!(" --pin {pin}")),
        );
        format!(
            "TUNEFARM_ADMIN_TOKEN={} coordinator --coordinator {}{} status",
            shell_word(&token),
            shell_word(&entrance.url),
            pin.unwrap_or_default()
        )
    } else if options.view {
        page_address(&entrance, &Role::View.token(&location.data_dir()?)?)
    } else {
        invitation(&entrance, &Role::Worker.token(&location.data_dir()?)?)
    };
    Ok(writeln!(io::stdout(), "{line}")?)
}

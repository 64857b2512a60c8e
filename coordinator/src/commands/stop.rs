//! `coordinator stop NAME`

use std::sync::Arc;

use anyhow::Result;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::signals::stop_signal;

use super::revisions::stored_name;
use super::wait::{WaitOptions, submit_and_wait};
use crate::client::Address;
use crate::config::{Overrides, VerifyOptions};

#[derive(clap::Args)]
#[group(id = "stop")]
pub struct Options {
    /// The experiment: its name, its file or its source
    name: String,
    #[command(flatten)]
    verify: VerifyOptions,
    #[command(flatten)]
    wait: WaitOptions,
}

pub async fn run(catalog: Arc<Catalog>, options: Options, address: &Address) -> Result<()> {
    let stop = stop_signal()?;
    let client = address.open_existing().await?;
    let name = stored_name(&catalog, &client, options.name.trim()).await?;
    let stored = client.stored_experiment(&name).await?;
    let stored = client.require_found(&name, stored, []).await?;
    let request = stored.request.with_overrides(Overrides {
        verify: options.verify,
        stops_tuning: true,
        ..Overrides::default()
    })?;
    submit_and_wait(catalog, &request, &options.wait, address, &stop).await
}

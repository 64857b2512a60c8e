//! `coordinator pause`, `resume` and `cancel`

use std::io::{self, Write};

use anyhow::Result;
use tunefarm_bot_core::catalog::Catalog;

use super::revisions::stored_name;
use crate::client::Address;
use crate::model::{Control, ExperimentState};

#[derive(clap::Args)]
#[group(id = "control")]
pub struct Options {
    /// The experiment: its name, its file or its source
    name: String,
}

pub async fn run(
    catalog: &Catalog,
    options: &Options,
    control: Control,
    address: &Address,
) -> Result<()> {
    let client = address.open_existing().await?;
    let name = &stored_name(catalog, &client, options.name.trim()).await?;
    client.control(name, control).await?;
    let state = client.progress(name).await?.state;
    let hint = if state == ExperimentState::Stopped {
        format!(", until `{}` runs it", address.command("serve", &[], &[]))
    } else {
        String::new()
    };
    Ok(writeln!(io::stdout(), "{name}: {state}{hint}")?)
}

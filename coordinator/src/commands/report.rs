//! `coordinator report NAME -o FILE.html`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tunefarm_bot_core::catalog::Catalog;

use super::revisions::stored_name;
use crate::client::{Address, Client};
use crate::config::Request;
use crate::server::web;
use crate::store::Database;

#[derive(clap::Args)]
#[group(id = "report")]
pub struct Options {
    /// The experiment: its name, its file or its source
    name: String,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(catalog: &Catalog, options: &Options, address: &Address) -> Result<()> {
    let (database, request) = open_experiment(catalog, &options.name, address).await?;
    let html = web::report_file(&database, &request.name).await?;
    match &options.output {
        Some(path) => save(path, &html),
        None => Ok(writeln!(io::stdout(), "{html}")?),
    }
}

/// For the commands that read games from the database itself, and so refuse `--coordinator`.
pub async fn open_experiment(
    catalog: &Catalog,
    text: &str,
    address: &Address,
) -> Result<(Database, Request)> {
    address.local()?;
    let client = address.open_existing().await?;
    let name = &stored_name(catalog, &client, text).await?;
    let request = client
        .require_found(name, client.stored_experiment(name).await?, [])
        .await?
        .request;
    let Client::Local(database) = client else {
        bail!("there is no database")
    };
    Ok((database, request))
}

pub fn save(path: &Path, html: &str) -> Result<()> {
    std::fs::write(path, html).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(writeln!(io::stdout(), "Wrote {}", path.display())?)
}

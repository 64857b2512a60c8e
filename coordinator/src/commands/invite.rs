//! `coordinator invite`

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::output::shell_quote;
use crate::server::{Role, control_token, web_page_url, worker_command};
use crate::store::Location;

#[derive(clap::Args)]
#[group(id = "invite")]
pub struct Options {
    /// Print the command that manages this coordinator from another machine
    #[arg(long)]
    admin: bool,
    /// Print the address of the web page, with its token
    #[arg(long, conflicts_with = "admin")]
    view: bool,
    /// Print an address of the web page that also gives its controls, such as pause and delete
    #[arg(long, conflicts_with_all = ["admin", "view"])]
    controls: bool,
}

pub async fn run(options: &Options, location: &Location) -> Result<()> {
    let endpoint = if location.is_unused()? {
        None
    } else {
        location.open().await?.endpoint().await?
    };
    let endpoint = endpoint
        .context("no coordinator is running: start `coordinator serve`, or run an experiment")?;
    let data_dir = location.data_dir()?;
    let line = if options.admin {
        let token = shell_quote(&Role::Admin.token(&data_dir)?);
        let url = shell_quote(&endpoint.url);
        let pin = endpoint
            .pin
            .map_or(String::new(), |pin| format!(" --pin {pin}"));
        format!("TUNEFARM_ADMIN_TOKEN={token} coordinator --coordinator {url}{pin} status")
    } else if options.view {
        web_page_url(&endpoint, &Role::View.token(&data_dir)?)
    } else if options.controls {
        web_page_url(&endpoint, &control_token(&Role::Admin.token(&data_dir)?))
    } else {
        worker_command(&endpoint, &Role::Worker.token(&data_dir)?)
    };
    Ok(writeln!(io::stdout(), "{line}")?)
}

//! `coordinator delete NAME`

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use tunefarm_cli::input::BadInput;

use crate::client::{Address, Client};
use crate::model::RankingStatus;

#[derive(clap::Args)]
#[group(id = "delete")]
pub struct Options {
    /// The name of the experiment or of the ranking
    name: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(options: &Options, address: &Address) -> Result<()> {
    let client = address.open_existing().await?;
    let name = options.name.trim();
    if let Client::Local(database) = &client
        && database.progress(name).await?.is_none()
        && let Some(summary) = database.ranking_summary(name).await?
    {
        let RankingStatus {
            ranking,
            state,
            games,
            ..
        } = summary.status;
        confirm(options, &ranking, &format!("a ranking, {state}"), games)?;
        database.delete_ranking(&ranking).await?;
        return Ok(writeln!(io::stdout(), "{ranking}: deleted")?);
    }
    let status = client.summary(name).await?.status;
    let name = &status.experiment;
    let games = status.tune_games + status.verify_games;
    confirm(options, name, &status.state.to_string(), games)?;
    client.delete(name).await?;
    Ok(writeln!(io::stdout(), "{name}: deleted")?)
}

/// Fails unless the user agrees.
fn confirm(options: &Options, name: &str, state: &str, games: i64) -> Result<()> {
    if options.yes {
        return Ok(());
    }
    ensure!(
        io::stdin().is_terminal(),
        BadInput::new("there is no terminal to ask in")
            .help(format!("pass --yes to delete `{name}`"))
    );
    write!(
        io::stderr(),
        "Delete `{name}` ({state}) and its {games} games? This cannot be undone. [y/N] "
    )?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    let agrees = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    ensure!(agrees, "`{name}` was not deleted");
    Ok(())
}

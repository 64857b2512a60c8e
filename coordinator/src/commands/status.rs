//! `coordinator status`

use std::io::{self, Write};

use anyhow::Result;
use tunefarm_cli::text::printable_lines;

use crate::client::Address;
use crate::model::{ExperimentStatus, name_of};
use crate::output::result::format_interval;
use crate::output::table::Table;
use crate::output::{format_duration, ranking};
use crate::store::Cell;

#[derive(clap::Args)]
#[group(id = "status")]
pub struct Options {
    /// Print a JSON list
    #[arg(long)]
    json: bool,
}

pub async fn run(options: &Options, address: &Address) -> Result<()> {
    let client = address.open_existing().await?;
    let statuses = client.statuses().await?;
    if options.json {
        return Ok(writeln!(
            io::stdout(),
            "{}",
            serde_json::to_string(&statuses)?
        )?);
    }
    let rankings = client.ranking_statuses().await?;
    let text = match (statuses.is_empty(), rankings.is_empty()) {
        (true, true) => {
            "No experiments yet. Try: coordinator --experiment olymbits-weights".to_owned()
        }
        (true, false) => ranking::statuses(&rankings),
        (false, true) => table(statuses),
        (false, false) => table(statuses) + "\n\n" + &ranking::statuses(&rankings),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn table(statuses: Vec<ExperimentStatus>) -> String {
    let columns = [
        "experiment",
        "game",
        "started",
        "state",
        "tuned",
        "verified",
        "share",
        "useful threads",
        "turn",
        "verdict",
        "gain",
    ];
    let mut table = Table::with_header(columns);
    let mut notes = String::new();
    for row in statuses {
        for note in row.note.iter().chain(&row.warnings) {
            notes += &format!("\n\n{}: {}", row.experiment, printable_lines(note));
        }
        let budget = row
            .tune_budget
            .map(|games| games.to_string())
            .filter(|_| !row.tune_auto)
            .or(row.tune_auto.then(|| "auto".to_owned()))
            .or(row.tune_budget_seconds.map(format_duration))
            .unwrap_or_default();
        let turn = row
            .turn_ms
            .map_or("contest's".to_owned(), |ms| format!("{ms} ms"));
        let gain = row.elo.zip(row.elo_low).zip(row.elo_high);
        table.add_row([
            Cell::Text(row.experiment),
            Cell::Text(format!("{:.30}", row.game)),
            // The date and the minute, in the database's time zone.
            Cell::Text(format!("{:.16}", row.created_at.unwrap_or_default()).replace('T', " ")),
            Cell::Text(row.state.to_string()),
            Cell::Number(format!("{}/{budget}", row.tune_games)),
            Cell::Number(row.verify_games.to_string()),
            Cell::Text(format!("priority {}, weight {}", row.priority, row.weight)),
            Cell::Number(row.useful_threads.to_string()),
            Cell::Text(format!("{turn} {}", name_of(row.clock))),
            Cell::Text(row.verdict.to_string()),
            gain.map_or(Cell::Null, |((elo, low), high)| {
                Cell::Text(format_interval(elo, low, high))
            }),
        ]);
    }
    table.render() + &notes
}

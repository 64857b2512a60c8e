//! `coordinator losses NAME`

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::text::printable;

use super::report::open_experiment;
use crate::client::Address;
use crate::config::Request;
use crate::model::Referee;
use crate::output::table::Table;
use crate::replay::seat_names;
use crate::store::{Cell, Game, Losses};

#[derive(clap::Args)]
#[group(id = "losses")]
pub struct Options {
    /// The experiment or the comparison: its name, its file or its source
    name: String,
    /// How many games to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(catalog: &Catalog, options: &Options, address: &Address) -> Result<()> {
    let (database, request) = open_experiment(catalog, &options.name, address).await?;
    let losses = database.worst_losses(&request.name, options.limit).await?;
    let listing = Listing {
        request: &request,
        address,
        losses: losses.unwrap_or_default(),
    };
    let text = if options.json {
        listing.json().to_string()
    } else {
        listing.text()
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

struct Listing<'a> {
    request: &'a Request,
    address: &'a Address,
    losses: Losses,
}

impl Listing<'_> {
    /// `None` if the game cannot be replayed.
    fn replay_command(&self, game: &Game, flags: &[&str]) -> Option<String> {
        let definition = &self.request.definition;
        let clock = definition.repeatable_clock(game.attempt.is_some());
        let has_own_rules = !matches!(definition.referee, Referee::Outside(..));
        (has_own_rules && (game.has_moves || clock.is_some())).then(|| {
            let values = [self.request.name.clone(), game.game_id.to_string()];
            self.address.command("replay", flags, &values)
        })
    }

    fn json(&self) -> Value {
        let row = |game: &Game| {
            let seat = game.own_seat();
            json!({
                "game_id": game.game_id,
                "seed": game.seed,
                "seat": seat,
                "sides": game.sides,
                "scores": game.scores,
                "failure": game.failure(seat).map(|failure| failure.reason),
                "command": self.replay_command(game, &[]),
            })
        };
        json!({
            "experiment": self.request.name,
            "attempt": self.losses.attempt,
            "games": self.losses.games,
            "lost_games": self.losses.lost_games,
            "worst": self.losses.worst.iter().map(row).collect::<Value>(),
        })
    }

    fn text(&self) -> String {
        let mut parts = vec![self.heading()];
        if !self.losses.worst.is_empty() {
            parts.push(self.table());
            parts.extend(self.next_steps());
        }
        parts.join("\n\n")
    }

    fn heading(&self) -> String {
        let Request {
            name, definition, ..
        } = self.request;
        let Losses {
            games, lost_games, ..
        } = self.losses;
        let (who, phase) = match (self.losses.attempt, &definition.compare) {
            _ if games == 0 => return format!("{name}: no game has been played yet."),
            (_, Some(_)) => (format!("A ({})", definition.bot.name), ""),
            (Some(_), None) => ("the tuned values".to_owned(), " in the last verification"),
            (None, None) => ("the values tried as side A".to_owned(), " in tuning"),
        };
        let order = if lost_games > 1 {
            " The worst is first."
        } else {
            ""
        };
        printable(&format!(
            "{name}: {who} lost {lost_games} of {games} games{phase}.{order}"
        ))
    }

    fn table(&self) -> String {
        let columns = ["game", "seed", "seat", "scores", "how", "open with"];
        let mut table = Table::with_header(columns);
        for game in &self.losses.worst {
            let command = self.replay_command(game, &[]);
            table.add_row([
                Cell::Number(game.game_id.to_string()),
                Cell::Number(game.seed.to_string()),
                Cell::Number(game.own_seat().to_string()),
                Cell::Text(game.scores_in_words()),
                Cell::Text(self.cause(game)),
                Cell::Text(command.unwrap_or_else(|| "(it has no moves)".to_owned())),
            ]);
        }
        table.render()
    }

    /// The bot's failure, or else the other side that did best.
    fn cause(&self, game: &Game) -> String {
        if let Some(failure) = game.failure(game.own_seat()) {
            return format!("{:.50}", failure.reason.lines().next().unwrap_or_default());
        }
        let others = (0..game.sides.len()).filter(|&seat| game.sides[seat] != "A");
        let best = others.max_by(|&a, &b| game.compare_seats(a, b));
        let names = seat_names(&self.request.definition, game);
        best.map_or_else(String::new, |seat| format!("behind {:.40}", names[seat]))
    }

    fn next_steps(&self) -> Option<String> {
        let definition = &self.request.definition;
        if let Referee::Outside(..) = definition.referee {
            return Some(
                "An outside referee gives no moves. To see a game, run that referee with its seed."
                    .to_owned(),
            );
        }
        definition.bot.program()?;
        let game = self.losses.worst.iter().find(|game| game.has_moves)?;
        let folder = format!("game-{}", game.game_id);
        Some(format!(
            "See the bot's stderr beside the board with:\n  {}\n\
             Write its stdin and its command for a debugger with:\n  {}",
            self.replay_command(game, &["--stderr"])?,
            self.replay_command(game, &["--export", &folder])?
        ))
    }
}

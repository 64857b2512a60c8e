//! `coordinator replay NAME GAME_ID`

mod export;
mod keys;
mod text;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::logging::note;

use super::report;
use crate::app::local_cache;
use crate::client::Address;
use crate::replay::{Replay, Rerun, StoredGame};
use crate::server::web;
use text::{Layout, turn_text};

#[derive(clap::Args)]
#[group(id = "replay")]
#[command(group(clap::ArgGroup::new("of_a_seat").args(["stderr", "play_again", "export"])))]
pub struct Options {
    /// The experiment: its name, its file or its source
    name: String,
    /// The game's id, as `losses`, the web page and SQL show it
    game_id: i64,
    /// Write the replay as one self-contained HTML file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print only the position after this many turns
    #[arg(long, value_name = "N", conflicts_with = "output")]
    turn: Option<usize>,
    /// Run the bot again on its input of this game, and show its stderr beside the board
    #[arg(long)]
    stderr: bool,
    /// Play a new game with this seed and these bots, and show the bot's stderr beside the board
    #[arg(long)]
    play_again: bool,
    /// Write the bot's stdin, its program and a script that runs it with its values, for a debugger
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["output", "turn"])]
    export: Option<PathBuf>,
    /// The bot's seat, from 0 [default: the seat in which side A did worst]
    #[arg(long, value_name = "N", requires = "of_a_seat")]
    seat: Option<usize>,
}

pub async fn run(catalog: Arc<Catalog>, options: &Options, address: &Address) -> Result<()> {
    let (database, request) = report::open_experiment(&catalog, &options.name, address).await?;
    let location = address.location.clone();
    let cache = move || local_cache(&location);
    let runs_a_bot = options.stderr || options.play_again || options.export.is_some();
    let game = StoredGame::load(
        catalog,
        &database,
        cache,
        request,
        options.game_id,
        runs_a_bot,
    )
    .await?;
    let seat = game.seat(options.seat)?;
    let replay = if options.stderr {
        game.rerun(Rerun::Input, seat).await?
    } else if options.play_again {
        game.rerun(Rerun::Seed, seat).await?
    } else {
        game.replay().await?
    };
    if let Some(folder) = &options.export {
        return export::write(&game, &replay, seat, folder).await;
    }
    show(&replay, options)?;
    // This comes last, because stepping through a game clears the screen.
    if replay.viewer.as_ref().is_some_and(|it| it.files.is_ok()) {
        note(format_args!(
            "These are the turns as text. To see the referee's viewer, run `{}` and open /{} on its web page.",
            address.command("serve", &[], &[]),
            web::replay_url(&replay.experiment, options.game_id)
        ));
    }
    Ok(())
}

fn show(replay: &Replay, options: &Options) -> Result<()> {
    let last = replay.frames.len() - 1;
    match (&options.output, options.turn) {
        (Some(path), _) => report::save(path, &web::replay_file(replay)),
        (_, Some(turn)) if turn > last => {
            Err(BadInput::new(format!("the game has only {last} turns")).into())
        }
        (_, Some(turn)) => {
            let text = turn_text(replay, turn, Layout::Alone);
            Ok(writeln!(io::stdout(), "{text}")?)
        }
        _ if io::stdout().is_terminal() && io::stdin().is_terminal() => {
            Ok(keys::step_through(replay)?)
        }
        _ => {
            for turn in 0..=last {
                let text = turn_text(replay, turn, Layout::InSequence);
                writeln!(io::stdout(), "{text}\n")?;
            }
            Ok(())
        }
    }
}

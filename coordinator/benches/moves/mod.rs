//! The moves that a simulated worker reports.

use anyhow::{Context, Result};
use tunefarm_bot_core::arena::{Contestant, Setup};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_bot_core::clock::Clock;
use tunefarm_bot_core::game::Seed;
use tunefarm_bot_core::packed_moves::pack;
use tunefarm_bot_core::params::start_values;

const GAMES: i64 = 64;

/// The moves of real Olymbits games, packed as a worker sends them.
pub fn sample_moves() -> Result<Vec<String>> {
    let catalog = Catalog::built_in();
    let (game, bot) = catalog.bot("olymbits-beam").context("no such bot")?;
    let contestant = Contestant {
        bot: bot.name.to_owned(),
        values: start_values(bot.parameters),
        clock: Clock::Virtual { turn_ms: 0.01 },
    };
    let play = |seed: i64| {
        let record = game.play(&Setup {
            seed: Seed(seed),
            seats: &[&contestant; 3],
            opening_moves: game.info().opening_moves,
            keep_moves: true,
        })?;
        record.moves.map(pack).context("the game has no moves")
    };
    (1..=GAMES).map(play).collect()
}

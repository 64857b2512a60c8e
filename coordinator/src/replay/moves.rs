//! Recovers the moves of a game by letting its bots play it again from its seed.

use anyhow::{Context, Result, ensure};
use tunefarm_bot_core::arena::{Contestant, Setup};
use tunefarm_bot_core::catalog::{AnyGame, Catalog};
use tunefarm_bot_core::clock::Clock;
use tunefarm_bot_core::game::Seed;
use tunefarm_cli::input::{BadInput, find_bot};
use tunefarm_runner::ClockSettings;
use tunefarm_tuning::space::Vector;

use crate::model::{Bot, Code, Definition};
use crate::store::GameRecord;

pub const KEPT_MOVES_HELP: &str = "past the budget of --moves-mb, only the worst losses keep their moves: see `has_moves` in game_list";

pub fn moves_from_seed(
    catalog: &Catalog,
    rules: &dyn AnyGame,
    definition: &Definition,
    record: &GameRecord,
) -> Result<String> {
    let game = &record.game;
    let clock = definition.repeatable_clock(game.attempt.is_some());
    let clock = clock.ok_or_else(|| {
        BadInput::new("this game's moves were not kept, and it was not on the virtual clock")
            .help(KEPT_MOVES_HELP)
    })?;
    let mut seats = Vec::new();
    for side in &game.sides {
        let bot = bot_of_side(definition, record, side)?;
        seats.push(contestant(catalog, bot, clock)?);
    }
    let setup = Setup {
        seed: Seed(game.seed),
        seats: &seats.iter().collect::<Vec<_>>(),
        opening_moves: definition.opening_moves,
        keep_moves: true,
    };
    Ok(rules.play(&setup)?.moves.unwrap_or_default())
}

pub fn bot_of_side(definition: &Definition, record: &GameRecord, side: &str) -> Result<Bot> {
    let with_values = |values: &[f64]| {
        let vector = Vector(values.to_vec());
        definition.bot.with_vector(&definition.parameters, &vector)
    };
    match (side, &definition.compare) {
        ("A", _) => Ok(with_values(&record.a)),
        ("B", None) => Ok(with_values(&record.b)),
        ("B", Some(compare)) => Ok(compare.rival.clone()),
        _ => {
            let opponent = definition.opponents.all().find(|bot| bot.name == side);
            opponent.cloned().context("the game has an unknown side")
        }
    }
}

fn contestant(catalog: &Catalog, bot: Bot, clock: ClockSettings) -> Result<Contestant> {
    let (_, info) = find_bot(catalog, &bot.name)?;
    let version = info.version;
    ensure!(
        bot.code == Code::BuiltIn { version },
        BadInput::new(format!(
            "this game's moves were not kept, and another version of {} played it",
            bot.name
        ))
        .help(KEPT_MOVES_HELP)
    );
    let values = bot.values.iter().map(|(_, text)| text.parse());
    let turn_ms = bot.turn_ms.or(clock.turn_ms);
    let turn_ms = turn_ms.context("the clock has no turn time")?;
    Ok(Contestant {
        values: values.collect::<Result<_, _>>()?,
        clock: Clock::Virtual { turn_ms },
        bot: bot.name,
    })
}

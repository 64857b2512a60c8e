//! Plays a stored game again: from its kept moves, from its seed, or with a bot that runs again.

mod codingame;
mod frames;
mod json;
mod moves;
mod programs;
mod rerun;

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_bot_core::picture::Symbol;
use tunefarm_cli::input::{BadInput, find_game};
use tunefarm_runner::{CacheSettings, ClockSettings, Exchange};

use crate::config::Request;
use crate::model::{Bot, Definition, Referee, TrialId};
use crate::store::{Database, Game, GameRecord};
pub use codingame::{Viewer, ViewerFiles, player_name};
use frames::{Frame, frames_from_moves};
pub use json::replay_json;
use moves::{bot_of_side, moves_from_seed};
pub use rerun::{BotOutput, Rerun};

pub struct Replay {
    pub experiment: String,
    pub game: Game,
    /// The name that is shown for each seat.
    pub names: Vec<String>,
    /// The seats whose bots are programs, and so have a stderr.
    pub program_seats: Vec<usize>,
    /// The start position, and then the position after each turn.
    pub frames: Vec<Frame>,
    pub legend: &'static [Symbol],
    /// Only a CodinGame referee has one. Its frames have no shapes.
    pub viewer: Option<Viewer>,
    /// Set if a bot was run again.
    pub output: Option<BotOutput>,
}

impl Replay {
    /// What the bot in `seat` was sent, up to its failure if it failed. Each comes with its turn.
    pub fn exchanges_of(&self, seat: usize) -> Vec<(usize, &Exchange)> {
        let mut own = Vec::new();
        for (turn, frame) in self.frames.iter().enumerate() {
            for exchange in frame.exchanges.iter().filter(|it| it.seat == seat) {
                own.push((turn, exchange));
                if exchange.answer.is_none() {
                    return own;
                }
            }
        }
        own
    }
}

/// The name that is shown for a side. In a verification, A is the tuned vector and B the start.
pub fn side_name(side: &str, is_tuned_against_start: bool) -> &str {
    match side {
        "A" if is_tuned_against_start => "tuned",
        "B" if is_tuned_against_start => "start",
        other => other,
    }
}

/// The name that is shown for each seat.
pub fn seat_names(definition: &Definition, game: &Game) -> Vec<String> {
    let name_of = |side: &String| match (side.as_str(), &definition.compare) {
        ("A", Some(_)) => format!("A ({})", definition.bot.name),
        ("B", Some(compare)) => format!("B ({})", compare.rival.name),
        _ => side_name(side, game.attempt.is_some()).to_owned(),
    };
    game.sides.iter().map(name_of).collect()
}

/// A stored game, with all that it takes to play it again.
pub struct StoredGame {
    catalog: Arc<Catalog>,
    database: Database,
    /// It is called only if a program is needed.
    cache: Box<dyn Fn() -> Result<CacheSettings> + Send + Sync>,
    experiment: String,
    pub definition: Arc<Definition>,
    record: Arc<GameRecord>,
}

impl StoredGame {
    /// Unless it `runs_a_bot`, a tuning game of a large space may be left without its vectors.
    pub async fn load(
        catalog: Arc<Catalog>,
        database: &Database,
        cache: impl Fn() -> Result<CacheSettings> + Send + Sync + 'static,
        request: Request,
        game_id: i64,
        runs_a_bot: bool,
    ) -> Result<Self> {
        let record = database.game_record(&request.name, game_id).await?;
        let mut record = record.ok_or_else(|| {
            BadInput::new(format!("`{}` has no game {game_id}", request.name))
                .help("take one that `losses` lists, or a `game_id` from the view game_list")
        })?;
        if let Referee::Outside(..) = request.definition.referee {
            bail!(
                BadInput::new("a game under an outside referee cannot be replayed").help(format!(
                    "run that referee with the seed {}",
                    record.game.seed
                ))
            );
        }
        let definition = Arc::new(request.definition);
        let needs_vectors = runs_a_bot || record.moves.is_none();
        if definition.is_large() && record.game.attempt.is_none() && needs_vectors {
            let trial = TrialId(record.game.trial as u64);
            let vectors = database.proposed_vectors(&request.name, definition.clone(), trial);
            let vectors = vectors.await?.ok_or_else(|| {
                BadInput::new("this game's values were not stored, and the optimiser that chose them has changed")
                    .help("take a game of the verification, or a newer experiment")
            })?;
            (record.a, record.b) = (vectors.a.0, vectors.b.0);
        }
        Ok(Self {
            catalog,
            database: database.clone(),
            cache: Box::new(cache),
            experiment: request.name,
            definition: Arc::new(definition.with_turn(record.turn_ms)),
            record: Arc::new(record),
        })
    }

    /// Checks the seat that the user gave. The default is the game's [own seat](Game::own_seat).
    pub fn seat(&self, given: Option<usize>) -> Result<usize, BadInput> {
        let game = &self.record.game;
        match given {
            None => Ok(game.own_seat()),
            Some(seat) if seat < game.sides.len() => Ok(seat),
            Some(seat) => Err(BadInput::new(format!("the game has no seat {seat}"))
                .help(format!("its seats are 0 to {}", game.sides.len() - 1))),
        }
    }

    /// The bot in `seat`, with the values that it played with.
    pub fn bot(&self, seat: usize) -> Result<Bot> {
        let side = &self.record.game.sides[seat];
        bot_of_side(&self.definition, &self.record, side)
    }

    pub fn clock(&self) -> ClockSettings {
        match self.record.game.attempt {
            None => self.definition.clock,
            Some(_) => self.definition.verify_clock,
        }
    }

    /// Runs the referee, but no bot that is a program.
    pub async fn replay(&self) -> Result<Replay> {
        self.replay_of(self.record.clone()).await
    }

    /// `record` is the stored game, or a new one with its seed and its line-up.
    async fn replay_of(&self, record: Arc<GameRecord>) -> Result<Replay> {
        let game = record.game.clone();
        let names = seat_names(&self.definition, &game);
        let (frames, legend, viewer) = match &self.definition.referee {
            Referee::CodinGame(program, settings) => {
                let mut options = self.definition.options.clone();
                options.codingame = settings.clone();
                let replaying = codingame::replay(self, program.clone(), options, &record, &names);
                let (frames, viewer) = replaying.await?;
                (frames, &[][..], Some(viewer))
            }
            referee => {
                let name = referee.name();
                let legend = find_game(&self.catalog, &name)?.legend();
                let (catalog, definition) = (self.catalog.clone(), self.definition.clone());
                let play = move || play_built_in(&catalog, &name, &definition, &record);
                (tokio::task::spawn_blocking(play).await??, legend, None)
            }
        };
        let is_program = |&seat: &usize| self.bot(seat).is_ok_and(|bot| bot.program().is_some());
        Ok(Replay {
            experiment: self.experiment.clone(),
            program_seats: (0..names.len()).filter(is_program).collect(),
            game,
            names,
            frames,
            legend,
            viewer,
            output: None,
        })
    }
}

fn play_built_in(
    catalog: &Catalog,
    game_name: &str,
    definition: &Definition,
    record: &GameRecord,
) -> Result<Vec<Frame>> {
    let game = &record.game;
    let rules = find_game(catalog, game_name)?;
    let moves = match &record.moves {
        Some(moves) => moves.clone(),
        None => moves_from_seed(catalog, rules, definition, record)?,
    };
    let frames = frames_from_moves(rules, game, &moves)?;
    let final_scores = frames.last().map_or(&[][..], |last| &last.scores);
    let replayed = final_scores.iter().map(|&score| score as f64);
    ensure!(
        replayed.eq(game.scores.iter().copied()),
        "the replay ends with the scores {final_scores:?}, but worker {} reported {:?}",
        game.worker,
        game.scores
    );
    Ok(frames)
}

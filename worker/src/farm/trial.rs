//! Plays the games of one leased trial.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use tokio_util::sync::CancellationToken;
use tracing::warn;
use tunefarm_bot_core::arena::{self, Contestant};
use tunefarm_bot_core::bench::thread_time;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_bot_core::game::Seed;
use tunefarm_proto::v1::{self, GameResult, SeatResult, Setup, Trial, TrialResult};
use tunefarm_proto::{LEASE_LIFETIME, MAX_MOVES_BYTES, MAX_TEXT_BYTES};

use super::setup;
use crate::process::{describe, printable_lines};
use crate::programs::{
    Built, Calling, CannotBuild, Game, Halt, Limits, Outcome, Player, ProgramClock, Referee,
    SeatOutcome, Workshop,
};

/// The farm's failure, not a bot's: it gives no result.
#[derive(Clone, Debug)]
pub struct Trouble {
    pub cause: String,
    /// It will recur in every trial of the experiment on this worker.
    pub is_lasting: bool,
    pub is_disk_full: bool,
}

impl From<anyhow::Error> for Trouble {
    fn from(error: anyhow::Error) -> Self {
        let is_disk_full = error
            .downcast_ref::<io::Error>()
            .is_some_and(|it| it.kind() == io::ErrorKind::StorageFull);
        Self {
            cause: describe(error.as_ref()),
            is_lasting: error.is::<CannotBuild>(),
            is_disk_full: is_disk_full || matches!(error.downcast_ref(), Some(Halt::DiskFull)),
        }
    }
}

enum Umpire {
    BuiltIn(String),
    Outside(Built, Calling),
}

enum Code {
    BuiltIn(String),
    Program(Built),
}

struct Bot {
    code: Code,
    parameters: Vec<String>,
    clock: ProgramClock,
}

/// All that the trials of one setup need, ready to use.
pub struct Stage {
    catalog: Arc<Catalog>,
    workshop: Option<Arc<Workshop>>,
    umpire: Umpire,
    bots: Vec<Bot>,
    opening_moves: u32,
    limits: Limits,
}

impl Stage {
    /// Builds the programs of `setup`, whose files must be in `workshop`.
    pub fn new(
        catalog: Arc<Catalog>,
        setup: Setup,
        workshop: Option<Arc<Workshop>>,
        stop: &CancellationToken,
    ) -> Result<Self> {
        let build = |program: v1::Program| {
            workshop
                .as_ref()
                .context("this worker runs no programs")?
                .prepare(&program.try_into()?, stop)
        };
        let umpire = match setup.referee.context("there is no referee")? {
            v1::setup::Referee::Game(name) => Umpire::BuiltIn(name),
            v1::setup::Referee::Outside(referee) => {
                let calling = setup::calling(&referee)?;
                Umpire::Outside(build(referee.program.unwrap_or_default())?, calling)
            }
        };
        let bot = |bot: v1::Bot| {
            let code = match bot.code.context("a bot has no code")? {
                v1::bot::Code::BuiltIn(name) => Code::BuiltIn(name),
                v1::bot::Code::Program(program) => Code::Program(build(program)?),
            };
            Ok(Bot {
                code,
                parameters: bot.parameters,
                clock: setup::clock(bot.clock)?,
            })
        };
        Ok(Self {
            bots: setup.bots.into_iter().map(bot).collect::<Result<_>>()?,
            opening_moves: setup.opening_moves,
            limits: Limits {
                memory_mb: setup.memory_mb,
                game_seconds: setup.game_seconds,
            },
            catalog,
            workshop,
            umpire,
        })
    }

    /// The trial's games, in the order of its line-ups.
    pub fn play(&self, trial: &Trial, stop: &CancellationToken) -> Result<Vec<Outcome>> {
        let referee = match &self.umpire {
            Umpire::BuiltIn(name) => Referee::BuiltIn {
                game: self
                    .catalog
                    .game(name)
                    .with_context(|| format!("this worker does not have the game {name}"))?,
                opening_moves: self.opening_moves,
            },
            Umpire::Outside(built, calling) => Referee::Outside { built, calling },
        };
        let players = trial
            .contestants
            .iter()
            .map(|contestant| self.player(contestant, referee));
        let players: Vec<Player> = players.collect::<Result<_>>()?;
        let games = trial.line_ups.iter().map(|line_up| {
            ensure!(!stop.is_cancelled(), Halt::Stopped);
            let seats = line_up.iter().map(|&at| players.get(usize::from(at)));
            let seats: Vec<&Player> = seats.collect::<Option<_>>().context("a seat is empty")?;
            let game = catch_unwind(AssertUnwindSafe(|| {
                self.play_game(referee, trial, &seats, stop)
            }));
            game.map_err(|_| anyhow!("the referee panicked"))?
        });
        games.collect()
    }

    fn player<'a>(
        &'a self,
        contestant: &'a v1::Contestant,
        referee: Referee,
    ) -> Result<Player<'a>> {
        let Bot {
            code,
            parameters,
            clock,
        } = self
            .bots
            .get(contestant.bot as usize)
            .context("a bot is missing")?;
        Ok(match (code, referee) {
            (Code::Program(built), _) => {
                let values = parameters.iter().zip(&contestant.texts);
                Player::Program {
                    built,
                    values: values.map(|(name, text)| (&name[..], &text[..])).collect(),
                    clock: *clock,
                }
            }
            (Code::BuiltIn(name), Referee::BuiltIn { game, .. }) => Player::BuiltIn(Contestant {
                bot: name.clone(),
                values: contestant.values.clone(),
                clock: setup::built_in_clock(*clock, game.info().turn.as_secs_f64() * 1e3),
            }),
            (Code::BuiltIn(name), Referee::Outside { .. }) => {
                anyhow::bail!("{name} needs a built-in referee")
            }
        })
    }

    fn play_game(
        &self,
        referee: Referee,
        trial: &Trial,
        players: &[&Player],
        stop: &CancellationToken,
    ) -> Result<Outcome> {
        let built_in: Option<Vec<&Contestant>> = players
            .iter()
            .map(|player| {
                if let Player::BuiltIn(bot) = player {
                    Some(bot)
                } else {
                    None
                }
            })
            .collect();
        let seed = Seed(trial.seed);
        if let (
            Referee::BuiltIn {
                game,
                opening_moves,
            },
            Some(seats),
        ) = (referee, &built_in)
        {
            let record = game.play(&arena::Setup {
                seed,
                seats,
                opening_moves,
                keep_moves: trial.keep_moves,
            })?;
            let seat = |seat: arena::SeatResult| SeatOutcome {
                score: seat.score as f64,
                failure: seat.failure.map(|failure| failure.to_string()),
                stderr: String::new(),
            };
            return Ok(Outcome {
                seats: record.seats.into_iter().map(seat).collect(),
                moves: record.moves,
                cpu: Duration::ZERO,
            });
        }
        let scratch = self
            .workshop
            .as_ref()
            .context("this worker runs no programs")?
            .scratch()?;
        let mut outcome = Game {
            referee,
            seed,
            players,
            limits: self.limits,
            scratch: scratch.path(),
            stop,
        }
        .play()?;
        let has_failure = outcome.seats.iter().any(|seat| seat.failure.is_some());
        outcome.moves.take_if(|_| !trial.keep_moves && !has_failure);
        Ok(outcome)
    }
}

/// `None` if it was stopped, or has stopped itself.
pub fn play(
    stage: &Result<Stage, Trouble>,
    trial: &Trial,
    stop: &CancellationToken,
) -> Option<TrialResult> {
    let (started, cpu_before) = (Instant::now(), thread_time());
    let games = stage
        .as_ref()
        .map_err(Trouble::clone)
        .and_then(|stage| Ok(stage.play(trial, stop)?));
    let mut result = TrialResult {
        key: trial.key,
        wall_seconds: started.elapsed().as_secs_f64(),
        ..TrialResult::default()
    };
    match games {
        Ok(games) => {
            let programs: Duration = games.iter().map(|game| game.cpu).sum();
            result.cpu_seconds =
                (programs + thread_time().saturating_sub(cpu_before)).as_secs_f64();
            result.games = games.into_iter().map(game_result).collect();
        }
        Err(_) if stop.is_cancelled() => return None,
        // It is nobody's fault, and may pass. The lease lapses, and the trial goes to whoever asks next.
        Err(Trouble {
            cause,
            is_disk_full: true,
            ..
        }) => {
            warn!("cannot play, trying on: {}", printable_lines(&cause));
            stop.cancel();
            std::thread::sleep(LEASE_LIFETIME);
            return None;
        }
        Err(Trouble {
            cause, is_lasting, ..
        }) => {
            warn!("cannot play: {}", printable_lines(&cause));
            (result.error, result.is_unfit) = (Some(cut(cause, MAX_TEXT_BYTES)), is_lasting);
        }
    }
    Some(result)
}

fn game_result(Outcome { seats, moves, .. }: Outcome) -> GameResult {
    let seat = |SeatOutcome {
                    score,
                    failure,
                    stderr,
                }| SeatResult {
        score,
        stderr: (failure.is_some() && !stderr.is_empty()).then(|| cut(stderr, MAX_TEXT_BYTES)),
        failure: failure.map(|text| cut(text, MAX_TEXT_BYTES)),
    };
    GameResult {
        seats: seats.into_iter().map(seat).collect(),
        moves: moves.filter(|moves| moves.len() <= MAX_MOVES_BYTES),
    }
}

fn cut(mut text: String, most_bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(most_bytes));
    text
}

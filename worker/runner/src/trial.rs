//! Plays the games of one trial.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::arena;
use tunefarm_bot_core::catalog::{AnyGame, Catalog};
use tunefarm_cli::text::describe;

use crate::build_cache::{BuildCache, BuiltProgram, CannotBuild, GameFolder};
use crate::clock::{ClockSettings, built_in_clock};
use crate::denied_games::explain_denials;
use crate::game::{Game, Referee};
use crate::limits::Limits;
use crate::outcome::{GameError, GameOutcome, SeatOutcome};
use crate::player::Player;
use crate::program::Program;
use crate::referees::codingame::{CodinGame, CodinGameReferee};
use crate::referees::{RefereeHabits, RefereeOptions, RefereeProbe};
use crate::sandbox::DenialFinder;
use crate::setup::{BotCode, Contestant, RefereeSetup, Setup, SetupOptions, TrialSpec};
use crate::transcript;

const NO_CACHE: &str = "this worker runs no programs";

/// Why a trial has no result. The cause is the machine, a build or the referee, and never a bot's
/// play.
#[derive(Clone, Debug)]
pub struct TrialError {
    pub cause: String,
    /// Whether every trial of the experiment will fail in the same way on this worker. The
    /// protocol calls this `is_unfit`, and the coordinator `is_error_permanent`.
    pub is_lasting: bool,
    pub is_disk_full: bool,
}

impl From<anyhow::Error> for TrialError {
    fn from(error: anyhow::Error) -> Self {
        let io_kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        Self {
            cause: describe(error.as_ref()),
            is_lasting: error.is::<CannotBuild>(),
            is_disk_full: io_kind == Some(io::ErrorKind::StorageFull)
                || matches!(error.downcast_ref(), Some(GameError::DiskFull)),
        }
    }
}

/// A [`Setup`] whose programs have been built. It can play many trials, on many threads at once.
pub struct TrialRunner {
    catalog: Arc<Catalog>,
    cache: Option<Arc<BuildCache>>,
    referee: PreparedReferee,
    bots: Vec<PreparedBot>,
    opening_moves: u32,
    limits: Limits,
    options: SetupOptions,
    referee_probe: RefereeProbe,
    denials: DenialFinder,
}

enum PreparedReferee {
    BuiltIn(String),
    Outside {
        program: BuiltProgram,
        options: RefereeOptions,
    },
    CodinGame {
        program: BuiltProgram,
        referee: Box<CodinGameReferee>,
    },
}

struct PreparedBot {
    code: PreparedCode,
    parameters: Vec<String>,
    clock: ClockSettings,
}

enum PreparedCode {
    BuiltIn(String),
    Program(BuiltProgram),
}

impl TrialRunner {
    /// Builds the programs of `setup`. Their files must already be in `cache`. A setup without
    /// programs needs no cache.
    pub fn new(
        catalog: Arc<Catalog>,
        setup: Setup,
        cache: Option<Arc<BuildCache>>,
        stop: &CancellationToken,
    ) -> Result<Self> {
        Self::with_options(catalog, setup, SetupOptions::default(), cache, stop)
    }

    /// Like [`Self::new`], for a setup that has options.
    pub fn with_options(
        catalog: Arc<Catalog>,
        setup: Setup,
        options: SetupOptions,
        cache: Option<Arc<BuildCache>>,
        stop: &CancellationToken,
    ) -> Result<Self> {
        let build = |program: &Program| {
            cache
                .as_ref()
                .context(NO_CACHE)?
                .prepare_with(program, &options, stop)
        };
        let referee = match setup.referee {
            RefereeSetup::BuiltIn(name) => PreparedReferee::BuiltIn(name),
            RefereeSetup::Outside { program, options } => PreparedReferee::Outside {
                program: build(&program)?,
                options,
            },
            RefereeSetup::CodinGame(program) => {
                let (built, cache) = (build(&program)?, cache.clone().context(NO_CACHE)?);
                let referee = CodinGameReferee::confined(&program, &built, cache, &options);
                PreparedReferee::CodinGame {
                    program: built,
                    referee: Box::new(referee),
                }
            }
        };
        let mut bots = Vec::new();
        for bot in setup.bots {
            bots.push(PreparedBot {
                code: match bot.code {
                    BotCode::BuiltIn(name) => PreparedCode::BuiltIn(name),
                    BotCode::Program(program) => PreparedCode::Program(build(&program)?),
                },
                parameters: bot.parameters,
                clock: bot.clock,
            });
        }
        Ok(Self {
            catalog,
            cache,
            referee,
            bots,
            opening_moves: setup.opening_moves,
            limits: setup.limits,
            options,
            referee_probe: RefereeProbe::default(),
            denials: DenialFinder::default(),
        })
    }

    /// The referee's habits, as far as the options state them or the games so far have shown them.
    pub fn referee_habits(&self) -> RefereeHabits {
        self.referee_probe.habits(&self.options)
    }

    /// The referee, if it is on CodinGame's engine.
    pub fn codingame_referee(&self) -> Option<&CodinGameReferee> {
        match &self.referee {
            PreparedReferee::CodinGame { referee, .. } => Some(referee),
            PreparedReferee::BuiltIn(_) | PreparedReferee::Outside { .. } => None,
        }
    }

    /// The builds of the referee and of the bots.
    pub fn builds(&self) -> impl Iterator<Item = &BuiltProgram> {
        let referee = match &self.referee {
            PreparedReferee::BuiltIn(_) => None,
            PreparedReferee::Outside { program, .. }
            | PreparedReferee::CodinGame { program, .. } => Some(program),
        };
        let bots = self.bots.iter().filter_map(|bot| match &bot.code {
            PreparedCode::BuiltIn(_) => None,
            PreparedCode::Program(program) => Some(program),
        });
        referee.into_iter().chain(bots)
    }

    /// Plays one game for each of the trial's line-ups, and returns the outcomes in that order.
    pub fn play(&self, trial: &TrialSpec, stop: &CancellationToken) -> Result<Vec<GameOutcome>> {
        let players: Vec<Player> = trial
            .contestants
            .iter()
            .map(|contestant| self.player(contestant))
            .collect::<Result<_>>()?;
        let mut outcomes = Vec::with_capacity(trial.line_ups.len());
        for line_up in &trial.line_ups {
            ensure!(!stop.is_cancelled(), GameError::Stopped);
            let seats: Vec<&Player> = line_up
                .iter()
                .map(|&index| players.get(usize::from(index)))
                .collect::<Option<_>>()
                .context("a line-up names a contestant that is not in the trial")?;
            let outcome = arena::contain_panic(|| self.play_game(trial, &seats, stop));
            outcomes.push(outcome.map_err(|failure| anyhow!("the referee panicked ({failure})"))??);
        }
        Ok(outcomes)
    }

    fn rules(&self, game: &str) -> Result<&dyn AnyGame> {
        let rules = self.catalog.game(game);
        rules.with_context(|| format!("this worker does not have the game {game}"))
    }

    fn player<'a>(&'a self, contestant: &'a Contestant) -> Result<Player<'a>> {
        let bot = self
            .bots
            .get(contestant.bot)
            .context("a contestant names a bot that is not in the setup")?;
        Ok(match (&bot.code, &self.referee) {
            (PreparedCode::Program(built), _) => {
                let values = bot.parameters.iter().zip(&contestant.texts);
                Player::Program {
                    built,
                    values: values.map(|(name, text)| (&name[..], &text[..])).collect(),
                    clock: bot.clock,
                }
            }
            (PreparedCode::BuiltIn(name), PreparedReferee::BuiltIn(game)) => {
                let contest_ms = self.rules(game)?.info().turn.as_secs_f64() * 1e3;
                Player::BuiltIn(arena::Contestant {
                    bot: name.clone(),
                    values: contestant.values.clone(),
                    clock: built_in_clock(bot.clock, contest_ms),
                })
            }
            (PreparedCode::BuiltIn(name), _) => bail!("{name} needs a built-in referee"),
        })
    }

    fn play_game(
        &self,
        trial: &TrialSpec,
        players: &[&Player],
        stop: &CancellationToken,
    ) -> Result<GameOutcome> {
        let built_in_bots: Option<Vec<&arena::Contestant>> = players
            .iter()
            .map(|player| match player {
                Player::BuiltIn(bot) => Some(bot),
                Player::Program { .. } | Player::Local { .. } => None,
            })
            .collect();
        if let PreparedReferee::BuiltIn(game) = &self.referee
            && let Some(seats) = built_in_bots
        {
            return self.play_in_process(self.rules(game)?, trial, &seats);
        }
        let scratch = GameFolder::create(self.cache.as_ref().context(NO_CACHE)?)?;
        let play = |scratch: &Path, limits: Limits, is_counted: bool| {
            let seed = trial.seed;
            let referee = match &self.referee {
                PreparedReferee::BuiltIn(game) => Referee::BuiltIn {
                    game: self.rules(game)?,
                    opening_moves: self.opening_moves,
                },
                PreparedReferee::Outside { program, options } => Referee::Outside {
                    built: program,
                    calling: options,
                },
                PreparedReferee::CodinGame { referee, .. } => {
                    let game = CodinGame {
                        seed,
                        players,
                        limits,
                        scratch,
                        stop,
                    };
                    return Ok(if is_counted {
                        referee.play(&game, &self.options)?
                    } else {
                        referee.play_uncounted(&game, &self.options)?
                    });
                }
            };
            let game = Game {
                referee,
                seed,
                players,
                limits,
                scratch,
                stop,
            };
            anyhow::Ok(if is_counted {
                self.referee_probe.play(&game, &self.options)?
            } else {
                game.play_with(&SetupOptions {
                    referee: self.referee_habits(),
                    ..self.options.clone()
                })?
            })
        };
        let outcome = play(scratch.path(), self.limits, true);
        scratch.check(self.builds())?;
        let mut outcome = outcome?;
        let replay = |max_seconds: f64| {
            let limits = Limits {
                game_seconds: self.limits.game_seconds.min(max_seconds),
                ..self.limits
            };
            if let Ok(folder) = tempfile::tempdir_in(scratch.path()) {
                let _ = play(folder.path(), limits, false);
            }
        };
        // A second game would take this one's place in the transcript.
        if !transcript::is_recording() {
            explain_denials(&self.denials, &self.options, players, &mut outcome, replay);
        }
        let has_failure = outcome.seats.iter().any(|seat| seat.failure.is_some());
        if !trial.keep_moves && !has_failure {
            outcome.moves = None;
        }
        Ok(outcome)
    }

    /// Plays a game between built-in bots. It needs no processes, no folder and no text protocol.
    fn play_in_process(
        &self,
        game: &dyn AnyGame,
        trial: &TrialSpec,
        seats: &[&arena::Contestant],
    ) -> Result<GameOutcome> {
        let record = game.play(&arena::Setup {
            seed: trial.seed,
            seats,
            opening_moves: self.opening_moves,
            keep_moves: trial.keep_moves,
        })?;
        let seats = record.seats.into_iter().map(|seat| SeatOutcome {
            score: seat.score as f64,
            failure: seat.failure.map(|failure| failure.to_string()),
            stderr: String::new(),
        });
        Ok(GameOutcome {
            seats: seats.collect(),
            moves: record.moves,
            cpu: Duration::ZERO,
        })
    }
}

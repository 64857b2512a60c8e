//! Plays games under one CodinGame referee, and checks that a warm JVM does not change them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::game::Seed;
use tunefarm_cli::logging::note;
use tunefarm_cli::text::printable_lines;

use super::bots::{Bots, scores_after_failure};
use super::engine::{self, Ending, Start};
use super::error::RunError;
use super::jvm::{Confinement, JvmCommand};
use super::league::{self, League};
use super::mode::{Mode, ModeChoice};
use super::moves::{Recording, ReplayStep, failed_seats};
use super::printed_exceptions::PrintedExceptions;
use super::session::{Session, SessionPool};
use super::settings::CodinGameSettings;
use crate::build_cache::{BuildCache, BuiltProgram};
use crate::game_context::GameContext;
use crate::limits::{GameTimer, Limits};
use crate::outcome::{GameError, GameOutcome};
use crate::player::Player;
use crate::program::Program;
use crate::setup::SetupOptions;

/// Every worker must find the same league, so the probe has a seed of its own.
const PROBE_SEED: Seed = Seed(1);

/// A referee that is built on CodinGame's game engine. Many threads may play under it at once.
pub struct CodinGameReferee {
    sessions: SessionPool,
    settings: CodinGameSettings,
    /// `None` until the highest league has been found.
    league: Mutex<Option<League>>,
    modes: ModeChoice,
    printed_exceptions: PrintedExceptions,
}

/// One game under a [`CodinGameReferee`].
#[derive(Clone, Copy)]
pub struct CodinGame<'a> {
    pub seed: Seed,
    /// One player for each seat.
    pub players: &'a [&'a Player<'a>],
    pub limits: Limits,
    /// An empty folder for the bots to run in.
    pub scratch: &'a Path,
    pub stop: &'a CancellationToken,
}

impl<'a> CodinGame<'a> {
    fn context(&self, scratch: &'a Path, options: &'a SetupOptions) -> GameContext<'a> {
        GameContext {
            seed: self.seed,
            players: self.players,
            memory_mb: self.limits.memory_mb,
            options,
            scratch,
            timer: GameTimer::start(self.limits.game_seconds, self.stop),
        }
    }
}

/// What the games so far have shown about a referee.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CodinGameFindings {
    pub league: Option<u32>,
    /// Whether all leagues started alike, so that the probe could not tell which is the highest.
    pub is_league_guessed: bool,
    /// Whether each game loads the referee's classes anew.
    pub is_isolated: bool,
    pub runs_viewer: bool,
    /// Whether a seed and the bots' answers decide the game.
    pub is_repeatable: bool,
}

/// A game that was played again from its moves, with the viewer's data.
pub struct CodinGameReplay {
    pub steps: Vec<ReplayStep>,
    pub scores: Vec<f64>,
}

impl CodinGameReferee {
    /// A referee for a few games, which runs `java` from `PATH` outside the sandbox.
    pub fn local(jars: Vec<PathBuf>, settings: CodinGameSettings) -> Self {
        let command = JvmCommand {
            java: vec!["java".to_owned()],
            jars,
            confinement: None,
        };
        Self::new(command, settings, ModeChoice::exact_without_checks())
    }

    /// A referee in the sandbox. `built` is the build of `program`, whose command starts Java, and
    /// whose jars are the class path.
    pub fn confined(
        program: &Program,
        built: &BuiltProgram,
        cache: Arc<BuildCache>,
        options: &SetupOptions,
    ) -> Self {
        let paths = program.files.iter().map(|it| built.folder.join(&it.path));
        let command = JvmCommand {
            java: built.run.clone(),
            jars: paths.filter(|path| super::is_jar_name(path)).collect(),
            confinement: Some(Confinement {
                cache,
                build: built.folder.clone(),
                paths: options.paths.clone(),
            }),
        };
        let settings = options.codingame.clone();
        let modes = ModeChoice::new(settings.isolate);
        Self::new(command, settings, modes)
    }

    fn new(command: JvmCommand, settings: CodinGameSettings, modes: ModeChoice) -> Self {
        Self {
            sessions: SessionPool::new(command),
            league: Mutex::new(settings.league.map(League::certain)),
            settings,
            modes,
            printed_exceptions: PrintedExceptions::default(),
        }
    }

    pub fn findings(&self) -> CodinGameFindings {
        let mode = self.modes.current();
        let league = *self.league.lock().unwrap_or_else(PoisonError::into_inner);
        CodinGameFindings {
            league: league.map(|it| it.number),
            is_league_guessed: league.is_some_and(|it| it.is_guess),
            is_isolated: mode.is_isolated,
            runs_viewer: mode.runs_viewer,
            is_repeatable: self.modes.is_repeatable(),
        }
    }

    /// If the referee or its JVM fails, the game is played once more, in a new JVM.
    pub fn play(&self, game: &CodinGame, options: &SetupOptions) -> Result<GameOutcome, GameError> {
        let mut start = self.start(game.seed, game.players.len(), game.limits, game.stop)?;
        let mut first_error: Option<(Mode, RunError)> = None;
        let mut scratch = game.scratch.to_owned();
        loop {
            let context = game.context(&scratch, options);
            let is_first_try = first_error.is_none();
            let result = self.sessions.with_session(|session| {
                let played = self.play_and_check(session, start, &context, is_first_try);
                if let Err(RunError::Referee(_)) = played {
                    session.jvm.retire();
                }
                played
            });
            match result {
                Ok(Some(outcome)) => {
                    if let Some((mode, RunError::Referee(_))) = first_error {
                        self.modes.count_exception(mode);
                    }
                    return Ok(outcome);
                }
                Ok(None) => start.mode = self.modes.current(),
                Err(RunError::Game(error)) => return Err(error),
                Err(error) if !is_first_try => {
                    return Err(error.in_game(game.players.len(), game.seed));
                }
                Err(error) => {
                    if let RunError::Referee(cause) | RunError::Jvm(cause) = &error {
                        let cause = printable_lines(cause.lines().next().unwrap_or_default());
                        note(format_args!(
                            "{cause}; the game is played again in a new JVM"
                        ));
                    }
                    first_error = Some((start.mode, error));
                    start.mode = Mode::EXACT;
                }
            }
            scratch.push("again");
            std::fs::create_dir(&scratch)?;
        }
    }

    /// Plays a game that does not count, and that its limit may cut short. It is not checked, and its
    /// failure costs no new JVM.
    pub(crate) fn play_uncounted(
        &self,
        game: &CodinGame,
        options: &SetupOptions,
    ) -> Result<GameOutcome, GameError> {
        let start = self.start(game.seed, game.players.len(), game.limits, game.stop)?;
        let context = game.context(game.scratch, options);
        let played = self.sessions.with_session(|session| {
            let mut bots = Bots::start(&context)?;
            let ending = engine::play(session, start, &mut bots, &context.timer);
            Ok(ending.map(|ending| bots.finish(&ending.scores)))
        });
        Ok(played??)
    }

    /// Plays a game again from the moves in its outcome. With no moves, every bot is late.
    pub fn replay(
        &self,
        seed: Seed,
        players: usize,
        moves: &str,
        stop: &CancellationToken,
    ) -> Result<CodinGameReplay, GameError> {
        let limits = Limits::default();
        let start = self.start(seed, players, limits, stop)?;
        let timer = GameTimer::start(limits.game_seconds, stop);
        let mut recording = Recording::new(moves);
        let replay = |session: &mut Session| replay_exactly(session, start, &mut recording, &timer);
        let scores = match self.sessions.with_session(replay) {
            Err(error @ RunError::Referee(_)) => {
                scores_after_failure(&failed_seats(moves, players)).ok_or(error)?
            }
            ending => ending?.scores,
        };
        let steps = recording.steps;
        Ok(CodinGameReplay { steps, scores })
    }

    /// Returns `None` if the game must be played again in another mode.
    fn play_and_check(
        &self,
        session: &mut Session,
        start: Start,
        context: &GameContext,
        may_check: bool,
    ) -> Result<Option<GameOutcome>, RunError> {
        let mut bots = Bots::start(context)?;
        let ending = match engine::play(session, start, &mut bots, &context.timer) {
            Err(error @ RunError::Referee(_)) => {
                let scores = scores_after_failure(&bots.failed_seats()).ok_or(error)?;
                return Ok(Some(bots.finish(&scores)));
            }
            ending => ending?,
        };
        let mut outcome = bots.finish(&ending.scores);
        let has_failure = outcome.seats.iter().any(|seat| seat.failure.is_some());
        let is_suspect = !has_failure && self.printed_exceptions.add(&session.log);
        let count = if may_check {
            session.count_game(start.mode)
        } else {
            0
        };
        if may_check && self.modes.count_game(count, is_suspect) {
            let mut recording = Recording::new(outcome.moves.as_deref().unwrap_or_default());
            let is_same = match replay_exactly(session, start, &mut recording, &context.timer) {
                Ok(exact) => exact == ending,
                Err(RunError::Referee(_)) => false,
                Err(error) => return Err(error),
            };
            if !is_same && self.modes.reject(start.mode, count) {
                return Ok(None);
            }
        }
        outcome.cpu += session.jvm.take_cpu_time();
        Ok(Some(outcome))
    }

    /// The first call finds the league. No game runs during it, because a JVM has one league at a time.
    fn start(
        &self,
        seed: Seed,
        players: usize,
        limits: Limits,
        stop: &CancellationToken,
    ) -> Result<Start<'_>, GameError> {
        let start_in = |league: u32| Start {
            seed,
            players,
            league,
            settings: &self.settings,
            mode: self.modes.current(),
        };
        let opening = |league: u32| {
            let start = Start {
                seed: PROBE_SEED,
                mode: Mode::EXACT,
                ..start_in(league)
            };
            let timer = GameTimer::start(limits.game_seconds, stop);
            self.sessions
                .with_session(|session| league::opening(session, start, &timer))
        };
        let mut known = self.league.lock().unwrap_or_else(PoisonError::into_inner);
        let league = match *known {
            Some(league) => league,
            None => *known.insert(
                league::find_highest(opening).map_err(|it| it.in_game(players, PROBE_SEED))?,
            ),
        };
        Ok(start_in(league.number))
    }
}

fn replay_exactly(
    session: &mut Session,
    mut start: Start,
    recording: &mut Recording,
    timer: &GameTimer,
) -> Result<Ending, RunError> {
    start.mode = Mode::EXACT;
    engine::play(session, start, recording, timer)
}

//! The limits of a definition, and the check of a whole one.

use std::ops::RangeInclusive;

use tunefarm_bot_core::clock::Clock;
use tunefarm_cli::input::BadInput;
use tunefarm_runner::{ClockKind, ClockSettings};
use tunefarm_tuning::constraints::ConstraintError;
use tunefarm_tuning::optimizers;
use tunefarm_tuning::space::Space;

use super::bundle::{MAX_FILE_BYTES, MAX_FILES, too_many_files};
use super::optimizer::find_optimizer;
use crate::model::{Code, Definition, MAX_PLAYERS};

pub const MAX_PARAMETERS: usize = 100_000;
pub const MAX_IN_FLIGHT: u64 = 100_000;
pub const DEFAULT_MAX_FAILURES: f64 = 0.5;
pub const DEFAULT_SEED: u64 = 1;
/// How many seats a game may have.
pub const PLAYERS: RangeInclusive<usize> = 2..=MAX_PLAYERS;
/// The length of the list `players`.
const MAX_PLAYER_COUNTS: usize = 100;
const MAX_OPPONENTS: usize = 32;
/// The limit on the texts of all constraints, each of which is checked for every vector.
const MAX_CONSTRAINT_BYTES: usize = 100_000;
const MAX_RUNGS: usize = 8;
/// The curvatures that an optimiser may be told of.
pub const CURVATURES: RangeInclusive<f64> = 1.0..=1e7;
/// The limits on `[sandbox]`.
const MAX_ALLOWED_PATHS: usize = 100;
const MAX_PATH_BYTES: usize = 4096;
pub const GAME_SECONDS: RangeInclusive<u64> = 1..=24 * 3600;
pub const MEMORY_MB: RangeInclusive<u64> = 16..=1 << 20;

/// A mistake, and the key of the experiment file that it is about.
pub struct KeyError {
    /// The path of the key, such as `["clock", "kind"]`.
    pub key: &'static [&'static str],
    pub error: BadInput,
}

pub fn too_many_parameters() -> BadInput {
    BadInput::new(format!("there are more than {MAX_PARAMETERS} parameters"))
        .help("tune them in groups")
}

pub(super) fn explain_constraint(cause: ConstraintError, space: &Space) -> BadInput {
    let help = match &cause {
        ConstraintError::UnknownParameter(name) => {
            let known = space.parameters().iter().map(|it| it.name.as_str());
            return BadInput::unknown("parameter", name, known);
        }
        ConstraintError::BrokenByStart { .. } => "change a start value, or the constraint",
        _ => {
            "write it like `low <= high`, `2 * a + b < 10` or `width only if search == beam | mcts`"
        }
    };
    BadInput::new(cause).help(help)
}

pub fn check_turn(ms: f64) -> Result<(), BadInput> {
    if Clock::allows_turn(ms) {
        return Ok(());
    }
    let help = format!("give milliseconds, above 0 and at most {}", Clock::MAX_MS);
    Err(BadInput::new(format!("`turn_ms` cannot be {ms}")).help(help))
}

/// Checks one path of `[sandbox]`.
pub fn check_allowed_path(path: &str) -> Result<(), BadInput> {
    if path.starts_with('/') && path.len() <= MAX_PATH_BYTES && !path.contains(char::is_control) {
        return Ok(());
    }
    let help = format!("give an absolute path of up to {MAX_PATH_BYTES} printable characters");
    Err(BadInput::new(format!("the path `{path:.100}` cannot be used")).help(help))
}

impl Definition {
    /// Checks everything that the scheduler relies on.
    pub fn check(&self) -> Result<(), BadInput> {
        self.check_keys().map_err(|mistake| mistake.error)?;
        self.check_programs()?;
        self.check_numbers()?;
        self.check_optimizer()
    }

    /// Applies the ranges of an experiment file to the limits. This is not part of [`Self::check`],
    /// because the released admin call accepts any limits.
    pub fn check_limits(&self) -> Result<(), BadInput> {
        for (key, value, range) in [
            (
                "game_seconds",
                self.limits.game_seconds as u64,
                GAME_SECONDS,
            ),
            ("memory_mb", self.limits.memory_mb, MEMORY_MB),
        ] {
            if !range.contains(&value) {
                let help = format!("give a number from {} to {}", range.start(), range.end());
                return Err(BadInput::new(format!("`limits.{key}` is {value}")).help(help));
            }
        }
        Ok(())
    }

    /// The rules that a file can break even if each of its values is valid.
    pub(super) fn check_keys(&self) -> Result<(), KeyError> {
        let refuse = |key, error| Err(KeyError { key, error });
        let has_built_in_bots = self.bots().any(|bot| bot.program().is_none());
        if has_built_in_bots && self.referee.program().is_some() {
            let error = BadInput::new("a built-in bot cannot play under an outside referee")
                .help("name the `game`, or run the bot as `worker bot NAME`");
            return refuse(&["referee"], error);
        }
        if let Err(error) = self.check_clock_kind(self.clock) {
            return refuse(&["clock", "kind"], error);
        }
        if let Err(error) = self.check_clock_kind(self.verify_clock) {
            return refuse(&["verify", "clock", "kind"], error);
        }
        let rungs = self.ladder().0;
        let is_whole = rungs.is_empty() || self.clock.turn_ms.is_some();
        if !is_whole || rungs.len() > MAX_RUNGS || !rungs.is_sorted_by(|a, b| a < b) {
            let error = BadInput::new("the turn times of `turn_ms` are no ladder").help(format!(
                "give up to {MAX_RUNGS} times, each longer than the one before, as in [1, 4, 16]"
            ));
            return refuse(&["clock", "turn_ms"], error);
        }
        if self.parameters.parameters().len() > MAX_PARAMETERS {
            return refuse(&["parameters"], too_many_parameters());
        }
        if self.constraints.iter().map(String::len).sum::<usize>() > MAX_CONSTRAINT_BYTES {
            let message = format!("the constraints are longer than {MAX_CONSTRAINT_BYTES} bytes");
            let error = BadInput::new(message).help("join them in chains, as in `a <= b <= c`");
            return refuse(&["constraints"], error);
        }
        if let Err(cause) = self.parsed_constraints() {
            return refuse(
                &["constraints"],
                explain_constraint(cause, &self.parameters),
            );
        }
        if self.opponents.all().count() > MAX_OPPONENTS {
            let error = BadInput::new(format!("there are more than {MAX_OPPONENTS} opponents"))
                .help("keep those that are nearest to the bot in strength");
            return refuse(&["opponents"], error);
        }
        if let Err(error) = self.check_allowed_paths() {
            return refuse(&["sandbox"], error);
        }
        if !(1..=MAX_PLAYER_COUNTS).contains(&self.players.len()) {
            let error = BadInput::new(format!("`players` has {} entries", self.players.len()))
                .help(format!("give 1 to {MAX_PLAYER_COUNTS} player counts"));
            return refuse(&["players"], error);
        }
        Ok(())
    }

    fn check_allowed_paths(&self) -> Result<(), BadInput> {
        let paths = &self.options.paths;
        if paths.read.len() + paths.write.len() > MAX_ALLOWED_PATHS {
            let message = format!("[sandbox] has more than {MAX_ALLOWED_PATHS} paths");
            return Err(BadInput::new(message).help("name the folders that contain them"));
        }
        let mut all = paths.read.iter().chain(&paths.write);
        all.try_for_each(|path| check_allowed_path(path))
    }

    fn check_clock_kind(&self, clock: ClockSettings) -> Result<(), BadInput> {
        let has_programs = self.programs().next().is_some();
        match clock.kind {
            ClockKind::Virtual if has_programs => Err(BadInput::new(
                "a program cannot be timed by the virtual clock",
            )
            .help("choose the `cpu` or the `wall` clock")),
            ClockKind::Cpu if !has_programs => Err(BadInput::new(
                "the cpu clock is for programs, and all these bots are built in",
            )
            .help("choose the `virtual` or the `wall` clock")),
            _ => Ok(()),
        }
    }

    fn check_programs(&self) -> Result<(), BadInput> {
        let sizes = self.files().map(|file| file.bytes);
        let total_bytes = sizes.fold(0, u64::saturating_add);
        if self.files().count() > MAX_FILES || total_bytes > MAX_FILE_BYTES {
            return Err(too_many_files());
        }
        for bot in self.bots() {
            if let Code::Source(_, source) = &bot.code {
                source.marked()?;
            }
        }
        if self.programs().any(|program| program.run.is_empty()) {
            return Err(BadInput::new("a program has no command to run"));
        }
        Ok(())
    }

    fn check_numbers(&self) -> Result<(), BadInput> {
        if let Some(count) = self.players.iter().find(|count| !PLAYERS.contains(count)) {
            let help = format!("give {} to {} players", PLAYERS.start(), PLAYERS.end());
            return Err(BadInput::new(format!("a game cannot have {count} players")).help(help));
        }
        let clock_turns = [self.clock.turn_ms, self.verify_clock.turn_ms];
        let bot_turns = self.bots().map(|bot| bot.turn_ms);
        let turns = bot_turns.chain(clock_turns).flatten();
        turns.chain(self.ladder().0).try_for_each(check_turn)?;
        let mut curvatures = self.known_curvatures.iter();
        if let Some((name, _)) = curvatures.find(|(_, it)| !CURVATURES.contains(it)) {
            return Err(BadInput::new(format!(
                "the curvature of `{name}` is out of range"
            )));
        }
        if let Some(trials) = self.in_flight
            && !(1..=MAX_IN_FLIGHT).contains(&trials)
        {
            return Err(BadInput::new(format!("--in-flight cannot be {trials}"))
                .help(format!("give 1 to {MAX_IN_FLIGHT} trials")));
        }
        if let Some(test) = self.sequential_test() {
            for (flag, rate) in [("--alpha", test.alpha), ("--beta", test.beta)] {
                if !(rate > 0.0 && rate < 0.5) {
                    return Err(BadInput::new(format!("{flag} cannot be {rate}"))
                        .help("give an error rate above 0 and below 0.5"));
                }
            }
        }
        Ok(())
    }

    fn check_optimizer(&self) -> Result<(), BadInput> {
        let name = find_optimizer(&self.optimizer)?;
        let count = self.parameters.dimensions();
        match optimizers::find(&name).map(|entry| entry.most_parameters) {
            Some(max) if count > max => {
                let message = format!("`{name}` takes at most {max} parameters, not {count}");
                Err(BadInput::new(message).help("choose `spsa`, which takes any number"))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Overrides;
    use crate::config::tests::{HEAD, request};

    #[test]
    fn a_limit_that_a_message_leaves_at_zero_is_refused_by_name() {
        let mut definition = request(HEAD, Overrides::default()).unwrap().definition;
        assert_eq!(definition.check_limits(), Ok(()));
        definition.limits.game_seconds = 0.0;
        let error = definition.check_limits().unwrap_err().to_string();
        assert!(error.contains("`limits.game_seconds` is 0"), "{error}");
    }
}

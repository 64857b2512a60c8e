//! All of an experiment that is frozen when it is submitted.

use serde::{Deserialize, Serialize};
use tunefarm_bot_core::clock::Clock;
use tunefarm_tuning::optimizers;
use tunefarm_tuning::sequential::Test;
use tunefarm_tuning::space::Space;
use tunefarm_worker::input::BadInput;
use tunefarm_worker::programs::{Calling, ClockKind, FileRef, Limits, Program, ProgramClock};

use super::bot::{Bot, Code};
use super::files::{MAX_FILE_BYTES, MAX_FILES, too_many};

pub const MAX_PARAMETERS: usize = 2000;
pub const MAX_IN_FLIGHT: u64 = 100_000;
pub const DEFAULT_MAX_FAILURES: f64 = 0.5;
const MAX_OPPONENTS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Referee {
    /// By the game's name.
    BuiltIn(String),
    Outside(Program, Calling),
}

impl Referee {
    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(game) => game.clone(),
            Self::Outside(program, _) => program.run.join(" "),
        }
    }
}

/// Bots that both vectors are measured against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opponents {
    /// For tuning and for the verdict. Without any, the vectors play each other.
    pub train: Vec<Bot>,
    /// Met in verification only, and each reported apart.
    pub holdout: Vec<Bot>,
}

impl Opponents {
    pub fn all(&self) -> impl Iterator<Item = &Bot> {
        self.train.iter().chain(&self.holdout)
    }
}

/// What makes an experiment a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rivalry {
    /// It plays side B.
    pub rival: Bot,
    /// Without one, all the games of the budget are played.
    pub test: Option<Test>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub referee: Referee,
    /// Trials take these numbers of players in turn.
    pub players: Vec<usize>,
    pub opening_moves: u32,
    pub bot: Bot,
    pub parameters: Space,
    pub opponents: Opponents,
    pub clock: ProgramClock,
    pub verify_clock: ProgramClock,
    pub limits: Limits,
    /// The share of a worker's first games in which the bot may fail.
    pub max_failures: f64,
    pub optimizer: String,
    pub rivalry: Option<Rivalry>,
    pub seed: u64,
    /// If set, exactly this many trials are open, and results are absorbed in trial order.
    pub in_flight: Option<u64>,
}

impl Definition {
    pub fn bots(&self) -> impl Iterator<Item = &Bot> {
        let rival = self.rivalry.iter().map(|rivalry| &rivalry.rival);
        [&self.bot]
            .into_iter()
            .chain(rival)
            .chain(self.opponents.all())
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        let referee = match &self.referee {
            Referee::BuiltIn(_) => None,
            Referee::Outside(program, _) => Some(program),
        };
        self.bots().filter_map(Bot::program).chain(referee)
    }

    pub fn files(&self) -> impl Iterator<Item = &FileRef> {
        self.programs().flat_map(|program| &program.files)
    }

    /// Whether every game, played twice, is the same game.
    pub fn is_deterministic(&self) -> bool {
        [self.clock.kind, self.verify_clock.kind] == [ClockKind::Virtual; 2]
    }

    /// The clock of verification, or of tuning, if a game under it can be played again from its seed.
    pub fn repeatable_clock(&self, is_verifying: bool) -> Option<ProgramClock> {
        let clock = if is_verifying {
            self.verify_clock
        } else {
            self.clock
        };
        (clock.kind == ClockKind::Virtual).then_some(clock)
    }

    pub fn test(&self) -> Option<Test> {
        self.rivalry.as_ref()?.test
    }

    /// The rules that span several keys, and all that the scheduler relies on. A definition from
    /// another machine is checked by this alone.
    pub fn check(&self) -> Result<(), BadInput> {
        let refuse = |message: &str, help: &str| Err(BadInput::new(message).help(help));
        let (clocks, has_programs) = (
            [self.clock, self.verify_clock],
            self.programs().next().is_some(),
        );
        let has_built_in_bots = self.bots().any(|bot| bot.program().is_none());
        let has_clock = |kind: ClockKind| clocks.iter().any(|clock| clock.kind == kind);
        if has_built_in_bots && matches!(self.referee, Referee::Outside(..)) {
            return refuse(
                "a built-in bot cannot play under an outside referee",
                "name the `game`, or run the bot as `worker bot NAME`",
            );
        } else if has_programs && has_clock(ClockKind::Virtual) {
            return refuse(
                "a program cannot be timed by the virtual clock",
                "choose the `cpu` or the `wall` clock",
            );
        } else if !has_programs && has_clock(ClockKind::Cpu) {
            return refuse(
                "the cpu clock is for programs, and all these bots are built in",
                "choose the `virtual` or the `wall` clock",
            );
        } else if self.parameters.parameters().len() > MAX_PARAMETERS {
            return refuse(
                &format!("there are more than {MAX_PARAMETERS} parameters"),
                "tune them in groups",
            );
        } else if self.opponents.all().count() > MAX_OPPONENTS {
            return refuse(
                &format!("there are more than {MAX_OPPONENTS} opponents"),
                "keep those nearest to the bot in strength",
            );
        } else if self.files().count() > MAX_FILES
            || self
                .files()
                .fold(0, |sum, file| file.bytes.saturating_add(sum))
                > MAX_FILE_BYTES
        {
            return Err(too_many());
        }
        for bot in self.bots() {
            if let Code::Source(_, source) = &bot.code {
                source.marked()?;
            }
        }
        let turns = clocks
            .iter()
            .map(|clock| clock.turn_ms)
            .chain(self.bots().map(|bot| bot.turn_ms));
        let is_sound = (1..=100).contains(&self.players.len())
            && self.players.iter().all(|count| (2..=4).contains(count))
            && turns.flatten().all(Clock::allows_turn)
            && self.programs().all(|program| !program.run.is_empty())
            && self
                .in_flight
                .is_none_or(|trials| (1..=MAX_IN_FLIGHT).contains(&trials))
            && optimizers::find(&self.optimizer)
                .is_some_and(|entry| self.parameters.dimensions() <= entry.most_parameters)
            && self.test().is_none_or(|test| {
                [test.alpha, test.beta]
                    .iter()
                    .all(|&rate| rate > 0.0 && rate < 0.5)
            });
        if is_sound {
            Ok(())
        } else {
            refuse(
                "the experiment is not one that can be played",
                "it takes 2 to 4 players",
            )
        }
    }
}

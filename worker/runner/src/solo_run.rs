//! Runs one bot without a referee, on the inputs that it got in an earlier game.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tunefarm_bot_core::game::Seed;

use crate::bot_process::AnswerError;
use crate::build_cache::{BuildCache, BuiltProgram};
use crate::clock::{ClockKind, ClockSettings};
use crate::game_context::GameContext;
use crate::limits::{GameTimer, Limits};
use crate::outcome::GameError;
use crate::player::Player;
use crate::setup::SetupOptions;
use crate::transcript::{BotTurn, with_transcript};

/// Nothing depends on the result, so a bot may be this late, and can finish a turn that it lost on time.
const EXTRA_TIME: Duration = Duration::from_secs(5);

/// One request of a referee to a bot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    /// Whole lines.
    pub input: String,
    /// The number of lines in the answer. It may be 0.
    pub line_count: usize,
}

/// A program in the sandbox, as it would play a game.
pub struct SoloRun<'a> {
    pub built: &'a BuiltProgram,
    /// The name and the value of each parameter.
    pub values: Vec<(&'a str, &'a str)>,
    pub clock: ClockSettings,
    pub limits: Limits,
    pub options: &'a SetupOptions,
}

impl SoloRun<'_> {
    /// Returns a turn for each prompt that needs an answer, up to the one in which the bot fails.
    pub fn answer(
        self,
        prompts: &[Prompt],
        cache: &BuildCache,
        stop: &CancellationToken,
    ) -> Result<Vec<BotTurn>, GameError> {
        let player = Player::Program {
            built: self.built,
            values: self.values,
            clock: ClockSettings {
                kind: ClockKind::Wall,
                ..self.clock
            },
        };
        let scratch = cache.scratch_folder()?;
        let context = GameContext {
            seed: Seed(0),
            players: &[&player],
            memory_mb: self.limits.memory_mb,
            options: self.options,
            scratch: scratch.path(),
            timer: GameTimer::start(self.limits.game_seconds, stop),
        };
        let (result, [turns, ..]) = with_transcript(|| give_prompts(&context, prompts));
        result.map(|()| turns)
    }
}

fn give_prompts(context: &GameContext, prompts: &[Prompt]) -> Result<(), GameError> {
    let mut bot = context.start_bot(0)?;
    let limit = bot.turn_time().unwrap_or_default() + EXTRA_TIME;
    for prompt in prompts {
        context.timer.check()?;
        bot.send(&prompt.input);
        if prompt.line_count == 0 {
            continue;
        }
        match bot.read_within(prompt.line_count, limit, &context.timer) {
            Ok(_) => {}
            Err(AnswerError::Bot(_)) => break,
            Err(AnswerError::Game(error)) => return Err(error),
        }
    }
    bot.kill();
    Ok(())
}

//! Runs a bot of a stored game again, and keeps what it writes to stderr in each turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tunefarm_bot_core::game::Seed;
use tunefarm_cli::input::BadInput;
use tunefarm_runner::{
    BotTurn, GameOutcome, Program, Prompt, SoloRun, TrialRunner, TrialSpec, with_transcript,
};

use super::programs::{explain_failed_build, run_blocking};
use super::{Replay, StoredGame};
use crate::model::Referee;
use crate::store::{Game, GameRecord};

/// How a bot is run again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rerun {
    /// It alone runs, on the input that it got in the stored game.
    Input,
    /// All bots play a new game with the stored seed.
    Seed,
}

/// What the bot in one seat wrote.
#[derive(Serialize)]
pub struct BotOutput {
    pub seat: usize,
    /// Says how this run differs from the stored game.
    pub remark: String,
    /// The turns in which the bot was asked, by their numbers.
    pub turns: BTreeMap<usize, TurnOutput>,
}

#[derive(Default, Serialize)]
pub struct TurnOutput {
    /// The bot's time, and its answer if the board shows another.
    pub note: String,
    pub stderr: String,
    #[serde(skip)]
    is_different: bool,
}

impl StoredGame {
    /// A replay with the stderr of the bot in `seat`.
    pub async fn rerun(&self, how: Rerun, seat: usize) -> Result<Replay> {
        let bot = self.bot(seat)?;
        ensure!(
            bot.program().is_some(),
            BadInput::new(format!(
                "seat {seat} has the built-in bot {}, which writes nothing to stderr",
                bot.name
            ))
        );
        let (mut replay, bot_turns, new_record) = match how {
            Rerun::Input => {
                let replay = self.replay().await?;
                let bot_turns = self.give_stored_input(&replay, seat).await?;
                (replay, bot_turns, None)
            }
            Rerun::Seed => {
                let (record, bot_turns) = self.play_seed(seat).await?;
                let replay = self.replay_of(record.clone()).await?;
                (replay, bot_turns, Some(record))
            }
        };
        let turns = self.match_with_turns(&replay, seat, bot_turns);
        let remark = match new_record {
            Some(new) => compare_games(&self.record, &new),
            None => compare_answers(&turns),
        };
        replay.output = Some(BotOutput {
            seat,
            remark,
            turns,
        });
        Ok(replay)
    }

    async fn give_stored_input(&self, replay: &Replay, seat: usize) -> Result<Vec<BotTurn>> {
        let exchanges = replay.exchanges_of(seat).into_iter();
        let prompts: Vec<Prompt> = exchanges.map(|(_, it)| it.prompt.clone()).collect();
        let program = self.build_seat(seat).await?;
        let definition = self.definition.clone();
        run_blocking(move |stop| {
            let run = SoloRun {
                built: &program.built,
                values: program.values(),
                clock: program.clock,
                limits: definition.limits,
                options: &definition.options,
            };
            Ok(run.answer(&prompts, &program.cache, stop)?)
        })
        .await
    }

    /// Returns the new game, and the turns of the bot in `seat`.
    async fn play_seed(&self, seat: usize) -> Result<(Arc<GameRecord>, Vec<BotTurn>)> {
        let (phase, contestants) = self.line_up()?;
        let programs: Vec<&Program> = phase.setup.programs().collect();
        let cache = self.cache_with(&programs, &phase.sources).await?;
        let (catalog, stored) = (self.catalog.clone(), self.record.clone());
        run_blocking(move |stop| {
            let runner =
                TrialRunner::with_options(catalog, phase.setup, phase.options, Some(cache), stop);
            let runner = runner.map_err(explain_failed_build)?;
            let trial = TrialSpec {
                seed: Seed(stored.game.seed),
                line_ups: vec![(0..contestants.len() as u8).collect()],
                contestants,
                keep_moves: true,
            };
            let (outcomes, mut transcript) = with_transcript(|| runner.play(&trial, stop));
            let outcome = outcomes?.pop().context("the game has no outcome")?;
            let bot_turns = std::mem::take(&mut transcript[seat]);
            Ok((Arc::new(new_record(&stored, outcome)), bot_turns))
        })
        .await
    }

    fn match_with_turns(
        &self,
        replay: &Replay,
        seat: usize,
        bot_turns: Vec<BotTurn>,
    ) -> BTreeMap<usize, TurnOutput> {
        let is_built_in = matches!(self.definition.referee, Referee::BuiltIn(_));
        let mut exchanges = replay.exchanges_of(seat);
        exchanges.retain(|(_, exchange)| exchange.prompt.line_count > 0);
        let mut turns: BTreeMap<usize, TurnOutput> = BTreeMap::new();
        for (index, ((turn, exchange), bot_turn)) in (0..).zip(exchanges.iter().zip(bot_turns)) {
            let is_opening = is_built_in && index < self.definition.opening_moves;
            let (note, is_different) = match bot_turn.answer {
                Err(failure) => (failure.to_string(), exchange.answer.is_some()),
                Ok((lines, time)) => {
                    let time = format!("{:.1} ms", 1e3 * time.as_secs_f64());
                    let answered = format!("{time}; it answered {:.200}", lines.join(" | "));
                    match &exchange.answer {
                        None => (format!("{answered}, and the game has no answer"), false),
                        Some(_) if is_opening => {
                            (format!("{answered}, and a random move was played"), false)
                        }
                        Some(played) if is_same_answer(played, &lines, is_built_in) => {
                            (time, false)
                        }
                        Some(_) => (format!("{answered} this time"), true),
                    }
                }
            };
            // A CodinGame referee may ask a bot several times in a turn.
            let output = turns.entry(*turn).or_default();
            output.note += if output.note.is_empty() { "" } else { "; " };
            output.note += &note;
            output.stderr += &console::strip_ansi_codes(&bot_turn.stderr);
            output.is_different |= is_different;
        }
        turns
    }
}

/// A built-in referee keeps only the action, without the message that may follow it.
fn is_same_answer(played: &[String], lines: &[String], is_built_in: bool) -> bool {
    let words = |lines: &[String]| -> Vec<String> {
        let words = lines.iter().flat_map(|line| line.split_whitespace());
        words.map(str::to_lowercase).collect()
    };
    played == lines || is_built_in && words(lines).starts_with(&words(played))
}

fn new_record(stored: &GameRecord, outcome: GameOutcome) -> GameRecord {
    let seats = || outcome.seats.iter();
    let has_failure = seats().any(|seat| seat.failure.is_some());
    let game = Game {
        scores: seats().map(|seat| seat.score).collect(),
        a_lead: None,
        failures: has_failure.then(|| seats().map(|seat| seat.failure.clone()).collect()),
        stderrs: Some(seats().map(|seat| Some(seat.stderr.clone())).collect()),
        worker: "the coordinator's machine".to_owned(),
        ..stored.game.clone()
    };
    GameRecord {
        game,
        moves: outcome.moves,
        a: stored.a.clone(),
        b: stored.b.clone(),
        turn_ms: stored.turn_ms,
    }
}

fn compare_answers(turns: &BTreeMap<usize, TurnOutput>) -> String {
    let start = "The bot ran again on the input of the stored game";
    let mut different = turns.iter().filter(|(_, output)| output.is_different);
    match different.next() {
        None => format!("{start}, and gave the same answers."),
        Some((first, _)) => format!(
            "{start}. It answered otherwise in {} of {} turns, first in turn {first}. The board shows the stored answers.",
            1 + different.count(),
            turns.len()
        ),
    }
}

fn compare_games(stored: &GameRecord, new: &GameRecord) -> String {
    // A line such as `0@12` is the time of an answer.
    let answers = |record: &GameRecord| -> Option<String> {
        let lines = record.moves.as_ref()?.split_inclusive('\n');
        Some(lines.filter(|line| line.get(1..2) != Some("@")).collect())
    };
    let start = "This is a new game with the stored seed, bots and values";
    let scores = stored.game.scores_in_words();
    match answers(stored) {
        None => format!("{start}. The stored game ended {scores}."),
        moves if moves == answers(new) => format!("{start}, and it has the same moves."),
        Some(_) => format!("{start}. The stored game had other moves, and ended {scores}."),
    }
}

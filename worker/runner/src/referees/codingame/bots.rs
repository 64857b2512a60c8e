//! Runs the bots of one game: times their turns, and finds out which of them failed.

use std::time::Duration;

use tunefarm_bot_core::game::Failure;

use super::engine::{Answer, Frame, Request, Seats};
use super::moves;
use crate::bot_process::{AnswerError, BotProcess};
use crate::game_context::GameContext;
use crate::outcome::{GameError, GameOutcome, SeatOutcome};

/// A bot's first answer includes its start, which CodinGame does not always count.
const MIN_FIRST_TURN: Duration = Duration::from_secs(1);
/// From version 4.7, the engine adds this to the limit of the game's rules. It puts a bot out at
/// the third answer that needs it.
const ENGINE_GRACE: Duration = Duration::from_millis(50);
/// The engine has no message for a disqualification, but referees explain one in a tooltip.
const DISQUALIFYING_WORDS: [&str; 18] = [
    "exist",
    "cannot",
    "can't",
    "not allowed",
    "wrong",
    "invalid",
    "illegal",
    "expected",
    "disqualif",
    "timeout",
    "timed out",
    "unknown",
    "unrecogni",
    "exception",
    "error",
    "command",
    "input",
    "output",
];

pub struct Bots<'a> {
    context: &'a GameContext<'a>,
    bots: Vec<Bot>,
    moves: String,
}

struct Bot {
    process: BotProcess,
    /// The referee's limit for the bot's last answer.
    last_limit: Option<Duration>,
    failure: Option<Failure>,
    /// A tooltip since the bot's last answer that may explain a disqualification.
    complaint: Option<String>,
}

impl<'a> Bots<'a> {
    pub fn start(context: &'a GameContext<'a>) -> Result<Self, GameError> {
        let bots = (0..context.players.len()).map(|seat| {
            Ok(Bot {
                process: context.start_bot(seat)?,
                last_limit: None,
                failure: None,
                complaint: None,
            })
        });
        Ok(Self {
            context,
            bots: bots.collect::<Result<_, GameError>>()?,
            moves: String::new(),
        })
    }

    pub fn failed_seats(&self) -> Vec<bool> {
        self.bots.iter().map(|bot| bot.failure.is_some()).collect()
    }

    pub fn finish(self, scores: &[f64]) -> GameOutcome {
        let negative_is_failure = self.context.options.referee.negative_is_failure;
        let clean = self
            .bots
            .iter()
            .zip(scores)
            .filter(|(bot, _)| bot.failure.is_none() && bot.complaint.is_none());
        let lowest_clean_score = clean.map(|(_, &score)| score).reduce(f64::min);
        let mut outcome = GameOutcome {
            moves: Some(self.moves),
            ..GameOutcome::default()
        };
        for (mut bot, &score) in self.bots.into_iter().zip(scores) {
            // A tooltip may mean something else, so it must not change who won.
            let has_lost = lowest_clean_score.map_or(score <= 0.0, |lowest| score < lowest);
            let disqualification = match (negative_is_failure, bot.complaint) {
                (Some(false), _) => None,
                (_, Some(complaint)) if has_lost => Some(complaint),
                (Some(true), _) if score < 0.0 => Some(format!("the referee gave it {score}")),
                _ => None,
            };
            let failure = bot.failure.map(|failure| failure.to_string());
            let exit = bot.process.kill();
            outcome.cpu += exit.cpu;
            outcome.seats.push(SeatOutcome {
                score,
                failure: failure.or(disqualification.map(|why| format!("disqualified: {why}"))),
                stderr: exit.stderr,
            });
        }
        outcome
    }
}

impl Seats for Bots<'_> {
    fn answer(&mut self, request: &Request) -> Result<Option<Answer>, GameError> {
        let bot = &mut self.bots[request.seat];
        bot.process.send(&request.input);
        if request.line_count == 0 {
            return Ok(Some(Answer::default()));
        }
        bot.complaint = None;
        let answer = bot.ask(request, self.context)?;
        moves::record(&mut self.moves, request, answer.as_ref());
        Ok(answer)
    }

    fn observe(&mut self, frame: Frame) {
        for (seat, text) in frame.tooltips {
            let lowercase = text.to_lowercase();
            if let Some(bot) = self.bots.get_mut(seat)
                && DISQUALIFYING_WORDS.iter().any(|it| lowercase.contains(it))
            {
                bot.complaint = Some(text);
            }
        }
    }
}

impl Bot {
    /// Returns `None` if the bot fails now, or has failed before.
    fn ask(&mut self, request: &Request, game: &GameContext) -> Result<Option<Answer>, GameError> {
        if self.failure.is_some() {
            return Ok(None);
        }
        let (turn, margin) = (self.process.turn_time(), self.process.margin());
        let limit = turn_limit(request.limit, self.last_limit.replace(request.limit), turn);
        let answer = self
            .process
            .read_within(request.line_count, limit + margin, &game.timer);
        match answer {
            Ok((lines, used)) => {
                let reported = reported_time(used, request.limit, margin, turn.is_some());
                let ms = u64::from(request.is_timed) * reported.as_millis() as u64;
                Ok(Some(Answer { lines, ms }))
            }
            Err(AnswerError::Game(error)) => Err(error),
            Err(AnswerError::Bot(failure)) => {
                self.process.kill();
                self.failure = Some(failure);
                Ok(None)
            }
        }
    }
}

/// The scores of a game that the referee could not finish, if that may be because a bot failed.
/// That bot loses, and the others tie.
pub fn scores_after_failure(failed_seats: &[bool]) -> Option<Vec<f64>> {
    let score = |&has_failed: &bool| if has_failed { -1.0 } else { 0.0 };
    failed_seats
        .contains(&true)
        .then(|| failed_seats.iter().map(score).collect())
}

/// The experiment's `turn` replaces the referee's `limit`, except on the first turn and on one for
/// which the referee raises its limit, such as the first after a draft.
fn turn_limit(limit: Duration, last_limit: Option<Duration>, turn: Option<Duration>) -> Duration {
    let own = turn.unwrap_or(limit);
    match last_limit {
        None => own.max(limit).max(MIN_FIRST_TURN),
        Some(last) if limit > last => own.max(limit),
        Some(_) => own,
    }
}

/// The time that the engine is told for an answer that came in time. The engine judges that time
/// too, and must not count against the bot what the margin or the experiment's turn time allows.
fn reported_time(used: Duration, limit: Duration, margin: Duration, has_turn: bool) -> Duration {
    let without_grace = limit.saturating_sub(ENGINE_GRACE);
    if has_turn || used <= without_grace + margin {
        used.min(without_grace)
    } else {
        used.min(limit)
    }
}

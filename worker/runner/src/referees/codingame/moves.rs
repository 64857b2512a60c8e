//! The answers of a game as text, from which the referee can play it again.
//!
//! `SEAT LINE` is one line of an answer, and `SEAT!` is a time-out. `SEAT@MS` is the time of the
//! answer that follows, if the engine was told a time other than 0.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::Split;

use super::engine::{Answer, Frame, Request, Seats};
use crate::outcome::GameError;
use crate::solo_run::Prompt;

pub fn record(moves: &mut String, request: &Request, answer: Option<&Answer>) {
    let seat = request.seat;
    let Some(Answer { lines, ms }) = answer else {
        let _ = writeln!(moves, "{seat}!");
        return;
    };
    if *ms > 0 {
        let _ = writeln!(moves, "{seat}@{ms}");
    }
    for line in lines {
        let _ = writeln!(moves, "{seat} {line}");
    }
}

/// Whether each seat has a time-out in `moves`.
pub fn failed_seats(moves: &str, players: usize) -> Vec<bool> {
    let has_failed = |seat: usize| {
        let time_out = format!("{seat}!");
        moves.split('\n').any(|line| line == time_out)
    };
    (0..players).map(has_failed).collect()
}

/// One step of a replay.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplayStep {
    pub frame: Frame,
    /// The request that came with this frame. The last frame has none.
    pub exchange: Option<Exchange>,
}

/// What a referee sent to one seat, and what it got back.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub seat: usize,
    pub prompt: Prompt,
    /// `None` if the bot failed.
    pub answer: Option<Vec<String>>,
}

/// Gives recorded answers. A request that has none gets a time-out.
pub struct Recording<'a> {
    lines: Peekable<Split<'a, char>>,
    pub steps: Vec<ReplayStep>,
}

impl<'a> Recording<'a> {
    pub fn new(moves: &'a str) -> Self {
        Self {
            lines: moves.split('\n').peekable(),
            steps: Vec::new(),
        }
    }

    fn take(&mut self, seat: usize, mark: char) -> Option<&'a str> {
        let prefix = format!("{seat}{mark}");
        let line = self.lines.next_if(|line| line.starts_with(&prefix))?;
        Some(&line[prefix.len()..])
    }

    fn next_answer(
        &mut self,
        &Request {
            seat, line_count, ..
        }: &Request,
    ) -> Option<Answer> {
        if self.take(seat, '!').is_some() {
            return None;
        }
        let ms = self.take(seat, '@').and_then(|ms| ms.parse().ok());
        let lines = (0..line_count).map(|_| self.take(seat, ' ').map(str::to_owned));
        Some(Answer {
            lines: lines.collect::<Option<_>>()?,
            ms: ms.unwrap_or(0),
        })
    }
}

impl Seats for Recording<'_> {
    fn answer(&mut self, request: &Request) -> Result<Option<Answer>, GameError> {
        let answer = match request.line_count {
            0 => Some(Answer::default()),
            _ => self.next_answer(request),
        };
        if let Some(step) = self.steps.last_mut() {
            step.exchange = Some(Exchange {
                seat: request.seat,
                prompt: Prompt {
                    input: request.input.clone(),
                    line_count: request.line_count,
                },
                answer: answer.clone().map(|it| it.lines),
            });
        }
        Ok(answer)
    }

    fn observe(&mut self, frame: Frame) {
        self.steps.push(ReplayStep {
            frame,
            exchange: None,
        });
    }
}

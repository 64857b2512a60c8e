//! Gives a game's moves to the referee, and records the position after each turn.

use anyhow::{Context, Result};
use tunefarm_bot_core::catalog::AnyGame;
use tunefarm_bot_core::game::Seed;
use tunefarm_bot_core::picture::Picture;
use tunefarm_runner::{Exchange, Prompt};

use crate::store::Game;

pub struct Frame {
    pub picture: Picture,
    /// What a CodinGame referee says about the turn.
    pub summary: String,
    /// The action that each seat has just played. It is empty if it was not that seat's turn.
    pub actions: Vec<String>,
    /// A CodinGame referee gives these for the last frame only.
    pub scores: Vec<i64>,
    /// What the seats were sent and what they answered, since the frame before.
    pub exchanges: Vec<Exchange>,
}

/// `moves` has one line for each move: the seat, then the action or `-` for a forfeit.
pub fn frames_from_moves(rules: &dyn AnyGame, game: &Game, moves: &str) -> Result<Vec<Frame>> {
    let mut referee = rules.referee(Seed(game.seed), game.sides.len(), 0)?;
    let mut lines = moves.lines();
    let mut frames = Vec::new();
    let mut actions = vec![String::new(); game.sides.len()];
    let mut exchanges = Vec::new();
    loop {
        frames.push(Frame {
            picture: referee.picture(),
            summary: String::new(),
            actions: actions.clone(),
            scores: referee.scores(),
            exchanges: std::mem::take(&mut exchanges),
        });
        let seats_to_move = referee.asked();
        if seats_to_move.is_empty() {
            return Ok(frames);
        }
        actions.fill(String::new());
        for seat in seats_to_move {
            let action = lines
                .next()
                .and_then(|line| line.strip_prefix(&format!("{} ", seat.0)))
                .context("the kept moves do not fit the game")?;
            exchanges.push(Exchange {
                seat: seat.0,
                prompt: Prompt {
                    input: referee.input(seat),
                    line_count: 1,
                },
                answer: (action != "-").then(|| vec![action.to_owned()]),
            });
            actions[seat.0] = if action == "-" {
                "no answer".to_owned()
            } else {
                referee.answer(seat, action)?;
                action.to_owned()
            };
        }
        referee.end_turn();
    }
}

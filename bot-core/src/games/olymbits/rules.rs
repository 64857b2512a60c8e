//! The rules of Olymbits: turns, medals and scores, as in the official referee.

use std::time::Duration;

use rand::RngExt;

use super::events::archery::Archery;
use super::events::diving::Diving;
use super::events::hurdles::Hurdles;
use super::events::skating::Skating;
use super::events::{Actions, EVENTS, Event};
use super::sha1prng::Sha1Prng;
use super::{Action, PLAYERS, Position, TURNS, View};
use crate::game::{Game, GameInfo, Rng, Seat, Seed};
use crate::picture::{Picture, Symbol};

const BRONZE: usize = 2;

/// An event in the referee. A finished event keeps its last state, because the protocol still sends
/// it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run<E> {
    pub state: E,
    pub running: bool,
}

impl<E: Event + Copy> Run<E> {
    /// Returns each player's medal if this turn ends the run.
    fn advance(&mut self, actions: &Actions, rng: &mut Sha1Prng) -> Option<[usize; PLAYERS]> {
        if !self.running {
            self.state.set_up(rng);
            self.running = true;
            return None;
        }
        self.running = !self.state.step(actions, rng);
        (!self.running).then(|| std::array::from_fn(|player| self.medal(player, actions)))
    }

    fn medal(&self, player: usize, actions: &Actions) -> usize {
        if actions[player].is_none() {
            return BRONZE;
        }
        let still_in = (0..PLAYERS).filter(|&other| actions[other].is_some());
        let result = self.state.result(player);
        still_in
            .filter(|&other| self.state.result(other) > result)
            .count()
    }

    fn visible(&self) -> Option<E> {
        self.running.then_some(self.state)
    }
}

pub struct Olymbits {
    rng: Sha1Prng,
    turn: usize,
    medals: [[[u8; 3]; EVENTS]; PLAYERS],
    still_in: [bool; PLAYERS],
    pub(super) hurdles: Run<Hurdles>,
    pub(super) archery: Run<Archery>,
    pub(super) skating: Run<Skating>,
    pub(super) diving: Run<Diving>,
}

impl Olymbits {
    pub fn position(&self) -> Position {
        Position {
            turn: self.turn,
            medals: self.medals,
            hurdles: self.hurdles.visible(),
            archery: self.archery.visible(),
            skating: self.skating.visible(),
            diving: self.diving.visible(),
        }
    }

    /// The order of the events matters, because they draw from one random number generator.
    fn advance_events(&mut self, actions: &Actions) {
        let awards = [
            self.hurdles.advance(actions, &mut self.rng),
            self.archery.advance(actions, &mut self.rng),
            self.skating.advance(actions, &mut self.rng),
            self.diving.advance(actions, &mut self.rng),
        ];
        for (event, medals) in awards.into_iter().enumerate() {
            for (player, medal) in medals.into_iter().flatten().enumerate() {
                self.medals[player][event][medal] += 1;
            }
        }
    }
}

impl Game for Olymbits {
    const INFO: GameInfo = GameInfo {
        name: "olymbits",
        players: PLAYERS..=PLAYERS,
        first_turn: Duration::from_millis(1000),
        turn: Duration::from_millis(50),
        opening_moves: 3,
    };
    const LEGEND: &'static [Symbol] = super::picture::LEGEND;

    type View = View;
    type Action = Action;

    fn new(seed: Seed, _players: usize) -> Self {
        let mut game = Self {
            rng: Sha1Prng::new(seed),
            turn: 0,
            medals: Default::default(),
            still_in: [true; PLAYERS],
            hurdles: Run::default(),
            archery: Run::default(),
            skating: Run::default(),
            diving: Run::default(),
        };
        // No event is running yet, so this only sets them up.
        game.advance_events(&[None; PLAYERS]);
        game
    }

    fn is_asked(&self, seat: Seat) -> bool {
        let players = self.still_in.iter().filter(|&&still_in| still_in).count();
        self.still_in[seat.0] && players >= 2 && self.turn < TURNS
    }

    fn view(&self, seat: Seat) -> View {
        View {
            me: seat.0,
            position: self.position(),
        }
    }

    fn play_turn(&mut self, actions: &[Option<Action>]) {
        let actions: Actions =
            std::array::from_fn(|player| actions[player].filter(|_| self.still_in[player]));
        self.still_in = actions.map(|action| action.is_some());
        self.advance_events(&actions);
        self.turn += 1;
    }

    fn score(&self, seat: Seat) -> i64 {
        if self.still_in[seat.0] {
            self.position().score(seat.0).into()
        } else {
            -1
        }
    }

    fn picture(&self) -> Picture {
        super::picture::picture(&self.position())
    }

    fn is_legal(_: &View, _: Action) -> bool {
        true
    }

    fn random_action(_: &View, rng: &mut Rng) -> Action {
        Action::ALL[rng.random::<u32>() as usize % 4]
    }
}

//! `bomberman-greedy`: a list of reflexes, with no search.

use super::bits::{Cells, NONE, bit, flood, rings, step};
use super::field::Field;
use super::route::{Route, Tolls};
use crate::bot::Bot;
use crate::clock::TurnClock;
use crate::game::Rng;
use crate::games::bomberman::{Action, Bomberman, Direction, View};

crate::parameters! {
    pub struct Params {
        /// Steps that each hit point of a block adds to the route to the centre.
        block_steps: u32 = 6, [0, 30];
        /// Steps that each cell which burns later than a route's end adds to it.
        early_end_steps: u32 = 4, [1, 20];
    }
}

pub struct Greedy {
    tolls: Tolls,
    route: Option<Route>,
}

impl Bot for Greedy {
    type Game = Bomberman;
    type Params = Params;

    const NAME: &'static str = "bomberman-greedy";
    const VERSION: u32 = 1;
    const WORK_PER_MS: u64 = 1;

    fn new(params: Params, _: Rng) -> Self {
        Self {
            tolls: Tolls {
                block: params.block_steps,
                early_end: params.early_end_steps,
            },
            route: None,
        }
    }

    /// In order: blow up the rival, get to safety, blow up a block, fetch a pickup, lay a bomb at
    /// the rival or at a block in the way, and head for the centre.
    fn act(&mut self, view: &View, clock: &mut TurnClock) -> Action {
        let field = Field::from(view);
        let route = Route::refresh(&mut self.route, &field, self.tolls, clock);
        let [me, rival] = field.players.map(|player| bit(player.cell));
        let zones = field.zones();
        let passable = field.walkable() & !field.hot() & !rival;
        let safe = zones.iter().fold(passable, |safe, &zone| safe & !zone);
        let block = route.first_block(field.players[0].cell);

        let detonate = |targets: Cells| {
            let mut bombs = field.bombs.iter().zip(&zones);
            let (bomb, _) = bombs.find(|&(bomb, &zone)| {
                bomb.owner == 0 && zone & me == NONE && zone & targets != NONE
            })?;
            Some(Action::Detonate(bomb.cell))
        };
        let approach = |goals: Cells, within: Cells| {
            let towards = |ring: Cells| {
                Direction::ALL
                    .into_iter()
                    .find(|&direction| step(me, direction) & ring != NONE)
            };
            rings(goals & within, within)
                .find_map(towards)
                .map(Action::Move)
        };
        let bomb = || {
            let reach = field.reach(field.players[0].cell, field.players[0].diameter);
            let is_first = field.bombs.iter().all(|bomb| bomb.owner != 0);
            let can_hide = flood(me, passable) & safe & !reach != NONE;
            let is_useful = reach & (block | rival) != NONE && is_first && can_hide;
            field
                .actions(0)
                .find(|&action| action == Action::Bomb && is_useful)
        };
        let onwards = || approach(bit(route.onwards(field.players[0].cell).next()?), safe);

        let flee = || (safe & me == NONE).then(|| approach(safe, passable))?;
        let fetch =
            || (field.pickup_cells & me == NONE).then(|| approach(field.pickup_cells, safe))?;
        let reflex = detonate(rival).or_else(flee).or_else(|| detonate(block));
        reflex
            .or_else(fetch)
            .or_else(bomb)
            .or_else(onwards)
            .unwrap_or(Action::Wait)
    }
}

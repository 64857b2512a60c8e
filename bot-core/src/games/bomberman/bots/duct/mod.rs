//! `bomberman-duct`: decoupled UCT with an evaluation in place of playouts, and an attack mode.

pub(crate) mod bench;
mod evaluation;
mod params;
mod plain;
mod survey;
mod territory;

use super::field::Field;
use super::route::{Route, Tolls};
use crate::bot::Bot;
use crate::clock::TurnClock;
use crate::game::Rng;
use crate::games::bomberman::{Action, Bomberman, View};
use crate::search::duct::{Duct, Opening, Problem, Settings};
use crate::vector::vectorised;
use evaluation::Evaluation;
use params::Params;
use survey::{Survey, players_can_meet};

/// The work of a tick and its evaluation, without bombs and for each bomb.
const TICK_WORK: u64 = 4;
const BOMB_WORK: u64 = 2;
const NODE_WORK: u64 = 2;
/// The work of a turn outside its search.
const TURN_WORK: u64 = 50;

impl Params {
    fn tolls(&self) -> Tolls {
        Tolls {
            block: self.block_steps,
            early_end: self.early_end_steps,
        }
    }

    fn ammo_cap(&self, is_attacking: bool) -> u8 {
        if is_attacking {
            self.attack_reserve
        } else {
            u8::MAX
        }
    }
}

impl Problem for Evaluation<'_> {
    type State = Field;
    type Action = Action;

    fn outcome(&self, field: &Field) -> Option<f32> {
        match field.players.map(|player| player.hp > 0) {
            [true, true] => None,
            [false, false] => Some(self.params.mutual_kill),
            [is_alive, _] => Some(is_alive.into()),
        }
    }

    fn actions(&self, field: &Field, player: usize, offer: impl FnMut(Action)) {
        field.actions(player).for_each(offer);
    }

    #[inline(always)]
    fn play(&self, field: &mut Field, actions: [Action; 2]) {
        field.step(actions, self.params.rival_first.into());
    }

    #[inline(always)]
    fn estimate(&self, field: &Field, _: &mut Rng, clock: &mut TurnClock) -> f32 {
        clock.charge(TICK_WORK + BOMB_WORK * field.bombs.len() as u64);
        let lead = self.lead(field);
        0.5 + 0.5 * lead / (lead.abs() + self.params.halfway_lead.max(f32::EPSILON))
    }
}

pub struct DuctBot {
    params: Params,
    route: Option<Route>,
    /// The tick on which the present attack ends.
    attack_until: u32,
    tree: Duct<Field, Action>,
    rng: Rng,
}

impl Bot for DuctBot {
    type Game = Bomberman;
    type Params = Params;

    const NAME: &'static str = "bomberman-duct";
    const VERSION: u32 = 3;
    const WORK_PER_MS: u64 = 34_000;

    fn new(params: Params, rng: Rng) -> Self {
        Self {
            params,
            route: None,
            attack_until: 0,
            tree: Duct::default(),
            rng,
        }
    }

    fn act(&mut self, view: &View, clock: &mut TurnClock) -> Action {
        let (params, field) = (&self.params, Field::from(view));
        let tick = u32::from(field.tick);
        if tick >= self.attack_until
            && field.players[0].ammo >= params.attack_ammo
            && players_can_meet(&field)
        {
            self.attack_until = tick + params.attack_ticks;
        }
        let route = Route::refresh(&mut self.route, &field, params.tolls(), clock);
        let survey = Survey::new(
            &field,
            route,
            params.shun_corridors,
            params.ammo_cap(tick < self.attack_until),
        );
        let evaluation = Evaluation::new(params, field.tick, route, survey);
        clock.charge(TURN_WORK);

        let settings = Settings {
            exploration: params.exploration,
            opening: Opening::Estimated {
                response_share: if params.best_response {
                    1.0 - params.doubt
                } else {
                    0.0
                },
            },
            explore_in_turn: params.explore_in_turn,
            node_work: NODE_WORK,
        };
        self.tree.restart(field);
        vectorised!(|_path| self
            .tree
            .search(&evaluation, &settings, &mut self.rng, clock))
        .unwrap_or(Action::Wait)
    }
}

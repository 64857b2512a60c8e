//! How far the bot is ahead, in hit points.

use super::params::Params;
use super::survey::{Facts, Survey, Threat};
use crate::games::bomberman::Player;
use crate::games::bomberman::board::FIRE_START;
use crate::games::bomberman::bots::field::Field;
use crate::games::bomberman::bots::route::Route;
use crate::games::bomberman::state::START_HP;

pub struct Evaluation<'a> {
    pub params: &'a Params,
    route: &'a Route,
    /// The cost of a step of the route.
    route_pull: f32,
    /// The share of a pickup's pull that a step takes away.
    pickup_fade: f32,
    survey: Survey,
}

impl<'a> Evaluation<'a> {
    pub fn new(params: &'a Params, tick: u16, route: &'a Route, survey: Survey) -> Self {
        let is_fire_near = u32::from(tick) + params.fire_warning >= FIRE_START.into();
        Self {
            params,
            route,
            route_pull: if is_fire_near {
                params.fire_pull
            } else {
                params.centre_pull
            },
            pickup_fade: 1.0 / params.pickup_range,
            survey,
        }
    }

    #[inline(always)]
    pub fn lead(&self, field: &Field) -> f32 {
        self.weigh(&field.players, &self.survey.facts(field))
    }

    #[inline(always)]
    pub fn weigh(&self, players: &[Player; 2], facts: &[Facts; 2]) -> f32 {
        // Full health is level, however dear the bot's own hit points are.
        self.worth(0, &players[0], &facts[0])
            - self.worth(1, &players[1], &facts[1])
            - (self.params.own_hp - 1.0) * f32::from(START_HP)
    }

    #[inline(always)]
    fn worth(&self, player: usize, stats: &Player, facts: &Facts) -> f32 {
        let params = self.params;
        let threat = match facts.threat {
            Threat::Certain => params.certain_damage,
            Threat::Trapped => params.no_way_out,
            Threat::Steps(steps) => params.step_to_safety * f32::from(steps),
        };
        let pickup = facts.pickup.map_or(0.0, |(kind, steps)| {
            let nearness = (1.0 - f32::from(steps) * self.pickup_fade).max(0.0);
            [params.ammo, params.blast_size][kind as usize] * params.pickup_pull * nearness
        });
        let dug = f32::from(facts.dug.0) + params.digging_laid * f32::from(facts.dug.1);
        [params.own_hp, 1.0][player] * (f32::from(stats.hp) - threat)
            + params.ammo * f32::from(stats.ammo.min(self.survey.ammo_caps[player]))
            - params.no_ammo * f32::from(stats.ammo == 0)
            + params.blast_size * f32::from(stats.diameter / 2)
            + pickup
            + params.territory * facts.territory as f32
            - params.outside * f32::from(facts.is_outside)
            - self.route_pull * self.route.cost(stats.cell) as f32
            + params.digging * dug
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Game, Seat, Seed};
    use crate::games::bomberman::{Bomb, Bomberman, Cell, Content, Pickup, State, View};
    use crate::params::Parameters;

    /// The bot stands at the closed end of the bottom row, and the rival far away.
    fn lead(is_attacking: bool, arrange: impl FnOnce(&mut State)) -> f32 {
        let mut state = Bomberman::new(Seed(1), 2).view(Seat(0)).state;
        state.cells.fill(Content::Nothing);
        state.cells[9..17].fill(Content::Metal);
        [state.players[0].cell, state.players[1].cell] = [Cell { x: 0, y: 0 }, Cell { x: 4, y: 8 }];
        arrange(&mut state);
        let field = Field::from(&View { me: 0, state });
        let params = Params {
            territory: 0.0,
            ..Params::start()
        };
        let route = Route::new(&field, params.tolls());
        let survey = Survey::new(
            &field,
            &route,
            params.shun_corridors,
            params.ammo_cap(is_attacking),
        );
        Evaluation::new(&params, field.tick, &route, survey).lead(&field)
    }

    fn lay(state: &mut State, (x, y): (u8, u8), expires: u16) {
        state.bombs.push(Bomb {
            cell: Cell { x, y },
            owner: 0,
            diameter: 3,
            expires,
        });
        state.put(Cell { x, y }, Content::Bomb);
    }

    #[test]
    fn only_a_bomb_that_cannot_be_outrun_costs_a_hit_point() {
        let on_bomb = |expires| lead(false, |state| lay(state, (0, 0), expires));
        assert!(on_bomb(2) < on_bomb(40) - 0.8);
        let with_far_bomb_due = lead(false, |state| {
            lay(state, (8, 5), 1);
            lay(state, (0, 0), 40);
        });
        let behind_a_blast = lead(false, |state| {
            lay(state, (0, 0), 40);
            state.put(Cell { x: 1, y: 0 }, Content::Blast(9));
        });
        assert_eq!([with_far_bomb_due, behind_a_blast], [on_bomb(40); 2]);
    }

    #[test]
    fn an_attacker_still_wants_power_but_no_more_ammo() {
        let with = |content| lead(true, |state| state.put(Cell { x: 1, y: 0 }, content));
        assert_eq!(
            with(Content::Pickup(Pickup::Ammo, 9)),
            with(Content::Nothing)
        );
        assert!(with(Content::Pickup(Pickup::Power, 9)) > with(Content::Nothing));
    }
}

//! The workload `bomberman-step`: every joint action of positions from whole games, each played and evaluated.

use rand::SeedableRng;

use super::evaluation::Evaluation;
use super::plain::PlainSurvey;
use super::survey::Survey;
use super::{DuctBot, Params};
use crate::bench::{Batch, Kernel, Workload};
use crate::bot::Bot;
use crate::clock::Clock;
use crate::game::{Game, Rng, Seat, Seed};
use crate::games::bomberman::bots::field::Field;
use crate::games::bomberman::bots::route::Route;
use crate::games::bomberman::{Action, Bomberman, State};
use crate::params::Parameters;
use crate::search::duct::Problem;
use crate::vector::vectorised;

const GAMES: i64 = 6;
const TICKS_APART: u16 = 13;

pub const KERNEL: Kernel = Kernel {
    name: "bomberman-step",
    item: "tick",
    prepare: || {
        Box::new(Positions {
            params: Params::start(),
            samples: (1..=GAMES).map(Seed).flat_map(samples).collect(),
        })
    },
};

struct Positions {
    params: Params,
    samples: Vec<Sample>,
}

struct Sample {
    field: Field,
    state: State,
    route: Route,
    survey: Survey,
    plain: PlainSurvey,
    actions: Vec<[Action; 2]>,
}

fn samples(seed: Seed) -> Vec<Sample> {
    let (mut game, mut samples, params) = (Bomberman::new(seed, 2), Vec::new(), Params::start());
    let mut bots = [0, 1].map(|seat| DuctBot::new(params, Rng::seed_from_u64(seat)));
    while game.is_asked(Seat(0)) {
        let view = game.view(Seat(0));
        if view.state.tick % TICKS_APART == 0 {
            let field = Field::from(&view);
            let route = Route::new(&field, params.tolls());
            let survey = Survey::new(&field, &route, params.shun_corridors, u8::MAX);
            let actions = field
                .actions(0)
                .flat_map(|mine| field.actions(1).map(move |theirs| [mine, theirs]))
                .collect();
            samples.push(Sample {
                plain: PlainSurvey::from(&survey),
                state: view.state,
                field,
                route,
                survey,
                actions,
            });
        }
        let mut act = |seat: usize| {
            Some(bots[seat].act(
                &game.view(Seat(seat)),
                &mut Clock::Virtual { turn_ms: 0.0 }.start_turn(0),
            ))
        };
        let actions = [act(0), act(1)];
        game.play_turn(&actions);
    }
    samples
}

impl Workload for Positions {
    fn fast(&mut self) -> Batch {
        let mut batch = Batch::default();
        for Sample {
            field,
            route,
            survey,
            actions,
            ..
        } in &self.samples
        {
            let evaluation = Evaluation::new(&self.params, field.tick, route, *survey);
            vectorised!(|_path| for &actions in actions {
                let mut next = *field;
                evaluation.play(&mut next, actions);
                batch.record(1, [evaluation.lead(&next).to_bits()]);
            });
        }
        batch
    }

    fn plain(&mut self) -> Batch {
        let (mut batch, mut next) = (Batch::default(), self.samples[0].state.clone());
        for Sample {
            state,
            route,
            survey,
            plain,
            actions,
            ..
        } in &self.samples
        {
            let evaluation = Evaluation::new(&self.params, state.tick, route, *survey);
            for &actions in actions {
                // Field by field, so that the list of bombs is not allocated anew.
                (next.tick, next.players, next.cells) = (state.tick, state.players, state.cells);
                next.bombs.clone_from(&state.bombs);
                next.step(actions, self.params.rival_first.into(), |_| None);
                batch.record(
                    1,
                    [evaluation
                        .weigh(&next.players, &plain.facts(&next))
                        .to_bits()],
                );
            }
        }
        batch
    }
}

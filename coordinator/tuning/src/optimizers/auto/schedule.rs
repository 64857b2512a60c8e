//! How the widths and the caution of the optimiser change as games are played.

use crate::math::square;

/// The variance of a game's score relative to p(1 - p), when 10% of games are draws.
pub const TYPICAL_DISPERSION: f64 = 0.9;
/// The first widths are chosen as if curvatures were this many times those expected. If one parameter
/// has a cliff, wider first steps let it decide most games, and the others move at random.
const INITIAL_CURVATURE_FACTOR: f64 = 4.0;
/// The limit of a width before any game, and after very many.
const FIRST_MAX_WIDTH: f64 = 0.16;
const LAST_MAX_WIDTH: f64 = 0.26;
/// After this many games, the limit is halfway between those two.
const WIDENING_GAMES: f64 = 7000.0;

/// Falls from 1 towards 0 as games are played, and is a half at `halfway_games`.
fn decay(games: u64, halfway_games: f64) -> f64 {
    1.0 / (1.0 + square(games as f64 / halfway_games))
}

/// Falls from 1 to 0 as the model depends more on games and less on its priors.
pub fn prior_weight(games: u64) -> f64 {
    decay(games, 2500.0)
}

/// The Elo that each parameter's perturbation should cost. If a peak does not have the model's
/// shape, a wide perturbation finds it in the wrong place. So large costs are reduced faster.
pub fn target_cost(parameters: usize, games: u64) -> f64 {
    let age = (games as f64 / 2000.0).max(1.0);
    (180.0 / parameters as f64 / libm::cbrt(age)).min(16.0 / age.sqrt())
}

/// The largest width of a parameter as a share of its range, even if it seems to have no effect.
///
/// Real parameters interact, so many wide perturbations at once favour a robust vector over the
/// best one. So the limit is low until the curvatures are measured. Then [`target_cost`] keeps the steep
/// parameters narrow, and the flat ones may have the wide steps that they need.
pub fn max_width(games: u64) -> f64 {
    LAST_MAX_WIDTH + decay(games, WIDENING_GAMES) * (FIRST_MAX_WIDTH - LAST_MAX_WIDTH)
}

/// The width that costs about `cost` Elo, smoothly limited to `max_width`.
pub fn width_for(curvature: f64, cost: f64, max_width: f64) -> f64 {
    1.0 / (curvature / cost + 1.0 / square(max_width)).sqrt()
}

pub fn initial_width(parameters: usize, expected_curvature: f64) -> f64 {
    width_for(
        INITIAL_CURVATURE_FACTOR * expected_curvature,
        target_cost(parameters, 0),
        max_width(0),
    )
}

//! Checks that each tuned parameter reaches the bot.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use tunefarm_tuning::space::{Kind, Parameter, Space, Vector};

use super::diagnostic::Diagnostic;
use super::probe::{Probe, is_same_game, sample_seeds};
use super::unused::unused_parameters;

/// After this time, the remaining parameters are not tested with games.
const MAX_TIME: Duration = Duration::from_secs(30);

/// Games can show that a parameter matters only if the same seed gives the same game.
pub fn check_parameters(probe: &Probe, is_repeatable: bool) -> Result<Vec<Diagnostic>> {
    let unused = HashSet::<String>::from_iter(unused_parameters(&probe.preflight.request));
    let started = Instant::now();
    let mut diagnostics = Vec::new();
    let mut tuned_count = 0;
    let mut effective_count = 0;
    for (index, parameter) in probe.definition.parameters.parameters().iter().enumerate() {
        if parameter.is_fixed() {
            continue;
        }
        tuned_count += 1;
        let name = &parameter.name;
        let is_tested = is_repeatable && started.elapsed() < MAX_TIME;
        if is_tested && changes_a_game(probe, index)? {
            effective_count += 1;
        } else if unused.contains(name) {
            diagnostics.push(Diagnostic::problem(format!(
                "`{name}` never reaches the bot: nothing in the bot uses that name"
            )));
        } else if is_tested {
            diagnostics.push(Diagnostic::warning(format!(
                "`{name}` gave the same games at both ends of its range, and may never reach the bot"
            )));
        }
    }
    diagnostics.push(Diagnostic::ok(if is_repeatable {
        format!("{effective_count} of {tuned_count} parameters were seen to change a game")
    } else {
        format!(
            "{} of {tuned_count} parameters are named in the bot; \
             their effect cannot be tested, because games do not repeat",
            tuned_count - unused.len()
        )
    }));
    Ok(diagnostics)
}

/// Whether the min and the max of the parameter at `index` give different games on some seed.
fn changes_a_game(probe: &Probe, index: usize) -> Result<bool> {
    let space = &probe.definition.parameters;
    let parameter = &space.parameters()[index];
    let constraints = probe.definition.parsed_constraints()?;
    for seed in sample_seeds() {
        let play_with = |value: f64| {
            let mut vector = base_vector(space, seed);
            vector.0[index] = value;
            constraints.activate(space, index, &mut vector);
            constraints.enforce(space, &mut vector);
            probe.play(seed, &vector)
        };
        if !is_same_game(&play_with(parameter.min)?, &play_with(parameter.max)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The start value of one parameter may hide the effect of another. So only the first seed uses the
/// start vector, and the others alternate between higher and lower values.
fn base_vector(space: &Space, seed: i64) -> Vector {
    if seed == 1 {
        return space.start();
    }
    let is_high = seed % 2 == 0;
    let value = |parameter: &Parameter| match parameter.kind {
        Kind::Float if is_high => (parameter.start + parameter.max) / 2.0,
        Kind::Float => (parameter.start + parameter.min) / 2.0,
        _ if is_high => parameter.max,
        _ => parameter.start,
    };
    Vector(space.parameters().iter().map(value).collect())
}

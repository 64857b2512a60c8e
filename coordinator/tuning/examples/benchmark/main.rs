//! Measures how many Elo an optimiser's recommendation is below the optimum after
//! 2,000, 10,000 and 50,000 games.
//!
//! ```text
//! cargo run --release -p tunefarm-tuning --example benchmark -- FILE --optimizer auto --seeds 50
//! ```

mod problem;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;
use serde_json::{Map, json};
use tunefarm_tuning::optimizers::{self, Comparison, Optimizer, refit_now};
use tunefarm_tuning::trial::Outcome;

use problem::Problem;

const BUDGETS: [u64; 3] = [2000, 10_000, 50_000];
/// These two values are typical of a two-player experiment with many workers.
const GAMES_PER_TRIAL: u32 = 2;
const TRIALS_IN_FLIGHT: usize = 128;

#[derive(Parser)]
struct Options {
    /// A JSON file of problems.
    #[arg(required_unless_present = "parameters")]
    file: Option<PathBuf>,
    /// In place of a file, generate four problems with this many parameters.
    #[arg(long, conflicts_with = "file", value_parser = clap::value_parser!(u32).range(50..=10_000))]
    parameters: Option<u32>,
    #[arg(long, default_value = "auto")]
    optimizer: String,
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct File {
    problems: Vec<Problem>,
}

/// Between equals, a tenth of the games are drawn.
fn play(problem: &Problem, comparison: &Comparison, rng: &mut Xoshiro256PlusPlus) -> Outcome {
    let gap = problem.elo(&comparison.b) - problem.elo(&comparison.a);
    let expected = 1.0 / (1.0 + 10_f64.powf(gap / 400.0));
    let half_draw = 0.2 * expected * (1.0 - expected);
    let mut results = [0; 3];
    for _ in 0..GAMES_PER_TRIAL {
        let luck: f64 = rng.random();
        results[usize::from(luck >= expected - half_draw)
            + usize::from(luck >= expected + half_draw)] += 1;
    }
    Outcome::head_to_head(GAMES_PER_TRIAL, results)
}

fn elo_regret(problem: &Problem, optimizer: &mut dyn Optimizer, budget: u64, seed: u64) -> f64 {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut to_propose = budget.div_ceil(GAMES_PER_TRIAL.into());
    let mut open: VecDeque<Comparison> = VecDeque::new();
    loop {
        while to_propose > 0
            && open.len() < TRIALS_IN_FLIGHT
            && let Some(comparison) = optimizer.propose()
        {
            open.push_back(comparison);
            to_propose -= 1;
        }
        let Some(oldest) = open.pop_front() else {
            refit_now(optimizer, Optimizer::final_refit);
            return -problem.elo(&optimizer.recommendation());
        };
        optimizer.absorb(&oldest, play(problem, &oldest, &mut rng));
        refit_now(optimizer, Optimizer::refit);
    }
}

fn main() -> Result<()> {
    let Options {
        file,
        parameters,
        optimizer,
        seeds,
        json,
    } = Options::parse();
    let entry =
        optimizers::find(&optimizer).with_context(|| format!("no optimizer `{optimizer}`"))?;
    let problems = match file {
        Some(file) => {
            let read = || anyhow::Ok(serde_json::from_slice::<File>(&std::fs::read(&file)?)?);
            read()
                .with_context(|| format!("cannot read {}", file.display()))?
                .problems
        }
        None => Problem::generated(parameters.unwrap_or_default() as usize),
    };

    let mut mean = [0.0; 3];
    let mut by_problem = Map::new();
    for problem in &problems {
        let space = problem.space()?;
        let began = Instant::now();
        let mut micros_per_game = 0.0;
        let regret = BUDGETS.map(|budget| {
            let before = began.elapsed();
            let run = |seed| {
                elo_regret(
                    problem,
                    (entry.start)(space.clone(), seed, budget).as_mut(),
                    budget,
                    seed,
                )
            };
            let regret = (1..=seeds).map(run).sum::<f64>() / seeds as f64;
            micros_per_game =
                (began.elapsed() - before).as_secs_f64() * 1e6 / (seeds * budget) as f64;
            regret
        });
        eprintln!(
            "{:12} {regret:6.1?} {micros_per_game:5.1} us a game in the longest run",
            problem.name
        );
        mean = [0, 1, 2].map(|index| mean[index] + regret[index] / problems.len() as f64);
        by_problem.insert(problem.name.clone(), json!(regret));
    }
    if json {
        println!("{}", json!({ "mean": mean, "problems": by_problem }));
    } else {
        println!("{:12} {mean:6.2?}", "mean");
    }
    Ok(())
}

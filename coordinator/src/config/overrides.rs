//! The flags that override an experiment file.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tunefarm_cli::input::parse_turn_ms;

use super::budget::{parse_games, parse_seconds};
use super::check::MAX_IN_FLIGHT;
use crate::model::Games;

pub const WEIGHTS: RangeInclusive<f64> = 0.001..=1000.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Overrides {
    /// The number of games to tune for, or auto; a larger number continues a finished experiment
    #[arg(long, value_name = "N", value_parser = parse_games)]
    pub games: Option<Games>,
    /// The time to tune for, such as 90m
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    pub time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub verify: VerifyOptions,
    /// The optimiser: auto, spsa or cma [default: auto]
    #[arg(long, value_name = "NAME")]
    pub optimizer: Option<String>,
    /// The seed for the games and for the optimiser's random choices [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Keep exactly N trials open and use their results in order, which makes a run repeatable
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_IN_FLIGHT))]
    pub in_flight: Option<u64>,
    /// The name to store the experiment under [default: the name of the file]
    #[arg(long)]
    pub name: Option<String>,
    /// Start from the result of another experiment
    #[arg(long, value_name = "NAME")]
    pub from: Option<String>,
    #[command(flatten)]
    pub share: PriorityOptions,
    /// This is set by `coordinator stop`.
    #[arg(skip)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stops_tuning: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct VerifyOptions {
    /// The number of games to verify on, or auto; a larger number verifies again, on new seeds
    #[arg(long, value_name = "N", value_parser = parse_games)]
    pub verify_games: Option<Games>,
    /// The time to verify for; it is converted to a number of games before verification starts
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    pub verify_time: Option<f64>,
    /// The turn time to verify on; another time verifies again, with no new tuning
    #[arg(long, value_name = "MS", value_parser = parse_turn_ms)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify_turn_ms: Option<f64>,
}

/// An experiment's share of the workers. A field that is `None` keeps its stored value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct PriorityOptions {
    /// Experiments of a lower priority get only the threads that this one cannot use [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub priority: Option<i32>,
    /// The experiment's share of CPU time among experiments of the same priority [default: 1]
    #[arg(long, value_name = "W", value_parser = parse_weight)]
    pub weight: Option<f64>,
}

pub fn parse_weight(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse() {
        Ok(weight) if WEIGHTS.contains(&weight) => Ok(weight),
        _ => Err("expected a number from 0.001 to 1000"),
    }
}

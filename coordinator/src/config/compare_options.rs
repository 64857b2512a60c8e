//! The flags of `coordinator compare`.

use tunefarm_cli::input::{BadInput, parse_turn_ms};
use tunefarm_runner::ClockKind;
use tunefarm_tuning::counts::{Bounds, MAX_ELO_BOUND};
use tunefarm_tuning::sequential::{Model, Test};

use super::overrides::PriorityOptions;
use super::referee_flags::Protocol;
use crate::model::MAX_GAMES;

const DEFAULT_ELO0: f64 = 0.0;
const DEFAULT_ELO1: f64 = 10.0;
const DEFAULT_ERROR_RATE: f64 = 0.05;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct CompareOptions {
    /// The built-in game that two programs play
    #[arg(long)]
    pub game: Option<String>,
    /// Instead of --game: the folder or the jar of a CodinGame referee, or the command of another referee
    #[arg(long, value_name = "PATH|CMD", conflicts_with = "game")]
    pub referee: Option<String>,
    /// The referee's protocol [default: codingame]
    #[arg(long, requires = "referee", ignore_case = true)]
    pub protocol: Option<Protocol>,
    /// Play exactly N games, with no sequential test. With any flag of that test, N is the limit on its games [default: 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_GAMES))]
    pub games: Option<u64>,
    /// A's gain in Elo under the hypothesis H0 [default: 0]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    pub elo0: Option<f64>,
    /// A's gain in Elo under the hypothesis H1 [default: 10]
    #[arg(long, value_name = "Y", allow_negative_numbers = true)]
    pub elo1: Option<f64>,
    /// Read --elo0 and --elo1 as normalised Elo, not logistic Elo
    #[arg(long, alias = "normalised")]
    pub normalized: bool,
    /// The chance of accepting H1 when H0 is true [default: 0.05]
    #[arg(long, value_name = "P", value_parser = parse_error_rate)]
    pub alpha: Option<f64>,
    /// The chance of accepting H0 when H1 is true [default: 0.05]
    #[arg(long, value_name = "P", value_parser = parse_error_rate)]
    pub beta: Option<f64>,
    /// The number of players, or a mix such as 2,3,4 [default: as in a side's experiment, or the game's minimum]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub players: Vec<usize>,
    /// The kind of clock [default: the verification clock of a side's experiment; otherwise virtual, or cpu for programs]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub clock: Option<ClockKind>,
    /// The time limit of a turn, in milliseconds
    #[arg(long, value_name = "MS", value_parser = parse_turn_ms)]
    pub turn_ms: Option<f64>,
    /// The seed; another seed gives other games [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Any key of an experiment file, such as clock.margin_ms=20 or 'referee.files=["maps"]'; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<String>,
    /// The name to store the comparison under [default: made from the sides and the flags]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub share: PriorityOptions,
}

fn parse_error_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text
        .trim()
        .parse()
        .ok()
        .filter(|rate| (1e-6..=0.25).contains(rate));
    rate.ok_or("expected a chance from 0.000001 to 0.25")
}

impl CompareOptions {
    pub(super) fn has_test_flags(&self) -> bool {
        let numbers = [self.elo0, self.elo1, self.alpha, self.beta];
        self.normalized || numbers.iter().any(Option::is_some)
    }

    /// Returns `None` if the comparison plays a fixed number of games.
    pub(super) fn sequential_test(&self) -> Result<Option<Test>, BadInput> {
        if self.games.is_some() && !self.has_test_flags() {
            return Ok(None);
        }
        Ok(Some(Test {
            bounds: elo_bounds(
                self.elo0.unwrap_or(DEFAULT_ELO0),
                self.elo1.unwrap_or(DEFAULT_ELO1),
            )?,
            model: if self.normalized {
                Model::Normalized
            } else {
                Model::Logistic
            },
            alpha: self.alpha.unwrap_or(DEFAULT_ERROR_RATE),
            beta: self.beta.unwrap_or(DEFAULT_ERROR_RATE),
        }))
    }
}

/// The bounds of a sequential test, from `--elo0` and `--elo1`.
pub fn elo_bounds(elo0: f64, elo1: f64) -> Result<Bounds, BadInput> {
    Bounds::new(elo0, elo1).ok_or_else(|| {
        BadInput::new(format!("the bounds {elo0} and {elo1} cannot be tested")).help(format!(
            "give an --elo0 below --elo1, both within ±{MAX_ELO_BOUND}"
        ))
    })
}

//! An experiment as a command asks for it: a file, with the flags applied.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tunefarm_cli::input::BadInput;
use tunefarm_tuning::space::Vector;

use super::bundle::Bundle;
use super::check::check_turn;
use super::name::check_name;
use super::optimizer::{fall_back_to_spsa, find_optimizer, warn_about_spsa_settings};
use super::overrides::{Overrides, WEIGHTS};
use crate::model::{Bot, Budget, Code, Definition, MAX_GAMES, PhaseBudget};

/// The settings that flags can override, as the experiment file has them, and where they came from.
/// They are stored, so that a later command can tell an edit of the file from an omitted flag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileSettings {
    pub budget: Budget,
    pub seed: u64,
    pub optimizer: String,
    /// The name and the start value of each parameter.
    pub starts: Vec<(String, f64)>,
    /// The absolute path of the bot's marked source.
    pub source: Option<PathBuf>,
    /// The name of the built-in experiment, if the file was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub built_in: Option<String>,
    /// The turn time of verification. Release 0.1.0 stored it only in the definition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify_turn_ms: Option<f64>,
}

impl FileSettings {
    pub(super) fn new(definition: &Definition, budget: Budget) -> Self {
        let parameters = definition.parameters.parameters().iter();
        let starts = parameters.map(|parameter| (parameter.name.clone(), parameter.start));
        Self {
            budget,
            seed: definition.seed,
            optimizer: definition.optimizer.clone(),
            starts: starts.collect(),
            source: None,
            built_in: None,
            verify_turn_ms: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub name: String,
    pub definition: Definition,
    pub budget: Budget,
    #[serde(rename = "in_file")]
    pub file_settings: FileSettings,
    /// The flags. If no flag gives `share` or `from`, these have the values from the file.
    pub overrides: Overrides,
    #[serde(skip)]
    pub bundle: Bundle,
}

impl Request {
    /// Applies the flags, and checks the result.
    pub fn with_overrides(mut self, mut overrides: Overrides) -> Result<Self, BadInput> {
        let definition = &mut self.definition;
        if let Some(name) = &overrides.optimizer {
            definition.optimizer = find_optimizer(name)?;
        }
        definition.seed = overrides.seed.unwrap_or(definition.seed);
        definition.in_flight = overrides.in_flight.or(definition.in_flight);
        let replaced = fall_back_to_spsa(definition);
        if replaced.as_ref() == Some(&self.file_settings.optimizer) {
            self.file_settings.optimizer = definition.optimizer.clone();
        }
        warn_about_spsa_settings(definition);

        self.name = check_name(overrides.name.as_deref().unwrap_or(&self.name))?;
        if let Some(budget) = PhaseBudget::new(overrides.games, overrides.time) {
            self.budget.tune = budget;
        }
        let flags = overrides.verify;
        if let Some(budget) = PhaseBudget::new(flags.verify_games, flags.verify_time) {
            self.budget.verify = budget;
        }
        if let Some(turn_ms) = flags.verify_turn_ms {
            self.budget.verify_turn_ms = other_turn(turn_ms, &self.definition);
        }
        overrides.from = overrides.from.or(self.overrides.from);
        overrides.share.priority = overrides.share.priority.or(self.overrides.share.priority);
        overrides.share.weight = overrides.share.weight.or(self.overrides.share.weight);
        self.overrides = overrides;
        self.check()?;
        Ok(self)
    }

    /// Checks the whole request. A request from another machine gets no other check.
    pub fn check(&self) -> Result<(), BadInput> {
        check_name(&self.name)?;
        let Budget { tune, verify, .. } = self.budget;
        if (tune.max_games() > 0 || self.overrides.stops_tuning)
            && self.definition.compare.is_some()
        {
            return Err(BadInput::new("a comparison tunes nothing")
                .help("give its games with --verify-games"));
        }
        let budget_error = |phase: &str| {
            BadInput::new(format!("the budget for {phase} is out of range"))
                .help(format!("give 1 to {MAX_GAMES} games, or up to a year"))
        };
        if !tune.is_valid() {
            return Err(budget_error("tuning"));
        }
        if !verify.is_valid() || verify.max_games() == 0 {
            return Err(budget_error("verification"));
        }
        if verify.is_auto && self.definition.sequential_test().is_some() {
            return Err(BadInput::new("a sequential test already ends by itself")
                .help("give a number of games as its limit"));
        }
        let turns = [
            self.budget.verify_turn_ms,
            self.file_settings.verify_turn_ms,
            self.overrides.verify.verify_turn_ms,
        ];
        turns.into_iter().flatten().try_for_each(check_turn)?;
        if let Some(weight) = self.overrides.share.weight
            && !WEIGHTS.contains(&weight)
        {
            let help = format!("give {} to {}", WEIGHTS.start(), WEIGHTS.end());
            return Err(BadInput::new(format!("the weight cannot be {weight}")).help(help));
        }
        self.definition.check()
    }

    /// The oldest version of the protocol whose coordinator understands this request.
    pub fn min_protocol(&self) -> u32 {
        let Budget {
            tune,
            verify,
            verify_turn_ms,
            ..
        } = self.budget;
        let is_newer = tune.is_auto
            || verify.is_auto
            || verify_turn_ms.is_some()
            || self.overrides.stops_tuning
            || !self.definition.constraints.is_empty()
            || !self.definition.shorter_turns_ms.is_empty()
            || (self.definition.bots())
                .any(|bot| matches!(&bot.code, Code::Source(_, it) if !it.others.is_empty()));
        self.definition
            .min_protocol()
            .max(if is_newer { 2 } else { 1 })
    }

    /// Every turn time that the request's games may have.
    pub fn turns_ms(&self) -> Vec<Option<f64>> {
        let definition = &self.definition;
        let verification = self
            .budget
            .verify_turn_ms
            .or(definition.verify_clock.turn_ms);
        let shorter = definition.shorter_turns_ms.iter().copied().map(Some);
        shorter
            .chain([definition.clock.turn_ms, verification])
            .collect()
    }
}

/// The value of [`Budget::verify_turn_ms`] with which `definition` verifies on `turn_ms`.
pub(super) fn other_turn(turn_ms: f64, definition: &Definition) -> Option<f64> {
    Some(turn_ms).filter(|&ms| Some(ms) != definition.verify_clock.turn_ms)
}

/// An experiment that is in the database, with its results so far.
#[derive(Serialize, Deserialize)]
pub struct StoredExperiment {
    /// The request that resumes the experiment.
    pub request: Request,
    /// The optimiser's current recommendation.
    #[serde(rename = "tuned")]
    pub recommended: Vector,
    /// The values to use: the recommendation if verification measured a gain, and else the start.
    pub values: Vector,
    /// Every vector that has a verdict.
    #[serde(rename = "earlier")]
    pub verified: Vec<Vector>,
    /// What the optimiser has learned: each parameter's curvature, by its name.
    #[serde(default)]
    pub curvatures: Vec<(String, f64)>,
}

impl StoredExperiment {
    /// The experiment's bot, with the values of `vector`.
    pub fn bot_with(&self, vector: &Vector) -> Bot {
        let definition = &self.request.definition;
        definition.bot.with_vector(&definition.parameters, vector)
    }
}

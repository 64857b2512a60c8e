//! Starts an experiment from the result of another one.

use std::collections::{HashMap, HashSet};

use tunefarm_cli::input::BadInput;
use tunefarm_marks::Mark;
use tunefarm_tuning::space::{Kind, Parameter, Space, Vector};

use super::check::CURVATURES;
use super::request::{Request, StoredExperiment};
use crate::model::{Bot, Code};

impl Request {
    /// Starts each parameter from its value in `other`, moved into its range and to where the constraints hold.
    pub fn start_from(&mut self, other: &Bot) -> Result<(), BadInput> {
        let mut parameters = self.definition.parameters.parameters().to_vec();
        let mut shares_a_parameter = false;
        let texts = other
            .values
            .iter()
            .map(|(name, text)| (name.to_ascii_lowercase(), text));
        let texts: HashMap<String, &String> = texts.collect();
        for parameter in &mut parameters {
            let text = texts.get(&parameter.name.to_ascii_lowercase());
            if let Some(value) = text.and_then(|text| value_of(text, parameter)) {
                parameter.start = value.clamp(parameter.min, parameter.max);
                shares_a_parameter = true;
            }
        }
        if !shares_a_parameter {
            let message = "the experiment to start from has none of these parameters";
            return Err(BadInput::new(message).help("start from an experiment of the same bot"));
        }
        // Also copy the values that this experiment does not tune, or their gain would be lost.
        if other.name == self.definition.bot.name {
            let tuned: HashSet<&String> = parameters.iter().map(|it| &it.name).collect();
            let others = other
                .values
                .iter()
                .filter(|(name, _)| !tuned.contains(name));
            self.definition
                .bot
                .set_all(others.map(|(name, text)| (&name[..], text.clone())));
        }
        // The other experiment may not have had this one's constraints.
        let constraints = self
            .definition
            .parsed_constraints()
            .map_err(BadInput::new)?;
        let mut starts = Vector(parameters.iter().map(|it| it.start).collect());
        constraints.enforce_inequalities(&self.definition.parameters, &mut starts, &[]);
        for (parameter, start) in parameters.iter_mut().zip(starts.0) {
            parameter.start = start;
        }
        self.definition.parameters = Space::try_from(parameters).map_err(BadInput::new)?;
        Ok(())
    }

    /// Starts from the result of `other`, except where the user has changed a literal since.
    pub fn start_from_stored(&mut self, other: &StoredExperiment) -> Result<(), BadInput> {
        let mut bot = other.bot_with(&other.values);
        let changed = self.literals_changed_since(other);
        bot.set_all(
            changed
                .iter()
                .map(|(name, value)| (&name[..], value.to_string())),
        );
        self.learn_from(other);
        self.start_from(&bot)
    }

    /// Takes over how sensitive `other` has found each parameter to be.
    pub fn learn_from(&mut self, other: &StoredExperiment) {
        let curvatures: HashMap<&String, f64> = other
            .curvatures
            .iter()
            .map(|(name, it)| (name, *it))
            .collect();
        let old_parameters = other.request.definition.parameters.parameters().iter();
        let old_by_name: HashMap<String, &Parameter> = old_parameters
            .map(|it| (it.name.to_lowercase(), it))
            .collect();
        let known = |new: &Parameter| {
            let old = old_by_name.get(&new.name.to_lowercase())?;
            let curvature = curvatures
                .get(&old.name)
                .filter(|_| old.scale == new.scale && !new.is_fixed())?;
            // A curvature is the cost of a step over the whole range, which may have changed.
            let range_ratio = old.to_unit(new.max) - old.to_unit(new.min);
            let scaled = curvature * range_ratio * range_ratio;
            Some((
                new.name.clone(),
                scaled.clamp(*CURVATURES.start(), *CURVATURES.end()),
            ))
        };
        let parameters = self.definition.parameters.parameters().iter();
        self.definition.known_curvatures = parameters.filter_map(known).collect();
    }

    /// The name and the value of each marked literal that is neither what `other` had in its source,
    /// nor what `apply` has written from it.
    fn literals_changed_since(&self, other: &StoredExperiment) -> Vec<(String, f64)> {
        let marks_of = |bot: &Bot| match &bot.code {
            Code::Source(_, source) => source.marked().map(|it| it.marks).unwrap_or_default(),
            Code::BuiltIn { .. } | Code::Command(_) => Vec::new(),
        };
        let old_marks = marks_of(&other.request.definition.bot);
        let old_marks: HashMap<&String, &Mark> =
            old_marks.iter().map(|it| (&it.name, it)).collect();
        let may_have_written = other.written_values();
        let is_changed = |mark: &Mark| {
            let old = old_marks.get(&mark.name);
            old.is_some_and(|old| !may_have_written(old, mark.value))
        };
        let changed = marks_of(&self.definition.bot)
            .into_iter()
            .filter(is_changed);
        changed.map(|mark| (mark.name, mark.value)).collect()
    }
}

impl StoredExperiment {
    /// Returns a test of whether a value is the literal of a mark in the tuned source, or one that `apply` writes for it.
    pub fn written_values(&self) -> impl Fn(&Mark, f64) -> bool {
        let vectors = self.verified.iter().chain([&self.values]);
        let tuned: Vec<_> = vectors
            .map(|vector| self.bot_with(vector).numbers())
            .collect();
        move |mark, value| {
            let known = tuned.iter().filter_map(|numbers| numbers.get(&mark.name));
            known
                .chain([&mark.value])
                .any(|&known| mark.as_written(known) == value)
        }
    }
}

/// The value of `parameter` that a bot is given as `text`. For a choice it is the index.
fn value_of(text: &str, parameter: &Parameter) -> Option<f64> {
    match parameter.kind {
        Kind::Choice => Some(parameter.choices.iter().position(|choice| choice == text)? as f64),
        Kind::Float => text.parse().ok(),
        Kind::Int | Kind::Bool => text.parse().ok().map(f64::round),
    }
}

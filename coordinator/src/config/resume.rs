//! Decides what a command may ask of an experiment that is already stored under its name.

use std::collections::{BTreeMap, HashMap};

use tunefarm_cli::input::BadInput;
use tunefarm_marks::Mark;
use tunefarm_tuning::optimizers::MAX_JOINT_PARAMETERS;

use super::diff::differences;
use super::optimizer::{SPSA, default_optimizer};
use super::request::{FileSettings, Request, StoredExperiment, other_turn};
use crate::model::{Budget, Code, Definition, PhaseBudget, SourceText};

impl Request {
    /// Returns the budget that the stored experiment continues with. Fails if this request changes
    /// the definition, other than its options and the turn time of verification. A budget can be lowered
    /// only while the experiment `is_tuning`.
    ///
    /// `stored_file` is what the experiment's file said when it last ran. Only a flag or an edit of
    /// that file asks for a change, so a flag does not have to be repeated.
    pub fn budget_to_resume(
        &self,
        stored: &Definition,
        stored_file: &FileSettings,
        stored_budget: Budget,
        is_tuning: bool,
    ) -> Result<Budget, BadInput> {
        self.check_same_definition(stored, stored_file)?;
        let flags = &self.overrides;
        let has_tune_flag = flags.games.is_some() || flags.time.is_some();
        let has_verify_flag =
            flags.verify.verify_games.is_some() || flags.verify.verify_time.is_some();
        let mut budget = stored_budget;
        if has_tune_flag || self.budget.tune != stored_file.budget.tune {
            budget.tune = self.change(budget.tune, self.budget.tune, is_tuning)?;
        }
        // The command that began the experiment does not undo `stop`, but another budget does.
        budget.is_tuning_stopped &= budget.tune == stored_budget.tune;
        budget.is_tuning_stopped |= flags.stops_tuning && is_tuning;
        let old_file_turn = stored_file.verify_turn_ms.or(stored.verify_clock.turn_ms);
        let edited_turn = self
            .file_settings
            .verify_turn_ms
            .filter(|&ms| Some(ms) != old_file_turn);
        if let Some(turn_ms) = flags.verify.verify_turn_ms.or(edited_turn) {
            budget.verify_turn_ms = other_turn(turn_ms, stored);
        }
        if has_verify_flag || self.budget.verify != stored_file.budget.verify {
            let is_for_new_attempt = is_tuning || budget != stored_budget;
            budget.verify = self.change(budget.verify, self.budget.verify, is_for_new_attempt)?;
        }
        Ok(budget)
    }

    pub fn can_resume(&self, stored: &Request) -> bool {
        self.check_same_definition(&stored.definition, &stored.file_settings)
            .is_ok()
    }

    /// This request with the stored source, if it differs from the stored experiment only by the values
    /// that `apply` has written.
    pub fn without_applied_values(&self, stored: &StoredExperiment) -> Option<Self> {
        let mut request = self.clone();
        let (Code::Source(_, source), Code::Source(_, tuned)) = (
            &mut request.definition.bot.code,
            &stored.request.definition.bot.code,
        ) else {
            return None;
        };
        let marked = tuned.marked().ok()?;
        let texts: Vec<Vec<u8>> = source.files().map(SourceText::bytes).collect();
        let mut applied = stored
            .verified
            .iter()
            .map(|vector| stored.bot_with(vector).numbers());
        applied.find(|numbers| {
            marked.rewrite(|_| false, |mark| numbers.get(&mark.name).copied(), None) == texts
        })?;
        let now = source.marked().ok()?;
        source.clone_from(tuned);
        // A relative range has moved with its literal, unless the file gives the range.
        let moved: HashMap<&String, (&Mark, &Mark)> = marked
            .marks
            .iter()
            .zip(&now.marks)
            .map(|(old, new)| (&new.name, (old, new)))
            .collect();
        let mut parameters = request.definition.parameters.parameters().to_vec();
        for parameter in &mut parameters {
            if let Some((old, new)) = moved
                .get(&parameter.name)
                .filter(|(_, new)| new.is_relative)
                && (parameter.start, parameter.min, parameter.max) == (new.value, new.min, new.max)
            {
                (parameter.start, parameter.min, parameter.max) = (old.value, old.min, old.max);
            }
        }
        request.definition.parameters = parameters.try_into().ok()?;
        request
            .file_settings
            .starts
            .clone_from(&stored.request.file_settings.starts);
        request.can_resume(&stored.request).then_some(request)
    }

    /// The definition that the stored experiment continues with. A user who is told to allow a path
    /// or to state a referee's habit can do so, and keep the games that were played.
    pub fn definition_to_resume(&self, stored: &Definition) -> Definition {
        let mut options = self.definition.options.clone();
        // This command may not have been able to probe the referee.
        let probed = stored.options.referee.reads_seed_line;
        options.referee.reads_seed_line = options.referee.reads_seed_line.or(probed);
        Definition {
            options,
            ..stored.clone()
        }
    }

    fn check_same_definition(
        &self,
        stored: &Definition,
        stored_file: &FileSettings,
    ) -> Result<(), BadInput> {
        let stored = &stored.without_crates();
        let mut requested = self.definition.without_crates();
        if self.overrides.seed.is_none() && requested.seed == stored_file.seed {
            requested.seed = stored.seed;
        }
        if self.overrides.optimizer.is_none() && requested.optimizer == stored_file.optimizer {
            requested.optimizer.clone_from(&stored.optimizer);
        }
        // Release 0.1.0 replaced `auto` for this many parameters.
        if requested.optimizer == default_optimizer()
            && stored.optimizer == SPSA
            && stored.parameters.dimensions() > MAX_JOINT_PARAMETERS
        {
            requested.optimizer.clone_from(&stored.optimizer);
        }
        if self.file_settings.verify_turn_ms.is_some() {
            requested.verify_clock.turn_ms = stored.verify_clock.turn_ms;
        }
        requested
            .known_curvatures
            .clone_from(&stored.known_curvatures);
        requested.in_flight = requested.in_flight.or(stored.in_flight);
        requested.options.clone_from(&stored.options);
        let mut differences = differences(stored, &requested);
        // Values that `--from` copied stay as they are stored, even if the other experiment has been
        // tuned further since then.
        if starts_by_name(&self.file_settings) == starts_by_name(stored_file) {
            differences.retain(|difference| !difference.is_start());
            if requested.bot.code == stored.bot.code {
                differences.retain(|difference| !difference.is_bot_value());
            }
        }
        if differences.is_empty() {
            return Ok(());
        }
        let mut message = format!(
            "experiment `{}` is stored with another definition:",
            self.name
        );
        for difference in differences {
            message += &format!("\n{difference}");
        }
        Err(BadInput::new(message).help(
            "undo the change to resume it, or pass --name NEW to start a new experiment; \
             add --from to start from the result of the stored one",
        ))
    }

    fn change(
        &self,
        stored: PhaseBudget,
        requested: PhaseBudget,
        may_lower: bool,
    ) -> Result<PhaseBudget, BadInput> {
        if may_lower || !requested.is_below(stored) {
            return Ok(requested);
        }
        let name = &self.name;
        let message = format!(
            "experiment `{name}` has a budget of {stored}, and cannot go down to {requested} now that tuning has ended"
        );
        Err(BadInput::new(message)
            .help("ask for as much or more, or pass --name NEW to start a new experiment"))
    }
}

fn starts_by_name(settings: &FileSettings) -> BTreeMap<String, f64> {
    settings.starts.iter().cloned().collect()
}

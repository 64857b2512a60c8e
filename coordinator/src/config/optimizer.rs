//! Chooses an experiment's optimiser.

use tracing::warn;
use tunefarm_cli::input::BadInput;
use tunefarm_tuning::optimizers::{self, OPTIMIZERS, spsa};

use crate::model::Definition;

pub const SPSA: &str = "spsa";

pub fn default_optimizer() -> String {
    OPTIMIZERS[0].name.to_owned()
}

/// Looks up an optimiser in any letter case, and returns its name as it is stored.
pub fn find_optimizer(name: &str) -> Result<String, BadInput> {
    let known = OPTIMIZERS.iter().map(|entry| entry.name);
    let entry =
        optimizers::find(name).ok_or_else(|| BadInput::unknown("optimizer", name, known))?;
    Ok(entry.name.to_owned())
}

/// Switches to SPSA, which takes any number of parameters, if there are too many for the chosen
/// optimiser. Returns the name of the optimiser that was replaced.
pub fn fall_back_to_spsa(definition: &mut Definition) -> Option<String> {
    let count = definition.parameters.dimensions();
    let entry = optimizers::find(&definition.optimizer)?;
    if count <= entry.most_parameters {
        return None;
    }
    warn!(
        "`{}` takes at most {} parameters, so these {count} are tuned by `{SPSA}`",
        entry.name, entry.most_parameters
    );
    Some(std::mem::replace(
        &mut definition.optimizer,
        SPSA.to_owned(),
    ))
}

/// Warns if `c_end` or `r_end` look wrong, or if the optimiser ignores them.
pub fn warn_about_spsa_settings(definition: &Definition) {
    let optimizer = &definition.optimizer;
    let mut parameters = definition.parameters.parameters().iter();
    if optimizer == SPSA {
        for warning in spsa::warnings(&definition.parameters) {
            warn!("{warning}");
        }
    } else if parameters.any(|parameter| parameter.c_end.or(parameter.r_end).is_some()) {
        warn!("`c_end` and `r_end` are for `{SPSA}`, and `{optimizer}` does not use them");
    }
}

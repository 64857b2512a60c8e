//! Finds the experiment file that `init` wrote beside a source.

use std::path::{Path, PathBuf};

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::Source;

use super::bot_spec::BotSpec;
use super::compare_options::CompareOptions;
use super::request::Request;
use crate::model::Code;

/// The file beside one of the sources, and the turn time that it verifies with. It is `None` if the
/// comparison has a clock of its own, or if a side would not follow the turn time.
pub fn turn_time_beside(
    catalog: &Catalog,
    sides: &[BotSpec],
    flags: &CompareOptions,
) -> Option<(PathBuf, f64)> {
    let follows_turn_time = |side: &BotSpec| match &side.bot.code {
        Code::Source(_, source) => {
            side.experiment.is_none() && source.marked().is_ok_and(|it| !it.turns.is_empty())
        }
        Code::BuiltIn { .. } | Code::Command(_) => false,
    };
    let is_about_clock = |setting: &String| {
        let setting = setting.to_ascii_lowercase();
        setting.contains("clock") || setting.contains("turn_ms")
    };
    let has_clock = flags.turn_ms.is_some()
        || flags.clock.is_some()
        || flags.settings.iter().any(is_about_clock);
    if has_clock || !sides.iter().all(follows_turn_time) {
        return None;
    }
    sides.iter().find_map(|side| {
        let source = Path::new(&side.bot.name);
        let file = source.with_extension("toml");
        let request = Request::parse(catalog, &Source::read(&file).ok()?, file.parent()?).ok()?;
        let is_its_source = source.ends_with(&request.definition.bot.name);
        let turn_ms = request
            .definition
            .verify_clock
            .turn_ms
            .filter(|_| is_its_source)?;
        Some((file, turn_ms))
    })
}

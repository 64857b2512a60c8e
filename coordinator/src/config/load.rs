//! Finds and reads the experiment that a command names.

use std::path::Path;

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::{BadInput, Source};
use tunefarm_marks::Syntax;

use super::built_in::built_in_file;
use super::overrides::Overrides;
use super::request::Request;

impl Request {
    /// `experiment` is a path or the name of a built-in experiment. Returns `None` if it is neither.
    pub fn load(
        catalog: &Catalog,
        experiment: &Path,
        overrides: Overrides,
    ) -> Result<Option<Self>, BadInput> {
        if Syntax::of(experiment).is_some() {
            let message = format!("{} is a source, not an experiment", experiment.display());
            return Err(BadInput::new(message)
                .help("make an experiment for it with `coordinator init SOURCE --game GAME`"));
        }
        let extension = experiment.extension().unwrap_or_default();
        let request = if extension.eq_ignore_ascii_case("toml") || experiment.is_file() {
            let folder = experiment.parent().unwrap_or(Path::new(""));
            Self::parse(catalog, &Source::read(experiment)?, folder)?
        } else if let Some(source) = built_in_file(&experiment.to_string_lossy()) {
            let mut request = Self::parse(catalog, &source, Path::new(""))?;
            request.file_settings.built_in = Some(source.name().to_owned());
            request
        } else {
            return Ok(None);
        };
        request.with_overrides(overrides).map(Some)
    }

    /// Parses an experiment file. Paths in it are relative to `folder`.
    pub fn parse(catalog: &Catalog, source: &Source, folder: &Path) -> Result<Self, BadInput> {
        super::file::parse(catalog, source, folder)
    }
}

//! One side of a comparison, as the user writes it: `NAME`, or `NAME:SETTING,SETTING`.

use std::path::Path;

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::{BadInput, parse_turn_ms};
use tunefarm_marks::Syntax;
use tunefarm_runner::{Program, split_command};
use tunefarm_tuning::space::Parameter;

use super::bundle::Bundle;
use super::declared::DeclaredParameters;
use super::request::{Request, StoredExperiment};
use crate::model::{Bot, Definition, Referee};

pub struct BotSpec {
    /// What the user wrote.
    pub(super) text: String,
    pub(super) bot: Bot,
    /// The referee that the bot plays under, if that is known.
    pub(super) referee: Option<Referee>,
    /// The stored experiment or the experiment file that the bot comes from.
    pub(super) experiment: Option<Definition>,
}

impl BotSpec {
    /// The parts of `text` that may be the name: all of it, and then the part before its last colon.
    /// The name of an experiment may contain a colon.
    pub fn possible_names(text: &str) -> impl Iterator<Item = &str> {
        [text]
            .into_iter()
            .chain(text.rsplit_once(':').map(|(name, _)| name))
            .map(str::trim)
    }

    /// Returns `None` unless `name` is a built-in bot or a source. `name` is one of the
    /// [`Self::possible_names`] of `text`.
    pub fn from_name(catalog: &Catalog, text: &str, name: &str) -> Result<Option<Self>, BadInput> {
        // `python3 bot.py` also ends in `.py`, but it is a command.
        let is_source =
            Syntax::of(name).is_some() && (Path::new(name).is_file() || !name.contains(' '));
        let spec = if let Some((game, bot)) = catalog.bot(name) {
            Self {
                referee: Some(Referee::BuiltIn(game.info().name.to_owned())),
                ..Self::new(text, Bot::from(bot))
            }
        } else if is_source {
            Self::new(
                text,
                Bot::from_source(Path::new(""), name, Program::default())?,
            )
        } else {
            return Ok(None);
        };
        spec.with_settings(catalog, settings(text, name)).map(Some)
    }

    /// The experiment's recommendation, or its start vector if `text` has the setting `start`.
    pub fn from_experiment(
        catalog: &Catalog,
        text: &str,
        name: &str,
        stored: StoredExperiment,
    ) -> Result<Self, BadInput> {
        let is_start = |setting: &&str| setting.eq_ignore_ascii_case("start");
        let mut settings = settings(text, name);
        let bot = if settings.iter().any(is_start) {
            stored.bot_with(&stored.request.definition.parameters.start())
        } else {
            stored.bot_with(&stored.recommended)
        };
        settings.retain(|setting| !is_start(setting));
        Self::of_experiment(text, bot, stored.request.definition).with_settings(catalog, settings)
    }

    /// The bot of an experiment file, with its start vector. Adds the file's programs to `bundle`.
    pub fn from_file(
        catalog: &Catalog,
        text: &str,
        name: &str,
        file: Request,
        bundle: &mut Bundle,
    ) -> Result<Self, BadInput> {
        bundle.paths.extend(file.bundle.paths);
        let space = &file.definition.parameters;
        let bot = file.definition.bot.with_vector(space, &space.start());
        Self::of_experiment(text, bot, file.definition).with_settings(catalog, settings(text, name))
    }

    fn of_experiment(text: &str, bot: Bot, definition: Definition) -> Self {
        Self {
            referee: Some(definition.referee.clone()),
            experiment: Some(definition),
            ..Self::new(text, bot)
        }
    }

    /// Returns `None` for a single word that is not a path, because that is probably a misspelt name.
    pub fn from_command(text: &str, bundle: &mut Bundle) -> Result<Option<Self>, BadInput> {
        let text = text.trim();
        let run = match Path::new(text).is_file() {
            true if text.contains('/') => vec![text.to_owned()],
            true => vec![format!("./{text}")],
            false if text.contains(['/', ' ']) => split_command(text)?,
            false => return Ok(None),
        };
        let program = Program {
            run,
            ..Program::default()
        };
        let bot = Bot::from_command(Path::new(""), program, bundle)?;
        Ok(Some(Self::new(text, bot)))
    }

    fn new(text: &str, bot: Bot) -> Self {
        Self {
            text: text.trim().to_owned(),
            bot,
            referee: None,
            experiment: None,
        }
    }

    fn with_settings(mut self, catalog: &Catalog, settings: Vec<&str>) -> Result<Self, BadInput> {
        for setting in settings {
            apply_setting(catalog, &mut self.bot, setting)?;
        }
        Ok(self)
    }
}

/// The settings that follow `name` in `text`.
fn settings<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let after_name = text.trim().get(name.len()..).unwrap_or_default();
    let list = after_name.trim().trim_start_matches(':');
    list.split(',')
        .map(str::trim)
        .filter(|setting| !setting.is_empty())
        .collect()
}

fn apply_setting(catalog: &Catalog, bot: &mut Bot, setting: &str) -> Result<(), BadInput> {
    let unreadable = || {
        BadInput::new(format!("cannot read the setting `{setting}`"))
            .help("write `PARAMETER=NUMBER` or `turn_ms=MS`; an experiment also takes `start`")
    };
    let (key, value) = setting.split_once('=').ok_or_else(unreadable)?;
    let key = key.trim();
    let value = value.trim();
    if key.eq_ignore_ascii_case("turn_ms") {
        bot.turn_ms = Some(parse_turn_ms(value).map_err(|help| unreadable().help(help))?);
        return Ok(());
    }
    let declared = DeclaredParameters::of(catalog, bot)?;
    if let Some(parameter) = declared.find(key)? {
        let number = parse_number_or_bool(value).ok_or_else(unreadable)?;
        let name = parameter.name.clone();
        declared.check(&Parameter::new(&name, number, number, number))?;
        bot.set(&name, number.to_string());
        return Ok(());
    }
    // A command declares nothing, so it takes only the parameters that its experiment gave it.
    let known = || bot.values.iter().map(|(name, _)| name.as_str());
    if !known().any(|name| name.eq_ignore_ascii_case(key)) {
        return Err(BadInput::unknown("parameter", key, known()));
    }
    bot.set(key, value.to_owned());
    Ok(())
}

fn parse_number_or_bool(text: &str) -> Option<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.or(text.to_lowercase().parse::<bool>().ok().map(f64::from))
}

//! Makes a comparison of two bots: an experiment that tunes nothing, and verifies A against B.
//!
//! A setting comes from a flag or from `--set`, or else from the experiment of a side, or else it
//! has the default of an experiment file.

use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::json;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::{BadInput, Table, find_game};
use tunefarm_runner::{
    AllowedPaths, ClockKind, ClockSettings, Program, SetupOptions, split_command,
};
use tunefarm_tuning::space::Space;

use super::bot_spec::BotSpec;
use super::bundle::Bundle;
use super::check::{DEFAULT_MAX_FAILURES, DEFAULT_SEED};
use super::compare_options::CompareOptions;
use super::compare_settings;
use super::diff::fingerprint;
use super::file::programs::{BOT_KEYS, ProgramReader};
use super::file::{self, LIMITS_KEYS, VERIFY_KEYS, clock, codingame, referee, sandbox};
use super::name::{MAX_NAME_CHARS, check_name};
use super::optimizer::default_optimizer;
use super::overrides::{Overrides, VerifyOptions};
use super::preset::Preset;
use super::referee_flags::RefereeFlag;
use super::request::{FileSettings, Request};
use crate::model::{Bot, Budget, CompareSpec, Definition, Games, PhaseBudget, Referee};

/// A sequential test stops after this many games, even if it has not decided.
const DEFAULT_MAX_GAMES: u64 = 100_000;

impl Request {
    /// `bundle` has the files of the two sides.
    pub fn comparison(
        catalog: &Catalog,
        mut sides: [BotSpec; 2],
        bundle: Bundle,
        flags: &CompareOptions,
    ) -> Result<Self, BadInput> {
        let Contest {
            mut definition,
            options,
            bundle,
        } = Contest::read(catalog, &mut sides, bundle, flags)?;
        // A comparison needs its own seeds. Otherwise a vector would be judged on the games that it
        // was tuned on. The options are left out, because they may change when it is resumed.
        definition.seed = fingerprint(&json!(Definition {
            options: SetupOptions::default(),
            ..definition.clone()
        }));
        let name = match &options.name {
            Some(name) => name.clone(),
            None => {
                let sides = format!("{} vs {}", sides[0].text, sides[1].text);
                default_name(&sides, definition.seed)
            }
        };
        let request = Self::for_contest(check_name(&name)?, definition, &options, bundle);
        request.check()?;
        Ok(request)
    }

    /// Takes the games and the share of the workers from `options`.
    pub(super) fn for_contest(
        name: String,
        definition: Definition,
        options: &CompareOptions,
        bundle: Bundle,
    ) -> Self {
        let budget = Budget::new(
            PhaseBudget::games(0),
            PhaseBudget::games(options.games.unwrap_or(DEFAULT_MAX_GAMES)),
        );
        Self {
            name,
            file_settings: FileSettings::new(&definition, budget),
            definition,
            budget,
            overrides: Overrides {
                verify: VerifyOptions {
                    verify_games: options.games.map(Games::Count),
                    ..VerifyOptions::default()
                },
                share: options.share,
                ..Overrides::default()
            },
            bundle,
        }
    }
}

/// The game and the settings under which the sides of a comparison or of a ranking play.
pub(super) struct Contest {
    /// It compares the first two sides.
    pub definition: Definition,
    /// The flags, with the settings that mean the same as one of them.
    pub options: CompareOptions,
    pub bundle: Bundle,
}

impl Contest {
    /// There must be at least two sides. The settings for programs are applied to them.
    pub fn read(
        catalog: &Catalog,
        sides: &mut [BotSpec],
        bundle: Bundle,
        flags: &CompareOptions,
    ) -> Result<Self, BadInput> {
        let source = compare_settings::to_source(&flags.settings)?;
        let settings = compare_settings::parse(&source, flags)?;
        let options = compare_settings::merge_into(flags, &settings)?;
        let mut reader = ProgramReader {
            catalog,
            game: None,
            preset: Preset::for_sides(sides, &settings)?,
            folder: Path::new(""),
            bundle,
            referee_players: None,
        };
        change_programs(sides, &settings, &mut reader)?;
        Ok(Self {
            definition: define(sides, &options, &settings, &mut reader)?,
            options,
            bundle: reader.bundle,
        })
    }
}

fn define(
    sides: &[BotSpec],
    options: &CompareOptions,
    settings: &Table,
    reader: &mut ProgramReader,
) -> Result<Definition, BadInput> {
    let (a, b) = (&sides[0], &sides[1]);
    let mut referee = choose_referee(sides, options, settings, reader)?;
    // If a side is an experiment with the same referee, its settings are the defaults.
    let experiment = sides.iter().find_map(|side| side.experiment.as_ref());
    let experiment = experiment.filter(|it| it.referee == referee);
    if options.referee.is_none() {
        change_referee(&mut referee, settings, reader)?;
    }
    if let Referee::BuiltIn(name) = &referee {
        reader.game = Some(find_game(reader.catalog, name)?);
    }
    let game = reader.game.map(|game| game.info());
    let opponents = reader.opponents(settings)?;
    let test = options.sequential_test()?;
    if test.is_some() && !opponents.holdout.is_empty() {
        return Err(BadInput::new("a sequential test has no held-out opponents")
            .help("pass --games N, and no flag of the sequential test"));
    }
    let mut bots = sides.iter().map(|side| &side.bot).chain(opponents.all());
    let has_programs = bots.any(|bot: &Bot| bot.program().is_some());
    drop(bots);
    let clock = choose_clock(options, settings, experiment, has_programs)?;
    let limits = settings.section("limits", &LIMITS_KEYS)?;
    let default_limits = match experiment.map(|it| it.limits) {
        Some(limits) if settings.get("preset").is_none() => limits,
        limits => Preset::limits(reader.preset, limits.unwrap_or_default()),
    };
    let habits = experiment.map(|it| it.options.referee.clone());
    Ok(Definition {
        players: choose_players(options, settings, experiment, &referee, reader.players())?,
        opening_moves: match experiment {
            Some(experiment) if settings.get("opening_moves").is_none() => experiment.opening_moves,
            _ => file::read_opening_moves(settings, game.as_ref(), has_programs)?,
        },
        limits: file::read_limits(&limits, default_limits)?,
        max_failures: file::read_max_failures(&limits)?
            .or(experiment.map(|it| it.max_failures))
            .unwrap_or(DEFAULT_MAX_FAILURES),
        options: SetupOptions {
            paths: choose_paths(sides, settings)?,
            referee: referee::read_habits(settings, &referee, habits.unwrap_or_default())?,
            ..SetupOptions::default()
        },
        referee,
        bot: a.bot.clone(),
        parameters: Space::default(),
        opponents,
        clock,
        shorter_turns_ms: Vec::new(),
        verify_clock: clock,
        constraints: Vec::new(),
        known_curvatures: Vec::new(),
        optimizer: default_optimizer(),
        compare: Some(CompareSpec {
            rival: b.bot.clone(),
            test,
        }),
        seed: options.seed.unwrap_or(DEFAULT_SEED),
        in_flight: None,
    })
}

pub(super) fn default_name(sides: &str, fingerprint: u64) -> String {
    let sides = sides.replace(char::is_control, " ");
    let suffix = format!(" #{:07x}", fingerprint >> 20);
    format!("{sides:.*}{suffix}", MAX_NAME_CHARS - suffix.len())
}

/// Applies `bot.build`, `bot.run` and `bot.files` to each side that is a program.
fn change_programs(
    sides: &mut [BotSpec],
    settings: &Table,
    reader: &mut ProgramReader,
) -> Result<(), BadInput> {
    let Some(entry) = settings.get("bot") else {
        return Ok(());
    };
    let changes = reader.program(&entry.table()?.with_keys(&BOT_KEYS)?, "run")?;
    if sides.iter().all(|side| side.bot.program().is_none()) {
        return Err(BadInput::new(match sides.len() {
            2 => "both sides are built-in bots",
            _ => "all sides are built-in bots",
        })
        .at_span(entry.key_span())
        .help("remove this setting, which is for programs"));
    }
    for side in sides {
        side.bot
            .change_program(reader.folder, changes.clone(), &mut reader.bundle)
            .map_err(|error| error.or_at_span(entry.key_span()))?;
    }
    Ok(())
}

fn choose_players(
    options: &CompareOptions,
    settings: &Table,
    experiment: Option<&Definition>,
    referee: &Referee,
    allowed: RangeInclusive<usize>,
) -> Result<Vec<usize>, BadInput> {
    if let Some(count) = options
        .players
        .iter()
        .find(|count| !allowed.contains(count))
    {
        let message = format!("{} cannot be played by {count} players", referee.name());
        let help = format!(
            "give --players from {} to {}",
            allowed.start(),
            allowed.end()
        );
        return Err(BadInput::new(message).help(help));
    }
    match experiment {
        _ if !options.players.is_empty() => Ok(options.players.clone()),
        Some(experiment) if settings.get("players").is_none() => Ok(experiment.players.clone()),
        _ => file::read_players(settings, allowed),
    }
}

fn choose_clock(
    options: &CompareOptions,
    settings: &Table,
    experiment: Option<&Definition>,
    has_programs: bool,
) -> Result<ClockSettings, BadInput> {
    let default = clock::default_for(has_programs);
    let base = experiment
        .map(|experiment| experiment.verify_clock)
        .filter(|clock| clock.kind == ClockKind::Wall || clock.kind == default.kind)
        .unwrap_or(default);
    let base = clock::with_kind(base, options.clock);
    let base = clock::read(&settings.section("clock", &clock::KEYS)?, base)?;
    let mut clock = clock::read_verify(&settings.section("verify", &VERIFY_KEYS)?, base)?;
    clock.turn_ms = options.turn_ms.or(clock.turn_ms);
    Ok(clock)
}

/// A bot needs its paths under any referee, so those of all sides' experiments are kept.
fn choose_paths(sides: &[BotSpec], settings: &Table) -> Result<AllowedPaths, BadInput> {
    let mut paths = sandbox::read(settings, Path::new(""))?;
    for experiment in sides.iter().filter_map(|side| side.experiment.as_ref()) {
        let AllowedPaths { read, write } = experiment.options.paths.clone();
        paths.read.extend(read);
        paths.write.extend(write);
    }
    for list in [&mut paths.read, &mut paths.write] {
        list.sort();
        list.dedup();
    }
    Ok(paths)
}

/// The referee that the flags or the settings name, or else the referee of one of the sides.
fn choose_referee(
    sides: &[BotSpec],
    options: &CompareOptions,
    settings: &Table,
    reader: &mut ProgramReader,
) -> Result<Referee, BadInput> {
    let section = settings.section("referee", &referee::KEYS)?;
    let referee = if let Some(game) = &options.game {
        Referee::BuiltIn(find_game(reader.catalog, game)?.info().name.to_owned())
    } else if let Some(text) = &options.referee {
        read_referee_flag(
            RefereeFlag::parse(text, options.protocol)?,
            &section,
            reader,
        )?
    } else if settings.get("game").is_some() || names_referee(&section) {
        reader.game = file::read_game(reader.catalog, settings)?;
        reader.referee(settings)?
    } else if let Some(referee) = sides.iter().find_map(|side| side.referee.clone()) {
        referee
    } else {
        return Err(BadInput::new("no game is named").help("pass --game GAME, or --referee PATH"));
    };
    // A program may know several games, but a built-in bot plays only its own.
    for side in sides.iter().filter(|side| side.bot.program().is_none()) {
        if let Some(own) = side.referee.as_ref().filter(|&own| *own != referee) {
            let message = format!("{} plays {}, not {}", side.text, own.name(), referee.name());
            return Err(BadInput::new(message).help("compare two bots of the same game"));
        }
    }
    Ok(referee)
}

fn read_referee_flag(
    flag: RefereeFlag,
    section: &Table,
    reader: &mut ProgramReader,
) -> Result<Referee, BadInput> {
    let (command, protocol) = match flag {
        RefereeFlag::CodinGame { path, league } => {
            return reader.codingame_referee(&path, league, section);
        }
        RefereeFlag::Command(command, protocol) => (command, protocol),
    };
    let program = Program {
        run: split_command(command)?,
        ..reader.program(section, "command")?
    };
    let options = referee::read_options(section, referee::default_options(protocol))?;
    Referee::outside(
        reader.folder,
        program,
        Some(command),
        options,
        &mut reader.bundle,
    )
}

fn names_referee(section: &Table) -> bool {
    ["command", "protocol", "path"]
        .iter()
        .any(|key| section.get(key).is_some())
}

/// Applies the settings to a referee that comes from a side.
fn change_referee(
    referee: &mut Referee,
    settings: &Table,
    reader: &mut ProgramReader,
) -> Result<(), BadInput> {
    let section = settings.section("referee", &referee::KEYS)?;
    let Some(entry) = settings.get("referee").filter(|_| !names_referee(&section)) else {
        return Ok(());
    };
    let program = match referee {
        Referee::BuiltIn(game) => {
            return Err(BadInput::new(format!("{game} has a built-in referee"))
                .at_span(entry.key_span())
                .help("remove this setting, or pass --referee"));
        }
        Referee::Outside(program, options) => {
            *options = referee::read_options(&section, options.clone())?;
            program
        }
        Referee::CodinGame(program, own) => {
            *own = codingame::read_settings(&section, own.clone())?;
            program
        }
    };
    let changes = reader.program(&section, "command")?;
    super::program::change(program, reader.folder, changes, &mut reader.bundle)
}

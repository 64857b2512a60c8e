//! `coordinator init SOURCE --game GAME`, `--referee PATH` or `--suggest`

mod builds;
mod imports;
mod project;
mod suggest;
mod template;

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::{BadInput, Source, find_game};
use tunefarm_cli::text::{describe, printable_lines};
use tunefarm_runner::{CannotBuild, Program, RefereeProtocol, find_referee_jars};

use crate::app::local_cache;
use crate::client::Address;
use crate::config::{PLAYERS, Protocol, RefereeFlag, Request, stated_players};
use crate::model::Bot;
use crate::output::command_line;
use crate::preflight::{Preflight, Severity, with_crates};
use project::Project;
use template::{Players, Rules, experiment_file};

const MAX_SHOWN_NAMES: usize = 30;

#[derive(clap::Args)]
#[group(id = "init")]
pub struct Options {
    /// A source with marks such as `// tune 0..10`, or the folder of a bot that has several files
    source: PathBuf,
    /// The source with which the bot starts, if its folder has several programs
    #[arg(long, value_name = "FILE")]
    main: Option<PathBuf>,
    /// List the unmarked literals that look like weights, with a range for each
    #[arg(long)]
    suggest: bool,
    /// Write the suggested marks into the source
    #[arg(long, requires = "suggest")]
    write: bool,
    /// A built-in game
    #[arg(long, required_unless_present_any = ["referee", "suggest"])]
    game: Option<String>,
    /// Instead of --game: the folder or the jar of a CodinGame referee, or the command of another referee
    #[arg(long, value_name = "PATH|CMD", conflicts_with = "game")]
    referee: Option<String>,
    /// The referee's protocol [default: codingame]
    #[arg(long, requires = "referee", ignore_case = true)]
    protocol: Option<Protocol>,
    /// Overwrite the experiment file if it exists
    #[arg(long)]
    force: bool,
}

pub async fn run(catalog: &Arc<Catalog>, options: &Options, address: &Address) -> Result<()> {
    let project = Project::find(&options.source, options.main.as_deref())?;
    let folder = &project.folder;
    let path = folder.join(&project.file_name);
    let file_name = path.display().to_string();
    let has_rules = options.game.is_some() || options.referee.is_some();
    let writes_file = has_rules && (options.write || !options.suggest);
    if writes_file && path.exists() && !options.force {
        return Err(already_exists(&path).into());
    }
    if options.suggest {
        if suggest::run(&project, options.write)? > 0 && !options.write {
            writeln!(
                io::stdout(),
                "To write these marks into the source, add --write."
            )?;
        }
        if !writes_file {
            return Ok(());
        }
    }
    let bot = Bot::from_source(folder, &project.main, Program::default())?;
    let has_turn_mark = !project.read_sources()?.marked()?.turns.is_empty();
    let (rules, mut players) = read_rules(catalog, options, folder)?;
    // Parsing comes first, so that a file with a mistake is never written.
    let parse = |players: &Players| -> Result<(String, Request)> {
        let text = experiment_file(&rules, players, &project, &bot, has_turn_mark)?;
        let request = Request::parse(catalog, &Source::new(&file_name, &text), folder)?;
        Ok((text, request))
    };
    let preflight = |request: &Request| {
        let cache = local_cache(&address.location)?;
        Preflight::new(
            catalog.clone(),
            &cache,
            request.clone(),
            CancellationToken::new(),
        )
    };
    let mut is_referee_usable = matches!(rules, Rules::Referee(RefereeFlag::CodinGame { .. }));
    if players.is_guess {
        match preflight(&parse(&players)?.1)?.find_player_count() {
            Ok(count) => players.counts = count..=count,
            Err(error) => {
                warn_of_failure(&error);
                is_referee_usable = false;
            }
        }
    }
    let (text, request) = parse(&players)?;
    create_file(&path, options.force)?.write_all(text.as_bytes())?;
    if is_referee_usable {
        let (cache, stop) = (|| local_cache(&address.location), CancellationToken::new());
        match with_crates(catalog, request.clone(), cache, &stop).await {
            Ok(request) => try_quickly(&preflight(&request)?),
            Err(error) => warn_of_failure(&error),
        }
    }

    let parameters = request.definition.parameters.parameters();
    let shown = parameters.iter().take(MAX_SHOWN_NAMES);
    let mut names = shown
        .map(|it| it.name.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    if parameters.len() > MAX_SHOWN_NAMES {
        names += &format!(" and {} more", parameters.len() - MAX_SHOWN_NAMES);
    }
    let guess = if players.is_guess {
        format!(", in games of {} players", players.counts.start())
    } else {
        String::new()
    };
    let command = |name: &str| {
        command_line([address.flags(), vec![name.to_owned(), file_name.clone()]].concat())
    };
    Ok(writeln!(
        io::stdout(),
        "Wrote {file_name}, which tunes {names}{guess}. Next:\n  {}\n  {}",
        command("check"),
        command("--experiment")
    )?)
}

/// The experiment file is going to be in `folder`.
fn read_rules<'a>(
    catalog: &'a Catalog,
    options: &'a Options,
    folder: &Path,
) -> Result<(Rules<'a>, Players)> {
    let stated = |counts| Players {
        counts,
        is_guess: false,
    };
    let Some(text) = &options.referee else {
        let game = find_game(catalog, options.game.as_deref().unwrap_or_default())?.info();
        return Ok((Rules::Game(game.name), stated(game.players)));
    };
    let mut referee = RefereeFlag::parse(text, options.protocol)?;
    let players = match &mut referee {
        RefereeFlag::CodinGame { path, league } => {
            let counts = stated_players(path.as_ref(), *league)?;
            // An error here has no line of a file that the user has yet to see.
            find_referee_jars(path.as_ref(), &[])?;
            if !folder.as_os_str().is_empty() {
                *path = std::path::absolute(&path)?.display().to_string();
            }
            Players {
                is_guess: counts.is_none(),
                counts: counts.unwrap_or(PLAYERS),
            }
        }
        RefereeFlag::Command(_, protocol) => {
            if *protocol == RefereeProtocol::Brutaltester
                && let Ok(RefereeFlag::CodinGame { path, .. }) = RefereeFlag::parse(text, None)
                && find_referee_jars(path.as_ref(), &[]).is_ok()
            {
                info!(
                    "{path} holds CodinGame's engine: without --protocol, its games cost far less"
                );
            }
            stated(PLAYERS)
        }
    };
    Ok((Rules::Referee(referee), players))
}

/// Warns of what would spoil tuning under a CodinGame referee. `check` reports any other error.
fn try_quickly(preflight: &Preflight) {
    match preflight.try_codingame_quickly() {
        Ok(diagnostics) => {
            for diagnostic in diagnostics.iter().filter(|it| it.severity != Severity::Ok) {
                warn!("{}", diagnostic.message);
            }
        }
        Err(error) if error.is::<CannotBuild>() => warn_of_failure(&error),
        Err(_) => info!("no game could be played quickly: `check` tells more"),
    }
}

fn warn_of_failure(error: &anyhow::Error) {
    let cause = printable_lines(&describe(error.as_ref()));
    warn!("this machine cannot play the experiment: {cause}");
}

fn create_file(path: &Path, overwrite: bool) -> Result<File> {
    let created = if overwrite {
        File::create(path)
    } else {
        File::create_new(path)
    };
    match created {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(already_exists(path).into()),
        created => created.with_context(|| format!("cannot write {}", path.display())),
    }
}

fn already_exists(path: &Path) -> BadInput {
    BadInput::new(format!("{} already exists", path.display()))
        .help("keep using it, because the marks are read from the source; or pass --force")
}

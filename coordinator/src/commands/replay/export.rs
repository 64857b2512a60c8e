//! Writes a folder in which one bot of a stored game can be run again, by hand or in a debugger.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tunefarm_cli::input::BadInput;
use tunefarm_cli::text::{printable, printable_lines};
use tunefarm_runner::{Invocation, VALUES_FILE};
use walkdir::WalkDir;

use crate::model::{Bot, Referee};
use crate::output::shell_quote;
use crate::replay::{Replay, StoredGame};

const STDIN_FILE: &str = "stdin.txt";
const ANSWERS_FILE: &str = "answers.txt";
const SCRIPT_FILE: &str = "run.sh";
/// The bot's own files are in a folder, so that they may have any names.
const BOT_FOLDER: &str = "bot";

pub async fn write(game: &StoredGame, replay: &Replay, seat: usize, folder: &Path) -> Result<()> {
    let title = printable(&format!(
        "game {} of {}, seed {}, seat {seat}: {}",
        replay.game.game_id, replay.experiment, replay.game.seed, replay.names[seat]
    ));
    let heading = format!("#!/bin/sh\n# The bot of {title}\n");
    let (script, shown) = (folder.join(SCRIPT_FILE), folder.display());
    let mut out = io::stdout();
    // The user may have edited an earlier export, so nothing is ever overwritten.
    if fs::read_to_string(&script).is_ok_and(|text| text.starts_with(&heading)) {
        writeln!(out, "{shown} already has the bot of {title}")?;
    } else {
        ensure!(
            !folder.exists() || folder.read_dir().is_ok_and(|mut it| it.next().is_none()),
            BadInput::new(format!("{shown} exists, and is not an empty folder"))
                .help("give --export a new folder")
        );
        let cannot_write = || format!("cannot write to {shown}");
        write_exchanges(replay, seat, folder).with_context(cannot_write)?;
        let exchanges = replay.exchanges_of(seat);
        let answer_lines = exchanges.iter().map(|(_, it)| it.prompt.line_count).sum();
        let body = write_bot(game, seat, &folder.join(BOT_FOLDER)).await;
        let body = body.map(|(invocation, build)| script_body(&invocation, &build, answer_lines));
        let body = body.with_context(|| format!("{shown} has only the bot's stdin and answers"))?;
        fs::write(&script, heading + &body)
            .and_then(|()| fs::set_permissions(&script, Permissions::from_mode(0o755)))
            .with_context(cannot_write)?;
        writeln!(out, "{shown} now has the bot of {title}")?;
    }
    writeln!(out, "{}", printable_lines(&contents(game, seat)?))?;
    let script = shell_quote(&Path::new(".").join(script).display().to_string());
    Ok(writeln!(
        out,
        "\nRun the bot on that input with:\n  sh {script}"
    )?)
}

fn contents(game: &StoredGame, seat: usize) -> Result<String> {
    let bot = game.bot(seat)?;
    let opening = match (game.definition.opening_moves, &game.definition.referee) {
        (count @ 1.., Referee::BuiltIn(_)) => {
            format!("; the first {count} are random moves, which replaced the bot's")
        }
        _ => String::new(),
    };
    let files = match bot.program() {
        Some(_) => "the program as it was built, and its values".to_owned(),
        None => format!(
            "the values of {}; as a program it thinks in real time, and may answer otherwise",
            bot.name
        ),
    };
    Ok(format!(
        "  {STDIN_FILE:13}all that the bot was sent\n  \
           {ANSWERS_FILE:13}the answers that were played{opening}\n  \
           {:13}{files}\n  \
           {SCRIPT_FILE:13}its command and its variables, and how to start a debugger",
        format!("{BOT_FOLDER}/")
    ))
}

fn write_exchanges(replay: &Replay, seat: usize, folder: &Path) -> io::Result<()> {
    let (mut stdin, mut answers) = (String::new(), String::new());
    for (_, exchange) in replay.exchanges_of(seat) {
        stdin += &exchange.prompt.input;
        for line in exchange.answer.iter().flatten() {
            answers += &format!("{line}\n");
        }
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join(STDIN_FILE), stdin)?;
    fs::write(folder.join(ANSWERS_FILE), answers)
}

/// Fills the bot's folder, and returns how the bot is started, and the command that built it.
async fn write_bot(
    game: &StoredGame,
    seat: usize,
    folder: &Path,
) -> Result<(Invocation, Vec<String>)> {
    let bot = game.bot(seat)?;
    let (invocation, build) = if bot.program().is_some() {
        let seated = game.build_seat(seat).await?;
        copy_build(seated.built.folder(), folder)?;
        let memory_mb = game.definition.limits.memory_mb;
        let invocation = Invocation::new(&seated.built, &seated.values(), seated.clock, memory_mb);
        (invocation, seated.program.build)
    } else {
        fs::create_dir(folder)?;
        let turn_ms = bot.turn_ms.or(game.clock().turn_ms);
        (built_in_invocation(&bot, turn_ms), Vec::new())
    };
    invocation.write_files(folder)?;
    Ok((invocation, build))
}

/// The copies are writable, so that the user can edit the bot and build it again.
fn copy_build(build: &Path, folder: &Path) -> Result<()> {
    for entry in WalkDir::new(build) {
        let entry = entry?;
        let copy = folder.join(entry.path().strip_prefix(build)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(&copy)?;
        } else if entry.file_type().is_symlink() {
            symlink(fs::read_link(entry.path())?, &copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &copy)?;
            let mode = entry.metadata()?.permissions().mode();
            fs::set_permissions(&copy, Permissions::from_mode(mode | 0o200))?;
        }
    }
    Ok(())
}

fn built_in_invocation(bot: &Bot, turn_ms: Option<f64>) -> Invocation {
    let beside = std::env::current_exe().map(|own| own.with_file_name("worker"));
    let worker = beside.ok().filter(|path| path.is_file());
    let worker = worker.map_or("worker".to_owned(), |path| path.display().to_string());
    let mut words = vec![worker, "bot".to_owned(), bot.name.clone()];
    if !bot.values.is_empty() {
        words.extend(["--params".to_owned(), VALUES_FILE.to_owned()]);
    }
    if let Some(turn_ms) = turn_ms {
        words.extend(["--turn-ms".to_owned(), turn_ms.to_string()]);
    }
    let values = bot
        .values
        .iter()
        .map(|(name, text)| (name, text.parse::<f64>().ok()));
    Invocation {
        words,
        variables: Vec::new(),
        values_json: Value::from_iter(values).to_string(),
        variable_lines: None,
    }
}

fn script_body(invocation: &Invocation, build: &[String], answer_lines: usize) -> String {
    let join = |words: &[String]| {
        let quoted: Vec<String> = words.iter().map(|word| shell_quote(word)).collect();
        quoted.join(" ")
    };
    let run = join(&invocation.words);
    let mut lines = vec![
        "#".to_owned(),
        format!("# Without arguments, this runs the bot on {STDIN_FILE}, outside the sandbox."),
        "# With arguments, it runs those in the bot's folder and with its variables, as in:"
            .to_owned(),
        // A line break would end the comment.
        printable(&format!(
            "#   sh {SCRIPT_FILE} gdb -ex 'run < ../{STDIN_FILE}' --args {run}"
        )),
    ];
    if !build.is_empty() {
        lines.push("# This command built the bot. A debugger may need -g in it:".to_owned());
        lines.push(printable(&format!("#   sh {SCRIPT_FILE} {}", join(build))));
    }
    lines.push(format!(
        "cd -- \"$(dirname -- \"$0\")/{BOT_FOLDER}\" || exit"
    ));
    for (name, value) in &invocation.variables {
        lines.push(format!("export {name}={}", shell_quote(value)));
    }
    lines.push("[ $# -eq 0 ] || exec \"$@\"".to_owned());
    lines.push("# Most bots do not expect their input to end, so head stops the output after the last turn.".to_owned());
    lines.push(format!(
        "{run} < ../{STDIN_FILE} | head -n {answer_lines}\n"
    ));
    lines.join("\n")
}

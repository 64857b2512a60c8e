//! Makes a bot or a referee from a source file or a command on the user's machine.

use std::path::Path;

use tunefarm_cli::input::BadInput;
use tunefarm_runner::{FileRef, Program, RefereeOptions, RefereeProtocol};

use super::bundle::{Bundle, program_path};
use crate::model::{Bot, Code, Referee, SourceText};

impl Bot {
    /// `path` is relative to `folder`. If a command of `program` is empty, the default command of
    /// the source's language is used.
    pub fn from_source(folder: &Path, path: &str, mut program: Program) -> Result<Self, BadInput> {
        let source = SourceText::read(&folder.join(path), program_path(path)?)?;
        source.marked()?;
        let defaults = source.syntax()?.commands(&source.bytes());
        for (command, default) in [
            (&mut program.build, defaults.build),
            (&mut program.run, defaults.run),
        ] {
            if command.is_empty() {
                *command = default;
            }
        }
        fit_to_source(&mut program, &source);
        Ok(Self {
            name: path.to_owned(),
            code: Code::Source(program, source),
            values: Vec::new(),
            turn_ms: None,
        })
    }

    /// Adds the files that the command names to `bundle`.
    pub fn from_command(
        folder: &Path,
        mut program: Program,
        bundle: &mut Bundle,
    ) -> Result<Self, BadInput> {
        let name = program.run.join(" ");
        add_named_files(folder, &mut program, bundle)?;
        Ok(Self {
            name,
            code: Code::Command(program),
            values: Vec::new(),
            turn_ms: None,
        })
    }

    /// Adds the files of `changes` to the bot's program, and takes its commands that are not empty.
    pub(super) fn change_program(
        &mut self,
        folder: &Path,
        mut changes: Program,
        bundle: &mut Bundle,
    ) -> Result<(), BadInput> {
        match &mut self.code {
            Code::BuiltIn { .. } => Ok(()),
            Code::Source(program, source) => {
                fit_to_source(&mut changes, source);
                merge(program, changes);
                source.take_others(program, bundle)
            }
            Code::Command(_) if !changes.run.is_empty() => {
                let message = format!("`{}` is already a command to run", self.name);
                Err(BadInput::new(message).help("set `bot.run` only for sides that are sources"))
            }
            Code::Command(program) => change(program, folder, changes, bundle),
        }
    }
}

/// The words of `command`, with `{source}` filled in.
pub(super) fn command_for(command: &[&str], source: &SourceText) -> Vec<String> {
    let mut program = Program {
        build: command.iter().map(|&word| word.to_owned()).collect(),
        ..Program::default()
    };
    fit_to_source(&mut program, source);
    program.build
}

/// Fills in `{source}`, and leaves the source out of the files, because each phase rewrites it.
fn fit_to_source(program: &mut Program, source: &SourceText) {
    let mut argument = source.path.as_str().to_owned();
    if argument.starts_with('-') {
        // Otherwise the compiler would read the name as a flag.
        argument.insert_str(0, "./");
    }
    for word in program.build.iter_mut().chain(&mut program.run) {
        *word = word.replace("{source}", &argument);
    }
    program.files.retain(|file| file.path != source.path);
}

/// Like [`merge`], and also adds the files that the commands of `changes` name.
pub(super) fn change(
    program: &mut Program,
    folder: &Path,
    mut changes: Program,
    bundle: &mut Bundle,
) -> Result<(), BadInput> {
    add_named_files(folder, &mut changes, bundle)?;
    merge(program, changes);
    Ok(())
}

/// Each file and each command that `changes` has replaces its counterpart in `program`.
fn merge(program: &mut Program, changes: Program) {
    let is_replaced = |file: &FileRef| changes.files.iter().any(|new| new.path == file.path);
    program.files.retain(|file| !is_replaced(file));
    program.files.extend(changes.files);
    if !changes.build.is_empty() {
        program.build = changes.build;
    }
    if !changes.run.is_empty() {
        program.run = changes.run;
    }
}

impl Referee {
    /// `command_line` is the command as one string, if the user wrote it that way.
    pub fn outside(
        folder: &Path,
        mut program: Program,
        command_line: Option<&str>,
        options: RefereeOptions,
        bundle: &mut Bundle,
    ) -> Result<Self, BadInput> {
        check_names_players(&program.run, options.contract)?;
        let original_run = program.run.clone();
        add_named_files(folder, &mut program, bundle)?;
        // psyleague runs its command through the shell.
        if options.contract == RefereeProtocol::Psyleague {
            let script = match command_line {
                Some(line) if program.run == original_run => line.to_owned(),
                _ => psyleague_script(&program.run),
            };
            program.run = vec!["sh".to_owned(), "-c".to_owned(), script];
        }
        Ok(Self::Outside(program, options))
    }
}

/// Adds the files that the build command names, or that the run command names if there is no build.
fn add_named_files(
    folder: &Path,
    program: &mut Program,
    bundle: &mut Bundle,
) -> Result<(), BadInput> {
    let command = if program.build.is_empty() {
        &mut program.run
    } else {
        &mut program.build
    };
    // The file after `-o` is an output. A copy of it in `folder` is an old build, and is left out.
    let output_flag = command.iter().position(|word| word == "-o");
    for (index, word) in command.iter_mut().enumerate() {
        if output_flag.is_none_or(|flag| index != flag + 1) {
            bundle.add_argument(folder, word, &mut program.files)?;
        }
    }
    Ok(())
}

fn check_names_players(command: &[String], protocol: RefereeProtocol) -> Result<(), BadInput> {
    let (all_players, first_player) = match protocol {
        RefereeProtocol::Cgarena => ("{PLAYERS}", "{P1}"),
        RefereeProtocol::Psyleague => ("%ALL_PLAYERS%", "%P1%"),
        // These referees get the players as extra flags.
        RefereeProtocol::Brutaltester | RefereeProtocol::BrutaltesterOld => return Ok(()),
    };
    let names_players = |word: &String| word.contains(all_players) || word.contains(first_player);
    if command.iter().any(names_players) {
        return Ok(());
    }
    Err(
        BadInput::new("the referee's command does not name the players")
            .help(format!("add {all_players}")),
    )
}

/// Quotes each word for the shell, except those with a placeholder such as `%P1%`.
fn psyleague_script(command: &[String]) -> String {
    let words = command.iter().map(|word| {
        if word.contains('%') {
            word.clone()
        } else {
            shlex::try_quote(word).unwrap_or_default().into_owned()
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

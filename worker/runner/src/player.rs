//! The players of a game, and how a program receives its parameter values.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::Value;
use tunefarm_bot_core::arena;

use crate::build_cache::BuiltProgram;
use crate::clock::ClockSettings;
use crate::{command, program_folder};

/// The file in a program's folder that has its values.
pub const VALUES_FILE: &str = "tune.json";
/// A program with more values than this gets no variable for them, because a system limits the size of the environment.
pub const MAX_VARIABLES: usize = 10_000;
/// Such a program has this file instead, with a line `TUNE_NAME=value` for each number.
const VARIABLES_FILE: &str = "tune.env";
/// This variable has the path of that file, if there is one.
pub(crate) const FILE_VARIABLE: &str = "TUNEFARM_VALUES";
pub(crate) const VARIABLE_PREFIX: &str = "TUNE_";

pub enum Player<'a> {
    BuiltIn(arena::Contestant),
    /// A program that runs in the sandbox, in a folder of its own.
    Program {
        built: &'a BuiltProgram,
        /// The name and the value of each parameter.
        values: Vec<(&'a str, &'a str)>,
        clock: ClockSettings,
    },
    /// A command that runs in the current folder, with the whole environment of this process and
    /// without a sandbox.
    Local {
        /// The program and its arguments.
        words: Vec<String>,
        clock: ClockSettings,
    },
}

/// Returns the name of the environment variable for a parameter: `max-depth` has `TUNE_MAX_DEPTH`.
pub fn variable_name(parameter: &str) -> String {
    let letters = parameter.chars().map(|letter| {
        if letter.is_ascii_alphanumeric() {
            letter.to_ascii_uppercase()
        } else {
            '_'
        }
    });
    VARIABLE_PREFIX.chars().chain(letters).collect()
}

/// Like [`variable_name`], but each letter outside ASCII keeps its number, as in `TUNE_CAFU00E9`.
/// So names in other scripts do not share a variable.
pub fn unique_variable_name(parameter: &str) -> String {
    if parameter.is_ascii() {
        return variable_name(parameter);
    }
    let letters = parameter.chars().map(|letter| match letter.is_ascii() {
        true => letter.to_string(),
        false => format!("U{:04X}", u32::from(letter)),
    });
    variable_name(&letters.collect::<String>())
}

/// How a program is started. It gets its values in three ways: in a file, in environment variables,
/// and in the `{name}` placeholders of its command.
pub struct Invocation {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// The contents of [`VALUES_FILE`].
    pub values_json: String,
    /// The contents of the file that takes the place of too many variables.
    pub variable_lines: Option<String>,
}

impl Invocation {
    pub fn new(
        program: &BuiltProgram,
        values: &[(&str, &str)],
        clock: ClockSettings,
        memory_mb: u64,
    ) -> Self {
        let turn_ms = clock.turn_ms.map(|ms| ms.to_string());
        let count = values.len();
        let mut values = values.to_vec();
        if let Some(turn_ms) = &turn_ms {
            values.push(("turn_ms", turn_ms));
        }
        let to_json = |text: &str| text.parse().map_or_else(|_| text.into(), Value::Number);
        let json: Value = values
            .iter()
            .map(|&(name, text)| (name, to_json(text)))
            .collect();
        let mut words = command_words(program, &values);
        command::limit_java_heap(&mut words, memory_mb);
        // A name outside ASCII also has the variable that release 0.1.0 gave it. It comes first, so it overrides no other.
        let released = values.iter().filter(|(name, _)| !name.is_ascii());
        let released = released.map(|&(name, text)| (variable_name(name), text.to_owned()));
        let variable = |&(name, text): &(&str, &str)| (unique_variable_name(name), text.to_owned());
        let (variables, variable_lines) = if count <= MAX_VARIABLES {
            (released.chain(values.iter().map(variable)).collect(), None)
        } else {
            // The text of a choice could have a line break.
            let numbers = values
                .iter()
                .filter(|(_, text)| text.parse::<f64>().is_ok());
            let line = |(name, text)| format!("{name}={text}\n");
            let file = (FILE_VARIABLE.to_owned(), VARIABLES_FILE.to_owned());
            let variables = values[count..].iter().map(variable).chain([file]);
            (
                variables.collect(),
                Some(numbers.map(variable).map(line).collect()),
            )
        };
        Self {
            words,
            variables,
            values_json: json.to_string(),
            variable_lines,
        }
    }

    /// Writes the files with the values into the program's folder.
    pub fn write_files(&self, folder: &Path) -> io::Result<()> {
        let lines = self.variable_lines.iter().map(|it| (VARIABLES_FILE, it));
        for (name, text) in lines.chain([(VALUES_FILE, &self.values_json)]) {
            // The values take the place of a file with their name. A link must not lead them out of the folder.
            let _ = fs::remove_file(folder.join(name));
            fs::write(folder.join(name), text)?;
        }
        Ok(())
    }
}

/// Creates `folder` for one game of a program, and returns the command that starts the program.
pub(crate) fn prepare_command(
    program: &BuiltProgram,
    values: &[(&str, &str)],
    clock: ClockSettings,
    memory_mb: u64,
    folder: &Path,
) -> io::Result<Command> {
    let invocation = Invocation::new(program, values, clock, memory_mb);
    fs::create_dir(folder)?;
    invocation.write_files(folder)?;
    program_folder::populate(&program.folder, folder)?;
    let mut command = command::in_folder(&invocation.words, folder);
    command.envs(invocation.variables);
    if invocation.variable_lines.is_some() {
        // The program may change its folder before it reads the file.
        command.env(FILE_VARIABLE, folder.join(VARIABLES_FILE));
    }
    Ok(command)
}

pub(crate) fn command_words(program: &BuiltProgram, values: &[(&str, &str)]) -> Vec<String> {
    let words = program.run.iter();
    words.map(|word| fill_placeholders(word, values)).collect()
}

/// Replaces each `{name}` in `word` with the value of that parameter. Other braces stay as they
/// are.
fn fill_placeholders(word: &str, values: &[(&str, &str)]) -> String {
    let value_of = |name: &str| {
        let mut values = values.iter();
        let (_, value) = values.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(*value)
    };
    let mut pieces = word.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((name, rest)) = piece.split_once('}')
            && let Some(value) = value_of(name)
        {
            filled += value;
            filled += rest;
        } else {
            filled += "{";
            filled += piece;
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_placeholders_of_parameters_are_filled_and_values_are_not_expanded() {
        let values = [("depth", "{w}"), ("w", "0.5")];
        assert_eq!(
            fill_placeholders("-d={DEPTH},{w}{{w}}{x}{", &values),
            "-d={w},0.5{0.5}{x}{"
        );
    }
}

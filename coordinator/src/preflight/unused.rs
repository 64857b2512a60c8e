//! Searches a bot's files for the names of its parameters.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tunefarm_runner::{VALUES_FILE, unique_variable_name, variable_name};

use crate::config::{Request, is_library_file};
use crate::model::Code;

/// Only this much of each file is searched.
const MAX_SEARCH_BYTES: u64 = 32 << 20;

/// The names of the tuned parameters that nothing in the bot refers to. This is not certain, because
/// a program could put a name together at run time.
pub fn unused_parameters(request: &Request) -> Vec<String> {
    let parameters = request.definition.parameters.parameters().iter();
    let tuned = parameters.filter(|parameter| !parameter.is_fixed());
    let mut names: Vec<String> = tuned.map(|parameter| parameter.name.clone()).collect();
    match &request.definition.bot.code {
        Code::Source(program, source) if program.files.iter().all(is_library_file) => {
            let marks = source
                .marked()
                .map(|marked| marked.marks)
                .unwrap_or_default();
            let unused: HashSet<String> = marks
                .into_iter()
                .filter(|it| !it.is_used)
                .map(|it| it.name)
                .collect();
            names.retain(|name| unused.contains(name));
        }
        // Nobody names that many one by one.
        Code::Command(_) if request.definition.is_large() => names.clear(),
        Code::Command(program) if !program.files.is_empty() => {
            remove_mentioned(&mut names, &program.run.join(" "));
            for file in &program.files {
                if let Some(path) = request.bundle.paths.get(&file.digest)
                    && let Ok(bytes) = read_start(path)
                {
                    remove_mentioned(&mut names, &String::from_utf8_lossy(&bytes));
                }
            }
        }
        // The bot is built in, or some of its code is not searched.
        _ => names.clear(),
    }
    names
}

fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_SEARCH_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Removes the names that `text` has as an environment variable, a placeholder or a string.
fn remove_mentioned(names: &mut Vec<String>, text: &str) {
    let text = text.to_ascii_uppercase();
    let is_variable_letter = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let variables = text
        .match_indices("TUNE_")
        .filter_map(|(index, _)| text[index..].split(|it| !is_variable_letter(it)).next());
    let variables: HashSet<&str> = variables.collect();
    let mut quoted: HashSet<&str> = text.split('"').chain(text.split('\'')).collect();
    quoted.extend(
        text.split('{')
            .filter_map(|piece| Some(piece.split_once('}')?.0)),
    );
    let mut tables = HashMap::new();
    names.retain(|name| {
        let has_variable = [variable_name(name), unique_variable_name(name)]
            .iter()
            .any(|it| variables.contains(&it[..]));
        let name = name.to_ascii_uppercase();
        let is_in_table = name.split_once('[').is_some_and(|(table, _)| {
            *tables
                .entry(table.to_owned())
                .or_insert_with(|| mentions_table(&text, table))
        });
        !has_variable && !quoted.contains(&name[..]) && !is_in_table
    });
}

/// A bot puts the names of a table's cells together at run time, or it reads all its values in a loop.
fn mentions_table(text: &str, table: &str) -> bool {
    let has_word = text
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .any(|word| word == table);
    has_word
        || text.contains(&unique_variable_name(table))
        || text.contains(&VALUES_FILE.to_ascii_uppercase())
}

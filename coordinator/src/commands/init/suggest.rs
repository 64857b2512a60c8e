//! `coordinator init SOURCE --suggest`

use std::io::{self, Write};

use anyhow::Result;
use tunefarm_cli::input::BadInput;
use tunefarm_marks::suggest;

use super::project::Project;
use crate::commands::replace_file::replace_file;
use crate::output::table::Table;
use crate::store::Cell;

const MAX_CODE_CHARACTERS: usize = 70;

/// Lists the literals that look like weights, and marks them if `write` is set. Returns how many there are.
pub fn run(project: &Project, write: bool) -> Result<usize> {
    let source = project.read_sources()?;
    let suggestion = source
        .read_with(suggest)
        .ok_or_else(|| BadInput::new("the source has no language"))?;
    let suggestion = suggestion.map_err(|errors| source.explain(&errors))?;
    let mut out = io::stdout().lock();
    if suggestion.marks.is_empty() {
        writeln!(
            out,
            "No unmarked literal looks like a weight. To tune one, end its line with a comment such as `tune 0..10`."
        )?;
        return Ok(0);
    }
    let texts: Vec<String> = source
        .files()
        .map(|file| String::from_utf8_lossy(&file.bytes()).replace("\r\n", "\n"))
        .collect();
    let lines: Vec<Vec<&str>> = texts
        .iter()
        .map(|text| text.split(['\n', '\r']).collect())
        .collect();
    let mut table = Table::with_header(["line", "parameter", "start", "min", "max", "code"]);
    for mark in &suggestion.marks {
        let place = format!("{}:{}", source.file(mark.file).path.as_str(), mark.line);
        let words: Vec<&str> = lines[mark.file][mark.line - 1].split_whitespace().collect();
        let code = format!("{:.MAX_CODE_CHARACTERS$}", words.join(" "));
        let numbers = [mark.value, mark.min, mark.max].map(|it| Cell::Number(it.to_string()));
        table.add_row(
            [Cell::Text(place), Cell::Text(mark.name.clone())]
                .into_iter()
                .chain(numbers)
                .chain([Cell::Text(code)]),
        );
    }
    writeln!(out, "{}\n", table.render())?;
    for (file, text) in source.files().zip(&suggestion.texts) {
        if write && file.bytes() != *text {
            let path = project.folder.join(&file.path);
            replace_file(&path, text)?;
            writeln!(
                out,
                "Wrote marks into {}. Remove any that is on a rule of the game.",
                path.display()
            )?;
        }
    }
    Ok(suggestion.marks.len())
}

//! Reads the key `constraints`.

use tunefarm_cli::input::{BadInput, Entry, Table};
use tunefarm_tuning::constraints::Parser;
use tunefarm_tuning::space::Space;

use super::entry::parse_text;
use crate::config::check::explain_constraint;

pub fn read(file: &Table, space: &Space) -> Result<Vec<String>, BadInput> {
    let mut parser = Parser::new(space);
    let entries = file.get("constraints").map(Entry::list).unwrap_or_default();
    let mut read_one = |text: &str| {
        parser
            .add(text)
            .map_err(|cause| explain_constraint(cause, space))?;
        Ok(text.to_owned())
    };
    (entries.iter().map(|entry| parse_text(entry, &mut read_one))).collect()
}

//! Prints the values to use in the formats of `coordinator best`.

use serde_json::{Value, json};
use tunefarm_marks::Language;
use tunefarm_runner::unique_variable_name;

use super::values::typed_value;
use super::{declarations, result, shell_quote};
use crate::model::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Toml,
    Env,
    Cpp,
    Rust,
    Python,
}

pub fn render(summary: &Summary, format: Format) -> String {
    let comment = match format {
        Format::Table => return result::text(summary),
        Format::Json => return result::json(summary).to_string(),
        Format::Cpp | Format::Rust => "//",
        Format::Toml | Format::Env | Format::Python => "#",
    };
    let rows = summary.parameters.iter();
    let values: Vec<(&str, Value)> = rows
        .map(|row| (&row.parameter[..], typed_value(row, row.value)))
        .collect();
    let lines = match format {
        Format::Cpp => declarations::lines(&values, Language::Cpp),
        Format::Rust => declarations::lines(&values, Language::Rust),
        Format::Python => declarations::lines(&values, Language::Python),
        Format::Env => values
            .iter()
            .map(|(name, value)| variable_line(name, value))
            .collect(),
        Format::Toml | Format::Table | Format::Json => values
            .iter()
            .map(|(name, value)| toml_line(name, value))
            .collect(),
    };
    let heading = format!(
        "{comment} {}: {}",
        summary.status.experiment,
        describe_values(summary)
    );
    [heading]
        .into_iter()
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Says whether the values to use are the tuned or the start values, and gives the verdict.
pub fn describe_values(summary: &Summary) -> String {
    let status = &summary.status;
    match summary.attempts.last() {
        Some(last) if last.elo > 0.0 => {
            format!("tuned values; {}", result::describe_attempt(last, status))
        }
        Some(last) => format!(
            "start values, because tuning gained nothing; {}",
            result::describe_attempt(last, status)
        ),
        None => format!(
            "start values, because tuning is unverified; {}",
            result::describe_clock(status)
        ),
    }
}

fn variable_line(name: &str, value: &Value) -> String {
    let variable = unique_variable_name(name);
    match value {
        Value::Bool(flag) => format!("{variable}={}", u8::from(*flag)),
        Value::String(text) => format!("{variable}={}", shell_quote(text)),
        _ => format!("{variable}={value}"),
    }
}

fn toml_line(name: &str, value: &Value) -> String {
    if name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    {
        format!("{name} = {value}")
    } else {
        format!("{} = {value}", json!(name))
    }
}

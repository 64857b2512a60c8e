//! The table of an experiment's parameters, with the estimated effect of each.

use serde_json::{Value, json};
use tunefarm_tuning::effects::{Finding, Importance, TimeTrend};
use tunefarm_tuning::space::Kind;

use super::table::Table;
use crate::model::ParameterValues;
use crate::store::Cell;

/// A table of more parameters than the first number has only as many rows as the second.
const MAX_ROWS_OF_WHOLE_TABLE: usize = 2000;
const ROWS_OF_SHORTENED_TABLE: usize = 50;

/// The rows that a table shows. If it is shortened, a note says so.
pub fn shown_rows(parameters: &[ParameterValues]) -> (Vec<&ParameterValues>, Option<String>) {
    let mut rows: Vec<&ParameterValues> = parameters.iter().collect();
    if rows.len() <= MAX_ROWS_OF_WHOLE_TABLE {
        return (rows, None);
    }
    let gain = |row: &ParameterValues| row.gain.unwrap_or_default();
    rows.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    rows.truncate(ROWS_OF_SHORTENED_TABLE);
    let note = format!(
        "Of {} parameters, these have gained the most. `best` with a `--format`, and the view best_parameters, have them all.",
        parameters.len()
    );
    (rows, Some(note))
}

pub fn table(parameters: &[ParameterValues]) -> String {
    let columns = [
        "parameter",
        "start",
        "tuned",
        "use",
        "min",
        "max",
        "Elo gained (rough)",
        "effect (rough)",
    ];
    let mut table = Table::with_header(columns);
    let (rows, note) = shown_rows(parameters);
    for row in rows {
        let values = [row.start_value, row.tuned_value, row.value];
        let values = values.map(|value| Cell::Number(format_value(row, value)));
        let bounds = [row.min_value, row.max_value].map(|bound| {
            bound
                .filter(|_| row.kind != Kind::Bool)
                .map_or(Cell::Null, |bound| Cell::Number(format_value(row, bound)))
        });
        let [name, gain, effect] = [
            row.parameter.clone(),
            describe_gain(row),
            describe_effect(row),
        ]
        .map(Cell::Text);
        table.add_row(
            [name]
                .into_iter()
                .chain(values)
                .chain(bounds)
                .chain([gain, effect]),
        );
    }
    table.render() + &note.map(|note| format!("\n{note}")).unwrap_or_default()
}

/// What the change from the start value has brought. It is empty if the value has not changed.
pub fn describe_gain(row: &ParameterValues) -> String {
    match (row.gain, row.gain_low, row.gain_high) {
        (Some(gain), Some(low), Some(high)) if row.tuned_value != row.start_value => {
            // Adding zero keeps a small negative number from being shown as -0.
            let [gain, low, high] = [gain, low, high].map(|elo| elo.round() + 0.0);
            format!("{gain:+} ({low:+} to {high:+})")
        }
        _ => String::new(),
    }
}

/// The bound that keeps the value from going where the games point.
fn limiting_bound(row: &ParameterValues) -> Option<&'static str> {
    let has_moved_to = |bound: Option<f64>| {
        row.kind.is_number() && Some(row.tuned_value) == bound && row.tuned_value != row.start_value
    };
    match row.effect {
        Some(Finding::AtMin) => Some("min"),
        Some(Finding::AtMax) => Some("max"),
        _ if row.importance == Some(Importance::Negligible) => None,
        _ if has_moved_to(row.min_value) => Some("min"),
        _ if has_moved_to(row.max_value) => Some("max"),
        _ => None,
    }
}

pub fn describe_effect(row: &ParameterValues) -> String {
    let trend = match row.longer_turns {
        Some(TimeTrend::Higher) => "; higher on longer turns",
        Some(TimeTrend::Lower) => "; lower on longer turns",
        None => "",
    };
    let finding = match limiting_bound(row) {
        Some(bound) => format!("at its {bound}: widen the range"),
        None => describe_finding(row),
    };
    finding + trend
}

fn describe_finding(row: &ParameterValues) -> String {
    let format = |value: f64| match row.kind {
        Kind::Float => format_value(row, round_to_digits(value, 2)),
        _ => format_value(row, value),
    };
    let range = row.rough_low.map(format).zip(row.rough_high.map(format));
    match (row.effect, range) {
        (Some(Finding::Fixed), _) => "fixed".to_owned(),
        _ if row.importance == Some(Importance::Negligible) => "shown not to matter".to_owned(),
        (Some(Finding::NoEffect), _) => "not enough games to tell".to_owned(),
        (_, Some((low, high))) if low == high => format!("best at {low}"),
        (_, Some((low, high))) => format!("good from {low} to {high}"),
        (_, None) => String::new(),
    }
}

/// A value for a table. A float is rounded to four significant digits.
pub fn format_value(row: &ParameterValues, value: f64) -> String {
    match typed_value(row, value) {
        Value::String(text) => text,
        number if number.is_f64() => round_to_digits(value, 4).to_string(),
        other => other.to_string(),
    }
}

/// The exact value, as JSON of the parameter's type. A float is printed with a point or an exponent.
pub fn typed_value(row: &ParameterValues, value: f64) -> Value {
    let choices = row.choices.as_deref().unwrap_or_default();
    let numbers: Option<Vec<f64>> = choices
        .iter()
        .map(|choice| {
            choice
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
        })
        .collect();
    match (row.kind, numbers) {
        (Kind::Bool, _) => json!(value != 0.0),
        (Kind::Choice, None) => json!(choices.get(value as usize)),
        (Kind::Choice, Some(numbers)) if numbers.iter().all(|number| number.fract() == 0.0) => {
            json!(value as i64)
        }
        (Kind::Int, _) => json!(value as i64),
        _ => json!(value),
    }
}

/// Rounds to a number of significant digits.
pub fn round_to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

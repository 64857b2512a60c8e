//! The table of parameter values, with a copy button for each output format.

use clap::ValueEnum;
use maud::{Markup, html};
use tunefarm_tuning::space::Kind;

use crate::model::{ParameterValues, Summary};
use crate::output::formats::{Format, describe_values, render};
use crate::output::values::{describe_effect, describe_gain, format_value, shown_rows};
use crate::server::web::layout::list;
use crate::server::web::text::count;

const HEADINGS: [&str; 7] = [
    "Parameter",
    "#Start",
    "#Tuned",
    "#Use",
    "Range",
    "Elo gained (rough)",
    "Effect (rough)",
];

pub fn section(summary: &Summary) -> Markup {
    let (rows, note) = shown_rows(&summary.parameters);
    html! {
        section {
            @if !summary.parameters.is_empty() {
                h2 { "Values" }
                .card #values {
                    @if let Some(note) = note {
                        p.faint { (note) }
                    } @else {
                        (copy_buttons(summary))
                    }
                    (list(HEADINGS, rows.into_iter().map(cells)))
                }
            }
        }
    }
}

fn copy_buttons(summary: &Summary) -> Markup {
    html! {
        p.copy-buttons {
            "Copy as "
            @for &format in Format::value_variants() {
                button type="button" data-copy=(render(summary, format)) { (format!("{format:?}").to_lowercase()) }
            }
        }
        p.faint { "Copy gives the column " strong { "Use" } ", with all digits. " (explain_use(summary)) }
    }
}

fn explain_use(summary: &Summary) -> String {
    let description = describe_values(summary);
    let values = description.split(';').next().unwrap_or_default();
    match summary.attempts.last() {
        // Tuning has gone on since that attempt.
        Some(last) if summary.status.elo.is_none() => format!(
            "It has the {values}, as verified after {} games. The column Tuned is newer, and has no verdict yet.",
            count(last.tune_games)
        ),
        _ => format!("It has the {values}."),
    }
}

/// One cell for each of [`HEADINGS`].
fn cells(row: &ParameterValues) -> [Markup; HEADINGS.len()] {
    let range = row.min_value.zip(row.max_value);
    let range = range.filter(|_| row.kind != Kind::Bool);
    [
        html! { (row.parameter) },
        html! { (format_value(row, row.start_value)) },
        html! { (format_value(row, row.tuned_value)) },
        html! { strong { (format_value(row, row.value)) } },
        html! { @if let Some((min, max)) = range { span.faint { (format_value(row, min)) " to " (format_value(row, max)) } } },
        html! { (describe_gain(row)) },
        html! { (describe_effect(row)) },
    ]
}

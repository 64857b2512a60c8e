//! The JSON in which weather-factory keeps its parameters.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tunefarm_cli::input::{BadInput, Source};
use tunefarm_tuning::space::Parameter;

use super::{ListedParameter, guess_kind, is_fence};

const HELP: &str =
    r#"write it like `{"Aim": {"value": 1, "min_value": 0, "max_value": 5, "step": 1}}`"#;

#[derive(Deserialize)]
struct Fields {
    value: f64,
    min_value: f64,
    max_value: f64,
    step: f64,
}

/// Collects the members of an object. A map would hide a name that is listed twice.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

pub fn is_format_of(source: &Source) -> bool {
    source.text().lines().any(starts_object)
}

fn starts_object(line: &str) -> bool {
    let rest = line.trim().strip_prefix('{').map(str::trim_start);
    rest.is_some_and(|it| it.is_empty() || it.starts_with(['"', '}']))
}

pub fn parse(source: &Source) -> Result<Vec<ListedParameter>, BadInput> {
    // A title becomes empty lines, so that each error has its line in the file.
    let title_lines = source
        .text()
        .lines()
        .take_while(|line| !starts_object(line))
        .count();
    let lines = source.text().lines().skip(title_lines);
    let lines: Vec<&str> = lines
        .map(|line| if is_fence(line) { "" } else { line })
        .collect();
    let json = "\n".repeat(title_lines) + &lines.join("\n");
    let error = |subject: &str, cause: serde_json::Error, line_number| {
        let text = cause.to_string();
        let cause = text
            .rsplit_once(" at line ")
            .map_or(&text[..], |(cause, _)| cause);
        BadInput::new(format!("{subject:.100}: {cause:.200}"))
            .at_span(source.line_span(line_number))
            .help(HELP)
    };
    let mut reader = serde_json::Deserializer::from_str(&json);
    let members = (reader
        .deserialize_map(Members)
        .and_then(|members| reader.end().map(|()| members)))
    .map_err(|cause| {
        let line_number = cause.line();
        error("the list is not valid JSON", cause, line_number)
    })?;
    let (mut line_number, mut counted) = (1, 0);
    let parameters = members.into_iter().map(|(name, text)| {
        let offset = text.get().as_ptr().addr() - json.as_ptr().addr();
        line_number += json[counted..offset].matches('\n').count();
        counted = offset;
        let Fields {
            value,
            min_value,
            max_value,
            step,
        } = serde_json::from_str(text.get()).map_err(|cause| error(&name, cause, line_number))?;
        let parameter = Parameter {
            kind: guess_kind(&[value, min_value, max_value]),
            c_end: Some(step),
            ..Parameter::new(name, value, min_value, max_value)
        };
        Ok(ListedParameter {
            parameter,
            has_type: false,
            line_number,
        })
    });
    parameters.collect()
}

//! Lists of parameters in the formats of other tuners. The content decides which format a list has.

mod result_lines;
mod rows;
mod weather_factory;

use tunefarm_cli::input::{BadInput, Source};
use tunefarm_tuning::space::{Kind, Parameter};

const HELP: &str =
    "write `name, start, min, max, c_end, r_end`; `int` or `float` may follow the name";

pub struct ListedParameter {
    pub parameter: Parameter,
    /// Whether the list gives the type. If it does not, the type is guessed from the numbers.
    pub has_type: bool,
    /// Counted from 1.
    pub line_number: usize,
}

pub fn parse(source: &Source) -> Result<Vec<ListedParameter>, BadInput> {
    let mut parameters = if weather_factory::is_format_of(source) {
        weather_factory::parse(source)?
    } else if source.text().lines().any(result_lines::is_result) {
        parse_lines(
            source,
            |line| !result_lines::is_result(line),
            result_lines::parse,
            result_lines::HELP,
        )?
    } else {
        parse_lines(source, rows::is_title, rows::parse, HELP)?
    };
    if parameters.is_empty() {
        return Err(BadInput::new(format!("{} lists no parameters", source.name())).help(HELP));
    }
    for ListedParameter { parameter, .. } in &mut parameters {
        if parameter.c_end == Some(0.0) {
            *parameter = Parameter {
                c_end: None,
                r_end: None,
                ..parameter.clone().fixed_at(parameter.start)
            };
        }
    }
    Ok(parameters)
}

/// `parse_line` returns a parameter, and whether the line gives its type.
fn parse_lines(
    source: &Source,
    is_title: fn(&str) -> bool,
    parse_line: fn(&str) -> Result<(Parameter, bool), String>,
    help: &str,
) -> Result<Vec<ListedParameter>, BadInput> {
    let is_blank =
        |line: &str| line.chars().all(is_padding) || line.trim().starts_with('#') || is_fence(line);
    let lines = (1..)
        .zip(source.text().lines())
        .filter(|(_, line)| !is_blank(line));
    let parameters = lines
        .skip_while(|(_, line)| is_title(line))
        .map(|(line_number, line)| {
            let error = |message| {
                BadInput::new(message)
                    .at_span(source.line_span(line_number))
                    .help(help)
            };
            let (parameter, has_type) = parse_line(line).map_err(error)?;
            Ok(ListedParameter {
                parameter,
                has_type,
                line_number,
            })
        });
    parameters.collect()
}

/// A list that is copied from a chat or a forum may have Markdown's fences around it.
fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// A spreadsheet writes separators for empty rows and columns.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == ',' || character == ';'
}

fn guess_kind(numbers: &[f64]) -> Kind {
    if numbers.iter().all(|number| number.fract() == 0.0) {
        Kind::Int
    } else {
        Kind::Float
    }
}

fn parse_number(field: &str) -> Result<f64, String> {
    match field.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(format!("`{field:.50}` is not a number")),
    }
}

//! Writes the values to use in the formats of other tuners, which `parameters_file` also reads.

use anyhow::Result;
use serde_json::{Value, json};
use tunefarm_tuning::space::{Kind, Parameter, Space, Vector};

/// These are the sizes that fishtest advises, for a parameter that was given none.
const STEPS_PER_RANGE: f64 = 20.0;
const USUAL_R_END: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ListFormat {
    Fishtest,
    FishtestResult,
    Openbench,
    WeatherFactory,
}

/// No list has choices, so those are left out. A bool is an int from 0 to 1.
pub fn render(space: &Space, values: &Vector, format: ListFormat) -> Result<String> {
    let mut rows = csv::Writer::from_writer(Vec::new());
    let mut lines = Vec::new();
    let mut object = serde_json::Map::new();
    let pairs = space.parameters().iter().zip(&values.0);
    for (parameter, &value) in pairs.filter(|(it, _)| it.kind != Kind::Choice) {
        let Parameter {
            name,
            start,
            min,
            max,
            ..
        } = parameter;
        let (c_end, r_end) = spsa_sizes(parameter);
        let numbers = [value, *min, *max, c_end, r_end].map(|number| format!(" {number}"));
        let kind = if parameter.kind == Kind::Float {
            " float"
        } else {
            " int"
        };
        let numbers = numbers.iter().map(String::as_str);
        match format {
            ListFormat::Fishtest => rows.write_record([&name[..]].into_iter().chain(numbers))?,
            ListFormat::Openbench => rows.write_record([name, kind].into_iter().chain(numbers))?,
            ListFormat::FishtestResult => lines.push(format!(
                "param: {name}, best: {value}, start: {start}, min: {min}, max: {max}, c {c_end}, a {}",
                r_end * c_end * c_end
            )),
            ListFormat::WeatherFactory => {
                let [value, min, max, step] = [value, *min, *max, c_end].map(json_number);
                let fields = json!({ "value": value, "min_value": min, "max_value": max, "step": step });
                object.insert(name.clone(), fields);
            }
        }
    }
    Ok(match format {
        ListFormat::Fishtest | ListFormat::Openbench => {
            String::from_utf8(rows.into_inner()?)?.trim_end().to_owned()
        }
        ListFormat::FishtestResult => lines.join("\n"),
        ListFormat::WeatherFactory => serde_json::to_string_pretty(&object)?,
    })
}

/// A step of 0 holds a parameter fixed.
fn spsa_sizes(parameter: &Parameter) -> (f64, f64) {
    let smallest = if parameter.kind == Kind::Float {
        0.0
    } else {
        0.5
    };
    let usual = ((parameter.max - parameter.min) / STEPS_PER_RANGE).max(smallest);
    let c_end = if parameter.is_fixed() {
        0.0
    } else {
        parameter.c_end.unwrap_or(usual)
    };
    (c_end, parameter.r_end.unwrap_or(USUAL_R_END))
}

fn json_number(number: f64) -> Value {
    if number.fract() == 0.0 {
        json!(number as i64)
    } else {
        json!(number)
    }
}

//! The rows that fishtest and OpenBench take as the input of a tune.

use tunefarm_tuning::space::{Kind, Parameter};

use super::{guess_kind, is_padding, parse_number};

const FISHTEST_FIELDS: usize = 6;
/// OpenBench has the type after the name.
const OPENBENCH_FIELDS: usize = 7;

/// A title or a header has few numbers, so a row with a mistake is not taken for one.
pub fn is_title(line: &str) -> bool {
    let is_number = |text: &&str| parse_number(text.trim().trim_matches('"').trim()).is_ok();
    let fields = line.split([',', ';', '\t']).filter(is_number).count();
    let words = line.split(is_padding).filter(is_number).count();
    fields < 2 && words < 4
}

/// Returns the parameter, and whether the row gives its type.
pub fn parse(line: &str) -> Result<(Parameter, bool), String> {
    let fields = split(line).map_err(|cause| cause.to_string())?;
    let has_type = fields.len() == OPENBENCH_FIELDS;
    Ok((parse_fields(fields)?, has_type))
}

fn split(line: &str) -> csv::Result<Vec<String>> {
    // A spreadsheet may have saved the list with semicolons or tabs.
    let mut delimiters = [b';', b',', b'\t'].into_iter();
    let delimiter = delimiters.find(|byte| line.as_bytes().contains(byte));
    let delimiter = delimiter.unwrap_or(b',');
    let line = line.trim_end_matches(is_padding);
    // The reader keeps the quotes of a field that has a space before it.
    let unquote = |field: &str| field.trim().trim_matches('"').trim().to_owned();
    // Making a reader takes far longer than splitting a line, and most lines need none.
    if line.contains('"') {
        let mut record = csv::StringRecord::new();
        csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(delimiter)
            .from_reader(line.as_bytes())
            .read_record(&mut record)?;
        // A line that was pasted into one cell of a spreadsheet is saved inside one pair of quotes.
        if record.len() >= FISHTEST_FIELDS {
            return Ok(record.iter().map(unquote).collect());
        }
    }
    Ok(line.split(char::from(delimiter)).map(unquote).collect())
}

fn parse_fields(mut fields: Vec<String>) -> Result<Parameter, String> {
    let listed_kind = match fields.len() {
        FISHTEST_FIELDS => None,
        OPENBENCH_FIELDS => Some(parse_kind(&fields.remove(1))?),
        1 => return Err("the line has 1 field, not 6 or 7".to_owned()),
        count => return Err(format!("the line has {count} fields, not 6 or 7")),
    };
    let start = parse_number(&fields[1])?;
    let min = parse_number(&fields[2])?;
    let max = parse_number(&fields[3])?;
    let c_end = parse_number(&fields[4])?;
    let r_end = parse_number(&fields[5])?;
    // The start does not tell the type: after a run, fishtest prints it with decimals for an int.
    let guessed_kind = guess_kind(&[min, max]);
    Ok(Parameter {
        kind: listed_kind.unwrap_or(guessed_kind),
        c_end: Some(c_end),
        r_end: Some(r_end),
        ..Parameter::new(&fields[0], start, min, max)
    })
}

fn parse_kind(field: &str) -> Result<Kind, String> {
    match field.to_ascii_lowercase().as_str() {
        "int" => Ok(Kind::Int),
        "float" => Ok(Kind::Float),
        _ => Err(format!("`{field:.50}` is neither `int` nor `float`")),
    }
}

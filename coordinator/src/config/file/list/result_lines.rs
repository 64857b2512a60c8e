//! The lines in which fishtest prints the result of a tune.

use tunefarm_tuning::space::Parameter;

use super::{guess_kind, is_padding, parse_number};

pub const HELP: &str =
    "write it like `param: Aim, best: 2.87, start: 1, min: 0, max: 5, c 0.5, a 0.02`";

pub fn is_result(line: &str) -> bool {
    let start = line
        .trim_start()
        .trim_start_matches('"')
        .get(.."param:".len());
    start.is_some_and(|it| it.eq_ignore_ascii_case("param:"))
}

/// The parameter starts at its best value. Its SPSA sizes are those with which the run ended.
pub fn parse(line: &str) -> Result<(Parameter, bool), String> {
    let fields = line
        .trim_end_matches(is_padding)
        .split([',', ';'])
        .map(|field| {
            let field = field.trim().trim_matches('"').trim();
            let (key, value) = field.split_once([':', ' ', '\t']).unwrap_or((field, ""));
            (key, value.trim_start_matches([':', ' ', '\t']))
        });
    let fields: Vec<(&str, &str)> = fields.collect();
    if let Some((key, _)) = fields.iter().find(|(_, value)| value.is_empty()) {
        return Err(format!("`{key:.50}` is not a name with a value"));
    }
    let text = |key: &str| {
        fields
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(key))
            .map(|it| it.1)
    };
    let missing = |key: &str| format!("the line has no `{key}`");
    let optional = |key| text(key).map(parse_number).transpose();
    let number = |key| optional(key)?.ok_or_else(|| missing(key));
    let name = text("param").ok_or_else(|| missing("param"))?;
    let (best, min, max) = (number("best")?, number("min")?, number("max")?);
    let c = optional("c")?;
    let r = optional("a")?.zip(c).map(|(a, c)| a / (c * c));
    let parameter = Parameter {
        kind: guess_kind(&[best, min, max]),
        c_end: optional("c_end")?.or(c),
        r_end: optional("r_end")?.or(optional("r")?).or(r),
        ..Parameter::new(name, best, min, max)
    };
    Ok((parameter, false))
}

//! Reads one entry of `[parameters]`.

use tunefarm_cli::input::{BadInput, Entry, Table};
use tunefarm_tuning::space::{Kind, Parameter, ParameterError, Scale};

const KEYS: [&str; 9] = [
    "start", "min", "max", "type", "scale", "choices", "fixed", "c_end", "r_end",
];
const KINDS: [(&str, Kind); 4] = [
    ("float", Kind::Float),
    ("int", Kind::Int),
    ("bool", Kind::Bool),
    ("choice", Kind::Choice),
];
/// Linux passes at most 128 KiB in one variable or argument.
const MAX_CHOICE_BYTES: usize = 100_000;
const SCALES: [(&str, Scale); 2] = [("linear", Scale::Linear), ("log", Scale::Log)];

/// Fields that the entry leaves out come from `defaults`. Without defaults they are required.
pub fn read_parameter(defaults: Option<&Parameter>, entry: &Entry) -> Result<Parameter, BadInput> {
    let sample = Parameter::new(entry.key(), 1.0, 0.0, 5.0);
    let Parameter {
        name,
        start,
        min,
        max,
        ..
    } = defaults.unwrap_or(&sample);
    let example = format!("{name} = {{ start = {start}, min = {min}, max = {max} }}");
    let fields = entry.table().map_err(|error| {
        error.help(format!(
            "write it like `{example}`, or `{name} = {{ fixed = {start} }}`"
        ))
    })?;
    let fields = fields.with_keys(&KEYS)?;
    // NaN marks a missing field. `check` then reports it as not finite.
    let no_defaults = Parameter::new(name, f64::NAN, f64::NAN, f64::NAN);
    let parameter = read_fields(defaults.unwrap_or(&no_defaults), &fields)?;
    let cause = match parameter.check() {
        Err(cause) => cause,
        // A range with one value is probably a mistake, because `fixed` is the way to ask for that.
        Ok(()) if parameter.is_fixed() && fields.get("fixed").is_none() => {
            ParameterError::EmptyRange {
                min: parameter.min,
                max: parameter.max,
            }
        }
        Ok(()) => return Ok(parameter),
    };
    let error = match cause {
        ParameterError::NotFinite(key) if fields.get(key).is_none() => {
            BadInput::new(format!("{name}: `{key}` is missing"))
                .help(format!("write it like `{example}`"))
        }
        _ => {
            let mut help = help_for(cause).to_owned();
            if defaults.is_some() {
                help += &format!("; the bot declares `{example}`");
            }
            BadInput::new(format!("{name}: {cause}")).help(help)
        }
    };
    Err(error.at_span(entry.key_span()))
}

fn read_fields(defaults: &Parameter, fields: &Table) -> Result<Parameter, BadInput> {
    let is_true_or_false = |key: &str| {
        let entry = fields.get(key);
        entry.is_some_and(|entry| entry.boolean().is_ok() && entry.number().is_err())
    };
    let looks_like_bool =
        defaults.kind == Kind::Bool || is_true_or_false("start") || is_true_or_false("fixed");
    let mut parameter = match fields.read("type", |entry| entry.choice("type", &KINDS))? {
        None if fields.get("choices").is_some() => read_choice(defaults, fields)?,
        None if looks_like_bool => read_bool(defaults, fields)?,
        Some(Kind::Choice) => read_choice(defaults, fields)?,
        Some(Kind::Bool) => read_bool(defaults, fields)?,
        kind => read_number(defaults, kind.unwrap_or(defaults.kind), fields)?,
    };
    parameter.c_end = fields.read("c_end", Entry::number)?;
    parameter.r_end = fields.read("r_end", Entry::number)?;
    if parameter.kind.is_number() {
        parameter.c_end = parameter.c_end.or(defaults.c_end);
        parameter.r_end = parameter.r_end.or(defaults.r_end);
    }
    Ok(parameter)
}

fn read_number(defaults: &Parameter, kind: Kind, fields: &Table) -> Result<Parameter, BadInput> {
    refuse_keys(fields, &["choices"], "a float or an int")?;
    let start = fields
        .read("start", Entry::number)?
        .unwrap_or(defaults.start);
    let min = fields.read("min", Entry::number)?.unwrap_or(defaults.min);
    let max = fields.read("max", Entry::number)?.unwrap_or(defaults.max);
    let scale = fields.read("scale", |entry| entry.choice("scale", &SCALES))?;
    let default_scale = if min > 0.0 {
        defaults.scale
    } else {
        Scale::Linear
    };
    let parameter = Parameter {
        kind,
        scale: scale.unwrap_or(default_scale),
        ..Parameter::new(&defaults.name, start, min, max)
    };
    apply_fixed(parameter, fields, |entry| entry.number())
}

fn read_bool(defaults: &Parameter, fields: &Table) -> Result<Parameter, BadInput> {
    refuse_keys(fields, &["min", "max", "scale", "choices"], "a bool")?;
    let start = fields.read("start", Entry::boolean)?;
    let parameter = Parameter::boolean(&defaults.name, start.unwrap_or(defaults.start.abs() > 0.0));
    apply_fixed(parameter, fields, |entry| Ok(entry.boolean()?.into()))
}

fn read_choice(defaults: &Parameter, fields: &Table) -> Result<Parameter, BadInput> {
    refuse_keys(fields, &["min", "max", "scale"], "a choice")?;
    let items = fields.get("choices").map(Entry::list).unwrap_or_default();
    let choices: Vec<String> = items
        .iter()
        .map(read_choice_word)
        .collect::<Result<_, _>>()?;
    let read_index = |entry: &Entry| {
        let word = entry.word()?;
        let index = choices.iter().position(|choice| *choice == word);
        index.ok_or_else(|| {
            BadInput::unknown("choice", &word, choices.iter().map(String::as_str))
                .at_span(entry.value_span())
        })
    };
    let default_index = choices
        .iter()
        .position(|choice| choice.parse() == Ok(defaults.start));
    let start = fields.read("start", read_index)?.or(default_index);
    if start.is_none()
        && defaults.start.is_finite()
        && fields.get("fixed").is_none()
        && let Some(first) = items.first()
    {
        let message = format!(
            "the bot's own value, {}, is not among the choices",
            defaults.start
        );
        return Err(first.error(message).help("add it, or give a `start`"));
    }
    let parameter = Parameter::choice(&defaults.name, start.unwrap_or_default(), choices.clone());
    apply_fixed(parameter, fields, |entry| Ok(read_index(entry)? as f64))
}

fn read_choice_word(entry: &Entry) -> Result<String, BadInput> {
    let word = entry.word()?;
    if word.contains('\0') {
        let error =
            entry.error("a choice has a NUL character, which cannot be passed to a program");
        return Err(error.help("remove the `\\u0000`"));
    }
    if word.len() > MAX_CHOICE_BYTES {
        let error = entry.error(format!(
            "a choice is longer than the {MAX_CHOICE_BYTES} bytes that can be passed to a program"
        ));
        return Err(error
            .help("put the text into a file of the bot, and list that file's name as the choice"));
    }
    Ok(word)
}

/// `fixed` overrides the start and the range, so that a user can add and remove it without changing
/// the rest of the line.
fn apply_fixed(
    parameter: Parameter,
    fields: &Table,
    read_value: impl FnOnce(&Entry) -> Result<f64, BadInput>,
) -> Result<Parameter, BadInput> {
    Ok(match fields.read("fixed", read_value)? {
        Some(value) => parameter.fixed_at(value),
        None => parameter,
    })
}

/// Fails if `fields` has one of `keys`, which do not apply to this kind of parameter.
fn refuse_keys(fields: &Table, keys: &[&str], kind: &str) -> Result<(), BadInput> {
    let Some(entry) = keys.iter().find_map(|key| fields.get(key)) else {
        return Ok(());
    };
    Err(BadInput::new(format!("{kind} has no `{}`", entry.key()))
        .at_span(entry.key_span())
        .help("remove it, or change the `type`"))
}

pub fn help_for(cause: ParameterError) -> &'static str {
    match cause {
        ParameterError::NotFinite(_) => "give a smaller number",
        ParameterError::NotWhole(_) => "an int needs whole numbers for start, min and max",
        ParameterError::EmptyRange { .. } => "raise `max` or lower `min`, or write `fixed = VALUE`",
        ParameterError::LogThroughZero(_) => "raise `min` above 0, or set `scale = \"linear\"`",
        ParameterError::StartOutside { .. } => "change `start`, or widen the range",
        ParameterError::ChoiceCount(_)
        | ParameterError::RepeatedChoice
        | ParameterError::PartialChoice => "list each value once in `choices`",
        ParameterError::NotForKind(_)
        | ParameterError::BadPerturbation(_)
        | ParameterError::BadRate(_) => "leave that key out",
    }
}

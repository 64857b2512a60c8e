//! Writes the values to use as constants of C++, Rust or Python. Cells such as `Bonus[0][1]` become a table.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;
use tunefarm_marks::Language;
use tunefarm_runner::unique_variable_name;

/// The keywords of the three languages. A table with such a name gets it in upper case.
const KEYWORDS: &str = "False None Self True abstract alignas alignof and and_eq as asm assert async auto await become \
    bitand bitor bool box break case catch char char16_t char32_t char8_t class co_await co_return co_yield compl concept \
    const const_cast consteval constexpr constinit continue crate decltype def default del delete do double dyn \
    dynamic_cast elif else enum except explicit export extern false final finally float fn for friend from gen global \
    goto if impl import in inline int is lambda let linux long loop macro main match mod move mut mutable namespace new \
    noexcept nonlocal not not_eq nullptr operator or or_eq override pass priv private protected pub public raise ref \
    register reinterpret_cast requires return self short signed sizeof static static_assert static_cast std struct super \
    switch template this thread_local throw trait true try type typedef typeid typename typeof union unix unsafe unsigned \
    unsized use using virtual void volatile wchar_t where while with xor xor_eq yield";

/// The values of a table, by their indexes.
type Cells<'a> = BTreeMap<Vec<usize>, &'a Value>;

/// One line for each constant, in the order of `values`.
pub fn lines(values: &[(&str, Value)], language: Language) -> Vec<String> {
    let mut tables: HashMap<&str, Cells> = HashMap::new();
    for (name, value) in values {
        if let Some((table, indexes)) = split_cell(name) {
            tables.entry(table).or_default().insert(indexes, value);
        }
    }
    let shapes: HashMap<&str, Vec<usize>> = tables
        .iter()
        .filter_map(|(&name, cells)| Some((name, shape(cells)?)))
        .collect();
    let mut taken = HashSet::new();
    let mut lines = Vec::new();
    for (name, value) in values {
        let table = split_cell(name).and_then(|(table, _)| Some((table, shapes.get(table)?)));
        let (mut constant, shape, cells) = match table {
            None => (identifier(name), &[][..], vec![value]),
            Some((table, shape)) => match tables.remove(table) {
                Some(cells) => (
                    table_identifier(table),
                    &shape[..],
                    cells.into_values().collect(),
                ),
                None => continue,
            },
        };
        while !taken.insert(constant.clone()) {
            constant.push('_');
        }
        lines.push(declaration(&constant, shape, &cells, language));
    }
    lines
}

/// Splits `Bonus[0][1]` into its table and its indexes.
fn split_cell(name: &str) -> Option<(&str, Vec<usize>)> {
    let (table, indexes) = name.strip_suffix(']')?.split_once('[')?;
    let number = |text: &str| {
        text.parse()
            .ok()
            .filter(|it: &usize| it.to_string() == text)
    };
    Some((
        table,
        indexes.split("][").map(number).collect::<Option<_>>()?,
    ))
}

/// The length of each dimension, if the cells fill a table and are all numbers or all bools.
fn shape(cells: &Cells) -> Option<Vec<usize>> {
    let (last, sample) = cells.last_key_value()?;
    let fits = |(indexes, value): (&Vec<usize>, &&Value)| {
        let is_alike = !value.is_string() && value.is_boolean() == sample.is_boolean();
        is_alike
            && indexes.len() == last.len()
            && indexes.iter().zip(last).all(|(index, last)| index <= last)
    };
    let shape: Vec<usize> = last.iter().map(|index| index.saturating_add(1)).collect();
    let count = shape
        .iter()
        .try_fold(1_usize, |count, &length| count.checked_mul(length))?;
    (count == cells.len() && cells.iter().all(fits)).then_some(shape)
}

fn identifier(name: &str) -> String {
    let plain = name.replace("][", "_").replace(']', "");
    let constant = &unique_variable_name(&plain)["TUNE_".len()..];
    if constant.starts_with(|first: char| first.is_ascii_alphabetic()) {
        constant.to_owned()
    } else {
        format!("P_{constant}")
    }
}

/// A table keeps the spelling that its engine has, if that is a plain name.
fn table_identifier(name: &str) -> String {
    let constant = identifier(name);
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == name);
    if constant.eq_ignore_ascii_case(name) && !is_keyword {
        name.to_owned()
    } else {
        constant
    }
}

fn declaration(name: &str, shape: &[usize], cells: &[&Value], language: Language) -> String {
    let has_float = cells.iter().any(|value| value.is_f64());
    let fits_int = |value: &&Value| value.as_i64().is_some_and(|it| it.abs() <= i32::MAX.into());
    let (cpp_type, rust_type) = match cells[0] {
        Value::Bool(_) => ("bool", "bool"),
        Value::String(_) => ("const char*", "&str"),
        _ if has_float => ("double", "f64"),
        _ if cells.iter().all(fits_int) => ("int", "i32"),
        _ => ("long long", "i64"),
    };
    let literal = |value: &&Value| match (value, language) {
        (Value::Bool(flag), Language::Python) => if *flag { "True" } else { "False" }.to_owned(),
        (Value::String(text), Language::Rust) => format!("{text:?}"),
        (Value::Number(number), _) if has_float => Value::from(number.as_f64()).to_string(),
        _ => value.to_string(),
    };
    let (open, close) = if language == Language::Cpp {
        ('{', '}')
    } else {
        ('[', ']')
    };
    let mut items: Vec<String> = cells.iter().map(literal).collect();
    for &length in shape.iter().rev() {
        items = items
            .chunks(length)
            .map(|row| format!("{open}{}{close}", row.join(", ")))
            .collect();
    }
    let value = items.concat();
    match language {
        Language::Cpp => {
            let lengths: String = shape.iter().map(|length| format!("[{length}]")).collect();
            format!("constexpr {cpp_type} {name}{lengths} = {value};")
        }
        Language::Rust => {
            let nested = shape
                .iter()
                .rev()
                .fold(rust_type.to_owned(), |inner, length| {
                    format!("[{inner}; {length}]")
                });
            format!("const {name}: {nested} = {value};")
        }
        Language::Python => format!("{name} = {value}"),
    }
}

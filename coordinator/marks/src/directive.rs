//! Parses the comment that marks a constant, such as `// tune 50..800 log`.

use crate::error::ParseError;
use crate::range::ValueRange;
use crate::time_limit::TimeUnit;

const HELP: &str = "write it like `tune -3..6`, `tune 50..800 log`, `tune x0.5..x2` or `tune turn_ms`; you can add a note after a colon";

/// What a `tune` comment asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Directive {
    /// `tune turn_ms` or `tune first_turn_ms`, and perhaps a unit: the number is a time limit.
    TurnTime {
        is_first: bool,
        unit: Option<TimeUnit>,
    },
    /// One range for every literal that the mark covers.
    Range(ValueRange),
    /// `tune 0..5 | keep | 1..9`: a range or none for each number of the line.
    Each(Vec<Option<ValueRange>>),
}

impl Directive {
    /// Returns `None` for a comment that is not a mark, such as "tune this later".
    pub fn parse(comment: &str) -> Result<Option<Self>, ParseError> {
        let text = comment
            .trim_start_matches(['/', '*', '#', '!', '<'])
            .trim_end_matches("*/")
            .trim()
            .to_ascii_lowercase();
        let Some(rest) = strip_word(&text, "tune") else {
            return Ok(None);
        };
        let rest = rest.trim_start_matches(':').trim_start();
        if rest.is_empty() {
            return Ok(Some(Self::Range(ValueRange::default())));
        }
        let (is_first, limit) = rest
            .strip_prefix("first_")
            .map_or((false, rest), |it| (true, it));
        if let Some(after) = strip_word(limit, "turn_ms") {
            let word = after
                .split(':')
                .next()
                .unwrap_or_default()
                .trim_matches([' ', '(', ')', ',']);
            let unit = TimeUnit::named(word.trim_start_matches("in "));
            return Ok(Some(Self::TurnTime { is_first, unit }));
        }
        match parse_ranges(rest).as_deref() {
            Some(&[Some(range)]) => return Ok(Some(Self::Range(range))),
            Some(ranges @ [_, _, ..]) => return Ok(Some(Self::Each(ranges.to_vec()))),
            _ => {}
        }
        let starts_with_number = rest
            .trim_start_matches(['-', '+', '.', '[', '(', 'x', '±'])
            .starts_with(|next: char| next.is_ascii_digit());
        let is_mistyped = starts_with_number
            || rest.starts_with("turn")
            || rest.starts_with("log ")
            || rest.starts_with("keep |");
        if !is_mistyped {
            return Ok(None);
        }
        let first_line = text.lines().next().unwrap_or_default();
        Err(ParseError {
            message: format!("cannot read the mark `{first_line:.80}`"),
            help: HELP,
        })
    }

    /// Finds a mark behind a remark, as in `// the weight  // tune 0..1`.
    pub fn behind_remark(comment: &str) -> Option<Self> {
        let starts = comment
            .match_indices("//")
            .chain(comment.match_indices('#'));
        // A remark with an `=` is code that has been turned off, together with its mark.
        let mut later = starts.filter(|&(start, _)| start > 0 && !comment[..start].contains('='));
        later.find_map(|(start, _)| Self::parse(&comment[start..]).ok()?)
    }
}

/// Reads ranges that are separated by `|`. The word `keep` stands for none.
fn parse_ranges(mut text: &str) -> Option<Vec<Option<ValueRange>>> {
    let mut ranges = Vec::new();
    loop {
        let (range, rest) = match strip_word(text, "keep") {
            Some(rest) => (None, rest.trim_start()),
            None => ValueRange::parse(text).map(|(range, rest)| (Some(range), rest))?,
        };
        ranges.push(range);
        match rest.strip_prefix('|') {
            Some(rest) => text = rest.trim_start(),
            None => return Some(ranges),
        }
    }
}

/// Returns the rest of `text` if its first whole word is `word`.
fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.strip_prefix(word)
        .filter(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
}

//! Parses and formats the literal of a number or a bool.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::kind::Kind;
use crate::syntax::Syntax;

/// Games cannot measure the effect of more digits than this.
const SIGNIFICANT_DIGITS: usize = 6;

#[derive(Clone, Debug)]
pub struct Literal {
    /// The bytes of the literal, including its sign and its suffix.
    pub span: Range<usize>,
    pub value: f64,
    pub kind: Kind,
    pub suffix: String,
}

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = "[0-9](?:[0-9_']*[0-9])?";
    let decimal = format!(r"(?:{digits}(?:\.(?:{digits})?)?|\.{digits})(?:[eE][-+]?[0-9]+)?");
    let suffix = "_?(?:[iu](?:8|16|32|64|128|size)|f32|f64)|[fFdDmM]|[uUlLzZ]*";
    Regex::new(&format!(
        r"^([-+]?)\s*(0[xX][0-9a-fA-F_']+|{decimal})({suffix})$"
    ))
    .expect("the pattern is valid")
});

impl Literal {
    pub fn parse(syntax: Syntax, text: &str, span: Range<usize>) -> Option<Self> {
        let is_true = matches!(text, "true" | "True");
        if is_true || matches!(text, "false" | "False") {
            return Some(Self {
                span,
                value: is_true.into(),
                kind: Kind::Bool,
                suffix: String::new(),
            });
        }
        let (_, [sign, digits, suffix]) = NUMBER.captures(text)?.extract();
        let digits = digits.replace(['_', '\''], "").to_ascii_lowercase();
        let is_float = !digits.starts_with("0x")
            && (digits.contains(['.', 'e']) || suffix.contains(['f', 'F', 'd', 'D', 'm', 'M']));
        let has_octals = matches!(syntax, Syntax::C | Syntax::Cpp | Syntax::Go | Syntax::Java);
        let magnitude: f64 = match digits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok()? as f64,
            None if has_octals && !is_float && digits.starts_with('0') => {
                u64::from_str_radix(&digits, 8).ok()? as f64
            }
            None => digits.parse().ok()?,
        };
        let value = if sign == "-" { -magnitude } else { magnitude };
        value.is_finite().then(|| Self {
            span,
            value,
            kind: if is_float { Kind::Float } else { Kind::Int },
            suffix: suffix.to_owned(),
        })
    }

    /// The source text for `value`, with this literal's suffix if the suffix still fits.
    pub fn format(&self, syntax: Syntax, kind: Kind, value: f64) -> String {
        match (kind, syntax) {
            (Kind::Bool, Syntax::Python) => if value == 0.0 { "False" } else { "True" }.to_owned(),
            (Kind::Bool, _) => (value != 0.0).to_string(),
            (Kind::Int, _) => format!("{}{}", value.round() as i64, self.suffix),
            (Kind::Float, _) if self.kind == Kind::Float => {
                format!("{:?}{}", rounded(value), self.suffix)
            }
            // A float cannot have the suffix of an integer.
            (Kind::Float, _) => format!("{:?}", rounded(value)),
        }
    }
}

/// Rounds to [`SIGNIFICANT_DIGITS`]. A whole number keeps all its digits.
pub fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 {
        value
    } else {
        format!("{value:.*e}", SIGNIFICANT_DIGITS - 1)
            .parse()
            .unwrap_or(value)
    }
}

//! The range that a mark gives, and the bounds that follow from it for one literal.

use std::sync::LazyLock;

use regex::Regex;

use crate::kind::Kind;
use crate::literal;

/// A mark without a range goes from half of the start value to twice that value.
const DEFAULT_FACTORS: (f64, f64) = (0.5, 2.0);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bounds {
    #[default]
    Default,
    /// `-3..6`
    Absolute(f64, f64),
    /// `x0.5..x2`
    Factors(f64, f64),
    /// `+-20`
    Margin(f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ValueRange {
    pub bounds: Bounds,
    pub log: bool,
    /// The kind that the flag `int` or `float` asks for.
    pub kind: Option<Kind>,
}

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[-+]?(?:[0-9][0-9_]*(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?";
    let to = r"\s*\.\.=?\s*";
    let bounds = format!(
        r"(?<min>{number}){to}(?<max>{number})|[x×](?<low>{number}){to}[x×]?(?<high>{number})|(?:\+/?-|±)\s*(?<margin>{number})"
    );
    let flags = r"(?:[\s,]+[a-z]+|\s*\([a-z]+\))*";
    let pattern =
        format!(r"^(?:{bounds}|(?<flag>log|int|float))(?<flags>{flags})\s*(?<end>$|[:;#/|]|\s-)");
    Regex::new(&pattern).expect("the pattern is valid")
});

impl ValueRange {
    /// Reads the range at the start of `text`, and returns it with the text after it.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        let found = RANGE.captures(text)?;
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let number = |name| part(name).replace('_', "").parse::<f64>().ok();
        let bounds = match (
            number("min").zip(number("max")),
            number("low").zip(number("high")),
        ) {
            (Some((min, max)), _) => Bounds::Absolute(min, max),
            (_, Some((low, high))) => Bounds::Factors(low, high),
            _ => number("margin").map_or(Bounds::Default, Bounds::Margin),
        };
        let mut range = Self {
            bounds,
            ..Self::default()
        };
        for flag in part("flags")
            .split(|it: char| !it.is_alphabetic())
            .chain([part("flag")])
        {
            match flag {
                "" => {}
                "log" => range.log = true,
                "int" => range.kind = Some(Kind::Int),
                "float" => range.kind = Some(Kind::Float),
                _ => return None,
            }
        }
        Some((range, &text[found.name("end")?.start()..]))
    }

    /// Whether the range is one of floats, whatever its literal is.
    pub fn needs_float(self) -> bool {
        let has_fraction = match self.bounds {
            Bounds::Absolute(min, max) => min.fract() != 0.0 || max.fract() != 0.0,
            Bounds::Margin(margin) => margin.fract() != 0.0,
            Bounds::Default | Bounds::Factors(..) => false,
        };
        has_fraction || self.kind == Some(Kind::Float)
    }
}

impl Bounds {
    /// The lowest and the highest value. A factor cannot move 0, so that goes `typical` to each side.
    pub fn around(self, start: f64, kind: Kind, typical: f64) -> (f64, f64) {
        let (a, b) = match self {
            Self::Absolute(min, max) => return (min, max),
            Self::Margin(margin) => (start - margin, start + margin),
            Self::Default | Self::Factors(..) if start == 0.0 => (-typical, typical),
            Self::Default => (start * DEFAULT_FACTORS.0, start * DEFAULT_FACTORS.1),
            Self::Factors(low, high) => (start * low, start * high),
        };
        // Rounding must not move a bound past a start that has more digits.
        let bound = |exact: f64| {
            if exact == start {
                start
            } else {
                literal::rounded(exact)
            }
        };
        let (min, max) = (bound(a.min(b)), bound(a.max(b)));
        match kind {
            Kind::Float => (min, max),
            Kind::Int | Kind::Bool => (min.floor() + 0.0, max.ceil() + 0.0),
        }
    }
}

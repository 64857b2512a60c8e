//! The unit of a number that is marked `tune turn_ms` or `tune first_turn_ms`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

/// A word on the line names the unit only if the limit then has this many milliseconds.
const USUAL_MS: RangeInclusive<f64> = 0.01..=10_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

impl TimeUnit {
    pub(crate) fn named(word: &str) -> Option<Self> {
        Some(match &word.to_ascii_lowercase()[..] {
            "s" | "sec" | "secs" | "second" | "seconds" => Self::Seconds,
            "ms" | "msec" | "milli" | "millis" | "milliseconds" => Self::Milliseconds,
            "us" | "µs" | "usec" | "micro" | "micros" | "microseconds" => Self::Microseconds,
            "ns" | "nsec" | "nano" | "nanos" | "nanoseconds" => Self::Nanoseconds,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Seconds => "seconds",
            Self::Milliseconds => "milliseconds",
            Self::Microseconds => "microseconds",
            Self::Nanoseconds => "nanoseconds",
        }
    }

    /// How many of this unit make a second.
    pub(crate) fn per_second(self) -> f64 {
        match self {
            Self::Seconds => 1.0,
            Self::Milliseconds => 1e3,
            Self::Microseconds => 1e6,
            Self::Nanoseconds => 1e9,
        }
    }

    pub(crate) fn to_ms(self, value: f64) -> f64 {
        value * 1e3 / self.per_second()
    }

    /// The last word of `line` that names a fitting unit decides. Otherwise the size of `value` does.
    pub(crate) fn guess(line: &str, value: f64) -> Self {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[A-Z]?[a-z]+|[A-Z]+").expect("the pattern is valid"));
        let named = WORD
            .find_iter(line)
            .filter_map(|word| Self::named(word.as_str()));
        let fitting = named.filter(|unit| USUAL_MS.contains(&unit.to_ms(value)));
        fitting.last().unwrap_or(match value {
            1e7.. => Self::Nanoseconds,
            1e4.. => Self::Microseconds,
            _ if value > 0.0 && value < 1.0 => Self::Seconds,
            _ => Self::Milliseconds,
        })
    }
}

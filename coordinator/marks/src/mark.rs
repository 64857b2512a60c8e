//! One marked constant: its literal combined with the comment that marks it.

use crate::edit::Edit;
use crate::error::ParseError;
use crate::file::File;
use crate::kind::Kind;
use crate::literal::{self, Literal};
use crate::number_type::NumberType;
use crate::range::{Bounds, ValueRange};
use crate::syntax::Syntax;
use crate::time_limit::TimeUnit;

/// A marked constant.
#[derive(Clone, Debug)]
pub struct Mark {
    pub name: String,
    pub kind: Kind,
    /// The value that the constant has in the source.
    pub value: f64,
    pub min: f64,
    pub max: f64,
    /// Whether the range has a logarithmic scale.
    pub log: bool,
    /// Lines are counted from 1.
    pub line: usize,
    /// Whether the constant's name appears anywhere else in the code.
    pub is_used: bool,
    /// The unit of a time limit. It is `None` for a constant that is tuned.
    pub time_unit: Option<TimeUnit>,
    /// The index of its file, among those that were read together.
    pub file: usize,
    /// Whether the range follows the literal, so that it moves when `apply` changes that.
    pub is_relative: bool,
    /// The index of its literal among the sites of its file.
    pub(crate) site: usize,
    pub(crate) number_type: NumberType,
    literal: Literal,
}

impl Mark {
    /// A mark whose range is only its start value.
    pub(crate) fn new(name: String, files: &[File], file: usize, site: usize) -> Self {
        let found = &files[file].sites[site];
        let number_type = NumberType::of(&files[file], found);
        let value = found.literal.value;
        Self {
            name,
            kind: number_type.kind.unwrap_or(found.literal.kind),
            value,
            min: value,
            max: value,
            log: false,
            line: files[file].tree.line_of(found.tokens.start),
            is_used: true,
            time_unit: None,
            file,
            is_relative: false,
            site,
            number_type,
            literal: found.literal.clone(),
        }
    }

    /// `typical` is the usual size of the numbers that the same comment marks.
    pub(crate) fn set_range(&mut self, range: ValueRange, typical: f64) -> Result<(), ParseError> {
        if self.kind == Kind::Bool {
            (self.min, self.max) = (0.0, 1.0);
            if range != ValueRange::default() {
                return Err(self.error("is a bool", "mark it with `tune` alone"));
            }
            return Ok(());
        }
        self.set_kind(range)?;
        (self.min, self.max) = range.bounds.around(self.value, self.kind, typical);
        self.log = range.log;
        self.is_relative = !matches!(range.bounds, Bounds::Absolute(..));
        if self.is_relative {
            let limits = self.number_type.limits();
            // Rounding down must not turn a divisor or a depth into 0.
            let keeps_sign = self.kind == Kind::Int
                && self.value > 0.0
                && (range.log || range.bounds == Bounds::Default);
            self.min = self.min.max(if keeps_sign { 1.0 } else { *limits.start() });
            self.max = self.max.min(*limits.end());
            // A ratio cannot reach 0 or cross it, so such a cell of a table gets a linear scale.
            self.log &= self.min > 0.0;
        }
        self.check_type_holds_range()
    }

    fn set_kind(&mut self, range: ValueRange) -> Result<(), ParseError> {
        let declared = &self.number_type;
        if !range.needs_float() {
            self.kind = range.kind.unwrap_or(self.kind);
        } else if self.kind == Kind::Int && (declared.kind.is_some() || declared.is_inferred) {
            return Err(self.error(
                "is an integer, but its range is not",
                "give whole numbers as bounds, or make it a float, as in `3.0`",
            ));
        } else {
            self.kind = Kind::Float;
        }
        Ok(())
    }

    fn check_type_holds_range(&self) -> Result<(), ParseError> {
        if self.min < 0.0 && self.number_type.is_unsigned {
            return Err(self.error(
                "is unsigned, but its range goes below zero",
                "raise the lower bound, or give it a signed type",
            ));
        }
        let limits = self.number_type.limits();
        if self.min < *limits.start() || self.max > *limits.end() {
            return Err(self.error(
                "has a range that its type cannot hold",
                "narrow the range, or give it a wider type",
            ));
        }
        Ok(())
    }

    fn error(&self, problem: &str, help: &'static str) -> ParseError {
        ParseError {
            message: format!("`{}` {problem}", self.name),
            help,
        }
    }

    /// The edit that sets the literal to `value`, or `None` if it already has that value.
    pub(crate) fn edit_to(&self, file: &File, value: f64) -> Option<Edit> {
        if value == self.value {
            return None;
        }
        let (tree, site) = (&file.tree, &file.sites[self.site]);
        let span = self.literal.span.clone();
        let mut text = self.literal_text(file.syntax, value);
        // `a--2` would be another operator, and in `-2 ** x` the sign would apply to the result.
        let binds_tighter = matches!(tree.text(site.tokens.end), "**" | ".");
        if text.starts_with('-') && (binds_tighter || tree.code[..span.start].ends_with('-')) {
            text = format!("({text})");
        }
        // Without its sign, the number in `return-2` would join the word before it.
        let follows_word =
            tree.code[..span.start].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        if follows_word && text.starts_with(|it: char| it.is_ascii_digit()) {
            text.insert(0, ' ');
        }
        Some(Edit {
            span,
            replacement: text,
        })
    }

    /// The literal for `value`, of the type that this one has.
    pub(crate) fn literal_text(&self, syntax: Syntax, value: f64) -> String {
        let text = self.literal.format(syntax, self.literal_kind(), value);
        // These languages convert `1` to each of these types, but not `1.5`.
        let needs_suffix =
            self.literal.kind == Kind::Int && matches!(syntax, Syntax::Java | Syntax::CSharp);
        match &self.number_type.word[..] {
            "float" if needs_suffix => text + "f",
            "decimal" if needs_suffix => text + "m",
            _ => text,
        }
    }

    /// The milliseconds that this time limit has after it is set to `ms`. An integer is rounded down,
    /// but not to 0.
    pub fn ms_when_set_to(&self, ms: f64) -> f64 {
        self.unit().to_ms(self.time_value(ms))
    }

    /// The milliseconds that this time limit has in the source.
    pub(crate) fn ms(&self) -> f64 {
        self.unit().to_ms(self.value)
    }

    /// The number to write for a time limit of `ms`.
    pub(crate) fn time_value(&self, ms: f64) -> f64 {
        let value = literal::rounded(ms * self.unit().per_second() / 1e3);
        match self.kind {
            Kind::Int => value.floor().max(1.0),
            Kind::Float | Kind::Bool => value,
        }
    }

    fn unit(&self) -> TimeUnit {
        self.time_unit.unwrap_or(TimeUnit::Milliseconds)
    }

    /// A float that is tuned in whole steps stays a float in the code.
    pub(crate) fn literal_kind(&self) -> Kind {
        if self.number_type.kind.unwrap_or(self.literal.kind) == Kind::Float {
            Kind::Float
        } else {
            self.kind
        }
    }

    /// The value that the constant has after `value` is written to the source. A float is
    /// rounded to six significant digits.
    pub fn as_written(&self, value: f64) -> f64 {
        if value == self.value || self.kind != Kind::Float {
            value
        } else {
            literal::rounded(value)
        }
    }
}

//! A bot as it was when its experiment was submitted.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tunefarm_bot_core::catalog::BotInfo;
use tunefarm_runner::Program;
use tunefarm_tuning::space::{Kind, Parameter, Space, Vector};

use super::source_text::SourceText;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bot {
    pub name: String,
    pub code: Code,
    /// The name of each parameter, and the value that it has unless it is tuned. A built-in bot has
    /// all the parameters that it declares, in their order.
    pub values: Vec<(String, String)>,
    /// A turn time for this bot only, which overrides the clock's.
    pub turn_ms: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BuiltIn {
        version: u32,
    },
    /// A program that reads its parameters itself.
    Command(Program),
    /// A source with marked constants. The source and its others are not among the program's
    /// files, because each phase builds its own rewritten copy of them.
    Source(Program, SourceText),
}

impl From<&BotInfo> for Bot {
    fn from(bot: &BotInfo) -> Self {
        let values = bot
            .parameters
            .iter()
            .map(|declared| (declared.name.to_owned(), declared.start.to_string()));
        Self {
            name: bot.name.to_owned(),
            code: Code::BuiltIn {
                version: bot.version,
            },
            values: values.collect(),
            turn_ms: None,
        }
    }
}

impl Bot {
    /// `None` for a built-in bot.
    pub fn program(&self) -> Option<&Program> {
        match &self.code {
            Code::BuiltIn { .. } => None,
            Code::Command(program) | Code::Source(program, _) => Some(program),
        }
    }

    /// Sets the value of a parameter. The name matches in any letter case.
    pub fn set(&mut self, name: &str, text: String) {
        self.set_all([(name, text)]);
    }

    pub fn set_all<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, String)>) {
        let known = self
            .values
            .iter()
            .map(|(name, _)| name.to_ascii_lowercase());
        let mut indexes: HashMap<String, usize> = known.zip(0..).collect();
        for (name, text) in values {
            let index = *indexes
                .entry(name.to_ascii_lowercase())
                .or_insert(self.values.len());
            match self.values.get_mut(index) {
                Some((_, value)) => *value = text,
                None => self.values.push((name.to_owned(), text)),
            }
        }
    }

    /// The values that are numbers, by name.
    pub fn numbers(&self) -> HashMap<String, f64> {
        let values = self.values.iter();
        values
            .filter_map(|(name, text)| Some((name.clone(), text.parse().ok()?)))
            .collect()
    }

    /// A copy of this bot that has the values of `vector`.
    pub fn with_vector(&self, space: &Space, vector: &Vector) -> Self {
        let mut bot = self.clone();
        let values = space.parameters().iter().zip(&vector.0);
        bot.set_all(
            values.map(|(parameter, &value)| (&parameter.name[..], value_text(parameter, value))),
        );
        bot
    }
}

/// The text that a program is given for a value. A float always has a point or an exponent.
pub(super) fn value_text(parameter: &Parameter, value: f64) -> String {
    match parameter.kind {
        Kind::Choice => parameter
            .choices
            .get(value as usize)
            .cloned()
            .unwrap_or_default(),
        Kind::Float => format!("{value:?}"),
        Kind::Int | Kind::Bool => (value as i64).to_string(),
    }
}

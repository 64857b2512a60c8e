//! The parameters that a bot itself declares, and the values that it can take.

use std::collections::HashMap;

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_bot_core::params::{self, Declaration};
use tunefarm_cli::input::{BadInput, check_value, find_bot};
use tunefarm_marks::Mark;
use tunefarm_tuning::space::{Kind, Parameter, Scale};

use crate::model::{Bot, Code};

pub struct DeclaredParameters<'a> {
    bot: &'a Bot,
    /// Empty for a command, which accepts any parameter.
    pub parameters: Vec<Parameter>,
    /// The index of each parameter, by its name in lower case.
    indexes: HashMap<String, usize>,
    /// Empty unless the bot is built in.
    built_in: &'static [Declaration],
}

impl<'a> DeclaredParameters<'a> {
    pub fn of(catalog: &Catalog, bot: &'a Bot) -> Result<Self, BadInput> {
        let mut parameters = Vec::new();
        let mut built_in: &[Declaration] = &[];
        match &bot.code {
            Code::BuiltIn { .. } => {
                let (_, info) = find_bot(catalog, &bot.name)?;
                built_in = info.parameters;
                parameters.extend(built_in.iter().map(from_declaration));
            }
            Code::Source(_, source) => {
                for mark in source.marked()?.marks {
                    let parameter = from_mark(&mark);
                    parameter.check().map_err(|cause| {
                        BadInput::new(format!("{}: {cause}", mark.name))
                            .at_span(source.mark_span(&mark))
                            .help("the literal is the start value, and must be within `min..max`")
                    })?;
                    parameters.push(parameter);
                }
            }
            Code::Command(_) => {}
        }
        let names = parameters.iter().map(|it| it.name.to_ascii_lowercase());
        Ok(Self {
            bot,
            indexes: names.zip(0..).collect(),
            parameters,
            built_in,
        })
    }

    /// Returns `None` if the bot is a command. For any other bot, an unknown name is an error.
    pub fn find(&self, name: &str) -> Result<Option<&Parameter>, BadInput> {
        let index = self.indexes.get(&name.to_ascii_lowercase());
        match index.map(|&index| &self.parameters[index]) {
            None if !matches!(self.bot.code, Code::Command(_)) => Err(BadInput::unknown(
                "parameter",
                name,
                self.parameters.iter().map(|known| known.name.as_str()),
            )),
            found => Ok(found),
        }
    }

    /// Fails if `parameter` allows a value that the bot does not accept.
    pub fn check(&self, parameter: &Parameter) -> Result<(), BadInput> {
        let name = &parameter.name;
        let bot = &self.bot.name;
        let Some(declared) = self.find(name)? else {
            return Ok(());
        };
        let values = match parameter.kind {
            Kind::Choice => parameter.numbered_choices().ok_or_else(|| {
                BadInput::new(format!("`{name}` is a number in {bot}"))
                    .help("list numbers as its `choices`")
            })?,
            _ => vec![parameter.min, parameter.max],
        };
        let mut built_in = self.built_in.iter();
        if let Some(declaration) = built_in.find(|declaration| declaration.name == declared.name) {
            for &value in &values {
                check_value(declaration, value)?;
            }
        }
        let has_fractions = parameter.kind == Kind::Float && !parameter.is_fixed()
            || values.iter().any(|value| value.fract() != 0.0);
        if has_fractions && declared.kind != Kind::Float {
            return Err(
                BadInput::new(format!("`{name}` is a whole number in {bot}"))
                    .help("set `type = \"int\"`, or leave the type out"),
            );
        }
        Ok(())
    }

    /// The help for an experiment that has no parameters to tune.
    pub fn how_to_add(&self) -> &'static str {
        match self.bot.code {
            Code::BuiltIn { .. } => "choose a bot that has parameters",
            Code::Source(..) => {
                "mark a constant with a comment at the end of its line, such as `// tune 0..10`; \
                 `coordinator init SOURCE --suggest` proposes marks"
            }
            Code::Command(_) => "list them under [parameters], or name a `parameters_file`",
        }
    }
}

fn from_declaration(declared: &Declaration) -> Parameter {
    Parameter {
        kind: match declared.kind {
            params::Kind::Float => Kind::Float,
            params::Kind::Int => Kind::Int,
        },
        scale: if declared.log {
            Scale::Log
        } else {
            Scale::Linear
        },
        ..Parameter::new(declared.name, declared.start, declared.min, declared.max)
    }
}

fn from_mark(mark: &Mark) -> Parameter {
    Parameter {
        kind: match mark.kind {
            tunefarm_marks::Kind::Float => Kind::Float,
            tunefarm_marks::Kind::Int => Kind::Int,
            tunefarm_marks::Kind::Bool => Kind::Bool,
        },
        scale: if mark.log { Scale::Log } else { Scale::Linear },
        ..Parameter::new(&mark.name, mark.value, mark.min, mark.max)
    }
}

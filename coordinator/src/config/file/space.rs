//! Collects an experiment's parameters from its list, its `[parameters]` and its bot's declarations.

use std::collections::HashMap;
use std::path::Path;

use tunefarm_bot_core::catalog::Catalog;
use tunefarm_cli::input::{BadInput, Entry, Source, Table};
use tunefarm_runner::unique_variable_name;
use tunefarm_tuning::space::{Kind, Parameter, ParameterError, Space};

use super::entry::parse_text;
use super::list::{self, ListedParameter};
use super::parameter::{help_for, read_parameter};
use crate::config::check::{MAX_PARAMETERS, too_many_parameters};
use crate::config::declared::DeclaredParameters;
use crate::model::Bot;

const MAX_LIST_MIB: u64 = 16;
const MAX_NAME_BYTES: usize = 100;

/// If the file names no parameter to tune, all declared parameters that it does not fix are tuned.
pub fn read(
    catalog: &Catalog,
    bot: &Bot,
    bot_entry: &Entry,
    file: &Table,
    folder: &Path,
) -> Result<Space, BadInput> {
    let mut builder = SpaceBuilder {
        declared: DeclaredParameters::of(catalog, bot)?,
        parameters: Vec::new(),
        variables: HashMap::new(),
    };
    let section = file
        .read("parameters", Entry::table)?
        .unwrap_or(Table::EMPTY);
    if let Some(entry) = file.get("parameters_file") {
        parse_text(entry, |path| {
            builder.add_list(&Source::read_up_to(&folder.join(path), MAX_LIST_MIB)?)
        })?;
    }
    if let Some(extra) = section.entries().get(MAX_PARAMETERS) {
        return Err(too_many_parameters().at_span(extra.key_span()));
    }
    for entry in section.entries() {
        builder
            .add_entry(entry)
            .map_err(|error| error.or_at_span(entry.key_span()))?;
    }
    if builder.is_all_fixed() {
        builder.add_other_declared();
    }
    if builder.is_all_fixed() {
        return Err(match section.entries().last() {
            Some(last) => last
                .error("every parameter is fixed")
                .help("leave at least one to be tuned"),
            None => BadInput::new(format!("{} has no parameters to tune", bot.name))
                .at_span(bot_entry.key_span())
                .help(builder.declared.how_to_add()),
        });
    }
    Space::try_from(builder.parameters).map_err(BadInput::new)
}

struct SpaceBuilder<'a> {
    declared: DeclaredParameters<'a>,
    parameters: Vec<Parameter>,
    /// The index of each parameter, by its environment variable. Two different names can give the same variable.
    variables: HashMap<String, usize>,
}

impl SpaceBuilder<'_> {
    fn is_all_fixed(&self) -> bool {
        self.parameters.iter().all(Parameter::is_fixed)
    }

    fn add_list(&mut self, source: &Source) -> Result<(), BadInput> {
        let list = list::parse(source)?;
        if let Some(extra) = list.get(MAX_PARAMETERS) {
            return Err(too_many_parameters().at_span(source.line_span(extra.line_number)));
        }
        for listed in list {
            let line_number = listed.line_number;
            self.add_listed(listed)
                .map_err(|error| error.at_span(source.line_span(line_number)))?;
        }
        Ok(())
    }

    fn add_listed(&mut self, listed: ListedParameter) -> Result<(), BadInput> {
        let mut parameter = listed.parameter;
        if let Some(declared) = self.declared.find(&parameter.name)? {
            parameter.name.clone_from(&declared.name);
            if !listed.has_type && declared.kind.is_number() {
                parameter.kind = declared.kind;
            }
        }
        if parameter.kind == Kind::Int {
            let (start, was_fixed) = (parameter.start.round(), parameter.is_fixed());
            parameter.start = start;
            if was_fixed {
                parameter = parameter.fixed_at(start);
            }
        }
        if let Err(cause) = parameter.check() {
            return Err(
                BadInput::new(format!("{}: {cause}", parameter.name)).help(list_help_for(cause))
            );
        }
        self.declared.check(&parameter)?;
        self.push(parameter)
    }

    /// If the list has a parameter of the same name, the entry changes that parameter.
    fn add_entry(&mut self, entry: &Entry) -> Result<(), BadInput> {
        let listed_index = self
            .variables
            .get(&unique_variable_name(entry.key()))
            .copied();
        let listed_index =
            listed_index.filter(|&it| self.parameters[it].name.eq_ignore_ascii_case(entry.key()));
        let defaults = match listed_index {
            Some(index) => Some(&self.parameters[index]),
            None => self.declared.find(entry.key())?,
        };
        let parameter = read_parameter(defaults, entry)?;
        self.declared.check(&parameter)?;
        match listed_index {
            Some(index) => self.parameters[index] = parameter,
            None => self.push(parameter)?,
        }
        Ok(())
    }

    fn add_other_declared(&mut self) {
        for parameter in &self.declared.parameters {
            if !self
                .variables
                .contains_key(&unique_variable_name(&parameter.name))
            {
                self.parameters.push(parameter.clone());
            }
        }
    }

    fn push(&mut self, parameter: Parameter) -> Result<(), BadInput> {
        let name = &parameter.name;
        let variable = unique_variable_name(name);
        if name.trim().is_empty()
            || name.len() > MAX_NAME_BYTES
            || name.contains(char::is_control)
            || variable == "TUNE_TURN_MS"
        {
            let shown = format!("{name:.MAX_NAME_BYTES$}");
            let help =
                format!("give it up to {MAX_NAME_BYTES} printable characters, and not `turn_ms`");
            return Err(
                BadInput::new(format!("a parameter cannot be called {shown:?}")).help(help),
            );
        }
        if self
            .variables
            .insert(variable.clone(), self.parameters.len())
            .is_some()
        {
            let message = format!("`{name}` is a second parameter for the variable {variable}");
            return Err(BadInput::new(message).help("list each parameter once"));
        }
        self.parameters.push(parameter);
        Ok(())
    }
}

/// A list has no keys to leave out or to add.
fn list_help_for(cause: ParameterError) -> &'static str {
    match cause {
        ParameterError::EmptyRange { .. } => {
            "raise `max` or lower `min`, or give a step of 0 to hold it fixed"
        }
        ParameterError::BadPerturbation(_) => "give a step above 0, or 0 to hold it fixed",
        ParameterError::BadRate(_) => "give a rate such as 0.002",
        _ => help_for(cause),
    }
}

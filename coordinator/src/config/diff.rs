//! Compares two definitions, setting by setting.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};
use tunefarm_runner::{Digest, Program};

use crate::model::{Bot, Code, Definition, Referee};

/// A setting that has one value in the stored definition and another in the requested one.
pub struct Difference {
    /// A dotted key, such as `clock.turn_ms`.
    key: String,
    stored: Option<Value>,
    requested: Option<Value>,
}

impl Difference {
    /// Whether this is the start value of a parameter.
    pub fn is_start(&self) -> bool {
        self.key.starts_with("parameters.") && self.key.ends_with(".start")
    }

    /// Whether this is a value that the bot has when its parameter is not tuned.
    pub fn is_bot_value(&self) -> bool {
        self.key.starts_with("bot.values.")
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let show = |value: &Option<Value>| match value {
            None => "not set".to_owned(),
            Some(value) => value.to_string(),
        };
        let stored = show(&self.stored);
        let requested = show(&self.requested);
        write!(formatter, "{}: {stored} stored, {requested} now", self.key)
    }
}

/// The order of the parameters is ignored.
pub fn differences(stored: &Definition, requested: &Definition) -> Vec<Difference> {
    let stored = settings(stored);
    let requested = settings(requested);
    let keys: BTreeSet<&String> = stored.keys().chain(requested.keys()).collect();
    keys.into_iter()
        .map(|key| Difference {
            key: key.clone(),
            stored: stored.get(key).cloned(),
            requested: requested.get(key).cloned(),
        })
        .filter(|difference| difference.stored != difference.requested)
        .collect()
}

/// A hash of 48 bits, which is few enough to be exact in every JSON reader.
pub fn fingerprint(json: &Value) -> u64 {
    let Digest(hash) = Digest::of(json.to_string().as_bytes());
    hash[..6]
        .iter()
        .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The settings of a definition, by their dotted keys. Those that are not set are left out.
fn settings(definition: &Definition) -> BTreeMap<String, Value> {
    let mut tree = json!(definition);
    tree["bot"] = bot_settings(&definition.bot);
    if let Some(compare) = &definition.compare {
        tree["rivalry"].take();
        tree["compare"] = json!({ "rival": bot_settings(&compare.rival), "test": compare.test });
    }
    match &definition.referee {
        Referee::BuiltIn(_) => {}
        Referee::Outside(program, options) => {
            tree["referee"] = json!({ "program": program_settings(program), "options": options });
        }
        Referee::CodinGame(program, settings) => {
            tree["referee"] = json!(settings);
            tree["referee"]["program"] = program_settings(program);
        }
    }
    for (key, bots) in [
        ("train", &definition.opponents.train),
        ("holdout", &definition.opponents.holdout),
    ] {
        tree["opponents"][key] = bots
            .iter()
            .enumerate()
            .map(|(index, bot)| (index.to_string(), bot_settings(bot)))
            .collect();
    }
    tree["parameters"] = json!({});
    for parameter in definition.parameters.parameters() {
        let mut fields = json!(parameter);
        if let Some(fields) = fields.as_object_mut() {
            fields.remove("name");
        }
        tree["parameters"][&parameter.name] = fields;
    }
    let mut flat = BTreeMap::new();
    flatten(String::new(), tree, &mut flat);
    flat
}

fn bot_settings(bot: &Bot) -> Value {
    let mut settings = bot.program().map_or(json!({}), program_settings);
    match &bot.code {
        Code::BuiltIn { version } => settings["version"] = json!(version),
        Code::Source(_, source) => {
            settings["source"] = short_hash(Digest::of(&source.bytes()));
            for other in &source.others {
                settings["files"][other.path.as_str()] = short_hash(Digest::of(&other.bytes()));
            }
        }
        Code::Command(_) => {}
    }
    settings["name"] = json!(bot.name);
    settings["turn_ms"] = json!(bot.turn_ms);
    settings["values"] = bot.values.iter().cloned().collect();
    settings
}

fn program_settings(program: &Program) -> Value {
    let files: Value = program
        .files
        .iter()
        .map(|file| (file.path.as_str(), short_hash(file.digest)))
        .collect();
    json!({ "build": program.build, "run": program.run, "files": files })
}

fn short_hash(digest: Digest) -> Value {
    json!(format!("SHA-256 {:.16}", digest.to_string()))
}

fn flatten(path: String, value: Value, into: &mut BTreeMap<String, Value>) {
    let Value::Object(fields) = value else {
        if !value.is_null() {
            into.insert(path, value);
        }
        return;
    };
    let dot = if path.is_empty() { "" } else { "." };
    for (key, value) in fields {
        flatten(format!("{path}{dot}{key}"), value, into);
    }
}

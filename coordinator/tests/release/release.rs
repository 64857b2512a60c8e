//! The files that are kept of each release, and the comparison with what its binaries answered.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::farm::{Farm, Process};

/// Names the release whose expected values are written instead of checked.
const RECORD: &str = "TUNEFARM_TEST_RECORD";
/// These are sums of floats, whose last digits depend on the order in which SQL reads the rows.
const APPROXIMATE_KEYS: [&str; 2] = ["cpu_seconds", "games_per_second"];

/// A folder under `releases/`.
pub struct Release {
    folder: PathBuf,
}

/// A command that the release ran to make its store.
#[derive(Deserialize)]
pub struct Run {
    pub name: String,
    pub arguments: Vec<String>,
    /// Whether its result depends on the seed alone.
    pub is_repeatable: bool,
}

/// A database that holds a release's store, and a folder with its experiment files.
pub struct Store {
    _database: Process,
    pub farm: Farm,
    pub url: String,
}

pub fn releases() -> Vec<Release> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/releases");
    let folders: Vec<PathBuf> = match std::env::var_os(RECORD) {
        Some(version) => vec![root.join(version)],
        None => fs::read_dir(root)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect(),
    };
    assert!(!folders.is_empty());
    folders
        .into_iter()
        .map(|folder| Release { folder })
        .collect()
}

impl Release {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn runs(&self) -> Vec<Run> {
        serde_json::from_str(&self.read("runs.json")).unwrap()
    }

    /// The version of each built-in bot, by its name.
    pub fn bot_versions(&self) -> BTreeMap<String, u32> {
        serde_json::from_str(&self.read("bots.json")).unwrap()
    }

    /// A farm with an empty store and the release's experiment files.
    pub fn farm(&self) -> Farm {
        let farm = Farm::new();
        let experiments = self.path("experiments");
        for entry in walkdir::WalkDir::new(&experiments) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let name = path.strip_prefix(&experiments).unwrap();
                farm.write(name.to_str().unwrap(), fs::read(&path).unwrap());
            }
        }
        farm
    }

    /// The store is left as the release wrote it. The next command migrates it.
    pub async fn restore(&self) -> Store {
        let farm = self.farm();
        let (database, url) = farm.start_database();
        let compressed = fs::File::open(self.path("store.sql.gz")).unwrap();
        let dump = std::io::read_to_string(GzDecoder::new(compressed)).unwrap();
        // The stored process id means nothing on this machine, and could match one by chance.
        let script = format!(
            "DROP SCHEMA public, tunefarm_data CASCADE; CREATE SCHEMA public; {dump}
             UPDATE tunefarm_data.scheduler SET backend_pid = NULL"
        );
        let mut connection = PgConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(script))
            .execute(&mut connection)
            .await
            .unwrap();
        connection.close().await.unwrap();
        Store {
            _database: database,
            farm,
            url,
        }
    }

    /// Checks that `actual` has all that the release answered. Objects may have more keys.
    #[track_caller]
    pub fn assert_kept(&self, name: &str, actual: impl Into<Value>) {
        self.assert_kept_except(name, actual, &[]);
    }

    /// The same, but the values at the JSON pointers `changed` need only exist.
    #[track_caller]
    pub fn assert_kept_except(&self, name: &str, actual: impl Into<Value>, changed: &[String]) {
        let actual = actual.into();
        let path = self.path(&format!("expected/{name}.json"));
        if std::env::var_os(RECORD).is_some() && !path.exists() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, format!("{actual:#}\n")).unwrap();
        }
        let mut expected: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        for pointer in changed {
            *expected.pointer_mut(pointer).unwrap() = actual.pointer(pointer).unwrap().clone();
        }
        let found = differences("", &expected, &actual);
        assert!(
            found.is_empty(),
            "{} differences from {}:\n{}",
            found.len(),
            path.display(),
            found[..found.len().min(20)].join("\n")
        );
    }
}

/// Describes each value of `expected` that `actual` lacks or has changed.
fn differences(path: &str, expected: &Value, actual: &Value) -> Vec<String> {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => expected
            .iter()
            .flat_map(|(key, expected)| match actual.get(key) {
                Some(actual) => differences(&format!("{path}/{key}"), expected, actual),
                None => vec![format!("{path}/{key} is missing")],
            })
            .collect(),
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => (0
            ..expected.len())
            .flat_map(|i| differences(&format!("{path}/{i}"), &expected[i], &actual[i]))
            .collect(),
        (Value::String(expected), Value::String(actual))
            if path.ends_with("/setup") && without_builds(expected) == without_builds(actual) =>
        {
            Vec::new()
        }
        _ if expected == actual || is_close_enough(path, expected, actual) => Vec::new(),
        _ => vec![format!(
            "{path} was {:.200} and is {:.200}",
            expected.to_string(),
            actual.to_string()
        )],
    }
}

/// A worker's setup without the hash and the size of each marked source. The worker gets the build for
/// tuning, whose generated code is not promised.
fn without_builds(setup: &str) -> String {
    let file =
        regex::Regex::new(r#"(path:"(?:marked|source)\.py"),sha256:"(?:[^"\\]|\\.)*",bytes:\d+"#);
    file.unwrap().replace_all(setup, "$1").into_owned()
}

fn is_close_enough(path: &str, expected: &Value, actual: &Value) -> bool {
    let (Some(expected), Some(actual)) = (expected.as_f64(), actual.as_f64()) else {
        return false;
    };
    APPROXIMATE_KEYS.iter().any(|key| path.ends_with(key))
        && (expected - actual).abs() <= 1e-9 * expected.abs()
}

/// Replaces each number, text and bool with the name of its type, for output that varies between runs.
pub fn shape(value: &Value) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Bool(_) => "bool".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) => "string".into(),
        Value::Array(items) => items.iter().map(shape).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key, shape(value)))
            .collect(),
    }
}

#[test]
fn the_comparison_allows_new_keys_and_nothing_else() {
    use serde_json::json;
    let expected = json!({"rows": [{"elo": 1.5, "note": null}]});
    let count = |actual| differences("", &expected, &actual).len();
    assert_eq!(
        count(json!({"rows": [{"elo": 1.5, "note": null, "new": 0}]})),
        0
    );
    assert_eq!(count(json!({"rows": [{"elo": 1.5}]})), 1);
    assert_eq!(
        count(json!({"rows": [{"elo": 1.500000000001, "note": null}]})),
        1
    );
    assert_eq!(count(json!({"rows": []})), 1);
}

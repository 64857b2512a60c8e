//! Finds the files beside a source that it includes or imports.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tunefarm_marks::Syntax;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\W*#\s*include\s*"([^"]+)""#));
static MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bmod\s+(\w+)\s*;"));
static PYTHON_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\W*(?:from|import)[ \t]+([\w, ]+)"));
static SCRIPT_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(?:from|import|require)\s*\(?\s*['"](\.[^'"]+?)(?:\.js)?['"]"#));

static TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:class|enum|interface|object|record|struct)\s+(\w+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn read_text(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

pub fn words(text: &str) -> HashSet<&str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
        .collect()
}

pub fn declared_types(text: &str) -> impl Iterator<Item = &str> {
    TYPE.captures_iter(text).map(|it| it.extract::<1>().1[0])
}

/// Java, C# and Kotlin need no import for the types of their own folder, which have files of their name.
fn files_of_types(folder: &Path, file: &Path) -> Vec<PathBuf> {
    let text = read_text(&folder.join(file));
    let own: HashSet<&str> = declared_types(&text).collect();
    let used = words(&text)
        .into_iter()
        .filter(|it| it.starts_with(char::is_uppercase) && !own.contains(it));
    let extension = file.extension().unwrap_or_default();
    used.map(|name| file.with_file_name(name).with_extension(extension))
        .collect()
}

/// The files and folders that `main` needs, directly or not. All paths are relative to `folder`.
pub fn needed_by(folder: &Path, main: &Path, syntax: Syntax) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::from([main.to_owned()]);
    let mut waiting = vec![main.to_owned()];
    while let Some(file) = waiting.pop() {
        let mut named = named_in(folder, &file, syntax);
        if syntax.is_c_family() {
            // A header's functions may be defined in a source of the same name.
            let extension = main.extension().unwrap_or_default();
            named.extend(
                named
                    .clone()
                    .iter()
                    .map(|header| header.with_extension(extension)),
            );
        }
        for path in named.into_iter().filter(|path| folder.join(path).exists()) {
            if found.insert(path.clone()) {
                waiting.push(path);
            }
        }
    }
    found.remove(main);
    found
}

/// The paths that the imports of `file` may mean, whether they exist or not.
pub fn named_in(folder: &Path, file: &Path, syntax: Syntax) -> Vec<PathBuf> {
    let (regex, endings): (&Regex, &[&str]) = match syntax {
        Syntax::C | Syntax::Cpp => (&INCLUDE, &[""]),
        Syntax::Rust => (&MODULE, &[".rs", "/"]),
        Syntax::Python => (&PYTHON_IMPORT, &[".py", "/"]),
        Syntax::JavaScript => (&SCRIPT_IMPORT, &["", ".js", "/index.js"]),
        Syntax::TypeScript => (&SCRIPT_IMPORT, &[".ts", "/index.ts"]),
        Syntax::Java | Syntax::CSharp | Syntax::Kotlin => return files_of_types(folder, file),
        _ => return Vec::new(),
    };
    let text = read_text(&folder.join(file));
    let beside = file.parent().unwrap_or(Path::new(""));
    let mut paths = Vec::new();
    for (_, [found]) in regex.captures_iter(&text).map(|it| it.extract()) {
        let names: Vec<&str> = match syntax {
            Syntax::Python => found
                .split(',')
                .filter_map(|it| it.split_whitespace().next())
                .collect(),
            _ => vec![found],
        };
        let with_endings = names
            .iter()
            .flat_map(|name| endings.iter().map(move |ending| format!("{name}{ending}")));
        // A name that ends with a slash means only a folder.
        let fitting = with_endings
            .filter(|name| name.ends_with('/') == folder.join(beside).join(name).is_dir());
        paths.extend(fitting.filter_map(|name| within_folder(&beside.join(name))));
    }
    paths
}

/// The path without `.` and `..`, unless it leaves its folder.
fn within_folder(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

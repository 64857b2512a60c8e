//! The commands that build and run a bot of several files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use tunefarm_cli::input::BadInput;
use tunefarm_marks::Syntax;

use super::imports::{named_in, read_text};
use super::project::{Project, has_main};

const CARGO: &str = "Cargo.toml";
const CMAKE: &str = "CMakeLists.txt";
const GO_MODULE: &str = "go.mod";
/// Each of these stands for the project in its folder.
pub const MANIFESTS: [&str; 3] = [CARGO, CMAKE, GO_MODULE];
const CMAKE_BUILD: &str = "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release \
    \"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$PWD/build\" && cmake --build build --target \"$0\"";

/// Whether the build tool of the language reads this file.
pub fn is_manifest(syntax: Syntax, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match syntax {
        Syntax::C | Syntax::Cpp => {
            name == CMAKE || name.ends_with(".cmake") || name.ends_with(".in")
        }
        Syntax::Go => name == GO_MODULE || name == "go.sum",
        Syntax::Rust => name == CARGO || name == "Cargo.lock",
        _ => false,
    }
}

/// `sources` are the project's source files other than its main one.
pub fn set_commands(
    project: &mut Project,
    syntax: Syntax,
    sources: &BTreeSet<PathBuf>,
) -> Result<(), BadInput> {
    let has = |manifest| project.folder.join(manifest).is_file();
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let beside_main = Path::new(&project.main)
        .parent()
        .unwrap_or(Path::new(""))
        .to_owned();
    match syntax {
        Syntax::Rust if has(CARGO) => {
            let (package, name) = cargo_names(project)?;
            let build = "cargo build --release --offline --target-dir target --package".split(' ');
            project.build = build
                .chain([&package, "--bin", &name])
                .map(str::to_owned)
                .collect();
            project.run = vec![format!("target/release/{name}")];
        }
        Syntax::C | Syntax::Cpp if has(CMAKE) => {
            let name = cmake_target(project)?;
            project.build = words(&["sh", "-c", CMAKE_BUILD, &name]);
            project.run = vec![format!("build/{name}")];
        }
        Syntax::Go if has(GO_MODULE) => {
            let package = format!("./{}", beside_main.display());
            project.build = words(&["go", "build", "-buildvcs=false", "-o", "bot", &package]);
        }
        _ => set_default_command(project, syntax, sources),
    }
    Ok(())
}

/// Adds `sources` to the language's default command, if its compiler does not find them by itself.
pub fn set_default_command(project: &mut Project, syntax: Syntax, sources: &BTreeSet<PathBuf>) {
    let main = PathBuf::from(&project.main);
    match syntax {
        Syntax::C | Syntax::Cpp => set_compiler_command(project, syntax, sources),
        Syntax::Go => {
            let package = sources.iter().filter(|it| it.parent() == main.parent());
            add_sources(project, syntax, package, &[]);
        }
        Syntax::Java | Syntax::Kotlin => add_sources(project, syntax, sources.iter(), &[]),
        _ => {}
    }
}

/// Compiles each source that no other file includes, and that is not a program of its own.
fn set_compiler_command(project: &mut Project, syntax: Syntax, files: &BTreeSet<PathBuf>) {
    let (folder, main) = (project.folder.clone(), PathBuf::from(&project.main));
    let included: BTreeSet<PathBuf> = files
        .iter()
        .chain([&main])
        .flat_map(|it| named_in(&folder, it, syntax))
        .collect();
    let is_unit = |path: &&PathBuf| {
        Syntax::of(path).is_some() && !included.contains(*path) && !has_main(&folder.join(path))
    };
    // A header that is not found beside the file that includes it needs its folder on the search path.
    let has_missing_header = included.iter().any(|it| !folder.join(it).exists());
    let headers = files
        .iter()
        .filter(|it| has_missing_header && Syntax::of(it).is_none());
    let folders: BTreeSet<&Path> = headers.flat_map(|it| it.ancestors().skip(1)).collect();
    let flags: Vec<String> = folders
        .iter()
        .map(|it| format!("-I./{}", it.display()))
        .collect();
    add_sources(project, syntax, files.iter().filter(is_unit), &flags);
}

/// Puts more words after the main source in the language's default command, if there are any.
fn add_sources<'a>(
    project: &mut Project,
    syntax: Syntax,
    sources: impl Iterator<Item = &'a PathBuf>,
    flags: &[String],
) {
    // Without `./`, a compiler would read a name that starts with `-` as a flag.
    let argument = |path: &PathBuf| match path.display().to_string() {
        name if name.starts_with(['-', '@']) => format!("./{name}"),
        name => name,
    };
    let added: Vec<String> = sources.map(argument).chain(flags.iter().cloned()).collect();
    let mut build = syntax.commands(&[]).build;
    if let Some(index) = build
        .iter()
        .position(|word| word == "{source}")
        .filter(|_| !added.is_empty())
    {
        build.splice(index + 1..index + 1, added);
        project.build = build;
    }
}

/// The names of the package and of the binary that the main source belongs to.
fn cargo_names(project: &Project) -> Result<(String, String), BadInput> {
    let main = Path::new(&project.main);
    let names = main.ancestors().skip(1).find_map(|package| {
        let text = read_text(&project.folder.join(package).join(CARGO));
        let manifest: toml::Table = text.trim_start_matches('\u{feff}').parse().ok()?;
        let name = manifest.get("package")?.get("name")?.as_str()?;
        let source = main.strip_prefix(package).ok()?;
        let listed = manifest.get("bin").and_then(toml::Value::as_array);
        let has_source = |binary: &&toml::Value| {
            let path = binary.get("path").and_then(toml::Value::as_str);
            path.is_some_and(|it| Path::new(it.trim_start_matches("./")) == source)
        };
        let binary = match (
            listed.into_iter().flatten().find(has_source),
            source.strip_prefix("src/bin"),
        ) {
            (Some(binary), _) => binary.get("name")?.as_str()?,
            (None, Ok(own)) => own.iter().next()?.to_str()?.trim_end_matches(".rs"),
            (None, Err(_)) => name,
        };
        Some((name.to_owned(), binary.to_owned()))
    });
    names.ok_or_else(|| no_program(project, CARGO))
}

/// The executable that lists the main source, or else the first one.
fn cmake_target(project: &Project) -> Result<String, BadInput> {
    let main = Path::new(&project.main);
    let file_name = regex::escape(&main.file_name().unwrap_or_default().to_string_lossy());
    let manifests = main
        .ancestors()
        .skip(1)
        .map(|it| project.folder.join(it).join(CMAKE));
    let text: String = manifests.map(|it| read_text(&it) + "\n").collect();
    let executable = r"(?mi)^\s*add_executable\s*\(\s*([\w.+-]+)";
    let patterns = [
        &format!(r"{executable}\s[^)]*\b{file_name}"),
        r"(?si)\bproject\s*\(\s*([\w.+-]+).*add_executable\s*\(\s*\$\{\w*PROJECT_NAME",
        executable,
    ];
    let find = |pattern: &&str| Some(Regex::new(pattern).ok()?.captures(&text)?[1].to_owned());
    patterns
        .iter()
        .find_map(find)
        .ok_or_else(|| no_program(project, CMAKE))
}

fn no_program(project: &Project, manifest: &str) -> BadInput {
    let path = project.folder.join(manifest);
    BadInput::new(format!("{} names no program", path.display()))
        .help("name the folder whose manifest does, or write `build`, `run` and `files` in an experiment file")
}

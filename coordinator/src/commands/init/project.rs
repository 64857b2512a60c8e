//! Finds out what a bot consists of, from the file or the folder that the user names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tunefarm_cli::input::BadInput;
use tunefarm_marks::Syntax;
use tunefarm_runner::{Program, RelativePath};
use walkdir::{DirEntry, WalkDir};

use super::builds::{self, MANIFESTS};
use super::imports::{self, read_text};
use crate::config::Bundle;
use crate::model::SourceText;

/// These folders hold builds, other people's code or tests.
const SKIPPED_FOLDERS: [&str; 13] = [
    "__pycache__",
    "__tests__",
    "bin",
    "build",
    "dist",
    "node_modules",
    "obj",
    "out",
    "target",
    "test",
    "tests",
    "Tests",
    "venv",
];
const MAX_SHOWN_MAINS: usize = 8;

pub struct Project {
    /// The experiment file is written into this folder. The other paths are relative to it.
    pub folder: PathBuf,
    /// The name of the experiment file.
    pub file_name: PathBuf,
    pub main: String,
    /// The other files and folders that the bot needs.
    pub files: Vec<String>,
    /// A command is empty if the default of the language serves.
    pub build: Vec<String>,
    pub run: Vec<String>,
}

impl Project {
    /// `main` names the main source of a folder that has several.
    pub fn find(path: &Path, main: Option<&Path>) -> Result<Self, BadInput> {
        let parent = path.parent().unwrap_or(Path::new(""));
        let name = Path::new(path.file_name().unwrap_or_default());
        if path.is_dir() {
            Self::of_folder(path, main)
        } else if MANIFESTS.iter().any(|it| name == Path::new(it)) {
            Self::of_folder(parent, main)
        } else if main.is_some() {
            Err(BadInput::new("--main is only for a folder")
                .help("leave it out, or name the bot's folder"))
        } else {
            Self::of_file(parent, name)
        }
    }

    fn of_file(folder: &Path, main: &Path) -> Result<Self, BadInput> {
        let mut project = Self::new(folder, main.with_extension("toml"), main)?;
        if let Some(syntax) = Syntax::of(main) {
            let needed = imports::needed_by(folder, main, syntax);
            project.files = texts(&needed)?;
            builds::set_default_command(&mut project, syntax, &needed);
        }
        Ok(project)
    }

    fn of_folder(folder: &Path, main: Option<&Path>) -> Result<Self, BadInput> {
        let all = files_in(folder);
        let main = match main {
            Some(main) => main.strip_prefix(folder).unwrap_or(main).to_owned(),
            None => find_main(folder, &all)?,
        };
        let real = folder.join(".").canonicalize().unwrap_or_default();
        let mut name = real.file_name().unwrap_or("bot".as_ref()).to_owned();
        name.push(".toml");
        let mut project = Self::new(folder, name.into(), &main)?;
        let syntax =
            SourceText::read(&folder.join(&main), project.main.clone().try_into()?)?.syntax()?;
        let is_source = |path: &&PathBuf| {
            syntax.of_other_file(path).is_some() && !is_skipped(path) && **path != main
        };
        let mut sources: BTreeSet<PathBuf> = all.iter().filter(is_source).cloned().collect();
        let manifests = all.iter().filter(|path| builds::is_manifest(syntax, path));
        // A manifest may name any of the sources.
        if manifests.clone().next().is_none() {
            remove_other_programs(folder, &main, &mut sources);
        }
        // CMake refuses a project that lacks a test which it names.
        let cmake_files = manifests.clone().filter(|_| syntax.is_c_family());
        let cmake_text: String = cmake_files.map(|it| read_text(&folder.join(it))).collect();
        let is_named_test = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            is_skipped(path) && name.to_lowercase().contains("test") && cmake_text.contains(&*name)
        };
        let is_code = |path: &PathBuf| *path == main || sources.contains(path);
        let needed = sources
            .iter()
            .chain(manifests)
            .chain(all.iter().filter(is_named_test))
            .map(|path| listed_as(path, &all, is_code));
        project.files = texts(&needed.collect())?;
        builds::set_commands(&mut project, syntax, &sources)?;
        Ok(project)
    }

    fn new(folder: &Path, file_name: PathBuf, main: &Path) -> Result<Self, BadInput> {
        Ok(Self {
            folder: folder.to_owned(),
            file_name,
            main: text(main)?,
            files: Vec::new(),
            build: Vec::new(),
            run: Vec::new(),
        })
    }

    /// The main source, with all the other source files.
    pub fn read_sources(&self) -> Result<SourceText, BadInput> {
        let mut source = SourceText::read(
            &self.folder.join(&self.main),
            RelativePath::try_from(self.main.clone())?,
        )?;
        let (mut program, mut bundle) = (Program::default(), Bundle::default());
        for path in &self.files {
            bundle.add(&self.folder, path, &mut program.files)?;
        }
        source.read_others(&program, &bundle)?;
        Ok(source)
    }
}

/// Leaves out older versions of the bot, and the copy that is packed into one file for a contest.
/// A source with a main function stays if the bot uses it.
fn remove_other_programs(folder: &Path, main: &Path, sources: &mut BTreeSet<PathBuf>) {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
    let (programs, modules): (Vec<PathBuf>, Vec<PathBuf>) =
        (sources.iter().cloned()).partition(|path| has_main(&folder.join(path)));
    let code = modules.iter().map(PathBuf::as_path).chain([main]);
    let code: String = code.map(|path| read_text(&folder.join(path))).collect();
    let words = imports::words(&code);
    for program in programs {
        let is_copy =
            imports::declared_types(&read_text(&folder.join(&program))).any(|it| it == stem(main));
        if is_copy || stem(&program) == stem(main) || !words.contains(&stem(&program)[..]) {
            sources.remove(&program);
        }
    }
}

/// The outermost folder around `path` that has only code of the bot, so that a file added there counts too.
fn listed_as(path: &Path, all: &[PathBuf], is_code: impl Fn(&PathBuf) -> bool + Copy) -> PathBuf {
    let has_only_code =
        |folder: &&Path| all.iter().filter(|it| it.starts_with(folder)).all(is_code);
    let folders = path
        .ancestors()
        .skip(1)
        .filter(|it| !it.as_os_str().is_empty());
    folders
        .take_while(has_only_code)
        .last()
        .unwrap_or(path)
        .to_owned()
}

fn is_skipped(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.starts_with("cmake-build")
        || ["_test.", ".test.", ".spec."]
            .iter()
            .any(|it| name.contains(it))
        || SKIPPED_FOLDERS.contains(&&*name) && !path.ends_with("src/bin")
}

/// Relative to `folder`. A skipped folder is listed, but not what is in it. A skipped file is listed too.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let root = folder.join(".");
    let is_open =
        |entry: &DirEntry| entry.depth() <= 1 || !entry.path().parent().is_some_and(is_skipped);
    let entries = WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_open)
        .flatten();
    let listed = entries
        .filter(|entry| entry.depth() > 0 && (entry.path().is_file() || is_skipped(entry.path())));
    listed
        .filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.to_owned()))
        .collect()
}

/// Whether the file has the function or the test with which a program starts.
pub fn has_main(path: &Path) -> bool {
    static MAIN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"\b(?:int|int32_t|signed|void|fn|fun|func|Task)\s+[Mm]ain\s*\(|__name__\s*==";
        Regex::new(pattern).expect("the pattern is valid")
    });
    MAIN.is_match(&read_text(path))
}

fn find_main(folder: &Path, all: &[PathBuf]) -> Result<PathBuf, BadInput> {
    let sources: Vec<&PathBuf> = all
        .iter()
        .filter(|path| Syntax::of(path).is_some() && !is_skipped(path))
        .collect();
    let has_usual_name = |path: &&PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        ["bot", "index", "main", "player"]
            .iter()
            .any(|it| stem.eq_ignore_ascii_case(it))
    };
    let mut mains: Vec<&PathBuf> = sources
        .iter()
        .copied()
        .filter(|path| has_main(&folder.join(path)))
        .collect();
    // A script needs no main function.
    if mains.is_empty() {
        mains = sources;
    }
    if mains.iter().any(has_usual_name) {
        mains.retain(has_usual_name);
    }
    let name = folder.join("").display().to_string();
    match &mains[..] {
        [main] => Ok(main.to_path_buf()),
        [] => Err(BadInput::new(format!(
            "the folder {name} has no source in a language that has marks"
        ))),
        _ => {
            let names: Vec<String> = mains
                .iter()
                .take(MAX_SHOWN_MAINS)
                .map(|it| it.display().to_string())
                .collect();
            let message = format!(
                "the folder {name} has several programs: {}",
                names.join(", ")
            );
            Err(BadInput::new(message).help("name the bot's with --main FILE"))
        }
    }
}

fn text(path: &Path) -> Result<String, BadInput> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| BadInput::new(format!("the name {} is not UTF-8", path.display())))
}

fn texts(paths: &BTreeSet<PathBuf>) -> Result<Vec<String>, BadInput> {
    paths.iter().map(|path| text(path)).collect()
}

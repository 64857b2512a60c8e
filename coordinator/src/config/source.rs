//! Reads the source files of a bot that has marked constants.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tunefarm_cli::input::{BadInput, Source, Span};
use tunefarm_marks::{FileError, Mark, Marked, Syntax};
use tunefarm_runner::{FileRef, Program, RelativePath};

use super::bundle::Bundle;
use crate::model::SourceText;

const MAX_SOURCE_BYTES: u64 = 1 << 20;
/// The limit on a bot's other source files together, if one of them has a mark.
const MAX_OTHER_BYTES: u64 = 2 << 20;
const MAX_SHOWN_MARKS: usize = 20;

impl SourceText {
    /// Reads the file at `path`. In its program's folder the file will be at `program_path`.
    pub fn read(path: &Path, program_path: RelativePath) -> Result<Self, BadInput> {
        let name = path.display();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| BadInput::new(format!("cannot read {name}: {error}")))?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Err(BadInput::new(format!(
                "{name} is larger than the limit of 1 MiB"
            )));
        }
        // The bytes are never decoded: the compiler gets them as they are, and `apply` keeps them.
        if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
            let message = format!("{name} is UTF-16, which compilers do not read");
            return Err(BadInput::new(message).help("save it as UTF-8"));
        }
        Ok(Self::new(program_path, &bytes))
    }

    pub fn syntax(&self) -> Result<Syntax, BadInput> {
        Syntax::of(&self.path).ok_or_else(|| self.unknown_language())
    }

    fn unknown_language(&self) -> BadInput {
        let message = format!(
            "{} is not a source in a language that has marks",
            self.path.as_str()
        );
        BadInput::new(message).help(
            "end its name with .c, .cpp, .cs, .go, .java, .js, .kt, .py, .rs or .ts; \
             for another language, give `run = \"COMMAND\"` instead of `source`",
        )
    }

    /// Reads the files of `program` that are in this source's language, as its others.
    pub fn read_others(&mut self, program: &Program, bundle: &Bundle) -> Result<(), BadInput> {
        let syntax = self.syntax()?;
        for file in &program.files {
            let is_code = file.path != self.path && syntax.of_other_file(&file.path).is_some();
            let path = bundle.paths.get(&file.digest).filter(|_| is_code);
            // A file that cannot have marks, such as a huge table, stays an ordinary file.
            if let Some(Ok(other)) = path.map(|path| Self::read(path, file.path.clone())) {
                self.others.retain(|known| known.path != other.path);
                self.others.push(other);
            }
        }
        Ok(())
    }

    /// If tuning changes any source file of `program`, moves them all from there into this source.
    pub(super) fn take_others(
        &mut self,
        program: &mut Program,
        bundle: &Bundle,
    ) -> Result<(), BadInput> {
        let had_others = !self.others.is_empty();
        self.read_others(program, bundle)?;
        if self.others.is_empty() {
            return Ok(());
        }
        let marked = self.marked()?;
        let rewritten = marked.rewrite(|_| true, |_| None, None);
        let mut limits = marked.turns.iter().chain(&marked.first_turns);
        let is_needed = limits.any(|mark| mark.file > 0)
            || (self.others.iter().zip(&rewritten[1..]))
                .any(|(other, text)| other.bytes() != *text);
        if !is_needed && !had_others {
            self.others.clear();
            return Ok(());
        }
        if self
            .others
            .iter()
            .map(|it| it.bytes().len() as u64)
            .sum::<u64>()
            > MAX_OTHER_BYTES
        {
            return Err(BadInput::new(
                "the bot's other source files are larger than the limit of 2 MiB",
            )
            .help("list in `files` only those that the bot needs"));
        }
        let is_taken = |file: &FileRef| self.others.iter().any(|other| other.path == file.path);
        program.files.retain(|file| !is_taken(file));
        Ok(())
    }

    /// Finds the marked constants.
    pub fn marked(&self) -> Result<Marked, BadInput> {
        let parsed = self.parse().ok_or_else(|| self.unknown_language())?;
        parsed.map_err(|errors| self.explain(&errors))
    }

    /// `errors` must not be empty.
    pub fn explain(&self, errors: &[FileError]) -> BadInput {
        let first = &errors[0];
        let mut message = first.error.message.clone();
        if errors.len() > 1 {
            message += &format!(
                "\nin all, {} marks cannot be used; the others are:",
                errors.len()
            );
        }
        for FileError { file, error } in errors.iter().take(MAX_SHOWN_MARKS).skip(1) {
            let source = self.file(*file);
            let text = String::from_utf8_lossy(&source.bytes()).replace("\r\n", "\n");
            let code = text
                .split(['\n', '\r'])
                .nth(error.line - 1)
                .unwrap_or_default();
            let place = if *file == first.file {
                String::new()
            } else {
                format!(" of {}", source.path.as_str())
            };
            message += &format!(
                "\nline {}{place}: {error}\n    {:.100}",
                error.line,
                code.trim()
            );
        }
        let source = self.file(first.file);
        BadInput::new(message)
            .at_span(source.line_span(source.path.as_str(), first.error.line))
            .help(first.error.help)
    }

    /// The line of one of this source's marks.
    pub fn mark_span(&self, mark: &Mark) -> Span {
        let source = self.file(mark.file);
        source.line_span(source.path.as_str(), mark.line)
    }

    /// A line to show in an error, which calls the file `name`. Lines are counted from 1.
    pub fn line_span(&self, name: &str, line: usize) -> Span {
        Source::new(name, &String::from_utf8_lossy(&self.bytes())).line_span(line)
    }
}

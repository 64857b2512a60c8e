//! A bot's marked source, which can be written again with other values.

use std::sync::Arc;

use crate::edit::Edits;
use crate::error::{FileError, MarkError};
use crate::file::File;
use crate::language::Language;
use crate::mark::Mark;
use crate::reader::Reader;
use crate::syntax::Syntax;
use crate::tunable;

/// One or more source files, and their marked constants.
#[derive(Clone, Debug)]
pub struct Marked {
    /// There is at least one.
    files: Arc<[File]>,
    /// The constants to tune.
    pub marks: Vec<Mark>,
    /// The constants marked with `tune turn_ms`, which are set to the time limit of a turn.
    pub turns: Vec<Mark>,
    /// Those marked with `tune first_turn_ms`, which shrink in the same proportion.
    pub first_turns: Vec<Mark>,
}

impl Marked {
    pub fn parse(language: Language, text: &[u8]) -> Result<Self, MarkError> {
        Self::parse_files((language.into(), text), &[])
            .map_err(|mut errors| errors.swap_remove(0).error)
    }

    /// Reads the files of one bot. The error has every mark that cannot be used, and is never empty.
    pub fn parse_files(
        main: (Syntax, &[u8]),
        others: &[(Syntax, &[u8])],
    ) -> Result<Self, Vec<FileError>> {
        let has_mark = |(_, text): &(Syntax, &[u8])| {
            text.windows(4).any(|it| it.eq_ignore_ascii_case(b"tune"))
        };
        if has_mark(&main) || others.iter().any(has_mark) {
            return Self::of_files(parse_files(main, others)?);
        }
        let sources = [&main].into_iter().chain(others);
        Self::of_files(
            sources
                .map(|&(syntax, text)| File::unparsed(syntax, text))
                .collect(),
        )
    }

    pub(crate) fn of_files(files: Arc<[File]>) -> Result<Self, Vec<FileError>> {
        let Reader {
            marks,
            turns,
            first_turns,
            errors,
            ..
        } = Reader::read(&files);
        if !errors.is_empty() {
            return Err(errors);
        }
        Ok(Self {
            files,
            marks,
            turns,
            first_turns,
        })
    }

    /// Returns the main file with a new literal for each mark for which `value` returns one.
    /// The constants in [`Self::turns`] are set to `turn_ms`, if it is given.
    pub fn with_values(
        &self,
        value: impl Fn(&Mark) -> Option<f64>,
        turn_ms: Option<f64>,
    ) -> Vec<u8> {
        self.tunable(|_| false, value, turn_ms)
    }

    /// Like [`Self::with_values`], but the constants for which `is_tuned` is true are read from
    /// the environment variable `TUNE_<NAME>` when the bot runs.
    pub fn tunable(
        &self,
        is_tuned: impl Fn(&Mark) -> bool,
        value: impl Fn(&Mark) -> Option<f64>,
        turn_ms: Option<f64>,
    ) -> Vec<u8> {
        self.rewrite(is_tuned, value, turn_ms).swap_remove(0)
    }

    /// Like [`Self::tunable`], but returns every file.
    pub fn rewrite(
        &self,
        is_tuned: impl Fn(&Mark) -> bool,
        value: impl Fn(&Mark) -> Option<f64>,
        turn_ms: Option<f64>,
    ) -> Vec<Vec<u8>> {
        let (tuned, others): (Vec<&Mark>, Vec<&Mark>) =
            self.marks.iter().partition(|mark| is_tuned(mark));
        let values = others
            .into_iter()
            .filter_map(|mark| Some((mark, value(mark)?)));
        let limits = turn_ms.map(|ms| self.time_limits(ms)).unwrap_or_default();
        let mut edits: Vec<Edits> = self.files.iter().map(|_| Edits::default()).collect();
        for (mark, value) in values.chain(limits) {
            edits[mark.file].extend(mark.edit_to(&self.files[mark.file], value));
        }
        tunable::edit(&self.files, &tuned, &mut edits);
        let files = self.files.iter().zip(edits);
        files.map(|(file, edits)| edits.apply(&file.text)).collect()
    }

    /// The number to write for each time limit that changes.
    fn time_limits(&self, turn_ms: f64) -> Vec<(&Mark, f64)> {
        let own_turn_ms = self.turns.iter().map(Mark::ms).find(|&ms| ms > 0.0);
        let first_turns = self.first_turns.iter().filter_map(|mark| {
            let scaled = own_turn_ms.map_or(turn_ms, |own| mark.ms() * turn_ms / own);
            (scaled < mark.ms()).then_some((mark, scaled))
        });
        let all = self
            .turns
            .iter()
            .map(|mark| (mark, turn_ms))
            .chain(first_turns);
        all.map(|(mark, ms)| (mark, mark.time_value(ms))).collect()
    }
}

pub fn parse_files(
    main: (Syntax, &[u8]),
    others: &[(Syntax, &[u8])],
) -> Result<Arc<[File]>, Vec<FileError>> {
    let sources = [&main].into_iter().chain(others).enumerate();
    let files = sources.map(|(file, &(syntax, text))| {
        File::parse(syntax, text).map_err(|error| vec![FileError { file, error }])
    });
    files.collect()
}

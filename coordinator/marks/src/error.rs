//! Errors in the marks of a source.

/// A mark that cannot be used, with its line and advice on how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct MarkError {
    /// Lines are counted from 1.
    pub line: usize,
    pub message: String,
    pub help: &'static str,
}

/// A [`MarkError`] from code that does not know the line number.
#[derive(Debug)]
pub struct ParseError {
    pub message: String,
    pub help: &'static str,
}

impl ParseError {
    pub fn on_line(self, line: usize) -> MarkError {
        MarkError {
            line,
            message: self.message,
            help: self.help,
        }
    }
}

/// A [`MarkError`] in one of several files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    /// The index of the file.
    pub file: usize,
    pub error: MarkError,
}

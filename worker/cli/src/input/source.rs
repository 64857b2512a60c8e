//! Reads a text file that the user wrote.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{UTF_8, WINDOWS_1252};

use super::bad_input::BadInput;
use super::span::Span;

/// A file's name and text. In the text, every line ends in `\n` and no-break spaces are spaces.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Self {
            name: name.into(),
            // Text pasted from a web page often contains no-break spaces.
            text: text.replace('\u{a0}', " "),
        }
    }

    /// Reads a file of up to 1 MiB in UTF-8, UTF-16 with a byte order mark, or Windows-1252.
    pub fn read(path: &Path) -> Result<Self, BadInput> {
        Self::read_up_to(path, 1)
    }

    /// Like [`Self::read`], with another limit.
    pub fn read_up_to(path: &Path, max_mib: u64) -> Result<Self, BadInput> {
        let max_bytes = max_mib << 20;
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
            .map_err(|error| BadInput::new(format!("cannot read {name}: {error}")))?;
        if bytes.len() as u64 > max_bytes {
            return Err(BadInput::new(format!(
                "{name} is larger than the limit of {max_mib} MiB"
            )));
        }
        // Nothing in a file marks it as Windows-1252, and encoding detectors misread short files.
        // If there is a byte order mark, `decode` follows that instead.
        let encoding = str::from_utf8(&bytes).map_or(WINDOWS_1252, |_| UTF_8);
        let (text, _, _) = encoding.decode(&bytes);
        if text.contains('\0') {
            let error = BadInput::new(format!("{name} is not a text file"));
            return Err(error.help("save it as UTF-8"));
        }
        Ok(Self::new(name, &text))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns `file:line:column` for a byte offset into the text.
    pub fn locate(&self, offset: usize) -> String {
        self.span(offset..offset).to_string()
    }

    /// Returns the place of a range of bytes of the text. Only its first line is marked.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(bytes.start);
        let before = &self.text[..start];
        let line_start = before.rfind('\n').map_or(0, |index| index + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let line_number = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count() + 1;
        let marked_end = line.floor_char_boundary(bytes.end.max(start) - line_start);
        Span::new(
            format!("{}:{line_number}:{column}", self.name),
            line_number,
            line,
            start - line_start..marked_end,
        )
    }

    /// Returns the place of a whole line. Lines are counted from 1.
    pub fn line_span(&self, line_number: usize) -> Span {
        let index = line_number.checked_sub(1);
        let line = index.and_then(|index| self.text.lines().nth(index));
        let line = line.unwrap_or_default().trim_end();
        let indent = line.len() - line.trim_start().len();
        Span::new(
            format!("{}:{line_number}", self.name),
            line_number,
            line,
            indent..line.len(),
        )
    }
}

//! Replaces ranges of bytes in a source.

use std::collections::BTreeMap;
use std::ops::Range;

pub struct Edit {
    pub span: Range<usize>,
    pub replacement: String,
}

/// Edits of one text. Their spans refer to the original text.
#[derive(Default)]
pub struct Edits {
    /// By start, by end, and then in the order in which they were added.
    replacements: BTreeMap<(usize, usize, usize), String>,
    added: usize,
}

impl Extend<Edit> for Edits {
    fn extend<T: IntoIterator<Item = Edit>>(&mut self, edits: T) {
        for edit in edits {
            self.replace(edit.span, edit.replacement);
        }
    }
}

impl Edits {
    pub fn replace(&mut self, span: Range<usize>, replacement: impl Into<String>) {
        self.added += 1;
        (self.replacements).insert((span.start, span.end, self.added), replacement.into());
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    /// Removes the edits that are within `span`, and returns them.
    pub fn take(&mut self, span: Range<usize>) -> Self {
        let keys = (span.start, 0, 0)..=(span.end, span.end, usize::MAX);
        Self {
            replacements: self.replacements.extract_if(keys, |_, _| true).collect(),
            added: self.added,
        }
    }

    /// Returns a copy of `text` with all edits made.
    pub fn apply(&self, text: &[u8]) -> Vec<u8> {
        self.apply_within(text, 0..text.len())
    }

    /// The same for a part of `text`, which must hold all the edits.
    pub fn apply_within(&self, text: &[u8], part: Range<usize>) -> Vec<u8> {
        let mut edited = Vec::with_capacity(part.len());
        let mut copied = part.start;
        for (&(start, end, _), replacement) in &self.replacements {
            edited.extend(&text[copied..start.max(copied)]);
            edited.extend(replacement.as_bytes());
            copied = end.max(copied);
        }
        edited.extend(&text[copied..part.end.max(copied)]);
        edited
    }
}

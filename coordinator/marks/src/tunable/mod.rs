//! Edits a source so that its marked constants are read from environment variables. Line numbers
//! do not change, so a compiler's messages match the original source.
//!
//! Each file gets an array of its values, and each literal becomes an element of that array.
//! If there are too many for the environment, `TUNEFARM_VALUES` names a file of lines like `TUNE_DEPTH=4`.
//! A constant that the compiler would compute from such a literal is then computed at run time.

mod c;
mod constants;
mod cpp;
mod csharp;
mod go;
mod go_types;
mod java;
mod javascript;
mod kotlin;
mod python;
mod rust;
mod rust_tables;

use std::ops::Range;

use crate::edit::Edits;
use crate::file::File;
use crate::mark::Mark;
use crate::naming::variable_name;
use crate::syntax::Syntax;
use crate::tree::{NodeId, TokenId};
use constants::RunTime;

/// A string of Java or Kotlin holds at most 65,535 bytes.
const VALUES_PER_STRING: usize = 100;

/// An optimiser's time grows faster than the length of an initialiser, so more marks than this get special code.
const MANY_MARKS: usize = 200;

/// One file, while it is being edited.
struct Target<'a> {
    file: &'a File,
    /// The index of the file. The names that are added end with it, so that files do not conflict.
    id: usize,
    /// The file's tuned marks, in the order of their variables. That is also the order of the array.
    marks: Vec<&'a Mark>,
    run_time: &'a RunTime<'a>,
    edits: &'a mut Edits,
}

/// `edits` has an entry for each file.
pub fn edit(files: &[File], tuned: &[&Mark], edits: &mut [Edits]) {
    if tuned.is_empty() {
        return;
    }
    let run_time = RunTime::find(files, tuned);
    let go_constants = go_types::untyped_constants(files);
    for (id, (file, edits)) in files.iter().zip(edits).enumerate() {
        let mut marks: Vec<&Mark> = tuned
            .iter()
            .copied()
            .filter(|mark| mark.file == id)
            .collect();
        marks.sort_by_cached_key(|mark| variable_name(&mark.name));
        let target = &mut Target {
            file,
            id,
            marks,
            run_time: &run_time,
            edits,
        };
        match file.syntax {
            Syntax::C => c::edit(target),
            Syntax::Cpp => cpp::edit(target),
            Syntax::CSharp => csharp::edit(target),
            Syntax::Go => go::edit(target, &go_constants),
            Syntax::Java => java::edit(target),
            Syntax::JavaScript | Syntax::TypeScript => javascript::edit(target),
            Syntax::Kotlin => kotlin::edit(target),
            Syntax::Python => python::edit(target),
            Syntax::Rust => rust::edit(target),
        }
    }
}

impl<'a> Target<'a> {
    /// Replaces each tuned literal. `expression` gets its mark and its index in the array.
    fn replace_literals(&mut self, expression: impl Fn(&Mark, usize) -> String) {
        for (index, mark) in self.marks.iter().enumerate() {
            let span = self.file.sites[mark.site].literal.span.clone();
            let follows_word = self.file.tree.code[..span.start].ends_with(char::is_alphanumeric);
            let space = if follows_word { " " } else { "" };
            self.edits
                .replace(span, format!("{space}{}", expression(mark, index)));
        }
    }

    /// The file's declarations that must be computed at run time, each with its rank.
    fn constants(&self) -> impl Iterator<Item = (NodeId, usize)> + use<'a> {
        self.run_time.constants[self.id]
            .iter()
            .map(|(&node, &rank)| (node, rank))
    }

    /// Adds code after the file's last line, if the file has tuned marks.
    fn append(&mut self, code: &str) {
        if !self.marks.is_empty() {
            self.edits
                .insert(self.file.text.len(), format!("\n{code}\n"));
        }
    }

    /// Quoted strings, separated by commas, of words such as `TUNE_DEPTH=4.0` with the start values.
    fn start_values(&self) -> String {
        let word = |mark: &&Mark| format!("{}={:?}", variable_name(&mark.name), mark.value);
        let string = |marks: &[&Mark]| {
            format!(
                "\"{}\"",
                marks.iter().map(word).collect::<Vec<_>>().join(" ")
            )
        };
        self.marks
            .chunks(VALUES_PER_STRING)
            .map(string)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The keywords and the names with which a declaration begins.
    fn head(&self, node: NodeId) -> Range<TokenId> {
        constants::head(self.file, node)
    }

    fn replace_token(&mut self, token: TokenId, text: &str) {
        self.edits
            .replace(self.file.tree.tokens[token].span.clone(), text);
    }

    /// Removes some tokens, and keeps the line ends between them.
    fn remove(&mut self, tokens: Range<TokenId>) {
        self.edits.take(self.file.tree.span(tokens.clone()));
        tokens.for_each(|token| self.replace_token(token, ""));
    }

    /// Takes the edits of some tokens, and returns those tokens as edited, on one line and without comments.
    fn take_as_line(&mut self, tokens: Range<TokenId>) -> String {
        let tree = &self.file.tree;
        let span = tree.span(tokens.clone());
        let mut edits = self.edits.take(span.clone());
        for token in tokens.skip(1) {
            let gap = tree.tokens[token - 1].span.end..tree.tokens[token].span.start;
            if tree.code[gap.clone()].contains(['\n', '/']) {
                edits.replace(gap, " ");
            }
        }
        String::from_utf8_lossy(&edits.apply_within(&self.file.text, span)).into_owned()
    }
}

/// Whether the literal's own type may be too narrow for the range.
fn is_wide(mark: &Mark) -> bool {
    mark.min.abs().max(mark.max) > i32::MAX.into()
}

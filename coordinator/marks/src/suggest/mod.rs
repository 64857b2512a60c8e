//! Suggests marks for the literals of a bot that look like weights.

mod ranges;
mod thresholds;
mod weights;
mod words;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::coverage;
use crate::edit::Edits;
use crate::error::FileError;
use crate::file::File;
use crate::mark::Mark;
use crate::source::{Marked, parse_files};
use crate::syntax::Syntax;
use weights::Finder;

/// A bot with fewer weights than this decides by thresholds.
const FEW_WEIGHTS: usize = 4;

pub struct Suggestion {
    /// The marks that are new.
    pub marks: Vec<Mark>,
    /// Each file with those marks. Only comments have been added, and no line.
    pub texts: Vec<Vec<u8>>,
}

/// The error is that of [`Marked::parse_files`], for marks that the files already have.
pub fn suggest(
    main: (Syntax, &[u8]),
    others: &[(Syntax, &[u8])],
) -> Result<Suggestion, Vec<FileError>> {
    let files = parse_files(main, others)?;
    let before = Marked::of_files(Arc::clone(&files))?;
    let old_marks = before
        .marks
        .iter()
        .chain(&before.turns)
        .chain(&before.first_turns);
    let marked_lines: HashSet<(usize, usize)> = old_marks.map(|it| (it.file, it.line)).collect();
    let finder = Finder::new(&files);
    let mut comments = BTreeMap::new();
    let found: Vec<BTreeSet<usize>> = files.iter().map(|file| finder.weights(file)).collect();
    let limits = if found.iter().map(BTreeSet::len).sum::<usize>() < FEW_WEIGHTS {
        thresholds::all_limits
    } else {
        thresholds::phase_limits
    };
    for (id, (file, weights)) in files.iter().zip(found).enumerate() {
        let is_new = |&site: &usize| {
            !marked_lines.contains(&(id, file.tree.line_of(file.sites[site].tokens.start)))
        };
        let weights = weights
            .into_iter()
            .chain(limits(file))
            .filter(is_new)
            .collect();
        comments.extend(
            marks_by_line(file, weights)
                .into_iter()
                .map(|(line, mark)| ((id, line), mark)),
        );
    }
    loop {
        let texts = with_comments(&files, &comments);
        let sources: Vec<(Syntax, &[u8])> = files
            .iter()
            .zip(&texts)
            .map(|(file, text)| (file.syntax, &text[..]))
            .collect();
        match Marked::parse_files(sources[0], &sources[1..]) {
            Ok(Marked { mut marks, .. }) => {
                marks.retain(|it| !marked_lines.contains(&(it.file, it.line)));
                return Ok(Suggestion { marks, texts });
            }
            // A mark that would be refused is left out, such as one with a range too wide for its type.
            Err(errors) => {
                let removed = errors
                    .iter()
                    .filter_map(|it| comments.remove(&(it.file, it.error.line)));
                if removed.count() == 0 {
                    return Err(errors);
                }
            }
        }
    }
}

/// The text after `tune` for each line that needs a mark.
fn marks_by_line(file: &File, mut weights: BTreeSet<usize>) -> BTreeMap<usize, String> {
    let tree = &file.tree;
    let mut marks = BTreeMap::new();
    while let Some(first) = weights.pop_first() {
        let site = &file.sites[first];
        let line = tree.line_of(site.tokens.start);
        let code = |line| tree.tokens_in(tree.line_span(line));
        let is_weight = |site: &usize| *site == first || weights.contains(site);
        // A table gets one mark, on the line where it begins.
        let start = file
            .binding(site)
            .map_or(line, |it| tree.line_of(tree.nodes[it.value].tokens.start));
        let covered = coverage::of_line(file, code(start)).sites;
        let is_cell = |&site: &usize| {
            file.sites[site]
                .cell
                .as_ref()
                .is_some_and(|it| !it.path.is_empty())
        };
        let (line, covered, mark) =
            if covered.contains(&first) && covered.iter().all(|it| is_cell(it) && is_weight(it)) {
                let mark = ranges::for_table(file, &covered);
                (start, covered, Some(mark))
            } else {
                let numbers = coverage::tunable(file, code(line));
                let range = |site: &usize| {
                    if is_weight(site) {
                        ranges::for_number(file, *site)
                    } else {
                        "keep".to_owned()
                    }
                };
                let mark = numbers.iter().map(range).collect::<Vec<_>>().join(" | ");
                let is_exact =
                    numbers.len() > 1 || coverage::of_line(file, code(line)).sites == [first];
                (line, numbers, is_exact.then_some(mark))
            };
        covered.iter().for_each(|site| _ = weights.remove(site));
        marks.extend(mark.map(|mark| (line, mark)));
    }
    marks
}

fn with_comments(files: &[File], marks: &BTreeMap<(usize, usize), String>) -> Vec<Vec<u8>> {
    let mut edits: Vec<Edits> = files.iter().map(|_| Edits::default()).collect();
    for (&(id, line), mark) in marks {
        let file = &files[id];
        if let Some(offset) = place_for_comment(file, file.tree.line_span(line)) {
            edits[id].insert(
                offset,
                format!("  {} tune {mark}", file.syntax.line_comment()),
            );
        }
    }
    files
        .iter()
        .zip(edits)
        .map(|(file, edits)| edits.apply(&file.text))
        .collect()
}

/// The end of the line's code, unless a comment there would change what follows it.
fn place_for_comment(file: &File, line: Range<usize>) -> Option<usize> {
    let tree = &file.tree;
    let end = tree.tokens[tree.tokens_in(line.clone()).last()?].span.end;
    let rest = tree.code.get(end..line.end)?.trim();
    let is_closed =
        rest.is_empty() || rest.starts_with(file.syntax.line_comment()) || rest.ends_with("*/");
    // A bot that is packed into a few long lines has no room for marks.
    (is_closed && !rest.ends_with('\\') && line.len() < 1000).then_some(end)
}

//! Reads the comments of a bot's files, and makes a mark of each literal that they cover.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::coverage::{self, Coverage};
use crate::directive::Directive;
use crate::error::{FileError, ParseError};
use crate::file::File;
use crate::kind::Kind;
use crate::mark::Mark;
use crate::naming::{Names, name_of, variable_name};
use crate::range::ValueRange;
use crate::syntax::Syntax;
use crate::time_limit::TimeUnit;
use crate::tree::{Class, TokenId, Tree};

#[derive(Default)]
pub struct Reader<'a> {
    files: &'a [File],
    pub marks: Vec<Mark>,
    pub turns: Vec<Mark>,
    pub first_turns: Vec<Mark>,
    pub errors: Vec<FileError>,
    names: Names,
    /// How often each word appears in the code of all files.
    word_counts: HashMap<&'a str, usize>,
    /// What is asked for each site of the current file. A site with `None` is not tuned.
    wanted: BTreeMap<usize, Option<Wanted>>,
}

#[derive(Clone, Copy)]
struct Wanted {
    range: ValueRange,
    /// The mean size of the numbers under the same mark that are not 0.
    typical: f64,
    /// The line of the mark.
    line: usize,
    /// Release 0.1.0 ignored a mark behind a remark, so its stored sources must not become errors.
    is_optional: bool,
}

impl<'a> Reader<'a> {
    pub fn read(files: &'a [File]) -> Self {
        let mut reader = Self {
            files,
            ..Self::default()
        };
        for word in files.iter().flat_map(File::words) {
            *reader.word_counts.entry(word).or_default() += 1;
        }
        for index in 0..files.len() {
            reader.read_comments(index);
            reader.add_marks(index);
        }
        reader.errors.sort_by_key(|it| (it.file, it.error.line));
        // The cells of one table often share their mistake.
        reader.errors.dedup_by_key(|it| (it.file, it.error.line));
        reader
    }

    fn read_comments(&mut self, index: usize) {
        let tree = &self.files[index].tree;
        let mut previous_end = 0;
        for comment in &tree.comments {
            let text = &tree.code[comment.clone()];
            let line = tree.line_at(comment.start);
            let (directive, is_optional) = match Directive::parse(text).transpose() {
                Some(directive) => (directive, false),
                None => match Directive::behind_remark(text) {
                    Some(directive) => (Ok(directive), true),
                    None => continue,
                },
            };
            let code = tree.line_span(line).start.max(previous_end)..comment.start;
            previous_end = comment.end;
            let result =
                directive.and_then(|it| self.read_mark(index, it, code, comment, is_optional));
            if let (Err(error), false) = (result, is_optional) {
                self.errors.push(FileError {
                    file: index,
                    error: error.on_line(line),
                });
            }
        }
    }

    /// `code` is the bytes of the mark's line that are before it and after any other mark.
    fn read_mark(
        &mut self,
        index: usize,
        directive: Directive,
        code: Range<usize>,
        comment: &Range<usize>,
        is_optional: bool,
    ) -> Result<(), ParseError> {
        let file = &self.files[index];
        let tokens = file.tree.tokens_in(code.clone());
        check_spaces(file, code, tokens.clone())?;
        let Coverage {
            mut sites,
            mut is_table,
        } = coverage::of_mark(file, tokens.clone(), comment);
        let ranges = match directive {
            Directive::TurnTime { is_first, unit } => {
                let sites = if is_table {
                    coverage::tunable(file, tokens.clone())
                } else {
                    sites
                };
                return self.add_time_limit(index, &sites, tokens, is_first, unit);
            }
            Directive::Range(range) => vec![Some(range); sites.len()],
            Directive::Each(ranges) => {
                (sites, is_table) = (coverage::tunable(file, tokens), false);
                ranges
            }
        };
        check_count(sites.len(), ranges.len())?;
        let sizes = sites
            .iter()
            .map(|&site| file.sites[site].literal.value.abs());
        let sizes: Vec<f64> = sizes.filter(|&size| size > 0.0).collect();
        let typical = match sizes.len() {
            0 => 1.0,
            count => sizes.iter().sum::<f64>() / count as f64,
        };
        let line = file.tree.line_at(comment.start);
        for (site, range) in sites.into_iter().zip(ranges) {
            let wanted = range.map(|range| Wanted {
                range,
                typical,
                line,
                is_optional,
            });
            if !is_table || !self.wanted.contains_key(&site) {
                self.wanted.insert(site, wanted);
            }
        }
        Ok(())
    }

    fn add_time_limit(
        &mut self,
        index: usize,
        sites: &[usize],
        code: Range<TokenId>,
        is_first: bool,
        unit: Option<TimeUnit>,
    ) -> Result<(), ParseError> {
        let file = &self.files[index];
        let site = match *sites {
            [site] if file.sites[site].literal.kind != Kind::Bool => site,
            _ => {
                return Err(ParseError {
                    message: "a line with a time limit must have exactly one number".to_owned(),
                    help: "give the limit a constant of its own, like `THINK_MS = 95`, and mark that",
                });
            }
        };
        let mut mark = Mark::new(name_of(file, &file.sites[site]), self.files, index, site);
        mark.time_unit =
            Some(unit.unwrap_or_else(|| {
                TimeUnit::guess(&without_strings(&file.tree, code), mark.value)
            }));
        mark.is_used = self.is_used(file, site);
        self.wanted.insert(site, None);
        if is_first {
            self.first_turns.push(mark);
        } else {
            self.turns.push(mark);
        }
        Ok(())
    }

    fn add_marks(&mut self, index: usize) {
        let file = &self.files[index];
        // The line of each marked constant that is outside all functions and classes, by its variable.
        let mut globals = HashMap::new();
        for (site, wanted) in std::mem::take(&mut self.wanted) {
            let Some(wanted) = wanted else { continue };
            let name = name_of(file, &file.sites[site]);
            let mut mark = Mark::new(self.names.take(&name), self.files, index, site);
            mark.is_used = self.is_used(file, site);
            let mut result = mark.set_range(wanted.range, wanted.typical);
            if is_global_constant(file, site)
                && let Some(first) = globals.insert(variable_name(&name), mark.line)
            {
                result = Err(ParseError {
                    message: format!("`{name}` is marked on line {first} too"),
                    help: "give each marked constant a different name; upper and lower case count as the same",
                });
            }
            match result {
                Ok(()) => self.marks.push(mark),
                Err(_) if wanted.is_optional => {}
                Err(error) => self.errors.push(FileError {
                    file: index,
                    error: error.on_line(wanted.line),
                }),
            }
        }
    }

    /// A literal that no name is bound to is used where it stands.
    fn is_used(&self, file: &File, site: usize) -> bool {
        let name = file
            .binding(&file.sites[site])
            .map(|it| file.tree.text(it.name));
        name.and_then(|name| self.word_counts.get(name)) != Some(&1)
    }
}

/// Whether the site is all the value of a name that is set outside every function, class and table.
pub fn is_global_constant(file: &File, site: usize) -> bool {
    let site = &file.sites[site];
    let token = site.tokens.start;
    let is_argument = |node| {
        ["argument", "parameter"]
            .iter()
            .any(|it| file.tree.parent_kind(node).contains(it))
    };
    site.is_whole
        && file.bindings_around(token).count() == 1
        && !file
            .tree
            .around(token)
            .any(|node| file.is_block(node) || is_argument(node))
}

/// Tokens that touch stay together, because a grammar may split `900us` anywhere.
fn without_strings(tree: &Tree, tokens: Range<TokenId>) -> String {
    let words = tokens
        .filter(|&token| !tree.is(token, Class::Text))
        .map(|token| {
            let touches_next = tree
                .tokens
                .get(token + 1)
                .is_some_and(|it| it.span.start == tree.tokens[token].span.end);
            format!(
                "{}{}",
                tree.text(token),
                if touches_next { "" } else { " " }
            )
        });
    words.collect()
}

fn check_count(numbers: usize, ranges: usize) -> Result<(), ParseError> {
    if numbers == 0 {
        return Err(ParseError {
            message: "the mark does not follow a plain number".to_owned(),
            help: "put it at the end of the line that has the number, or of the first line of a table; \
                   indexes, sizes and keys do not count",
        });
    }
    if numbers != ranges {
        return Err(ParseError {
            message: format!("the mark has {ranges} parts, but its line has {numbers} to tune"),
            help: "give a range or `keep` for each number, as in `tune 0..5 | keep`; indexes, sizes and keys do not count",
        });
    }
    Ok(())
}

/// Code that is pasted from a web page may have no-break spaces, which most compilers refuse.
fn check_spaces(file: &File, code: Range<usize>, tokens: Range<TokenId>) -> Result<(), ParseError> {
    if matches!(
        file.syntax,
        Syntax::CSharp | Syntax::JavaScript | Syntax::TypeScript
    ) {
        return Ok(());
    }
    let tree = &file.tree;
    let is_in_comment = |offset| {
        let next = tree.comments.partition_point(|it| it.end <= offset);
        tree.comments
            .get(next)
            .is_some_and(|it| it.contains(&offset))
    };
    let is_in_token = |offset| {
        (tokens.start.saturating_sub(1)..tokens.end)
            .any(|it| tree.tokens[it].span.contains(&offset))
    };
    let mut spaces = code.filter(|&it| file.text[it] == 0xA0 && tree.code.as_bytes()[it] == b' ');
    if spaces.any(|it| !is_in_comment(it) && !is_in_token(it)) {
        return Err(ParseError {
            message: "the marked line has a no-break space (U+00A0), which is not white space in this language".to_owned(),
            help: "replace it with a plain space",
        });
    }
    Ok(())
}

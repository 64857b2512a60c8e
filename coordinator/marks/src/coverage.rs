//! Decides which literals a mark applies to.

use std::ops::Range;

use crate::file::File;
use crate::kind::Kind;
use crate::naming::is_operation;
use crate::tree::TokenId;

/// Indexes of a file's sites.
pub struct Coverage {
    pub sites: Vec<usize>,
    /// Whether the mark covers a table of several lines. A mark on one of those lines overrides it.
    pub is_table: bool,
}

/// What the mark in `comment` covers. `code` is the tokens of its line that are before it and after any other mark.
pub fn of_mark(file: &File, code: Range<TokenId>, comment: &Range<usize>) -> Coverage {
    let sites = file.sites_in(code.clone());
    let last = sites
        .clone()
        .last()
        .filter(|&it| file.sites[it].tokens.end == code.end);
    if let Some(last) = last.filter(|_| file.tree.code[comment.clone()].starts_with("/*")) {
        return Coverage {
            sites: vec![last],
            is_table: false,
        };
    }
    of_line(file, code)
}

/// What a mark covers that stands after `code` at the end of its line.
pub fn of_line(file: &File, code: Range<TokenId>) -> Coverage {
    let sites = tunable(file, code.clone());
    let is_constant = matches!(sites[..], [only] if file.sites[only].is_whole);
    match table(file, code).filter(|_| !is_constant) {
        Some(table) => Coverage {
            sites: tunable(file, table),
            is_table: true,
        },
        None => Coverage {
            sites,
            is_table: false,
        },
    }
}

/// The numbers among `tokens` that are not fixed. Bools count only if there is no such number.
pub fn tunable(file: &File, tokens: Range<TokenId>) -> Vec<usize> {
    let sites = file.sites_in(tokens).filter(|&it| !file.sites[it].is_fixed);
    let (bools, numbers): (Vec<_>, Vec<_>) =
        sites.partition(|&it| file.sites[it].literal.kind == Kind::Bool);
    if numbers.is_empty() { bools } else { numbers }
}

/// The tokens of a value in brackets that has several lines, and begins or ends in `code`.
fn table(file: &File, code: Range<TokenId>) -> Option<Range<TokenId>> {
    let tree = &file.tree;
    let last = code
        .clone()
        .rfind(|&it| !matches!(tree.text(it), ";" | ","))?;
    // The line may end with the `=` before the table.
    let inside = last + usize::from(tree.text(last) == "=" && last + 1 < tree.tokens.len());
    file.bindings_around(inside).find_map(|binding| {
        let node = &tree.nodes[file.bindings[binding].value];
        let (first, last) = (node.tokens.start, node.tokens.end - 1);
        let is_formula = is_operation(node.kind) || node.kind.starts_with("parenthesized");
        let touches = [first.saturating_sub(1), first, last]
            .iter()
            .any(|it| code.contains(it));
        let is_table = touches
            && matches!(tree.text(last), ")" | "]" | "}")
            && !is_formula
            && !node.children.iter().any(|&child| file.is_block(child))
            && tree.line_of(first.saturating_sub(1)) < tree.line_of(last);
        is_table.then(|| node.tokens.clone())
    })
}

//! Gives a marked literal the name of its parameter. A name depends on no value, so `apply` keeps it.

use std::collections::{HashMap, HashSet};

use crate::cells;
use crate::file::File;
use crate::site::Site;
use crate::tree::{Class, NodeId, TokenId, Tree};

/// This leaves room for a number within the 100 bytes that a parameter's name may have.
const MAX_NAME_BYTES: usize = 90;
/// The name of an operand is searched among this many of its last tokens.
const MAX_OPERAND_TOKENS: usize = 40;

/// `W` for a constant, `W[1]` for a cell, and `score.walls` for the number in `score += 3 * walls`.
pub fn name_of(file: &File, site: &Site) -> String {
    let tree = &file.tree;
    let token = site.tokens.end - 1;
    let owner =
        (file.binding(site).map(|binding| binding.name)).or_else(|| file.function_name(token));
    let owner = owner.map(|owner| tree.text(owner));
    let mut name = match (owner, &site.cell) {
        (Some(owner), _) if site.is_whole => return owner.to_owned(),
        (Some(owner), Some(cell)) if !cell.path.is_empty() => format!("{owner}{}", cell.path),
        _ => match (owner, neighbour(tree, site).map(|it| name_part(tree, it))) {
            (Some(owner), Some(neighbour)) if owner != neighbour => format!("{owner}.{neighbour}"),
            (owner, neighbour) => {
                (owner.map(str::to_owned).or(neighbour)).unwrap_or_else(|| "value".to_owned())
            }
        },
    };
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    name
}

/// The text of a key or a word, without its quotes, and with `_` for what a name should not have.
pub fn name_part(tree: &Tree, token: TokenId) -> String {
    let text = tree.text(token).trim_matches(['"', '\'']);
    text.replace(|it: char| !it.is_alphanumeric(), "_")
}

/// The field that the literal is the value of, the other operand, or the function that it is passed to.
pub fn neighbour(tree: &Tree, site: &Site) -> Option<TokenId> {
    let key = site.tokens.start.wrapping_sub(2);
    if cells::is_key(tree, key) {
        return Some(key);
    }
    let node = operand(tree, site.tokens.clone());
    let parent = &tree.nodes[tree.nodes[node].parent?];
    let own = &tree.nodes[node].tokens;
    let other = if is_operation(parent.kind) && parent.tokens.start == own.start {
        own.end..parent.tokens.end
    } else if is_operation(parent.kind) {
        parent.tokens.start..own.start
    } else if parent.kind.contains("argument") {
        let list = tree.ancestors(node).skip(1).take(2);
        let start = list
            .map(|it| tree.nodes[it].tokens.start)
            .find(|&it| tree.text(it) == "(")?;
        start.saturating_sub(1)..start
    } else {
        return None;
    };
    // The last word outside all brackets is the best name, as `size` in `cells[i].size()`.
    let mut depth = 0;
    let words = other.rev().take(MAX_OPERAND_TOKENS).filter_map(|token| {
        depth += i32::from(matches!(tree.text(token), ")" | "]"))
            - i32::from(matches!(tree.text(token), "(" | "["));
        let is_type = tree.previous(token) == "as"
            || tree.nodes[tree.tokens[token].node].kind.contains("type");
        (tree.is(token, Class::Word) && !is_type).then_some((depth, token))
    });
    words
        .min_by_key(|&(depth, _)| depth)
        .map(|(_, token)| token)
}

/// Whether a node of this kind has two operands.
pub fn is_operation(kind: &str) -> bool {
    kind.starts_with("binary") || kind.starts_with("comparison")
}

/// The outermost node that has only these tokens, and perhaps a sign and parentheses around them.
pub fn operand(tree: &Tree, tokens: std::ops::Range<TokenId>) -> NodeId {
    let own = tree.tokens[tokens.end - 1].node;
    let wraps = |&node: &NodeId| {
        let node = &tree.nodes[node];
        node.tokens.len() <= tokens.len()
            || node.kind.starts_with("parenthesized")
            || node.kind.starts_with("unary")
    };
    tree.ancestors(own).take_while(wraps).last().unwrap_or(own)
}

/// The environment variable of a parameter. It is the same as the runner's `unique_variable_name`.
pub fn variable_name(name: &str) -> String {
    let mut variable = "TUNE_".to_owned();
    for letter in name.chars() {
        match letter {
            _ if letter.is_ascii_alphanumeric() => variable.push(letter.to_ascii_uppercase()),
            _ if letter.is_ascii() => variable.push('_'),
            _ => variable += &format!("U{:04X}", u32::from(letter)),
        }
    }
    variable
}

/// The names that have been given out.
#[derive(Default)]
pub struct Names {
    variables: HashSet<String>,
    /// How often each name has been asked for, by its variable.
    counts: HashMap<String, usize>,
}

impl Names {
    /// Returns `name`, or `name_2`, `name_3` and so on if another name has its variable.
    pub fn take(&mut self, name: &str) -> String {
        let count = self.counts.entry(variable_name(name)).or_default();
        loop {
            *count += 1;
            let numbered = match *count {
                1 => name.to_owned(),
                count => format!("{name}_{count}"),
            };
            if self.variables.insert(variable_name(&numbered)) {
                return numbered;
            }
        }
    }
}

//! Finds the place of each cell of a table, such as `[2][0]` or `.attack`.
//!
//! Brackets and commas decide, so the tables of all languages are read alike, and so are those in macros.

use std::collections::HashMap;
use std::ops::Range;

use crate::naming::name_part;
use crate::tree::{Class, TokenId, Tree};

/// A value that is nested more deeply is no table.
const MAX_DEPTH: usize = 12;
/// What stands between a key and its value.
pub const KEY_SEPARATORS: [&str; 3] = [":", "to", "=>"];

#[derive(Clone, Debug)]
pub struct Cell {
    /// What follows the table's name. It is empty if the value is only this number.
    pub path: String,
    /// Whether the number is passed to a function, so that the table's type says nothing about it.
    pub is_argument: bool,
}

/// A pair of brackets.
struct List {
    is_round: bool,
    is_call: bool,
    length: usize,
}

/// An element of a list.
#[derive(Clone)]
struct Element {
    list: usize,
    index: usize,
    key: Option<TokenId>,
}

/// The cells of `value`, by the last token of each. `literal` gives the tokens of the literal that ends with a token.
pub fn find(
    tree: &Tree,
    value: Range<TokenId>,
    literal: impl Fn(TokenId) -> Option<Range<TokenId>>,
) -> HashMap<TokenId, Cell> {
    // The value itself is a list, because a Python tuple needs no brackets.
    let mut lists = vec![List {
        is_round: true,
        is_call: false,
        length: 1,
    }];
    let mut open = vec![Element {
        list: 0,
        index: 0,
        key: None,
    }];
    let mut found = Vec::new();
    for token in value.clone() {
        let text = tree.text(token);
        let is_last = token + 1 == value.end || matches!(tree.text(token + 1), ")" | "]" | "}");
        let depth = open.len();
        let element = &mut open[depth - 1];
        match text {
            "(" | "[" | "{" => {
                let is_call = text == "(" && is_call(tree, token);
                open.push(Element {
                    list: lists.len(),
                    index: 0,
                    key: None,
                });
                lists.push(List {
                    is_round: text == "(",
                    is_call,
                    length: 1,
                });
            }
            ")" | "]" | "}" if depth > 1 => drop(open.pop()),
            "," if !is_last && !separates_types(tree, token) => {
                (element.index, element.key) = (element.index + 1, None);
                lists[element.list].length += 1;
            }
            _ if KEY_SEPARATORS.contains(&text) && is_key(tree, token.wrapping_sub(1)) => {
                element.key = Some(token - 1);
            }
            _ => {
                let Some(tokens) = literal(token) else {
                    continue;
                };
                let starts = tokens.start == value.start
                    || matches!(tree.previous(tokens.start), "(" | "[" | "{" | "," | "=")
                    || element.key.is_some_and(|key| key + 2 == tokens.start);
                let ends = is_last || matches!(tree.text(token + 1), "," | ";");
                if starts && ends && depth <= MAX_DEPTH {
                    found.push((token, open.clone()));
                }
            }
        }
    }
    let cell = |elements: &[Element]| Cell {
        path: path(tree, &lists, elements),
        is_argument: elements.iter().any(|it| lists[it.list].is_call),
    };
    found
        .iter()
        .map(|(token, elements)| (*token, cell(elements)))
        .collect()
}

/// Whether the token is the key of an entry in a dictionary, or the name of a field.
pub fn is_key(tree: &Tree, token: TokenId) -> bool {
    KEY_SEPARATORS.contains(&tree.text(token.wrapping_add(1)))
        && matches!(tree.previous(token), "{" | "(" | "," | "." | "::")
}

/// Kotlin writes its tables as calls, such as `intArrayOf(1, 2)`.
fn is_call(tree: &Tree, bracket: TokenId) -> bool {
    let callee = tree.previous(bracket);
    (tree.is(bracket.wrapping_sub(1), Class::Word) || callee == ">") && !callee.ends_with("Of")
}

fn separates_types(tree: &Tree, comma: TokenId) -> bool {
    let list = tree.parent_kind(tree.tokens[comma].node);
    list.starts_with("template_argument") || list.starts_with("type_argument")
}

/// A list of one element only wraps the table, as in `{{1, 2}}` and `array([1, 2])`, unless it is a row.
fn path(tree: &Tree, lists: &[List], elements: &[Element]) -> String {
    let mut path = String::new();
    for element in elements {
        let list = &lists[element.list];
        match element.key {
            Some(key) if tree.is(key, Class::Number) => {
                path += &format!("[{}]", name_part(tree, key))
            }
            Some(key) => path += &format!(".{}", name_part(tree, key)),
            None if list.length == 1 && (list.is_round || path.is_empty()) => {}
            None => path += &format!("[{}]", element.index),
        }
    }
    path
}

//! Finds where a source gives a value to a name: declarations, assignments, default arguments and macros.

use std::ops::Range;

use crate::syntax::Syntax;
use crate::tree::{Class, NodeId, TokenId, Tree};

const OPERATORS: [&str; 6] = ["=", ":=", "+=", "-=", "*=", "/="];
/// These nodes may have a value without `=`, as in `int x{3}` and `#define X 3`.
const INITIALISERS: [&str; 5] = [
    "init_declarator",
    "field_declaration",
    "field_initializer",
    "preproc_def",
    "preproc_function_def",
];
/// The type of these nodes is in their parent, which may declare several names.
const DECLARATORS: [&str; 2] = ["init_declarator", "variable_declarator"];

#[derive(Debug)]
pub struct Binding {
    /// The node that holds both the name and the value.
    pub node: NodeId,
    pub name: TokenId,
    pub value: NodeId,
    /// The tokens that may give the value's type. They may include the name.
    pub type_tokens: Range<TokenId>,
    /// Whether the name already has a value, as with `+=`.
    pub is_update: bool,
}

pub fn find_all(syntax: Syntax, tree: &Tree) -> Vec<Binding> {
    let mut bindings = Vec::new();
    for (id, node) in tree.nodes.iter().enumerate() {
        let mut start = node.tokens.start;
        // A Kotlin or a C# declarator has no field for its type, so that comes from the target.
        let mut declared = None;
        for (index, &child) in node.children.iter().enumerate() {
            let tokens = tree.nodes[child].tokens.clone();
            let text = if tokens.len() == 1 {
                tree.text(tokens.start)
            } else {
                ""
            };
            let value = if OPERATORS.contains(&text) {
                node.children.get(index + 1).copied()
            } else if is_value_without_operator(tree, child) {
                Some(child)
            } else {
                // In Go, all the names come before the `=`.
                let separates = text == "," && !node.kind.ends_with("_spec") || text == ";";
                start = if separates { tokens.end } else { start };
                None
            };
            let Some(value) = value else { continue };
            let declared = declared.get_or_insert_with(|| type_of(tree, id));
            let target = start..tokens.start;
            for (name, value) in pair_up(syntax, tree, id, target.clone(), value) {
                bindings.push(Binding {
                    node: id,
                    name,
                    value,
                    type_tokens: declared.clone().unwrap_or(target.clone()),
                    is_update: OPERATORS[2..].contains(&text),
                });
            }
            start = tree.nodes[value].tokens.end;
        }
    }
    bindings
}

fn is_value_without_operator(tree: &Tree, id: NodeId) -> bool {
    let node = &tree.nodes[id];
    let parent = tree.parent_kind(id);
    let is_list = matches!(
        node.kind,
        "initializer_list" | "argument_list" | "preproc_arg"
    );
    is_list && INITIALISERS.contains(&parent) && tree.previous(node.tokens.start) != "="
}

fn type_of(tree: &Tree, node: NodeId) -> Option<Range<TokenId>> {
    let is_declarator = DECLARATORS.contains(&tree.nodes[node].kind);
    let parent = tree.nodes[node].parent.filter(|_| is_declarator);
    // The type comes early among its parent's children, which may be thousands of declarators.
    let in_parent = || {
        let mut children = tree.nodes[parent?].children.iter().copied().take(8);
        children.find(|&child| tree.nodes[child].field == Some("type"))
    };
    let declared = tree.child(node, "type").or_else(in_parent)?;
    Some(tree.nodes[declared].tokens.clone())
}

/// Each name of `target` with its value. There are several in `a, b = 1, 2`.
fn pair_up(
    syntax: Syntax,
    tree: &Tree,
    node: NodeId,
    target: Range<TokenId>,
    value: NodeId,
) -> Vec<(TokenId, NodeId)> {
    let mut names = names_in(tree, target.clone());
    let is_name = |&child: &NodeId| tree.nodes[child].field == Some("name");
    let is_macro = tree.nodes[value].kind == "preproc_arg";
    if is_macro || syntax == Syntax::Go && tree.nodes[node].kind.ends_with("_spec") {
        let children = tree.nodes[node].children.iter().copied().filter(is_name);
        let tokens = children.map(|child| tree.nodes[child].tokens.start);
        names = tokens
            .filter(|&token| tree.is(token, Class::Word))
            .collect();
    }
    if matches!(
        tree.nodes[value].kind,
        "expression_list" | "tuple" | "tuple_expression"
    ) {
        let is_element = |&child: &NodeId| !matches!(tree.nodes[child].kind, "," | "(" | ")");
        let children = tree.nodes[value].children.iter().copied();
        let elements: Vec<NodeId> = children.filter(is_element).collect();
        if elements.len() == names.len() {
            return names.into_iter().zip(elements).collect();
        }
    }
    names.pop().map(|name| (name, value)).into_iter().collect()
}

/// The last word of each part of `target`, other than words in an index or in a type after a colon.
fn names_in(tree: &Tree, target: Range<TokenId>) -> Vec<TokenId> {
    let mut names = vec![None];
    let mut depth = 0;
    for token in target {
        match tree.text(token) {
            "[" | "<" => depth += 1,
            "]" | ">" => depth -= 1,
            ">>" => depth -= 2,
            _ if depth > 0 => {}
            ":" => break,
            "," => names.push(None),
            _ if tree.is(token, Class::Word) => {
                *names.last_mut().expect("there is one") = Some(token)
            }
            _ => {}
        }
    }
    names.into_iter().flatten().collect()
}

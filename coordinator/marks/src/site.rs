//! Finds the literals of a source, and what each of them belongs to.

use std::collections::HashMap;
use std::ops::Range;

use crate::binding::Binding;
use crate::cells::{self, Cell};
use crate::kind::Kind;
use crate::literal::Literal;
use crate::syntax::Syntax;
use crate::tree::{Class, NodeId, TokenId, Tree};

/// What is inside these nodes is part of a type or of a pattern.
const FIXED_KINDS: [&str; 9] = [
    "array_rank_specifier",
    "array_type",
    "bitfield_clause",
    "case_pattern",
    "dimensions_expr",
    "match_pattern",
    "switch_label",
    "template_argument_list",
    "type_arguments",
];
const FIXED_FIELDS: [&str; 4] = ["length", "return_type", "size", "type"];

/// A number or a bool in a source.
#[derive(Debug)]
pub struct Site {
    /// Its sign, if it has one, and its digits.
    pub tokens: Range<TokenId>,
    pub literal: Literal,
    /// Whether it is an index, a size, a key or a pattern. A mark at the end of its line leaves it alone.
    pub is_fixed: bool,
    /// The index of the innermost binding whose value has the literal, within the same block.
    pub binding: Option<usize>,
    /// Its place in that value, unless it is part of a formula.
    pub cell: Option<Cell>,
    /// Whether it is all of that value, apart from brackets.
    pub is_whole: bool,
}

/// `fixed` has an entry for each token, from [`fixed_tokens`].
pub fn find_all(
    syntax: Syntax,
    tree: &Tree,
    fixed: &[bool],
    bindings: &[Binding],
    binding_of: impl Fn(TokenId) -> Option<usize>,
) -> Vec<Site> {
    let mut sites = Vec::new();
    for (token, &is_fixed) in fixed.iter().enumerate() {
        let text = tree.text(token);
        if !tree.is(token, Class::Number) && !matches!(text, "true" | "false" | "True" | "False") {
            continue;
        }
        let has_sign = tree.is(token, Class::Number) && has_sign(tree, token);
        let sign = if has_sign { tree.previous(token) } else { "" };
        let tokens = token - usize::from(has_sign)..token + 1;
        let span = tree.span(tokens.clone());
        sites.extend(
            Literal::parse(syntax, &format!("{sign}{text}"), span).map(|literal| Site {
                is_fixed: is_fixed || literal.kind != Kind::Bool && cells::is_key(tree, token),
                binding: binding_of(token),
                cell: None,
                is_whole: false,
                tokens,
                literal,
            }),
        );
    }
    let mut by_binding: HashMap<usize, HashMap<TokenId, usize>> = HashMap::new();
    for (index, site) in sites.iter().enumerate() {
        if let Some(binding) = site.binding {
            by_binding
                .entry(binding)
                .or_default()
                .insert(site.tokens.end - 1, index);
        }
    }
    for (binding, members) in by_binding {
        let value = tree.nodes[bindings[binding].value].tokens.clone();
        let literal = |token| Some(sites[*members.get(&token)?].tokens.clone());
        for (token, cell) in cells::find(tree, value.clone(), literal) {
            let site = &mut sites[members[&token]];
            let is_bracket = |token| matches!(tree.text(token), "(" | ")" | "{" | "}");
            let mut others = (value.start..site.tokens.start).chain(site.tokens.end..value.end);
            site.is_whole = cell.path.is_empty() && others.all(is_bracket);
            site.cell = Some(cell);
        }
    }
    sites
}

/// Whether a `-` or a `+` before the number is its sign, and not an operator.
fn has_sign(tree: &Tree, number: TokenId) -> bool {
    // In `-2 ** x` and `-2.0.max(x)`, the sign applies to the result.
    if !matches!(tree.previous(number), "-" | "+") || matches!(tree.text(number + 1), "**" | ".") {
        return false;
    }
    let sign = &tree.tokens[number - 1];
    let parent = tree.nodes[sign.node]
        .parent
        .filter(|_| sign.node != tree.tokens[number].node);
    let is_unary =
        parent.is_some_and(|parent| tree.nodes[parent].tokens == (number - 1..number + 1));
    let starts_macro = tree.text(number.wrapping_sub(3)).ends_with("define")
        && tree.text(number.wrapping_sub(3)).starts_with('#');
    let follows_operand = tree.ends_operand(number.wrapping_sub(2)) && !starts_macro
        || tree.parent_kind(sign.node).starts_with("binary");
    let is_adjacent = tree.code[sign.span.end..tree.tokens[number].span.start]
        .bytes()
        .all(|it| it == b' ');
    is_adjacent && (is_unary || !follows_operand)
}

/// For each token, whether it is part of an index, a size, a type or a pattern.
pub fn fixed_tokens(tree: &Tree) -> Vec<bool> {
    let mut in_type: Vec<bool> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        // The body of a C++ class is inside a type.
        let inherits =
            node.field != Some("body") && node.parent.is_some_and(|it: NodeId| in_type[it]);
        let has_fixed_role = node.field.is_some_and(|it| FIXED_FIELDS.contains(&it));
        in_type.push(inherits || has_fixed_role || FIXED_KINDS.contains(&node.kind));
    }
    // For each open bracket: whether it is square, and whether what follows in it is fixed.
    let mut open: Vec<(bool, bool)> = Vec::new();
    let mut fixed = Vec::with_capacity(tree.tokens.len());
    for (id, token) in tree.tokens.iter().enumerate() {
        let (is_square, is_inside) = open.last().copied().unwrap_or_default();
        match tree.text(id) {
            "[" => open.push((true, is_inside || is_index(tree, id))),
            "(" => open.push((false, is_inside)),
            "{" => open.push((false, false)),
            ")" | "]" | "}" => drop(open.pop()),
            // The length in Rust's `[0.5; 3]`.
            ";" if is_square => *open.last_mut().expect("a bracket is open") = (true, true),
            _ => {}
        }
        let is_field = tree.previous(id) == "." && token.class == Class::Number;
        let is_designator =
            tree.previous(id) == "[" && tree.text(id + 1) == "]" && tree.text(id + 2) == "=";
        fixed.push(
            is_inside
                || is_field
                || is_designator
                || in_type[token.node]
                || tree.previous(id) == "case",
        );
    }
    fixed
}

fn is_index(tree: &Tree, bracket: TokenId) -> bool {
    bracket > 0
        && tree.ends_operand(bracket - 1)
        && tree.line_of(bracket - 1) == tree.line_of(bracket)
}

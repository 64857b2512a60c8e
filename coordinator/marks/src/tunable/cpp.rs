//! C++, where a constant only has to lose its `constexpr`.

use super::constants::{function_scope, has_keyword};
use super::{Target, c};
use crate::tree::NodeId;

/// `float w[] = {0.5}` narrows a double, which C++ allows only for a constant.
const ALLOW_NARROWING: &str = "#pragma GCC diagnostic ignored \"-Wnarrowing\"\n";

pub fn edit(target: &mut Target) {
    c::read_values(target, ALLOW_NARROWING);
    for (node, _) in target.constants() {
        let found = &target.file.tree.nodes[node];
        match found.kind {
            "static_assert_declaration" => target.remove(found.tokens.clone()),
            "condition_clause" => target.replace_token(found.tokens.start - 1, ""),
            "declaration" | "field_declaration" | "function_definition" => relax(target, node),
            _ => {}
        }
    }
}

fn relax(target: &mut Target, node: NodeId) {
    let file = target.file;
    let kind = file.tree.nodes[node].kind;
    let has = |keyword| has_keyword(file, node, keyword);
    let is_function = kind == "function_definition";
    // A function's table is then filled once, and not in each call.
    let is_local_table = kind == "declaration"
        && !has("static")
        && function_scope(file, node).is_some()
        && file.tree.previous(file.tree.nodes[node].tokens.end - 1) == "}";
    for token in target.head(node) {
        match file.tree.text(token) {
            "constexpr" | "consteval" if is_function && !has("inline") => {
                target.replace_token(token, "inline")
            }
            "constexpr" if is_local_table && !has("const") => {
                target.replace_token(token, "static const")
            }
            "constexpr" if !is_function && !has("const") => target.replace_token(token, "const"),
            "constexpr" | "consteval" | "constinit" => target.replace_token(token, ""),
            "static" if kind == "field_declaration" && !has("inline") => {
                target.replace_token(token, "static inline")
            }
            _ => {}
        }
    }
}

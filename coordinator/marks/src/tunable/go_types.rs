//! An untyped constant of Go takes the type that its place needs, and a variable does not. So wherever
//! an untyped expression is no longer constant, it gets a conversion.

use std::collections::{HashMap, HashSet};

use super::Target;
use crate::file::File;
use crate::kind::Kind;
use crate::syntax::Syntax;
use crate::tree::{NodeId, Tree};

/// A constant may use one that is declared after it, so the declarations are read this often.
const PASSES: usize = 3;
/// Each operator, the method that stands for it, and that method's result.
const OPERATORS: [(&str, &str, &str); 10] = [
    ("+", "Add", "T"),
    ("-", "Subtract", "T"),
    ("*", "Multiply", "T"),
    ("/", "Divide", "T"),
    ("<", "IsLess", "bool"),
    ("<=", "IsAtMost", "bool"),
    (">", "IsGreater", "bool"),
    (">=", "IsAtLeast", "bool"),
    ("==", "IsEqual", "bool"),
    ("!=", "IsUnequal", "bool"),
];
/// `Left` and `Right` name the operand that is converted to the type of the other.
const CONVERSIONS: &str = "
type tunefarmNumberID interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}
type tunefarmPairID[T tunefarmNumberID] struct{ a, b T }
func tunefarmLeftID[U, T tunefarmNumberID](a U, b T) tunefarmPairID[T] { return tunefarmPairID[T]{T(a), b} }
func tunefarmRightID[T, U tunefarmNumberID](a T, b U) tunefarmPairID[T] { return tunefarmPairID[T]{a, T(b)} }
";

/// The kind of each untyped constant, by its name.
pub type UntypedConstants<'a> = HashMap<&'a str, Kind>;

#[derive(Clone, Copy)]
struct Untyped {
    kind: Kind,
    /// Whether it has a tuned literal or a constant that has become a variable.
    is_variable: bool,
}

/// Text to put around a node.
struct Wrapper {
    node: NodeId,
    before: String,
    after: String,
}

pub fn untyped_constants(files: &[File]) -> UntypedConstants<'_> {
    let mut constants = UntypedConstants::new();
    let files = files.iter().filter(|file| file.syntax == Syntax::Go);
    for file in (0..PASSES).flat_map(|_| files.clone()) {
        let tree = &file.tree;
        let untyped = classify(tree, &constants, |_| false);
        for binding in &file.bindings {
            if tree.nodes[binding.node].kind == "const_spec"
                && tree.child(binding.node, "type").is_none()
                && let Some(value) = untyped[binding.value]
            {
                constants.insert(tree.text(binding.name), value.kind);
            }
        }
    }
    constants
}

/// Finds the nodes that are untyped constants in the original source.
fn classify(
    tree: &Tree,
    constants: &UntypedConstants,
    is_variable: impl Fn(usize) -> bool,
) -> Vec<Option<Untyped>> {
    let mut untyped: Vec<Option<Untyped>> = vec![None; tree.nodes.len()];
    for (id, node) in tree.nodes.iter().enumerate().skip(1).rev() {
        let last = node.tokens.end - 1;
        let leaf = |kind| Untyped {
            kind,
            is_variable: is_variable(last),
        };
        untyped[id] = match (node.kind, &node.children[..]) {
            ("int_literal", _) => Some(leaf(Kind::Int)),
            ("float_literal", _) => Some(leaf(Kind::Float)),
            ("identifier" | "selector_expression", _) => {
                constants.get(tree.text(last)).copied().map(leaf)
            }
            ("parenthesized_expression" | "unary_expression", &[_, inner, ..]) => untyped[inner],
            ("binary_expression", &[left, operator, right])
                if "+-*/%<<>>".contains(tree.node_text(operator)) =>
            {
                let is_comparison = matches!(tree.node_text(operator), "<" | ">");
                untyped[left]
                    .zip(untyped[right])
                    .filter(|_| !is_comparison)
                    .map(|(left, right)| Untyped {
                        kind: if left.kind == Kind::Float {
                            left.kind
                        } else {
                            right.kind
                        },
                        is_variable: left.is_variable || right.is_variable,
                    })
            }
            _ => None,
        };
    }
    untyped
}

pub fn convert_untyped(target: &mut Target, constants: &UntypedConstants) {
    let (file, id) = (target.file, target.id);
    let tree = &file.tree;
    // A literal whose type is declared has its conversion already.
    let without_type = target
        .marks
        .iter()
        .filter(|mark| mark.number_type.word.is_empty());
    let tuned: HashSet<usize> = without_type
        .map(|mark| file.sites[mark.site].tokens.end - 1)
        .collect();
    let is_variable =
        |token| tuned.contains(&token) || target.run_time.names.contains(tree.text(token));
    let untyped = classify(tree, constants, is_variable);
    let mut wrappers = Vec::new();
    for (node, found) in untyped.iter().enumerate() {
        let (Some(found), Some(parent)) =
            (found.filter(|it| it.is_variable), tree.nodes[node].parent)
        else {
            continue;
        };
        let conversion = |type_name: &str| Wrapper {
            node,
            before: format!("({type_name})("),
            after: ")".to_owned(),
        };
        let ("binary_expression", &[left, operator, right]) =
            (tree.nodes[parent].kind, &tree.nodes[parent].children[..])
        else {
            if let Some(assigned) = assigned_place(tree, node) {
                let before = format!("tunefarmRight{id}({}, ", tree.node_text(assigned));
                wrappers.push(Wrapper {
                    node,
                    before,
                    after: ").b".to_owned(),
                });
            } else if untyped[parent].is_none() {
                wrappers.extend(needed_type(tree, node).map(conversion));
            }
            continue;
        };
        let method = OPERATORS
            .iter()
            .find(|(symbol, ..)| *symbol == tree.node_text(operator));
        match (untyped[if node == left { right } else { left }], method) {
            (Some(other), _) if other.kind == Kind::Float && found.kind == Kind::Int => {
                wrappers.push(conversion("float64"))
            }
            (None, Some((_, method, _))) => {
                let side = if node == left { "Left" } else { "Right" };
                wrappers.push(Wrapper {
                    node: parent,
                    before: format!("tunefarm{side}{id}("),
                    after: format!(").{method}()"),
                });
                target.edits.replace(tree.node_span(operator), ",");
            }
            _ => {}
        }
    }
    wrap(target, wrappers);
}

/// The left side of an assignment of `node`, if reading it once more has no effect.
fn assigned_place(tree: &Tree, node: NodeId) -> Option<NodeId> {
    let list = tree.nodes[node]
        .parent
        .filter(|&it| tree.nodes[it].field == Some("right"))?;
    let is_single =
        tree.parent_kind(list) == "assignment_statement" && tree.nodes[list].children.len() == 1;
    let left = tree
        .child(tree.nodes[list].parent?, "left")
        .filter(|_| is_single)?;
    (!tree.node_text(left).contains(['(', '\n']) && tree.node_text(left) != "_").then_some(left)
}

/// The type that a declaration, a result, a parameter or a field needs `node` to have, if this file shows it.
fn needed_type(tree: &Tree, node: NodeId) -> Option<&str> {
    let [parent, outer] = [1, 2].map(|level| tree.ancestors(node).nth(level));
    let (parent, outer) = (parent?, outer?);
    let first = tree.nodes[node].tokens.start;
    let declared = match tree.nodes[outer].kind {
        "const_spec" | "var_spec" if tree.nodes[parent].kind == "expression_list" => {
            tree.child(outer, "type")
        }
        "return_statement" if tree.nodes[parent].children.len() == 1 => {
            let is_function = |&it: &NodeId| tree.child(it, "parameters").is_some();
            tree.child(tree.ancestors(outer).find(is_function)?, "result")
        }
        "call_expression" if tree.text(tree.nodes[outer].tokens.start) == "math" => {
            return Some("float64");
        }
        "call_expression" if tree.nodes[parent].kind == "argument_list" => {
            let position = tree.nodes[parent]
                .children
                .iter()
                .position(|&it| it == node)?
                / 2;
            parameter_type(
                tree,
                tree.previous(tree.nodes[parent].tokens.start),
                position,
            )
        }
        "keyed_element" if tree.previous(first) == ":" => field_type(tree, tree.text(first - 2)),
        _ => None,
    };
    let is_number = |name: &&str| {
        ["int", "uint", "float", "time.Duration"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    declared.map(|it| tree.node_text(it)).filter(is_number)
}

fn parameter_type(tree: &Tree, function: &str, position: usize) -> Option<NodeId> {
    let has_name = |&it: &NodeId| {
        tree.child(it, "name")
            .is_some_and(|name| tree.node_text(name) == function)
    };
    let function = tree.nodes[0].children.iter().copied().find(has_name)?;
    let groups = &tree.nodes[tree.child(function, "parameters")?].children;
    let mut names = groups.iter().flat_map(|&group| &tree.nodes[group].children);
    let name = names
        .by_ref()
        .filter(|&&it| tree.nodes[it].field == Some("name"))
        .nth(position)?;
    tree.child(tree.nodes[*name].parent?, "type")
}

/// `None` unless all the fields with this name have one type.
fn field_type(tree: &Tree, name: &str) -> Option<NodeId> {
    let is_field =
        |&it: &NodeId| tree.parent_kind(it) == "field_declaration" && tree.node_text(it) == name;
    let declarations = tree.nodes[0]
        .children
        .iter()
        .filter(|&&it| tree.nodes[it].kind == "type_declaration");
    let nodes = declarations
        .flat_map(|&it| tree.nodes[it].tokens.clone())
        .map(|it| tree.tokens[it].node);
    let mut types = nodes
        .filter(is_field)
        .filter_map(|it| tree.child(tree.nodes[it].parent?, "type"));
    types
        .next()
        .filter(|&first| types.all(|it| tree.node_text(it) == tree.node_text(first)))
}

fn wrap(target: &mut Target, mut wrappers: Vec<Wrapper>) {
    let tree = &target.file.tree;
    // An outer node comes first, so it opens first and closes last.
    wrappers.sort_by_key(|wrapper| wrapper.node);
    for wrapper in &wrappers {
        target
            .edits
            .insert(tree.node_span(wrapper.node).start, &wrapper.before);
    }
    for wrapper in wrappers.iter().rev() {
        target
            .edits
            .insert(tree.node_span(wrapper.node).end, &wrapper.after);
    }
    if !wrappers.is_empty() {
        let methods = OPERATORS.map(|(symbol, method, result)| {
            format!("func (pair tunefarmPairID[T]) {method}() {result} {{ return pair.a {symbol} pair.b }}\n")
        });
        let code =
            (CONVERSIONS.to_owned() + &methods.concat()).replace("ID", &target.id.to_string());
        target.edits.insert(target.file.text.len(), code);
    }
}

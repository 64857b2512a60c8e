//! Tells the literals that look like weights from sizes, indexes and the game's rules.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::words::Words;
use crate::binding::Binding;
use crate::cells::is_key;
use crate::file::File;
use crate::kind::Kind;
use crate::naming::{is_operation, neighbour, operand};
use crate::number_type::NumberType;
use crate::site::Site;
use crate::tree::{Class, NodeId, TokenId, Tree};

/// A number outside these sizes stands for infinity or for a tolerance.
const SIZES: std::ops::Range<f64> = 1e-4..99_999.0;
/// A larger table is a network or a book, which a few thousand games cannot tune.
const MAX_CELLS: usize = 128;
const MAX_RESULT: f64 = 99.0;

pub struct Finder<'a> {
    /// The names that are used as a size, an index or a pattern, and those that they are computed from.
    fixed: HashSet<&'a str>,
    /// The names that are an operand of a formula for a score.
    in_scores: HashSet<&'a str>,
    /// How often each name is given a value.
    assignments: HashMap<&'a str, usize>,
    uses: HashMap<&'a str, usize>,
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a [File]) -> Self {
        let mut finder = Self {
            fixed: HashSet::new(),
            in_scores: HashSet::new(),
            assignments: HashMap::new(),
            uses: HashMap::new(),
        };
        for file in files {
            let tree = &file.tree;
            for token in (0..tree.tokens.len()).filter(|&it| tree.is(it, Class::Word)) {
                let name = tree.text(token);
                *finder.uses.entry(name).or_default() += 1;
                if file.fixed[token] || is_size_argument(tree, token) {
                    finder.fixed.insert(name);
                }
                if is_arithmetic_operand(tree, token) && is_in_score(file, token) {
                    finder.in_scores.insert(name);
                }
                if [tree.previous(token), tree.text(token + 1)]
                    .iter()
                    .any(|it| matches!(*it, "++" | "--"))
                {
                    *finder.assignments.entry(name).or_default() += 1;
                }
            }
            for binding in &file.bindings {
                *finder
                    .assignments
                    .entry(tree.text(binding.name))
                    .or_default() += 1;
            }
        }
        // A constant is declared before the constants that use it, so one pass backwards finds them all.
        for file in files.iter().rev() {
            let tree = &file.tree;
            for binding in file.bindings.iter().rev() {
                let name = tree.text(binding.name);
                if finder.fixed.contains(name)
                    && finder.assignments[name] == 1
                    && !name.contains(char::is_lowercase)
                {
                    finder.fixed.extend(
                        tree.nodes[binding.value]
                            .tokens
                            .clone()
                            .map(|it| tree.text(it)),
                    );
                }
            }
        }
        finder
    }

    /// The indexes of the sites of `file` that look like weights.
    pub fn weights(&self, file: &File) -> BTreeSet<usize> {
        let mut weights = BTreeSet::new();
        let mut tables: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, site) in file.sites.iter().enumerate() {
            if site.is_fixed || site.literal.kind == Kind::Bool || !is_written_as_weight(file, site)
            {
                continue;
            }
            let is_cell = site
                .cell
                .as_ref()
                .is_some_and(|it| !it.path.is_empty() && !it.is_argument);
            let is_weight = match file.binding(site) {
                Some(binding) if site.is_whole && !binding.is_update => {
                    self.is_constant_weight(file, site, binding) || is_assigned_entry(file, binding)
                }
                _ => {
                    is_named_field(file, site)
                        || is_cell_of_result(file, site)
                        || is_weight_in_formula(file, site)
                }
            };
            if is_weight && SIZES.contains(&site.literal.value.abs()) {
                weights.insert(index);
            } else if let Some(binding) = site.binding.filter(|_| is_cell) {
                tables.entry(binding).or_default().push(index);
            }
        }
        for (binding, cells) in tables {
            if self.is_table_of_weights(file, &file.bindings[binding], &cells) {
                weights.extend(cells);
            }
        }
        weights
    }

    /// Whether the name gets one value, is used, and is not needed by the compiler.
    fn is_free_constant(&self, file: &File, binding: &Binding) -> bool {
        let name = file.tree.text(binding.name);
        let is_enum = file.tree.nodes[binding.node].kind.starts_with("enum");
        self.assignments[name] == 1 && self.uses[name] > 1 && !self.fixed.contains(name) && !is_enum
    }

    fn is_constant_weight(&self, file: &File, site: &Site, binding: &Binding) -> bool {
        let name = file.tree.text(binding.name);
        let words = Words::of(name);
        let is_float = NumberType::of(file, site).kind.unwrap_or(site.literal.kind) == Kind::Float;
        let is_guess =
            is_float && site.literal.value.fract() != 0.0 || self.in_scores.contains(name);
        let is_setting = words.is_search_setting() && site.literal.value > 1.0;
        self.is_free_constant(file, binding)
            && (words.is_weight()
                || is_setting
                || is_guess && !words.is_rule() && site.literal.value.abs() != 1.0)
    }

    fn is_table_of_weights(&self, file: &File, binding: &Binding, cells: &[usize]) -> bool {
        let name = file.tree.text(binding.name);
        let words = Words::of(name);
        let values = || cells.iter().map(|&it| file.sites[it].literal.value);
        let has_fraction = values().any(|value| value.fract() != 0.0);
        // Directions, flags and counters that start at 0 have only the smallest numbers.
        let is_trivial = values().all(|value| [0.0, 1.0].contains(&value.abs()));
        let is_guess = has_fraction || words.is_score() && self.in_scores.contains(name);
        self.is_free_constant(file, binding)
            && (2..=MAX_CELLS).contains(&cells.len())
            && !is_trivial
            && values().all(|value| value.abs() < SIZES.end)
            && (words.is_weight() || is_guess && !words.is_rule())
    }
}

/// Hexadecimal numbers are masks, and numbers with many digits are constants of mathematics.
pub fn is_written_as_weight(file: &File, site: &Site) -> bool {
    let text = file.tree.text(site.tokens.end - 1);
    !text.contains(['x', 'X'])
        && !text.starts_with("3.14")
        && !text.starts_with("6.28")
        && !is_in_test(file, site.tokens.start)
}

fn is_in_test(file: &File, token: TokenId) -> bool {
    let tree = &file.tree;
    let modules = tree
        .around(token)
        .filter(|&node| tree.nodes[node].kind == "mod_item");
    let names = modules.filter_map(|node| Some(tree.nodes[tree.child(node, "name")?].tokens.start));
    names
        .chain(file.function_name(token))
        .any(|it| tree.text(it).to_ascii_lowercase().starts_with("test"))
}

/// A field such as `wall_penalty: 2.5`.
fn is_named_field(file: &File, site: &Site) -> bool {
    let key = site.tokens.start.wrapping_sub(2);
    is_key(&file.tree, key)
        && Words::of(file.tree.text(key)).is_weight()
        && site.literal.value != 0.0
}

/// An entry that is set later, as in `weights[2] = -4`.
fn is_assigned_entry(file: &File, binding: &Binding) -> bool {
    let tree = &file.tree;
    tree.nodes[binding.node].kind.starts_with("assignment")
        && tree.text(binding.name + 1) == "["
        && Words::of(tree.text(binding.name)).is_weight()
}

/// A cell of a list that a block gives, as in `let weights = if early { [2, 5] } else { [3, 1] }`.
fn is_cell_of_result(file: &File, site: &Site) -> bool {
    let tree = &file.tree;
    let owner = file.function_name(site.tokens.start);
    let is_plain = |&it: &TokenId| tree.is(it, Class::Number) || matches!(tree.text(it), "," | "-");
    let mut before = (0..site.tokens.start).rev().take(3 * MAX_CELLS);
    site.binding.is_none()
        && owner.is_some_and(|it| Words::of(tree.text(it)).is_weight())
        && before
            .find(|it| !is_plain(it))
            .is_some_and(|it| tree.text(it) == "[")
        && matches!(tree.text(site.tokens.end), "," | "]")
}

fn is_weight_in_formula(file: &File, site: &Site) -> bool {
    let tree = &file.tree;
    let token = site.tokens.start;
    let value = site.literal.value.abs();
    let has_fraction = value.fract() != 0.0;
    let function = Words::of(file.function_name(token).map_or("", |it| tree.text(it)));
    let target = Words::of(file.binding(site).map_or("", |it| tree.text(it.name)));
    let other = Words::of(neighbour(tree, site).map_or("", |it| tree.text(it)));
    let node = operand(tree, site.tokens.clone());
    let symbol = operator(tree, node);
    if value == 1.0
        || function.is_simulation()
        || target.is_rule()
        || !has_fraction && (other.is_rule() || counts_points(file, site, &function))
        || symbol == "/" && other.is_progress()
        || is_in_condition(tree, token)
    {
        return false;
    }
    let is_factor = matches!(symbol, "*" | "/");
    if !is_in_score(file, token) {
        return (is_factor || site.is_whole)
            && has_fraction
            && value != 0.5
            && !other.is_rule()
            && !function.is_rule();
    }
    let is_branch = ["conditional", "ternary"]
        .iter()
        .any(|it| tree.parent_kind(node).starts_with(it));
    let is_returned = tree.previous(token) == "return" && symbol.is_empty();
    // A large result stands for a win or a loss.
    let is_result = (is_branch || is_returned) && value < MAX_RESULT;
    // Small terms are often corrections of an index or a count, unless they are the whole change.
    let is_term = site.is_whole || matches!(symbol, "+" | "-") && (value > 3.0 || has_fraction);
    is_factor && !other.is_simulation() || is_term || is_result
}

/// Whether the number is part of the game's own scoring, as in `scores[seat] += 3` or `scores[1] * 3`.
fn counts_points(file: &File, site: &Site, function: &Words) -> bool {
    let tree = &file.tree;
    let is_entry =
        |name: TokenId| tree.text(name + 1) == "[" && Words::of(tree.text(name)).is_game_score();
    let is_added = file
        .binding(site)
        .is_some_and(|it| it.is_update && is_entry(it.name));
    // `(level - 1) * 2` gives the points of a level that is counted from 1.
    let is_level = (1..=4)
        .map(|back| tree.text(site.tokens.start.wrapping_sub(back)))
        .eq(["*", ")", "1", "-"]);
    is_level || is_added && !function.is_score() || neighbour(tree, site).is_some_and(is_entry)
}

/// The operator of the operation that `node` is an operand of. It is empty if there is none.
pub fn operator(tree: &Tree, node: NodeId) -> &str {
    let parent = tree.nodes[node].parent.map(|it| &tree.nodes[it]);
    match parent
        .filter(|it| is_operation(it.kind))
        .map(|it| &it.children[..])
    {
        Some(&[_, operator, _]) => tree.node_text(operator),
        _ => "",
    }
}

fn is_arithmetic_operand(tree: &Tree, token: TokenId) -> bool {
    let is_operator = |text| matches!(text, "*" | "+=" | "-=");
    is_operator(tree.previous(token)) || tree.text(token + 1) == "*" || tree.text(token + 1) == "["
}

/// Whether the token is part of a value that is given to a score, or that a function for a score returns.
fn is_in_score(file: &File, token: TokenId) -> bool {
    let tree = &file.tree;
    let is_score = |name: TokenId| Words::of(tree.text(name)).is_score();
    let function = file.function_name(token);
    let is_simulation = function.is_some_and(|it| Words::of(tree.text(it)).is_simulation());
    let is_assigned = file
        .bindings_around(token)
        .any(|it| is_score(file.bindings[it].name));
    !is_simulation && (is_assigned || function.is_some_and(is_score))
}

/// A number in a comparison, a loop's head or a remainder is usually a rule or a size.
fn is_in_condition(tree: &Tree, token: TokenId) -> bool {
    let within_statement = tree
        .around(token)
        .take_while(|&it| !tree.nodes[it].kind.ends_with("statement"));
    let mut operators = within_statement.map(|node| operator(tree, node));
    operators.any(|it| {
        matches!(
            it,
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "%" | "<<" | ">>" | "&" | "|" | "^"
        )
    })
}

/// Whether the name gives the length of an array that is made at run time, as in `[0] * N`.
fn is_size_argument(tree: &Tree, token: TokenId) -> bool {
    tree.previous(token) == "*"
        && tree.text(token.wrapping_sub(2)) == "]"
        && tree.text(token.wrapping_sub(4)) == "["
        && !tree.ends_operand(token.wrapping_sub(5))
}

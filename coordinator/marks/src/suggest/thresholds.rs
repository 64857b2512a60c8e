//! Finds the numbers by which a bot decides what to do, as in `if day < 12` or `if trees.len() > 4`.

use super::weights::{is_written_as_weight, operator};
use super::words::Words;
use crate::file::File;
use crate::kind::Kind;
use crate::naming::{neighbour, operand};
use crate::site::Site;
use crate::tree::TokenId;

/// A larger amount is the capacity of a buffer.
const MAX_AMOUNT: f64 = 50.0;

/// The turns at which the bot changes its plan. The last ones are taken for the game's end.
pub fn phase_limits(file: &File) -> Vec<usize> {
    let value = |site: usize| file.sites[site].literal.value;
    let mut limits = compared_with(file, |site, other| is_phase_limit(file, site, other));
    let end = limits.iter().map(|&it| value(it)).fold(0.0, f64::max);
    limits.retain(|&it| value(it) < end - 1.0);
    limits
}

/// Every limit on a turn or an amount. These are often rules, so they are only for a bot with few weights.
pub fn all_limits(file: &File) -> Vec<usize> {
    let tree = &file.tree;
    compared_with(file, |site, other| {
        let is_length = match tree.text(other) {
            "length" | "Length" | "len" => true,
            // A plain field with this name is the size of a piece.
            "size" => tree.text(other + 1) == "(",
            name => Words::of(name).is_amount(),
        };
        is_phase_limit(file, site, other) || is_length && site.literal.value <= MAX_AMOUNT
    })
}

fn is_phase_limit(file: &File, site: &Site, other: TokenId) -> bool {
    site.literal.value > 2.0 && Words::of(file.tree.text(other)).is_progress()
}

/// The sites in a test whose other operand has a name that `is_wanted` accepts.
fn compared_with(file: &File, is_wanted: impl Fn(&Site, TokenId) -> bool) -> Vec<usize> {
    let tree = &file.tree;
    let is_limit = |site: &Site| {
        let token = site.tokens.start;
        let is_loop = |node: usize| {
            ["for_", "while_", "do_", "assert"]
                .iter()
                .any(|it| tree.nodes[node].kind.starts_with(it))
        };
        let mut statement = tree.around(token).take_while(|&it| !file.is_block(it));
        let symbol = operator(tree, operand(tree, site.tokens.clone()));
        matches!(symbol, "<" | "<=" | ">" | ">=")
            && site.literal.kind == Kind::Int
            && site.literal.value > 1.0
            && !site.is_fixed
            && neighbour(tree, site).is_some_and(|other| is_wanted(site, other))
            && !(file.function_name(token))
                .is_some_and(|it| Words::of(tree.text(it)).is_simulation())
            && !statement.any(is_loop)
            && is_written_as_weight(file, site)
    };
    (0..file.sites.len())
        .filter(|&it| is_limit(&file.sites[it]))
        .collect()
}

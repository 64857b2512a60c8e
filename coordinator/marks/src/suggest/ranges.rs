//! The range that is suggested for a weight.

use super::weights::operator;
use super::words::Words;
use crate::file::File;
use crate::kind::Kind;
use crate::naming::operand;
use crate::number_type::NumberType;

/// A guessed weight is often far off, so this is wider than the range of a mark that has none.
const FACTORS: [f64; 2] = [0.25, 2.5];

pub fn for_table(file: &File, sites: &[usize]) -> String {
    let values = || sites.iter().map(|&site| file.sites[site].literal.value);
    // A factor cannot change a sign, which a table with both signs may need.
    if values().any(|value| value < 0.0) && values().any(|value| value > 0.0) {
        let mean = values().map(f64::abs).sum::<f64>() / sites.len() as f64;
        let is_whole = values().all(|value| value.fract() == 0.0);
        return format!(
            "+-{}",
            if is_whole {
                short(mean).ceil()
            } else {
                short(mean)
            }
        );
    }
    format!("x{}..x{}", FACTORS[0], FACTORS[1])
}

pub fn for_number(file: &File, site: usize) -> String {
    let site = &file.sites[site];
    let value = site.literal.value;
    let name = Words::of(file.binding(site).map_or("", |it| file.tree.text(it.name)));
    let is_float = NumberType::of(file, site).kind.unwrap_or(site.literal.kind) == Kind::Float;
    let [low, high] = FACTORS.map(|factor| short(value.abs() * factor));
    let is_compared =
        operator(&file.tree, operand(&file.tree, site.tokens.clone())).starts_with(['<', '>']);
    let is_near_one = (0.85..1.0).contains(&value);
    let (low, high) = if value == 0.0 {
        return "+-1".to_owned();
    } else if is_near_one {
        (short(1.0 - 4.0 * (1.0 - value)).min(0.8), 1.0)
    } else if name.is_share() && value.abs() <= 1.0 {
        (low, high.min(1.0))
    } else if is_float {
        (low, high)
    } else if name.is_progress() || is_compared {
        // A game has only so many turns and pieces.
        let margin = (value.abs() / 4.0).ceil().max(2.0);
        ((value.abs() - margin).max(1.0), value.abs() + margin)
    } else if name.is_search_setting() {
        // The time of a search may grow quickly with its depth.
        ((value.abs() / 2.0).ceil(), (value.abs() * 1.5).ceil())
    } else {
        // The number may be a divisor.
        (low.floor().max(1.0), high.ceil())
    };
    if value < 0.0 {
        format!("{}..{}", -high, -low)
    } else {
        format!("{low}..{high}")
    }
}

/// Rounds to two significant digits.
fn short(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

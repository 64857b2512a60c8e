//! The marks that are suggested for an unmarked bot.

use tunefarm_marks::{Syntax, suggest};

/// Each line of `marked` that has a mark is expected to get exactly that mark, and no other line any.
#[track_caller]
fn check(syntax: Syntax, marked: &str) {
    let comment = syntax.line_comment();
    let without_mark = |line: &str| match line.split_once(&format!("  {comment} tune ")) {
        Some((code, mark)) => {
            code.to_owned()
                + mark
                    .find(&format!(" {comment} "))
                    .map_or("", |it| &mark[it..])
        }
        None => line.to_owned(),
    };
    let plain = marked
        .lines()
        .map(without_mark)
        .collect::<Vec<_>>()
        .join("\n");
    for line_end in ["\n", "\r\n"] {
        let suggestion = suggest((syntax, plain.replace('\n', line_end).as_bytes()), &[]).unwrap();
        assert_eq!(
            str::from_utf8(&suggestion.texts[0]).unwrap(),
            marked.replace('\n', line_end)
        );
        let again = suggest((syntax, &suggestion.texts[0]), &[]).unwrap();
        assert!(again.marks.is_empty() && again.texts == suggestion.texts);
    }
}

#[test]
fn weights_are_marked_and_sizes_indexes_and_rules_are_not() {
    check(
        Syntax::Cpp,
        "#define BEAM_WIDTH 200  // tune 100..300
#define MAX_DEPTH 40
#define WALL_PENALTY -8  // tune -20..-2 // found = by hand
const int WIDTH = 30, HEIGHT = 20, INF = 1000000;
const double PI = 3.14159, EPS = 1e-6, DECAY = 0.95;  // tune keep | keep | 0.8..1
const double UNUSED_WEIGHT = 2.5;
const int DX[] = {0, 1, 0, -1}, COST[] = {1, 3, 7};
const double RING_WEIGHTS[2][2] = {  // tune x0.25..x2.5
    {1.0, 0.5},
    {0, 2},
};
int path[MAX_DEPTH], grid[WIDTH][HEIGHT];
void apply(int move) { score += 4 * COST[move] + DX[2]; }
double evaluate(int turn) {
    double score = 0;
    for (int i = 0; i < 4; i++) score += RING_WEIGHTS[i / 2][i % 2] * DECAY;
    if (walls > 2) score += WALL_PENALTY + 12 * grid[0][3];  // tune keep | 3..30
    if (turn < 30) score -= 0.4 * gaps;  // tune 15..45 | 0.1..1
    if (turn >= 100) return INF;
    return score + BEAM_WIDTH + PI + EPS + (gold * 3 + silver);
}",
    );
}

#[test]
fn python_gets_a_range_for_each_number_of_a_line() {
    check(
        Syntax::Python,
        "SIZE = 7
PRIORITY = {'grow': 3, 'seed': -1.5}  # tune +-2.2
def rate(cell, exploration=1.4):  # tune 0.35..3.5
    if cell.size == 3: value = 2 * cell.sun + 1  # tune keep | 1..5 | keep
    value += 5 * cell.shade \\
        + cell.rich
    return value + PRIORITY[cell.kind] * exploration + [0] * SIZE",
    );
}

#[test]
fn the_fields_of_a_struct_are_marked_and_tests_are_not() {
    check(
        Syntax::Rust,
        "fn config() -> Config { Config { rows: 9, wall_bonus: 2.0 } }  // tune keep | 0.5..5
mod tests {
    fn check() { let score = 2.5 * walls; }
}",
    );
}

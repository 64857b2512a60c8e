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
    if (turn < 30) score -= 0.4 * gaps;  // tune 22..38 | 0.1..1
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

#[test]
fn a_bot_with_few_weights_gets_marks_on_its_thresholds() {
    check(
        Syntax::JavaScript,
        "function isOver(day) { return day >= 24; }
function choose(day, trees, tree) {
    for (let i = 0; i < trees.length && trees.length < 37; i++) visit(i);
    if (tree.size < 3 || dayMod6 > 4) return 'GROW';
    if (day >= 20) return 'COMPLETE';  // tune 15..25
    return trees.length > 4 ? 'WAIT' : 'SEED';  // tune 2..6
}",
    );
}

#[test]
fn weights_that_are_assigned_or_returned_are_marked_and_the_games_points_are_not() {
    check(
        Syntax::Java,
        "class Bot {
    void finish(int seat) { scores[seat] += 3; }
    void prefer() { weights[2] = -4; }  // tune -10..-1
    void drift() { total += 2.8; }  // tune 0.7..7
    double evaluate(Cell cell) {
        if (won) return 1000;
        if (safe) return 30;  // tune 7..75
        double score = scores[1] * 3 + (cell.level - 1) * 2 + day / 23.0;
        return score + (cell.shaded ? 0 : 5);  // tune keep | 1..12
    }
}",
    );
    check(
        Syntax::Rust,
        "fn plan() {
    let weights = if early {
        vec![0, 20]  // tune keep | 5..50
    } else { vec![] };
}",
    );
}

#[test]
fn no_divisor_in_a_table_can_become_0() {
    check(
        Syntax::Python,
        "values = [8, 4, 3 / 2]  # tune 2..20 | 1..10 | 1..8 | 1..5
def rate(): return values[0]",
    );
}

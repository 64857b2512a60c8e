//! Which literals a mark covers, what they are called, and which ranges they get.

use std::time::Instant;

use crate::languages::{parse, source};

fn names(file: (&str, &str)) -> String {
    let marks = parse(&[file]).marks;
    marks
        .iter()
        .map(|it| &it.name[..])
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_literal_is_named_for_its_place() {
    for (name, expected) in [
        (
            "bot.cpp",
            "BLEND.a W[0] W[1] W[2] GRID[0][0] GRID[0][1] GRID[1][0] GRID[1][1] STEPS[0] STEPS[1] STEPS[2] \
             LOW HIGH FAST DECAY[0] DECAY[1] attack defence attack_2 depth bias score.walls score list[0] list[1]",
        ),
        (
            "bot.py",
            "W[0] W[1] W[2] GRID[0][0] GRID[0][1] GRID[1][0] GRID[1][1] VALUE.wood VALUE.stone VALUE[7] \
             low high PAIR[0] PAIR[1] DECAY bias score.walls score.walls_2 evaluate.score",
        ),
        (
            "bot.rs",
            "W[0] W[1] W[2] GRID[0][0] GRID[0][1] GRID[1][0] GRID[1][1] SLICE[0] SLICE[1] SHIFT DECAY \
             PARAMS.attack PARAMS.depth evaluate.walls evaluate.pair evaluate list[0] list[1] filled",
        ),
        (
            "bot.kt",
            "RATE BIG FAST W[0] W[1] W[2] GRID[0][0] GRID[0][1] GRID[1][0] GRID[1][1] VALUE.wood VALUE.stone \
             attack DEPTH bias evaluate.DEPTH",
        ),
        (
            "bot.go",
            "Bonus Rate Share Typed Fast W[0] W[1] W[2] Grid[0][0] Grid[0][1] Grid[1][0] Grid[1][1] \
             params.Attack params.Depth score.walls score",
        ),
    ] {
        assert_eq!(names(source(name)), expected, "{name}");
    }
}

#[test]
fn a_range_follows_each_start_value() {
    for (line, expected) in [
        (
            "double w[] = {4, -1, 0}; // tune x0.5..x2",
            "2..8 -2..-0.5 -2.5..2.5",
        ),
        ("double w[] = {4, -1}; // tune", "2..8 -2..-0.5"),
        ("int w[] = {1, 5, -3}; // tune", "1..2 2..10 -6..-1"),
        ("int w[] = {10, -3}; // tune ±20", "-10..30 -23..17"),
        ("uint8_t w[] = {3, 250}; // tune +-20", "0..23 230..255"),
        ("double w = 0; // tune", "-1..1"),
        ("double w = 1.5; // tune\u{a0}0..2", "0..2"),
    ] {
        let marks = parse(&[("bot.cpp", line)]).marks;
        let ranges: Vec<String> = marks
            .iter()
            .map(|it| format!("{}..{}", it.min, it.max))
            .collect();
        assert_eq!(ranges.join(" "), expected, "{line}");
    }
}

#[test]
fn a_marked_argument_on_the_last_line_of_a_call_is_no_table() {
    assert_eq!(names(("bot.py", "p = make(a=1,\n  b=2)  # tune 0..5")), "b");
}

#[test]
fn the_cost_of_marks_grows_with_their_number() {
    let seconds = |count: usize| {
        let scalars = (0..count).map(|it| format!("constexpr double W{it} = 1.5; // tune 0..5\n"));
        let text = format!(
            "{}int T[] = {{{}}}; // tune",
            scalars.collect::<String>(),
            "7, ".repeat(count)
        );
        let time = |_| {
            let started = Instant::now();
            let marked = parse(&[("bot.cpp", &text)]);
            assert_eq!(marked.marks.len(), 2 * count);
            marked.tunable(|_| true, |_| None, None);
            started.elapsed().as_secs_f64()
        };
        (0..2).map(time).fold(f64::INFINITY, f64::min)
    };
    let (small, large) = (seconds(500), seconds(4000));
    // A quadratic cost would be 64 times as high.
    assert!(large < 30.0 * small, "{small} s, then {large} s");
}

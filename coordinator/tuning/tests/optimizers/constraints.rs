//! Inequalities, and parameters that matter only under a choice.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tunefarm_tuning::constraints::Constraints;
use tunefarm_tuning::optimizers::{Comparison, Entry, OPTIMIZERS, Optimizer, find};
use tunefarm_tuning::space::{Kind, Parameter, Space, Vector};

use crate::simulation::{play_pair, run, space};

fn int(name: &str, start: f64, min: f64, max: f64) -> Parameter {
    Parameter {
        kind: Kind::Int,
        ..Parameter::new(name, start, min, max)
    }
}

fn mixed_space() -> Space {
    space([
        Parameter::new("low", 0.2, 0.0, 1.0),
        Parameter::new("High", 0.8, 0.0, 1.0),
        int("W[0]", 1.0, 0.0, 9.0),
        int("W[1]", 5.0, 0.0, 9.0),
        Parameter::choice(
            "search",
            0,
            ["greedy", "beam", "mcts"].map(String::from).to_vec(),
        ),
        Parameter::boolean("prune", false),
        Parameter::new("cut-off", 0.5, 0.0, 1.0),
    ])
}

fn parse(space: &Space, texts: &[&str]) -> Result<Constraints, String> {
    let texts: Vec<String> = texts.iter().map(|it| it.to_string()).collect();
    Constraints::parse(space, &texts).map_err(|error| error.to_string())
}

fn random_vector(space: &Space, rng: &mut Xoshiro256PlusPlus) -> Vector {
    let point: Vec<f64> = space
        .parameters()
        .iter()
        .map(|_| rng.random_range(-0.1..1.1))
        .collect();
    space.nearest(&point)
}

/// `elo` sees every vector that is played.
fn tune(
    entry: &Entry,
    space: &Space,
    texts: &[&str],
    elo: impl Fn(&[f64]) -> f64,
    games: u64,
) -> Box<dyn Optimizer> {
    let mut optimizer = (entry.start)(space.clone(), 1, games);
    optimizer.constrain(parse(space, texts).unwrap());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    run(
        optimizer.as_mut(),
        games / 2,
        |Comparison { a, b, .. }| play_pair(elo(&a.0) - elo(&b.0), &mut rng),
    );
    optimizer
}

#[test]
fn a_vector_is_changed_only_if_it_breaks_the_constraint_and_then_keeps_it() {
    let space = mixed_space();
    type Holds = fn(&[f64]) -> bool;
    let cases: [(&str, Holds); 9] = [
        ("low <= high", |x| x[0] <= x[1]),
        ("HIGH>low", |x| (x[1] as f32) > (x[0] as f32)),
        ("W[0] < W[1]", |x| x[2] < x[3]),
        ("0.1 < low + 1e-1 <= 2*high - 0.5", |x| {
            0.1 < x[0] + 0.1 && x[0] + 0.1 <= 2.0 * x[1] - 0.5
        }),
        ("W[1] * -0.1 >= -high", |x| x[3] / 10.0 <= x[1]),
        ("W[0] + W[1] <= 6", |x| x[2] + x[3] <= 6.0),
        ("low <= cut-off <= high", |x| x[0] <= x[6] && x[6] <= x[1]),
        ("low, W[0] only if search == Beam | mcts", |x| {
            x[4] > 0.0 || [x[0], x[2]] == [0.2, 1.0]
        }),
        ("search ONLY IF prune == true", |x| {
            x[5] == 1.0 || x[4] == 0.0
        }),
    ];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (text, holds) in cases {
        let constraints = parse(&space, &[text]).unwrap();
        for _ in 0..2000 {
            let drawn = random_vector(&space, &mut rng);
            let mut vector = drawn.clone();
            constraints.enforce(&space, &mut vector);
            assert!(holds(&vector.0), "{text}: {drawn:?} became {vector:?}");
            assert_eq!(vector == drawn, holds(&drawn.0), "{text}: {drawn:?}");
            for (parameter, &value) in space.parameters().iter().zip(&vector.0) {
                let moved = Parameter {
                    start: value,
                    ..parameter.clone()
                };
                assert_eq!(moved.check(), Ok(()), "{text}: {drawn:?} became {vector:?}");
            }
        }
    }
}

#[test]
fn two_values_that_have_crossed_meet_in_the_middle() {
    let space = mixed_space();
    let mut vector = Vector(vec![0.7, 0.5, 8.0, 2.0, 0.0, 0.0, 0.5]);
    let constraints = parse(&space, &["low <= high", "W[0] <= W[1]"]).unwrap();
    constraints.enforce(&space, &mut vector);
    assert!(
        vector.0[..2].iter().all(|it| (it - 0.6).abs() < 1e-4),
        "{vector:?}"
    );
    assert_eq!(vector.0[2..4], [5.0, 5.0]);
}

#[test]
fn a_parameter_that_does_not_matter_is_not_moved_by_an_inequality() {
    let space = mixed_space();
    let texts = [
        "low only if search == beam",
        "search only if prune == true",
        "low <= high",
    ];
    let constraints = parse(&space, &texts).unwrap();
    let mut vector = Vector(vec![0.0, 0.1, 1.0, 5.0, 1.0, 0.0, 0.5]);
    constraints.enforce(&space, &mut vector);
    assert_eq!([vector.0[0], vector.0[4]], [0.2, 0.0]);
    assert!((0.2..0.201).contains(&vector.0[1]), "{vector:?}");
    constraints.activate(&space, 0, &mut vector);
    assert_eq!(vector.0[4..6], [1.0, 1.0]);
}

#[test]
fn a_long_table_is_kept_in_order_without_going_back_to_its_start() {
    let names: Vec<String> = (0..64).map(|index| format!("t{index}")).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for kind in [Kind::Float, Kind::Int] {
        let space = space(names.iter().map(|name| Parameter {
            kind,
            ..Parameter::new(name, 50.0, 0.0, 100.0)
        }));
        let constraints = parse(&space, &[&names.join(" <= ")]).unwrap();
        for _ in 0..50 {
            let point: Vec<f64> = (0..64).map(|_| rng.random_range(0.6..0.9)).collect();
            let mut vector = space.nearest(&point);
            constraints.enforce(&space, &mut vector);
            assert!(vector.0.is_sorted() && vector.0[32] > 60.0, "{vector:?}");
        }
    }
}

#[test]
fn constraints_that_leave_no_room_give_the_start_values() {
    let space = mixed_space();
    let constraints = parse(&space, &["1 <= low + high <= 1"]).unwrap();
    let mut vector = Vector(vec![0.9, 0.9, 3.0, 5.0, 0.0, 0.0, 0.5]);
    constraints.enforce(&space, &mut vector);
    assert_eq!(vector.0[..3], [0.2, 0.8, 3.0]);
}

#[test]
fn each_mistake_is_named() {
    for (text, error) in [
        (
            "high < low",
            "the start values break `high < low`: low is 0.2, High is 0.8",
        ),
        ("W[0] < 1", "the start values break `W[0] < 1`: W[0] is 1"),
        (
            "low <= hihg",
            "`hihg` is not one of the experiment's parameters",
        ),
        ("low * high < 1", "`low * high` multiplies two parameters"),
        ("low < 1e999", "`1e999` is not a finite number"),
        ("low < nan", "`nan` is not a finite number"),
        ("prune <= low", "`prune` is a bool or a choice"),
        ("low only if high == 1", "`High` is a float or an int"),
        (
            "low only if search == dfs",
            "`search` cannot be `dfs`, but only greedy, beam, mcts",
        ),
        (
            "prune only if prune == true",
            "`prune` cannot depend on itself",
        ),
    ] {
        let message = parse(&mixed_space(), &[text]).unwrap_err();
        assert!(message.starts_with(error), "{text}: {message}");
    }
    for text in [
        "",
        "low == high",
        "low <",
        "low =< high",
        "low << high",
        "1 < 2",
        "low + < 1",
        "low / 2 < (high)",
        "low only if prune",
    ] {
        let message = parse(&mixed_space(), &[text]).unwrap_err();
        assert_eq!(
            message,
            format!("`{text}` is neither an inequality nor a condition")
        );
    }
}

#[test]
fn arbitrary_text_is_refused_or_can_be_enforced() {
    let words = [
        "low",
        "W[0]",
        "search",
        "beam",
        " only if ",
        "<",
        ">",
        "=",
        "==",
        "-",
        "+",
        "*",
        "1e",
        "9",
        "1e-300",
        " ",
        "é",
        "|",
        ",",
    ];
    let space = mixed_space();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..100_000 {
        let text: String = (0..rng.random_range(1..8))
            .map(|_| words[rng.random_range(0..words.len())])
            .collect();
        if let Ok(constraints) = parse(&space, &[&text]) {
            let mut vector = random_vector(&space, &mut rng);
            constraints.enforce(&space, &mut vector);
            let once = vector.clone();
            constraints.enforce(&space, &mut vector);
            assert_eq!(vector, once, "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 20, "{accepted}");
}

#[test]
fn the_best_vector_is_found_on_the_boundary_and_inside_it() {
    let space = space([
        Parameter::new("low", 0.2, 0.0, 1.0),
        Parameter::new("high", 0.2, 0.0, 1.0),
    ]);
    for (peak, curvatures, best) in [
        ([0.8, 0.4], [600.0, 600.0], [0.6, 0.6]),
        ([0.7, 0.2], [800.0, 200.0], [0.6, 0.6]),
        ([0.5, 0.7], [600.0, 600.0], [0.5, 0.7]),
        ([0.6, 0.8], [1200.0, 200.0], [0.6, 0.8]),
    ] {
        let elo = |x: &[f64]| {
            assert!(x[0] <= x[1], "{x:?}");
            -(0..2)
                .map(|i| curvatures[i] * (x[i] - peak[i]).powi(2))
                .sum::<f64>()
        };
        for entry in OPTIMIZERS {
            let found = tune(entry, &space, &["low <= high"], elo, 8000)
                .recommendation()
                .0;
            assert!(elo(&best) - elo(&found) < 10.0, "{}: {found:?}", entry.name);
        }
    }
}

#[test]
fn a_long_ordered_table_is_tuned() {
    let names: Vec<String> = (0..60).map(|index| format!("t{index}")).collect();
    let space = space(names.iter().map(|name| Parameter::new(name, 0.5, 0.0, 1.0)));
    let elo = |x: &[f64]| {
        assert!(x.is_sorted(), "{x:?}");
        let distances = x
            .iter()
            .zip(0..)
            .map(|(x, index)| x - 0.2 - 0.01 * f64::from(index));
        -100.0 * distances.map(|it| it * it).sum::<f64>()
    };
    let optimizer = tune(
        find("auto").unwrap(),
        &space,
        &[&names.join("<=")],
        elo,
        6000,
    );
    let [start, found] = [space.start(), optimizer.recommendation()].map(|it| elo(&it.0));
    assert!(found > start / 3.0, "{start} to {found}");
}

#[test]
fn a_parameter_is_tuned_under_its_choice_and_keeps_its_start_under_another() {
    let space = space([
        Parameter::boolean("beam", false),
        Parameter::new("width", 0.4, 0.0, 1.0),
        Parameter::new("greed", 0.4, 0.0, 1.0),
    ]);
    let texts = ["width only if beam == true", "greed only if beam == false"];
    let elo = |x: &[f64]| {
        let (active, inactive) = if x[0] == 1.0 {
            (x[1], x[2])
        } else {
            (x[2], x[1])
        };
        assert_eq!(inactive, 0.4);
        60.0 * x[0] - 600.0 * (active - 0.7).powi(2)
    };
    for entry in OPTIMIZERS {
        let found = tune(entry, &space, &texts, elo, 8000).recommendation().0;
        assert!(elo(&found) > 52.0, "{}: {found:?}", entry.name);
    }
}

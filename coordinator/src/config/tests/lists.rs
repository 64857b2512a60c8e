//! Parameter lists in the formats of other tuners.

use tunefarm_runner::ClockKind;
use tunefarm_tuning::space::{Kind, Parameter};

use super::loading::with_list;

/// The same three parameters in each format.
pub const SAMPLES: [&str; 4] = [
    "Depth, 4, 1, 9, 1, 0.002\nReach, 2.75, 0.5, 6, 0.25, 0.002\nHeld, 7, 0, 20, 0, 0.002\n",
    "Depth, int, 4, 1, 9, 1, 0.002\nReach, float, 2.75, 0.5, 6, 0.25, 0.002\nHeld, int, 7, 0, 20, 0, 0.002\n",
    "param: Depth, best: 4.00, start: 3.00, min: 1.00, max: 9.00, c 1.000000, a 0.002000
param: Reach, best: 2.75, start: 1.00, min: 0.50, max: 6.00, c 0.300000, c_end 0.250000, r 0.001, r_end 2.00e-03
param: Held, best: 7.00, start: 7.00, min: 0.00, max: 20.00, c 0.000000, a 0.000000\n",
    r#"{
  "Depth": {"value": 4, "min_value": 1, "max_value": 9, "step": 1},
  "Reach": {"value": 2.75, "min_value": 0.5, "max_value": 6, "step": 0.25},
  "Held": {"value": 7, "min_value": 0, "max_value": 20, "step": 0}
}"#,
];

#[test]
fn a_list_saved_by_a_spreadsheet_is_the_same_list() {
    let parameters = |list: &str| with_list(list).unwrap().definition.parameters;
    for saved in [
        "w;int;4;1;9;1;0.002\n;;;\n",
        "w\tint\t4\t1\t9\t1\t0.002\t",
        r#""w"," int"," 4","1","9","1","0.002""#,
        r#""w", "int", "4", "1", "9", "1", "0.002""#,
        r#""w, int, 4, 1, 9, 1, 0.002""#,
    ] {
        assert_eq!(parameters(saved), parameters("w, int, 4, 1, 9, 1, 0.002"));
    }
    assert!(
        with_list("w;4;1;9;0,5;0,002")
            .unwrap_err()
            .contains("`0,5` is not a number")
    );
}

#[test]
fn lists_of_fishtest_and_openbench_are_read_unchanged() {
    let definition = with_list("\u{feff}territory ,100.4,0,200,10,0.002\r\n\r\nexploration, FLOAT, 1.4, 0.1, 3.0, 0.15, 2e-3,\r\n").unwrap().definition;
    let fields: Vec<_> = definition
        .parameters
        .parameters()
        .iter()
        .map(|it| (&it.name[..], it.kind, it.start, it.c_end))
        .collect();
    assert_eq!(
        fields,
        [
            ("territory", Kind::Int, 100.0, Some(10.0)),
            ("exploration", Kind::Float, 1.4, Some(0.15))
        ]
    );
    assert_eq!(
        (definition.files().count(), definition.clock.kind),
        (1, ClockKind::Cpu)
    );
    for (line, cause) in [
        ("b,1,2,0,1,1", "is not below"),
        ("A,1,0,2,1,1", "a second parameter"),
        ("b,1,0,2,1", "5 fields"),
        (",1,0,2,1,1", "cannot be called"),
    ] {
        let error = with_list(format!("a,1,0,2,1,1\n{line}")).unwrap_err();
        assert!(
            error.contains(cause) && error.contains(&format!("list.txt:2\n 2 | {line}\n")),
            "{error}"
        );
    }
}

fn summary(list: &str) -> Vec<String> {
    let space = with_list(list).unwrap().definition.parameters;
    let describe = |it: &Parameter| {
        format!(
            "{} {:?} {} {}..{} {:?}",
            it.name, it.kind, it.start, it.min, it.max, it.c_end
        )
    };
    space.parameters().iter().map(describe).collect()
}

#[test]
fn each_format_is_known_by_its_content_however_it_was_saved() {
    let expected = [
        "Depth Int 4 1..9 Some(1.0)",
        "Reach Float 2.75 0.5..6 Some(0.25)",
        "Held Int 7 7..7 None",
    ];
    for list in SAMPLES {
        for saved in [
            list.to_owned(),
            format!("\u{feff}{}", list.replace('\n', "\r\n")),
            format!("\n\n{}\n", list.replace('\n', "\n\n")),
            format!("```text\n{list}\n```\n"),
            format!("Tune 12, from 3 May 2024\nname, start, min, max\n\n{list}"),
        ] {
            assert_eq!(summary(&saved), expected, "{saved}");
        }
    }
}

#[test]
fn a_result_line_of_fishtest_starts_at_its_best_value() {
    let list = "Iter: 900, A: 100, alpha 0.602, gamma 0.101\n\
        param: Edge, best: 3.41, start: 2.00, min: 0.00, max: 8.00, c 0.500000, a 0.010000";
    assert_eq!(summary(list), ["Edge Float 3.41 0..8 Some(0.5)"]);
    assert_eq!(
        with_list(list).unwrap().definition.parameters.parameters()[0].r_end,
        Some(0.04)
    );
}

#[test]
fn a_mistake_in_a_list_is_named_with_its_line() {
    let fields = r#"{"value": 1, "min_value": 0, "max_value": 5, "step": 1}"#;
    for (list, cause) in [
        (
            format!("{{\"a\": {fields},\n\"b\": {{\"value\": 1}}}}"),
            "b: missing field `min_value`",
        ),
        (
            format!("{{\"a\": {fields},\n\"a\": {fields}}}"),
            "a second parameter",
        ),
        (
            format!("title\n{{\"a\": {fields},}}"),
            "not valid JSON: trailing comma",
        ),
        ("\nparam: a, best: 1, max: 5".to_owned(), "has no `min`"),
        (
            "\nparam: a, best: 1,5, min: 0, max: 5".to_owned(),
            "`5` is not a name with a value",
        ),
        ("title\na, 1, 0, 2".to_owned(), "4 fields"),
        (
            "\na, 1, 0, 2, -1, 0.002".to_owned(),
            "or 0 to hold it fixed",
        ),
    ] {
        let error = with_list(&list).unwrap_err();
        assert!(
            error.contains(cause) && error.contains("list.txt:2\n"),
            "{error}"
        );
    }
}

#[test]
fn a_hundred_thousand_parameters_go_to_auto_and_more_are_refused() {
    let list = |count: usize| {
        with_list(
            (0..count)
                .map(|index| format!("p{index},1,0,2,1,1\n"))
                .collect::<String>(),
        )
    };
    assert_eq!(list(100_000).unwrap().definition.optimizer, "auto");
    assert!(
        list(100_001)
            .unwrap_err()
            .contains("more than 100000 parameters")
    );
}

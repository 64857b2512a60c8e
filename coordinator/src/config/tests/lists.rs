//! Parameter lists in the formats of fishtest and OpenBench.

use tunefarm_runner::ClockKind;
use tunefarm_tuning::space::Kind;

use super::loading::with_list;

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

#[test]
fn ten_thousand_parameters_go_to_auto_and_more_are_refused() {
    let list = |count: usize| {
        with_list(
            (0..count)
                .map(|index| format!("p{index},1,0,2,1,1\n"))
                .collect::<String>(),
        )
    };
    assert_eq!(list(10_000).unwrap().definition.optimizer, "auto");
    assert!(
        list(10_001)
            .unwrap_err()
            .contains("more than 10000 parameters")
    );
}

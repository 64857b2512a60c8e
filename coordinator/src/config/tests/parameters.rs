//! The `[parameters]` section.

use tunefarm_tuning::space::{Kind, Scale, Vector};

use super::loading::{HEAD, load, request};
use crate::config::Overrides;

#[test]
fn what_a_parameter_leaves_out_comes_from_the_bot() {
    let text =
        "[parameters]\nmedal_offset = { max = 9 }\nwidth = { min = 16 }\nstep_bonus = { min = 0 }";
    let definition = load(text).unwrap().definition;
    let fields = |p: &tunefarm_tuning::space::Parameter| (p.start, p.min, p.max, p.kind, p.scale);
    let expected = [
        (2.0, 0.0, 9.0, Kind::Float, Scale::Linear),
        (512.0, 16.0, 4096.0, Kind::Int, Scale::Log),
        (1.0, 0.0, 4.0, Kind::Float, Scale::Linear),
    ];
    assert_eq!(
        definition
            .parameters
            .parameters()
            .iter()
            .map(fields)
            .collect::<Vec<_>>(),
        expected
    );

    let values = definition
        .bot
        .with_vector(&definition.parameters, &Vector(vec![7.0, 99.0, 0.5]))
        .values;
    let changed = values
        .iter()
        .filter(|value| !definition.bot.values.contains(value));
    let changed: Vec<_> = changed
        .map(|(name, text)| format!("{name}={text}"))
        .collect();
    assert_eq!(changed, ["width=99", "medal_offset=7.0", "step_bonus=0.5"]);
}

#[test]
fn a_choice_reaches_the_bot_as_its_number() {
    let definition = load("[parameters]\nwidth = { choices = [16, \"64\"], start = 64.0 }")
        .unwrap()
        .definition;
    let bot = definition
        .bot
        .with_vector(&definition.parameters, &definition.parameters.start());
    assert!(bot.numbers()["width"] == 64.0);
}

#[test]
fn fixing_some_parameters_alone_tunes_all_the_others() {
    let definition = load("[parameters]\ntie_value = { min = 0.5, fixed = 0.25 }")
        .unwrap()
        .definition;
    assert_eq!(
        definition.parameters.dimensions(),
        definition.bot.values.len() - 1
    );
    let bot = definition
        .bot
        .with_vector(&definition.parameters, &definition.parameters.start());
    assert!(bot.numbers()["tie_value"] == 0.25);
}

#[test]
fn a_parameter_that_contradicts_its_kind_is_refused() {
    for (fields, cause) in [
        (
            "choices = [16, 16], start = 16",
            "two of the `choices` are the same",
        ),
        ("choices = [16, 32], start = 8", "unknown choice `8`"),
        ("choices = [16, 32]", "is not among the choices"),
        ("choices = [16, 0.5], start = 16", "cannot be 0.5"),
        (
            "choices = [\"a\", \"b\"], start = \"a\"",
            "is a number in olymbits-beam",
        ),
        ("type = \"choice\"", "but there are 0"),
        ("type = \"bool\", min = 0", "a bool has no `min`"),
        ("type = \"bool\", start = 2", "true or false"),
        ("fixed = 1.5", "not a whole number"),
        ("c_end = 0", "`c_end` must be above zero"),
    ] {
        let error = load(&format!("[parameters]\nwidth = {{ {fields} }}")).unwrap_err();
        assert!(
            error.contains(cause) && error.contains("tune.toml:5:"),
            "{error}"
        );
    }
}

#[test]
fn a_choice_that_cannot_be_passed_is_refused_at_its_line() {
    for (choice, cause) in [
        ("a\\u0000".to_owned(), "has a NUL"),
        ("a".repeat(200_000), "is longer than"),
    ] {
        let file = format!(
            "game = 'tron'\nbot.run = 'bot'\n[parameters]\nstyle.choices = ['calm',\n\"{choice}\"]"
        );
        let error = super::loading::request(file, Default::default()).unwrap_err();
        assert!(
            error.contains(cause) && error.contains("tune.toml:5:"),
            "{error:.300}"
        );
    }
}

#[test]
fn a_mistake_in_a_constraint_is_shown_at_its_line() {
    let with = |constraint: &str| {
        request(
            format!("constraints = [\n'width >= 1',\n'{constraint}',\n]\n{HEAD}"),
            Overrides::default(),
        )
    };
    let constraints = with(" tie_value < MEDAL_OFFSET ")
        .unwrap()
        .definition
        .constraints;
    assert_eq!(constraints, ["width >= 1", "tie_value < MEDAL_OFFSET"]);
    for (constraint, message) in [
        (
            "width < 100",
            "the start values break `width < 100`: width is 512",
        ),
        ("widht < 1000", "did you mean `width`?"),
        ("width == 512", "write it like `low <= high`"),
    ] {
        let error = with(constraint).unwrap_err();
        assert!(
            error.contains(message) && error.contains("tune.toml:3:"),
            "{error}"
        );
    }
    let long = format!("width{}>= 1", " ".repeat(100_000));
    assert!(
        with(&long)
            .unwrap_err()
            .contains("longer than 100000 bytes")
    );
}

#[test]
fn the_result_of_another_experiment_is_moved_to_where_the_constraints_hold() {
    let file = format!("constraints = 'width < 600'\n{HEAD}[parameters]\nwidth = {{}}");
    let mut request = request(file, Overrides::default()).unwrap();
    let mut other = request.definition.bot.clone();
    other.set("width", "2000".to_owned());
    request.start_from(&other).unwrap();
    assert_eq!(request.definition.parameters.start().0, [599.0]);
}

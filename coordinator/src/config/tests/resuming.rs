//! Requests that build on a stored experiment.

use tunefarm_tuning::space::Vector;

use super::loading::{HEAD, load, request};
use crate::config::Overrides;
use crate::model::{Code, Games};

#[test]
fn a_stored_experiment_can_only_be_resumed_or_given_more_games() {
    let flags = |games: Option<u64>, seed, in_flight| Overrides {
        games: games.map(Games::Count),
        seed,
        in_flight,
        ..Overrides::default()
    };
    let file = "[parameters]\ntie_value = {}\nwidth = {}\n";
    let first = request(format!("{HEAD}{file}"), flags(Some(90), Some(7), Some(4))).unwrap();
    let again = |file: &str, overrides| {
        let request = request(format!("{HEAD}{file}"), overrides).unwrap();
        let budget =
            request.budget_to_resume(&first.definition, &first.file_settings, first.budget, false);
        budget
            .map(|budget| budget.tune.max_games())
            .map_err(|error| error.to_string())
    };
    let plain = Overrides::default;

    assert_eq!(again(file, flags(Some(90), Some(7), Some(4))), Ok(90));
    assert_eq!(again(file, plain()), Ok(90));
    assert_eq!(
        again("[parameters]\nwidth = {}\ntie_value = {}", plain()),
        Ok(90)
    );
    assert_eq!(again(file, flags(Some(6000), None, None)), Ok(6000));
    assert_eq!(
        again(&format!("{file}[tuning]\ngames = 120"), plain()),
        Ok(120)
    );

    for (refusal, cause) in [
        (
            again(file, flags(Some(60), None, None)),
            "cannot go down to 60",
        ),
        (
            again(&format!("{file}[tuning]\ngames = 60"), plain()),
            "cannot go down to 60",
        ),
        (
            again(file, flags(None, Some(1), None)),
            "seed: 7 stored, 1 now",
        ),
        (
            again(&format!("{file}[tuning]\nseed = 3"), plain()),
            "seed: 7 stored, 3 now",
        ),
        (
            again(file, flags(None, None, Some(8))),
            "in_flight: 4 stored, 8 now",
        ),
        (
            again(
                &file.replace("width = {}", "width = { max = 600 }"),
                plain(),
            ),
            "parameters.width.max: 4096.0 stored, 600.0 now",
        ),
        (
            again(&format!("{file}[clock]\nturn_ms = 1"), plain()),
            "clock.turn_ms: 0.2 stored, 1.0 now",
        ),
    ] {
        let error = refusal.unwrap_err();
        assert!(
            error.contains(cause) && error.contains("--name NEW"),
            "{cause}: {error}"
        );
    }

    let mut older = first.definition.clone();
    older.bot.code = Code::BuiltIn { version: 0 };
    let error = first
        .budget_to_resume(&older, &first.file_settings, first.budget, false)
        .unwrap_err();
    assert!(error.to_string().contains("bot.version: 0 stored"));
}

#[test]
fn a_new_experiment_starts_from_the_values_of_another_within_its_own_ranges() {
    let mut other = load("").unwrap().definition.bot;
    for (name, text) in [("tie_value", "1.4"), ("width", "77"), ("step_bonus", "2.5")] {
        other.set(name, text.into());
    }
    let mut request = load("[parameters]\ntie_value = { max = 1 }\nwidth = {}").unwrap();
    request.start_from(&other).unwrap();
    assert_eq!(
        request.definition.parameters.start(),
        Vector(vec![1.0, 77.0])
    );
    assert_eq!(request.definition.bot.numbers()["step_bonus"], 2.5);
}

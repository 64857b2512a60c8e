//! Automatic budgets and ladders, and what a later command may change about a budget.

use tunefarm_tuning::space::Vector;

use super::loading::{HEAD, load, request, with_list};
use crate::config::{Overrides, Request, StoredExperiment, VerifyOptions};
use crate::model::{Budget, Games};

fn verifying(games: Option<u64>, turn_ms: Option<f64>) -> Overrides {
    Overrides {
        verify: VerifyOptions {
            verify_games: games.map(Games::Count),
            verify_time: None,
            verify_turn_ms: turn_ms,
        },
        ..Overrides::default()
    }
}

/// Stores what the command leaves of `stored`.
fn resume(
    stored: &mut Request,
    file: &str,
    flags: Overrides,
    is_tuning: bool,
) -> Result<Budget, String> {
    let request = request(format!("{HEAD}{file}"), flags)?;
    let budget = request.budget_to_resume(
        &stored.definition,
        &stored.file_settings,
        stored.budget,
        is_tuning,
    );
    stored.budget = budget.map_err(|error| error.to_string())?;
    stored.file_settings = request.file_settings;
    Ok(stored.budget)
}

#[test]
fn a_budget_may_be_automatic_and_a_clock_may_have_a_ladder() {
    let file = "[clock]\nturn_ms = [1, 4, 16]\n[tuning]\ngames = \" Auto\"\nmax_games = 900\ntime = \"1h\"\n[verify]\ngames = \"auto\"";
    let request = load(file).unwrap();
    assert_eq!(
        request.budget.tune.to_string(),
        "auto, up to 900 games or 1h"
    );
    assert_eq!(request.budget.verify.to_string(), "auto");
    assert_eq!(request.turns_ms(), [1.0, 4.0, 16.0, 16.0].map(Some));
    assert_eq!(request.min_protocol(), 2);
    assert_eq!(
        load("[tuning]\ngames = \"90\"").unwrap().budget.tune.games,
        Some(90)
    );
    for (file, cause) in [
        ("[tuning]\ngames = \"many\"", "expected `auto`, or a number"),
        ("[tuning]\ngames = 0", "from 1 to"),
        ("[verify]\nmax_games = 9", "limits an automatic budget"),
        ("[clock]\nturn_ms = []", "`turn_ms` is empty"),
        (
            "[clock]\nturn_ms = [4, 1]",
            "each longer than the one before",
        ),
        (
            "[clock]\nturn_ms = [1, 1]",
            "each longer than the one before",
        ),
        ("[clock]\nturn_ms = [1, 2, 3, 4, 5, 6, 7, 8, 9]", "up to 8"),
        ("[clock]\nturn_ms = [0, 1]", "cannot be 0"),
        ("[verify]\nturn_ms = [1, 2]", "a finite number"),
    ] {
        let error = load(file).unwrap_err();
        assert!(
            error.contains(cause) && error.contains("tune.toml:5:"),
            "{error}"
        );
    }
}

#[test]
fn a_verification_that_has_not_begun_can_be_made_smaller() {
    let mut stored = load("").unwrap();
    let mut games =
        |flags, is_tuning| resume(&mut stored, "", flags, is_tuning).map(|it| it.verify.games);
    assert_eq!(games(verifying(Some(900), None), true), Ok(Some(900)));
    assert!(
        games(verifying(Some(600), None), false)
            .unwrap_err()
            .contains("cannot go down")
    );
    assert_eq!(games(verifying(Some(600), Some(2.0)), false), Ok(Some(600)));
}

#[test]
fn a_flag_or_an_edit_changes_the_turn_time_of_verification_and_is_remembered() {
    let mut stored = load("").unwrap();
    // Release 0.1.0 did not store this.
    stored.file_settings.verify_turn_ms = None;
    let edited = "[verify]\nturn_ms = 20";
    for (file, flag, expected) in [
        ("", None, None),
        (edited, None, Some(20.0)),
        (edited, Some(40.0), Some(40.0)),
        (edited, None, Some(40.0)),
        ("", None, None),
    ] {
        let budget = resume(&mut stored, file, verifying(None, flag), false);
        assert_eq!(budget.unwrap().verify_turn_ms, expected);
    }
}

#[test]
fn only_another_budget_continues_tuning_that_was_stopped() {
    let mut stored = load("").unwrap();
    for (games, stops_tuning, is_tuning, expected) in [
        (None, true, false, false),
        (None, true, true, true),
        (Some(6000), false, false, true),
        (Some(7000), false, false, false),
    ] {
        let flags = Overrides {
            games: games.map(Games::Count),
            stops_tuning,
            ..Overrides::default()
        };
        assert_eq!(
            resume(&mut stored, "", flags, is_tuning)
                .unwrap()
                .is_tuning_stopped,
            expected
        );
    }
}

#[test]
fn a_run_that_the_release_gave_to_spsa_for_its_size_resumes_from_the_same_file() {
    let request = with_list(String::from_iter(
        (0..51).map(|it| format!("p{it},1,0,2,1,1\n")),
    ))
    .unwrap();
    let mut stored = request.clone();
    stored.definition.optimizer = "spsa".to_owned();
    stored.file_settings.optimizer = "spsa".to_owned();
    assert!(request.definition.optimizer == "auto" && request.can_resume(&stored));
}

#[test]
fn a_curvature_is_carried_over_for_the_new_range() {
    let old = load("[parameters]\ntie_value = { max = 1 }\nstep_bonus = {}").unwrap();
    let stored = StoredExperiment {
        request: old,
        recommended: Vector(Vec::new()),
        values: Vector(Vec::new()),
        verified: Vec::new(),
        curvatures: ["tie_value", "step_bonus"]
            .map(|name| (name.to_owned(), 100.0))
            .to_vec(),
    };
    let file =
        "[parameters]\nwidth = {}\ntie_value = { max = 2 }\nstep_bonus = { scale = \"linear\" }";
    let mut new = load(file).unwrap();
    new.learn_from(&stored);
    assert_eq!(
        new.definition.known_curvatures,
        [("tie_value".to_owned(), 400.0)]
    );
}

//! Finishing the runs that a release left unfinished.

use serde_json::{Map, Value};

use crate::farm::{Farm, run};
use crate::release::{Run, releases};

/// The rows that must never change once they are stored.
const PERMANENT_ROWS: [&str; 6] = [
    "game_results",
    "parameter_history",
    "set_aside_trials",
    "verification_details",
    "verification_history",
    "verifications WHERE verdict <> 'unverified'",
];

/// The parts of a result that follow from the optimiser's proposals. `auto` and `cma` have changed
/// theirs since the release.
const TUNED_PARTS: [&str; 10] = [
    "verdict",
    "elo",
    "elo_low",
    "elo_high",
    "tuned",
    "values",
    "rough_effects",
    "games_to_settle",
    "verifications",
    "verification_details",
];

/// Runs the command that started `stored` again, and returns its result.
fn finish(farm: &Farm, stored: &Run) -> Value {
    let mut command = farm.coordinator(stored.arguments.iter().map(String::as_str));
    command.args(["--local-workers", "2", "--listen", &farm.address, "--json"]);
    let result = run(&mut command).json();
    // A comparison's name is a hash of its definition, so another definition gives another name.
    assert_eq!(result["experiment"], stored.name.as_str());
    result
}

/// Finishes the runs, and checks that no stored row is lost or changed and no game is played twice.
fn finish_all(farm: &Farm, runs: &[Run]) -> Map<String, Value> {
    for (index, rows) in PERMANENT_ROWS.iter().enumerate() {
        farm.sql(&format!(
            "CREATE TABLE before_{index} AS SELECT * FROM {rows}"
        ));
    }
    let results = runs
        .iter()
        .map(|stored| (stored.name.clone(), finish(farm, stored)))
        .collect();
    for (index, rows) in PERMANENT_ROWS.iter().enumerate() {
        let lost = farm.sql(&format!(
            "TABLE before_{index} EXCEPT ALL SELECT * FROM {rows}"
        ));
        assert!(lost.is_empty(), "{rows} lost {lost:?}");
    }
    let repeated = "SELECT experiment, trial FROM game_list GROUP BY experiment, trial, line_up HAVING count(*) > 1";
    assert_eq!(farm.sql(repeated), [""; 0]);
    results
}

#[tokio::test]
async fn every_repeatable_run_ends_as_under_the_release_unless_its_optimiser_has_changed() {
    for release in releases() {
        let store = release.restore().await;
        let mut runs = release.runs();
        runs.retain(|run| run.is_repeatable);
        let mut results = finish_all(&store.farm, &runs);
        for result in results.values_mut() {
            // How many games were in flight when a sequential test decided is a matter of timing.
            if !result["test"].is_null() {
                result.as_object_mut().unwrap().shift_remove("verify_games");
            }
        }
        let changed =
            ["auto", "early", "cma"].map(|run| TUNED_PARTS.map(|part| format!("/{run}/{part}")));
        release.assert_kept_except("finished", results, changed.as_flattened());
    }
}

#[tokio::test]
async fn runs_of_programs_finish_and_apply_rewrites_the_marked_source() {
    for release in releases() {
        let store = release.restore().await;
        let farm = &store.farm;
        let mut runs = release.runs();
        runs.retain(|run| !run.is_repeatable);
        // These games are timed by a real clock, so only the outline of a result is certain.
        let results = finish_all(farm, &runs);
        let outlines = results.iter().map(|(name, result)| {
            let keys = ["verdict", "tune_games", "verify_games", "start"];
            let outline = keys.map(|key| (key, result[key].clone()));
            (name.clone(), Value::from_iter(outline))
        });
        release.assert_kept("finished-programs", Value::from_iter(outlines));

        let original = farm.read("marked.py");
        farm.run("apply marked").ok();
        let applied = farm.read("marked.py");
        let turns = &results["marked"]["values"]["TURNS"];
        assert_ne!(turns, 1);
        assert!(
            applied.contains(&format!("TURNS = {turns}  # tune 1..12\n")),
            "{applied}"
        );
        let unmarked = |text: &str| -> Vec<String> {
            let lines = text.lines().filter(|line| !line.contains(".."));
            lines.map(str::to_owned).collect()
        };
        assert_eq!(unmarked(&applied), unmarked(&original));
    }
}

#[tokio::test]
async fn a_run_resumes_by_name_without_its_files_and_a_finished_one_continues() {
    for release in releases() {
        let store = release.restore().await;
        let farm = &store.farm;
        for name in ["refereed.toml", "referee.sh", "guess.sh"] {
            std::fs::remove_file(farm.folder.path().join(name)).unwrap();
        }
        let resumed = run(&mut farm.listening("--experiment refereed --local-workers 2 --json"));
        assert_eq!(resumed.json()["verdict"], "better");

        let flags = "--experiment tron-weights --games 144 --local-workers 2 --json";
        let continued = run(&mut farm.listening(flags)).json();
        assert_eq!(continued["verifications"].as_array().unwrap().len(), 2);
        let changed = TUNED_PARTS.map(|part| format!("/{part}"));
        release.assert_kept_except("continued", continued, &changed);
    }
}

#[tokio::test]
async fn a_built_in_experiment_is_shown_under_any_name_after_its_file_has_changed() {
    for release in releases() {
        let store = release.restore().await;
        let farm = &store.farm;
        let stored = farm.run("best tron-weights --format json").json();
        // After this, today's file has a larger budget than the file of the stored experiment.
        farm.sql(
            "UPDATE tunefarm_data.experiments
             SET in_file = jsonb_set(in_file::jsonb, '{budget,tune,games}', '96')
             WHERE name = 'tron-weights'",
        );
        let show = |name: &str| {
            run(&mut farm.listening(&format!("--experiment tron-weights --name {name} --json")))
        };
        let shown = show("tron-weights");
        assert!(shown.stderr.contains("has changed"), "{shown:#?}");
        assert_eq!(shown.json(), stored);

        farm.sql("UPDATE tunefarm_data.experiments SET name = 'mine' WHERE name = 'tron-weights'");
        let renamed = show("mine").json();
        assert_eq!(renamed["tune_games"], stored["tune_games"]);
        assert_eq!(renamed["tuned"], stored["tuned"]);
        show("auto").fails(2, "stored with another definition");
    }
}

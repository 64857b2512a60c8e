//! The types of parameters, their reported effects, and a separate clock for verification.

use std::fs;

use crate::farm::{Farm, run};

const KINDS: &str = r#"
game = "olymbits"
[bot]
builtin = "olymbits-beam"
[parameters]
turns_exponent = { start = 4.5, min = 3, max = 5 }
diving_commitment = { type = "bool" }
width = { choices = [16, 64, 256], start = 64 }
tie_value = { fixed = 0.25 }
[clock]
turn_ms = 0.01
[verify]
turn_ms = 0.02
"#;

#[test]
fn every_optimiser_tunes_every_kind_and_says_what_mattered() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    fs::write(farm.folder.path().join("quick.toml"), KINDS).unwrap();
    for optimizer in ["auto", "spsa", "cma"] {
        let flags = format!(
            "--games 300 --verify-games 30 --in-flight 8 --optimizer {optimizer} --name {optimizer}"
        );
        let text = run(&mut farm.experiment(&flags)).ok();
        for expected in [
            "effect (rough)",
            "fixed",
            "of 0.02 ms turns",
            "--verify-games",
        ] {
            assert!(text.contains(expected), "{text}");
        }
        let result = run(&mut farm.coordinator(["best", optimizer, "--format", "json"])).json();
        let tuned = &result["tuned"];
        assert!([16, 64, 256].contains(&tuned["width"].as_u64().unwrap()));
        assert!(tuned["diving_commitment"].is_boolean() && tuned["tie_value"] == 0.25);
    }
    let played = |name: &str| {
        farm.sql(&format!(
            "SELECT DISTINCT (parameters -> '{name}')::float8 FROM game_results ORDER BY 1"
        ))
    };
    assert_eq!(played("width"), ["16", "64", "256"]);
    assert_eq!(played("diving_commitment"), ["0", "1"]);
    assert_eq!(played("tie_value"), ["0.25"]);
    assert_eq!(
        farm.sql(
            "SELECT DISTINCT start_value, effect FROM best_parameters WHERE parameter = 'tie_value'"
        ),
        ["0.25,fixed"]
    );
    let at_best = "SELECT count(*) FROM parameter_effects f JOIN best_parameters b USING (experiment, parameter)
                   WHERE f.value = b.tuned_value AND rough_elo = 0";
    assert_eq!(farm.count(at_best), 12);
    let seeds = |name: &str| {
        farm.count(&format!(
            "SELECT count(DISTINCT seed) FROM game_results WHERE phase = 'tune' AND experiment = '{name}'"
        ))
    };
    assert_eq!([seeds("auto"), seeds("cma")], [50, 50]);
}

#[test]
fn verification_is_played_on_its_own_clock() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let moves = |name: &str, file: String| {
        fs::write(farm.folder.path().join("quick.toml"), file).unwrap();
        run(&mut farm.experiment(&format!("--games 6 --verify-games 6 --name {name}"))).ok();
        farm.sql(&format!(
            "SELECT md5(string_agg(moves, '' ORDER BY game_id)) FROM game_results
             WHERE experiment = '{name}' GROUP BY phase ORDER BY phase"
        ))
    };
    let short = moves("short", KINDS.replace("0.02", "0.01"));
    let long = moves("long", KINDS.replace("0.02", "0.1"));
    assert!(short[0] == long[0] && short[1] != long[1]);
}

//! Budgets that end by themselves, ladders of turn times, and ending or extending a run by a command.

use rustix::process::Signal;

use crate::farm::{Farm, run, start};

/// The bot names its aim and its turn time. The aim that is nearer to twice the time plus 10 wins.
const REFEREE: &str = r#"
for bot in "$2" "$4"; do
    set -- $($bot </dev/null)
    miss=$(($1 - 2 * $2 - 10))
    echo $((100 - ${miss#-}))
done
"#;
const BOT: &str = "echo $TUNE_AIM ${TUNE_TURN_MS%.*}";
const FILE: &str = r#"
[referee]
protocol = "brutaltester"
command = "sh referee.sh"
pass_seed = false
[bot]
run = "sh bot.sh"
[parameters]
aim = { start = 5, min = 0, max = 60, type = "int" }
[clock]
turn_ms = [1, 4, 16]
[tuning]
games = 560
[verify]
games = "auto"
"#;

#[test]
fn a_ladder_moves_towards_the_long_turns_best_value_and_says_that_it_depends_on_the_time() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    for (name, text) in [("referee.sh", REFEREE), ("bot.sh", BOT), ("aim.toml", FILE)] {
        farm.write(name, text);
    }
    let text = run(&mut farm.listening("--experiment aim.toml --in-flight 4")).ok();
    for part in [
        "aim: better",
        "in 180 games of 16 ms turns",
        "on a ladder of 1, 4 and 16 ms turns",
        "Verified until the verdict was clear.",
        "higher on longer turns",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    farm.run("report aim -o aim.html").ok();
    let page = farm.read("aim.html");
    for part in [
        "a ladder of 1, 4 and 16 ms",
        "until the verdict was clear",
        "Elo gained",
        "higher on longer turns",
    ] {
        assert!(page.contains(part), "{part}");
    }
    let aim = farm.count("SELECT value FROM best_parameters WHERE gain > 0");
    // The first rung's best aim is 12. A game with no luck allows only small steps, so 42 is too far.
    assert!((20..=42).contains(&aim), "{text}");

    // On still shorter turns the start value is the better one.
    let flags = "--experiment aim.toml --verify-turn-ms 0.5 --verify-games 60 --json";
    let result = run(&mut farm.listening(flags)).json();
    assert_eq!(
        (result["verdict"].as_str(), result["turn_ms"].as_f64()),
        (Some("worse"), Some(0.5))
    );
    assert_eq!(
        farm.sql("SELECT turn_ms || ' ' || tune_games FROM verifications ORDER BY attempt"),
        ["16 560", "0.5 560"]
    );

    farm.run("submit aim.toml --name next --from aim").ok();
    let known =
        "SELECT count(*) FROM tunefarm_data.experiments WHERE definition LIKE '%known_curvatures%'";
    assert_eq!(farm.count(known), 1);
}

#[test]
fn stop_ends_tuning_and_verifies_whether_or_not_a_coordinator_runs() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    for (name, is_running) in [("joined", true), ("alone", false)] {
        let command = format!("--experiment tron-weights --name {name} --games 100000");
        let mut tuning = Some(start(&mut farm.listening(&command)));
        farm.wait_for_games(name, 20);
        if let Some(tuning) = tuning.take_if(|_| !is_running) {
            tuning.stop(Signal::INT);
        }
        let text = run(&mut farm.listening(&format!("stop {name} --verify-games 14"))).ok();
        assert!(
            text.contains("until it was stopped") && text.contains("in 14 games"),
            "{text}"
        );
        let again = tuning.map_or_else(|| run(&mut farm.listening(&command)), |it| it.wait());
        assert_eq!(again.ok().lines().next(), text.lines().next());
    }
    farm.run("stop nobody").fails(2, "unknown experiment");
}

//! Verdicts in the face of broken workers, referees and rows.

use std::process::Command;

use crate::farm::{Farm, Process, run, start};

/// The higher number wins a game. A worker's `PATH` says what is wrong with its machine.
const REFEREE: &str = r#"
first=$($2) && first_failed=0 || { first=0; first_failed=1; }
second=$($3) && second_failed=0 || { second=0; second_failed=1; }
case $PATH in /skewed*) ranks="$first, $second" ;; *) ranks="$second, $first" ;; esac
echo "{\"ranks\": [$ranks], \"errors\": [$first_failed, $second_failed]}"
"#;
const BOT: &str =
    r#"case $PATH in /broken*) echo "libbot.so is missing" >&2; exit 1 ;; esac; echo $TUNE_AIM"#;

fn farm_with(referee: &str) -> Farm {
    let farm = Farm::new();
    farm.write("referee.sh", referee);
    farm.write("bot.sh", BOT);
    farm.write(
        "duel.toml",
        "players = 2
         [referee]\nprotocol = 'cgarena'\ncommand = 'sh referee.sh {SEED} {PLAYERS}'
         [bot]\nrun = 'sh bot.sh'
         [parameters]\naim = { start = 20, min = 0, max = 70, type = 'int' }
         [tuning]\ngames = 60\n[verify]\ngames = 160",
    );
    farm
}

/// The worker has `/NAME` at the start of its `PATH`.
fn worker(farm: &Farm, name: &str) -> Process {
    let mut command: Command = farm.worker(name);
    let path = format!("/{name}:{}", std::env::var("PATH").unwrap());
    start(command.arg("--allow-programs").env("PATH", path))
}

#[test]
fn an_experiment_that_failed_on_a_broken_worker_goes_on_with_a_good_one() {
    let farm = farm_with(REFEREE);
    let _server = farm.serve("--local-workers 0");
    farm.run("submit duel.toml").ok();
    let _broken = worker(&farm, "broken");
    let state = "SELECT state, note LIKE '%libbot.so is missing%' FROM experiment_status";
    farm.wait_for_rows(state, &["failed,t"]);

    let _good = worker(&farm, "good");
    farm.wait_for_rows(state, &["finished,"]);
    let result = farm.run("best duel").ok();
    assert!(
        result.starts_with("duel: better")
            && result.contains("Warning: Worker broken could not run the experiment"),
        "{result}"
    );
    let workers =
        "SELECT worker, games, failed_games, cardinality(warnings) FROM worker_status ORDER BY 1";
    assert_eq!(farm.sql(workers), ["broken,0,0,1", "good,220,0,0"]);
}

#[test]
fn two_workers_that_disagree_give_no_verdict_until_one_is_in_quarantine() {
    let farm = farm_with(REFEREE);
    let (_database, _) = farm.start_database();
    let compare = || farm.listening("--experiment duel.toml --local-workers 0 --games 400 --json");
    let _workers = ["good", "skewed"].map(|name| worker(&farm, name));
    let result = run(&mut compare()).json();
    assert!(
        result["verdict"] == "unverified" && result["elo_low"].is_null(),
        "{result}"
    );
    let warning = "Workers good and skewed disagree";
    assert!(result["warnings"][0].as_str().unwrap().starts_with(warning));
    assert!(farm.run("status").ok().contains(warning));
    let page = farm.run("report duel").ok();
    assert!(page.contains(warning) && page.contains("disagrees with skewed"));
    assert_eq!(farm.count("SELECT count(*) FROM verification_history"), 0);

    farm.run("quarantine skewed").ok();
    let result = run(&mut compare()).json();
    assert!(
        result["elo"].is_number() && !result["warnings"].to_string().contains("disagree"),
        "{result}"
    );
    assert_eq!(
        farm.sql("SELECT DISTINCT worker FROM game_results WHERE attempt = 2"),
        ["good"]
    );
    farm.run("unquarantine skewed").ok();
    assert!(!farm.run("status").ok().contains("disagree"));
}

#[test]
fn a_verdict_counts_its_missing_trials_and_its_failures_across_a_restart() {
    // The referee cannot play a twentieth of the seeds. On half of them, side B crashes if it sits first.
    let referee = r#"
        [ $(($1 % 20)) = 0 ] && exit 1
        [ $(($1 % 2)) = 0 ] && [ $($2) = 20 ] && crashed=1 || crashed=0
        echo "{\"ranks\": [0, 0], \"errors\": [$crashed, 0]}"
    "#;
    let farm = farm_with(referee);
    farm.write("old.sh", "echo 20");
    farm.write("new.sh", "echo 21");
    let (_database, _) = farm.start_database();
    let compare = || {
        let mut command = farm.listening(
            "compare --games 400 --local-workers 1 --json --name c --protocol cgarena --players 2",
        );
        command.args([
            "--referee",
            "sh referee.sh {SEED} {PLAYERS}",
            "sh new.sh",
            "sh old.sh",
        ]);
        command
    };
    let first = start(&mut compare());
    farm.wait_for_games("c", 100);
    drop(first);
    let result = run(&mut compare()).json();
    let attempt = &result["verifications"][0];
    assert!(
        result["verdict"] == "better" && attempt["decided_by_failures"] == true,
        "{result}"
    );
    let missing = farm.count("SELECT count(*) FROM set_aside_trials");
    assert!(missing > 0 && attempt["missing_trials"] == missing);
    let failed =
        farm.count("SELECT count(DISTINCT trial) FROM game_results WHERE failure IS NOT NULL");
    let warning = format!("Failures decided this verdict: a bot failed in {failed} of its trials");
    let text = farm.run("best c").ok();
    assert!(text.contains(&warning));
    let side = format!("B (sh old.sh) failed in {failed}, first with: disqualified");
    assert!(
        text.contains(&side) && !text.contains("A (sh new.sh) failed"),
        "{text}"
    );
    assert_eq!(result["failures"][0]["games"], failed);
}

#[test]
fn a_row_that_the_database_rejects_fails_only_its_own_experiment() {
    let farm = Farm::new();
    let server = farm.serve("--local-workers 1");
    farm.sql("ALTER TABLE tunefarm_data.games ADD CONSTRAINT short CHECK (trial < 20)");
    farm.run("submit quick.toml --name long --games 600 --verify-games 6")
        .ok();
    let states = "SELECT experiment, state, note LIKE '%rejected%\"short\"%' FROM experiment_status ORDER BY 1";
    farm.wait_for_rows(states, &["long,failed,t"]);
    farm.run("resume long").ok();
    farm.run("submit quick.toml --name short --games 60 --verify-games 6")
        .ok();
    farm.wait_for_rows(states, &["long,failed,t", "short,finished,"]);
    assert!(!server.stderr().contains("paused until"));

    farm.sql("ALTER TABLE tunefarm_data.games DROP CONSTRAINT short");
    farm.run("resume long").ok();
    farm.wait_for_rows(states, &["long,finished,", "short,finished,"]);
    assert_eq!(farm.games("long"), 606);
}

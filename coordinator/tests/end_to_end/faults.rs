//! Nothing is lost and nothing is counted twice.

use std::sync::atomic::Ordering::Relaxed;

use rustix::process::{Signal, kill_process};

use crate::farm::{Farm, coordinator_binary, run, start, wait_for};
use crate::proxy::Proxy;

/// The counts and a hash of all seats of all games, without the ids and workers that may differ between runs.
pub fn games_digest(farm: &Farm, experiment: &str) -> Vec<String> {
    farm.sql(&format!(
        "SELECT count(DISTINCT game_id), count(*), md5(string_agg(line, ' ' ORDER BY line))
         FROM (SELECT game_id, (phase, trial, seed, seat, side, parameters, score)::text AS line
               FROM game_results WHERE experiment = '{experiment}') seats"
    ))
}

#[test]
fn one_worker_several_workers_and_a_run_full_of_kills_give_the_same_result() {
    let farm = Farm::new();
    let experiment = |name: &str, local_workers: u32| {
        let flags = "--in-flight 32 --games 1200 --verify-games 900 --seed 5 --json";
        start(&mut farm.experiment(&format!(
            "{flags} --name {name} --local-workers {local_workers}"
        )))
    };
    let one = experiment("one", 1).wait().json();

    let workers = ["a", "b", "c"].map(|name| start(&mut farm.worker(name)));
    let several = experiment("several", 0).wait().json();
    drop(workers);
    assert!(
        farm.count("SELECT count(DISTINCT worker) FROM game_results WHERE experiment = 'several'")
            > 1
    );

    let mut workers = ["d", "e"].map(|name| start(&mut farm.worker(name)));
    let mut coordinator = experiment("killed", 0);
    for (round, games) in [100, 350, 650, 950, 1250].into_iter().enumerate() {
        farm.wait_for_games("killed", games);
        let victim = std::mem::replace(&mut workers[round % 2], start(&mut farm.worker("spare")));
        assert_eq!(victim.stop(Signal::KILL).code, None);
        if round != 1 {
            assert_eq!(
                coordinator.stop(Signal::KILL).code,
                None,
                "it had already finished"
            );
            coordinator = experiment("killed", 0);
        }
    }
    let killed = coordinator.wait().json();

    assert_ne!(one["tuned"], one["start"]);
    assert!(games_digest(&farm, "one")[0].starts_with("2100,6300,"));
    for (name, result) in [("several", several), ("killed", killed)] {
        for key in [
            "tuned",
            "elo",
            "elo_low",
            "verdict",
            "tune_games",
            "verify_games",
        ] {
            assert_eq!(result[key], one[key], "{name}: {key}");
        }
        assert_eq!(
            games_digest(&farm, name),
            games_digest(&farm, "one"),
            "{name}"
        );
    }
}

#[test]
fn ctrl_c_stops_cleanly_and_the_same_command_resumes() {
    let farm = Farm::new();
    let flags = "--games 1200 --verify-games 60 --local-workers 1 --json";
    let running = start(&mut farm.experiment(flags));
    farm.wait_for_games("quick", 60);
    running
        .stop(Signal::INT)
        .fails(130, "the same command resumes");
    assert_eq!(farm.postgres_pid(), None);
    assert_eq!(
        farm.sql("SELECT state, verdict FROM experiment_status"),
        ["stopped,unverified"]
    );

    assert_eq!(run(&mut farm.experiment(flags)).json()["tune_games"], 1200);
    assert_eq!(farm.count("SELECT count(*) FROM game_results"), 1260 * 3);
}

#[test]
fn a_killed_database_and_refused_writes_pause_the_farm_and_lose_nothing() {
    let farm = Farm::new();
    let running =
        start(&mut farm.experiment("--games 1800 --verify-games 60 --local-workers 1 --json"));
    farm.wait_for_games("quick", 60);
    kill_process(farm.postgres_pid().unwrap(), Signal::KILL).unwrap();
    running.wait_for_log("the farm continues");

    // This is the error that PostgreSQL gives when its disk is full.
    farm.sql("CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
           CREATE TRIGGER full_disk BEFORE INSERT ON tunefarm_data.games EXECUTE FUNCTION full_disk()");
    running.wait_for_log("paused until the database works again: No space left on device");
    farm.sql("DROP FUNCTION full_disk CASCADE");

    assert_eq!(running.wait().json()["tune_games"], 1800);
    assert_eq!(farm.count("SELECT count(*) FROM game_results"), 1860 * 3);
}

#[test]
fn a_coordinator_survives_a_lost_database_connection_at_any_point_of_its_start() {
    let farm = Farm::new();
    let (_database, url) = farm.start_database();
    let server = url.split(['@', '/']).nth(3).unwrap();
    let proxy = Proxy::start(server.to_owned());
    let url = url.replace(server, &proxy.address);
    for reads in 1.. {
        proxy.reads_until_cut.store(reads, Relaxed);
        let mut command = farm.command(coordinator_binary());
        command
            .env("DATABASE_URL", &url)
            .env("XDG_DATA_HOME", farm.folder.path());
        command.args([
            "--experiment",
            "quick.toml",
            "--local-workers",
            "0",
            "--listen",
            &farm.address,
        ]);
        let mut starting = start(&mut command);
        wait_for("the coordinator to start", || {
            assert!(!starting.has_exited(), "a cut at read {reads} ended it");
            starting.stderr().contains("listening on").then_some(())
        });
        if proxy.reads_until_cut.load(Relaxed) > 0 {
            assert!(reads > 10);
            break;
        }
    }
    proxy.stop();
}

#[test]
fn a_worker_that_is_told_to_stop_hands_back_its_trials() {
    let farm = Farm::new();
    let coordinator =
        start(&mut farm.experiment("--games 1200 --verify-games 60 --local-workers 0"));
    let first = start(&mut farm.worker("first"));
    farm.wait_for_games("quick", 60);
    first.stop(Signal::TERM).ok();
    wait_for("the worker to leave", || {
        coordinator.stderr().contains("a worker left").then_some(())
    });

    let _second = start(&mut farm.worker("second"));
    coordinator.wait().ok();
    let workers =
        farm.sql("SELECT count(*), sum(games) FROM worker_status WHERE games > 0 AND threads = 1");
    assert_eq!(workers, ["2,1260"]);
}

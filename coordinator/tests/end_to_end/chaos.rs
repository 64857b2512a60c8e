//! A run with many injected faults must end with exactly the result of a run without faults.
//!
//! `TUNEFARM_CHAOS=FAULTS,SEED[,GAMES]` sets the number of faults, their seed, and the games for each
//! fault. `GAMES` is a multiple of 18, and must be so large that the run does not end before its faults.

use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rustix::process::{Signal, kill_process};
use tunefarm_proto::LEASE_LIFETIME;

use crate::farm::{Farm, start, wait_for, worker_binary};
use crate::faults::games_digest;
use crate::proxy::Proxy;

#[derive(Clone, Copy, Debug)]
enum Fault {
    KillWorker,
    KillCoordinator,
    KillDatabase,
    StopWorker,
    Cut,
    Delay,
    DropRequests,
    DropReplies,
}

/// Unlike [`Farm::games`], this is still quick after a million games.
fn stored_games(farm: &Farm, experiment: &str) -> u64 {
    sleep(Duration::from_millis(200));
    farm.count(&format!(
        "SELECT coalesce(sum(tune_games + verify_games), 0) FROM experiment_status WHERE experiment = '{experiment}'"
    ))
}

/// Waits in steps, because a long run takes more time than one wait allows.
fn wait_for_games(farm: &Farm, experiment: &str, games: u64) {
    let mut stored = 0;
    while stored < games {
        stored = wait_for("more games", || {
            sleep(Duration::from_millis(games / 100));
            Some(stored_games(farm, experiment)).filter(|&now| now > stored)
        });
    }
}

#[test]
fn a_run_full_of_faults_equals_the_undisturbed_one() {
    use Fault::*;
    let setting = std::env::var("TUNEFARM_CHAOS").unwrap_or("8,1".into());
    let mut numbers = setting
        .split(',')
        .map(|number| number.parse::<u64>().unwrap());
    let (count, seed) = (numbers.next().unwrap(), numbers.next().unwrap());
    let games_per_fault = numbers.next().unwrap_or(540);
    let games = games_per_fault * count;
    let mut rng = StdRng::seed_from_u64(seed);
    let kinds = [
        KillWorker,
        KillCoordinator,
        KillDatabase,
        StopWorker,
        Cut,
        Delay,
        DropRequests,
        DropReplies,
    ];
    let mut faults: Vec<Fault> = kinds.into_iter().cycle().take(count as usize).collect();
    faults.shuffle(&mut rng);

    let farm = Farm::new();
    let experiment = |name: &str, local_workers: u32| {
        let budget = format!("--games {} --verify-games {}", games / 3 * 2, games / 3);
        start(&mut farm.experiment(&format!(
            "{budget} --in-flight 32 --json --name {name} --local-workers {local_workers}"
        )))
    };
    let proxy = Proxy::start(farm.address.clone());
    let worker = || {
        start(farm.command(worker_binary()).args([
            "--coordinator",
            &proxy.address,
            "--threads",
            "1",
        ]))
    };
    let mut coordinator = experiment("chaos", 0);
    let mut workers = [worker(), worker()];
    for (number, fault) in faults.into_iter().enumerate() {
        // The faults are spread over tuning and verification.
        let due = games_per_fault / 6 * 5 * number as u64 + rng.random_range(1..100);
        wait_for("games", || {
            let is_due = stored_games(&farm, "chaos") >= due;
            let mut processes = workers.iter_mut().chain([&mut coordinator]);
            assert!(
                !processes.any(|it| it.has_exited()),
                "a process ended before fault {number}"
            );
            is_due.then_some(())
        });
        let victim = rng.random_range(0..2);
        let duration = Duration::from_millis(rng.random_range(200..900));
        println!("fault {number}: {fault:?}");
        match fault {
            KillWorker => workers[victim] = worker(),
            KillCoordinator => {
                coordinator.stop(Signal::KILL);
                coordinator = experiment("chaos", 0);
            }
            KillDatabase => kill_process(farm.postgres_pid().unwrap(), Signal::KILL).unwrap(),
            StopWorker => {
                for worker in &workers {
                    worker.signal(Signal::STOP);
                }
                sleep(LEASE_LIFETIME + duration);
                for worker in &workers {
                    worker.signal(Signal::CONT);
                }
            }
            Cut => proxy.cut(),
            Delay => {
                proxy.delay_ms.store(150, Relaxed);
                sleep(duration);
                proxy.delay_ms.store(0, Relaxed);
            }
            DropRequests | DropReplies => {
                let is_dropping = match fault {
                    DropRequests => &proxy.drops_requests,
                    _ => &proxy.drops_replies,
                };
                is_dropping.store(true, Relaxed);
                sleep(duration);
                is_dropping.store(false, Relaxed);
                // A worker detects a silent connection by itself, but slowly. Only a long run waits for that.
                if count < 50 || victim == 0 {
                    proxy.cut();
                }
            }
        }
    }
    wait_for_games(&farm, "chaos", games);
    let disturbed = coordinator.wait().json();
    drop(workers);
    proxy.stop();

    let undisturbed = experiment("calm", 2);
    wait_for_games(&farm, "calm", games);
    let undisturbed = undisturbed.wait().json();
    for key in [
        "tuned",
        "elo",
        "elo_low",
        "verdict",
        "tune_games",
        "verify_games",
    ] {
        assert_eq!(disturbed[key], undisturbed[key], "{key}");
    }
    let digest = games_digest(&farm, "chaos");
    assert!(digest[0].starts_with(&format!("{games},{},", 3 * games)));
    assert_eq!(digest, games_digest(&farm, "calm"));
    assert_eq!(farm.count("SELECT count(quarantine) FROM worker_status"), 0);
}

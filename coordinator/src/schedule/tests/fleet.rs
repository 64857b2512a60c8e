//! Leases, audits and bad workers.

use super::*;

const SPSA: &str = "[tuning]\noptimizer = \"spsa\"";

fn lease(scheduler: &mut Scheduler, worker: WorkerId) -> Vec<u64> {
    scheduler
        .lease(worker)
        .iter()
        .map(|key| key.trial.0)
        .collect()
}

fn key(trial: u64) -> TrialKey {
    TrialKey {
        experiment: FIRST,
        trial: TrialId(trial),
    }
}

/// Moves the time forward, while the workers in `alive` keep calling.
fn pass_time(scheduler: &mut Scheduler, time: Duration, alive: &[WorkerId]) {
    for _ in 0..2 {
        for worker in alive {
            join(scheduler, worker.0, 1);
        }
        scheduler.advance_time(time / 2);
    }
}

#[test]
fn a_lease_grows_with_speed_and_shrinks_to_a_share_of_the_trials_in_flight() {
    let mut run = started(WALL, None, budget(6000, 60));
    // Early in tuning, leases are smaller still.
    while run.played_trials() < 320 {
        let trial = run.propose().unwrap().clone();
        run.record(trial.id, unscored(super::runs::outcome(&trial)));
    }
    let mut scheduler = scheduler_with(run);
    let mut held_after_a_trial = |id, seconds| {
        let worker = join(&mut scheduler, id, 2);
        let first = scheduler.lease(worker);
        assert_eq!(first.len(), 2);
        scheduler
            .record(worker, first[0], report(first[0], 0.0, seconds))
            .unwrap();
        1 + scheduler.lease(worker).len()
    };
    assert_eq!(held_after_a_trial(1, 60.0), 2);
    assert_eq!(held_after_a_trial(2, 0.5), 10);
    assert_eq!(held_after_a_trial(3, 0.001), 42 / 3);
}

#[test]
fn a_long_trial_keeps_its_lease_and_the_next_comes_just_before_its_end() {
    let mut scheduler = scheduler_with(started(WALL, None, budget(600, 60)));
    let [worker, other] = [1, 2].map(|id| join(&mut scheduler, id, 1));
    scheduler.lease(worker);
    scheduler
        .record(worker, key(0), report(key(0), 0.0, 300.0))
        .unwrap();
    assert_eq!(lease(&mut scheduler, worker), [1]);
    for _ in 0..149 {
        pass_time(&mut scheduler, seconds(2.0), &[worker, other]);
        assert!(scheduler.renew(worker, key(1)) && lease(&mut scheduler, worker).is_empty());
    }
    pass_time(&mut scheduler, seconds(1.0), &[worker, other]);
    assert_eq!(
        [lease(&mut scheduler, worker), lease(&mut scheduler, other)],
        [[2], [3]]
    );
}

#[test]
fn only_a_lease_that_is_not_renewed_is_leased_again() {
    let mut scheduler = scheduler_with(started(WALL, None, budget(12, 60)));
    let both @ [first, second] = [1, 2].map(|id| join(&mut scheduler, id, 2));
    assert_eq!(lease(&mut scheduler, first), [0, 1]);
    pass_time(&mut scheduler, LEASE_LIFETIME / 2, &both);
    scheduler.renew(first, key(1));
    assert!(lease(&mut scheduler, second).is_empty());
    pass_time(&mut scheduler, LEASE_LIFETIME / 2, &both);
    assert_eq!(lease(&mut scheduler, second), [0]);
    scheduler.remove_worker(first);
    assert_eq!(lease(&mut scheduler, second), [1]);
}

#[test]
fn after_a_restart_wall_clock_trials_wait_for_their_old_holders() {
    let mut scheduler = Scheduler::new(None, LEASE_LIFETIME, 1);
    let run = started(WALL, Some(2), budget(12, 60));
    let priority = Priority {
        level: 0,
        weight: 1.0,
    };
    scheduler.jobs.insert(
        FIRST,
        Job::new(String::new(), run, priority, TrialId(2), LEASE_LIFETIME),
    );
    let both @ [old, new] = [1, 2].map(|id| join(&mut scheduler, id, 2));
    pass_time(&mut scheduler, LEASE_LIFETIME / 2, &both);
    assert!(lease(&mut scheduler, new).is_empty() && scheduler.renew(old, key(0)));
    pass_time(&mut scheduler, LEASE_LIFETIME / 2, &both);
    assert_eq!(lease(&mut scheduler, new), [1]);
}

#[test]
fn a_slow_workers_trial_is_copied_and_a_third_play_settles_a_mismatch() {
    let mut scheduler = scheduler_with(started("", None, budget(6, 6)));
    let [slow, faulty] = [1, 2].map(|id| join(&mut scheduler, id, 1));
    assert!(lease(&mut scheduler, slow) == [0] && lease(&mut scheduler, faulty).is_empty());
    scheduler.advance_time(seconds(1.0));
    assert_eq!(lease(&mut scheduler, faulty), [0]);
    for (worker, lie) in [(faulty, 1.0), (faulty, 1.0), (slow, 0.0), (slow, 0.0)] {
        scheduler
            .record(worker, key(0), report(key(0), lie, 1.0))
            .unwrap();
    }
    assert!(scheduler.quarantine.is_empty() && !lease(&mut scheduler, slow).contains(&0));
    let third = join(&mut scheduler, 3, 1);
    assert_eq!(lease(&mut scheduler, third), [0]);
    scheduler
        .record(third, key(0), report(key(0), 0.0, 1.0))
        .unwrap();
    assert!(scheduler.quarantine.keys().eq([&faulty]) && lease(&mut scheduler, faulty).is_empty());
}

#[test]
fn a_worker_that_lies_in_a_tenth_of_trials_is_caught_in_time_and_no_other_is() {
    let mut caught_after: Vec<u64> = (0..300)
        .map(|seed| {
            let mut scheduler = Scheduler::new(None, LEASE_LIFETIME, seed);
            let mut rng = StdRng::seed_from_u64(!seed);
            add_job(
                &mut scheduler,
                FIRST.0,
                started(SPSA, None, budget(1_000_000, 60)),
                0,
                1.0,
            );
            let workers = [1, 2, 3].map(|id| join(&mut scheduler, id, 1));
            let mut trials = 0;
            while scheduler.quarantine.is_empty() {
                for worker in workers {
                    for key in scheduler.lease(worker) {
                        let lie = f64::from(worker.0 == 1 && rng.random_bool(0.1));
                        trials += u64::from(worker.0 == 1);
                        scheduler
                            .record(worker, key, report(key, lie, 60.0))
                            .unwrap();
                    }
                }
            }
            assert!(scheduler.quarantine.keys().eq([&WorkerId(1)]));
            trials
        })
        .collect();
    caught_after.sort_unstable();
    let [half, most, nearly_all] = [149, 269, 296].map(|index| caught_after[index]);
    println!(
        "caught after {half} trials in half of the runs, {most} in 90% and {nearly_all} in 99%"
    );
    assert!(half <= 20 && most <= 180 && nearly_all <= 1200);
}

#[test]
fn a_trial_that_kills_its_workers_is_set_aside_and_those_beside_it_are_not() {
    let mut scheduler = scheduler_with(started(SPSA, Some(4), budget(60, 6)));
    for id in 1..100 {
        let worker = join(&mut scheduler, id, 4);
        let keys = scheduler.lease(worker);
        if !keys.contains(&key(1)) {
            for key in keys {
                scheduler
                    .record(worker, key, report(key, 0.0, 1.0))
                    .unwrap();
            }
        }
        scheduler.advance_time(LEASE_LIFETIME);
    }
    let set_aside = scheduler.events.iter().filter_map(|it| {
        if let SchedulerEvent::SetAside { key, .. } = it {
            Some(*key)
        } else {
            None
        }
    });
    assert_eq!(set_aside.collect::<Vec<_>>(), [key(1)]);
    assert_eq!(scheduler.jobs[&FIRST].run.progress().stage, Stage::Finished);
}

fn play_rounds(
    scheduler: &mut Scheduler,
    workers: &[WorkerId],
    rounds: usize,
    change_report: impl Fn(WorkerId, TrialKey, &mut TrialReport),
) {
    for &worker in workers.iter().cycle().take(rounds * workers.len()) {
        for key in scheduler.lease(worker) {
            let mut report = report(key, 0.0, 60.0);
            change_report(worker, key, &mut report);
            scheduler.record(worker, key, report).unwrap();
        }
    }
    scheduler.advance_time(Duration::ZERO);
}

fn fail(report: &mut TrialReport) {
    for game in &mut report.games {
        game.seats[0].failure = Some("timeout".into());
    }
}

#[test]
fn under_the_wall_clock_a_worker_that_fails_more_or_uses_too_little_cpu_is_quarantined() {
    let mut scheduler = scheduler_with(started(
        &format!("{WALL}\n{SPSA}"),
        None,
        budget(60_000, 60),
    ));
    let workers = [1, 2, 3, 4, 5].map(|id| join(&mut scheduler, id, 1));
    play_rounds(
        &mut scheduler,
        &workers,
        200,
        |worker, key, report| match worker.0 {
            4 if key.trial.0 > 50 && key.trial.0 % 2 == 0 => fail(report),
            5 => report.cpu_seconds /= 10.0,
            _ if key.trial.0 % 19 == 0 => fail(report),
            _ => {}
        },
    );
    assert!(
        scheduler.quarantine.keys().eq(&workers[3..]),
        "{:?}",
        scheduler.quarantine
    );
}

#[test]
fn a_bot_that_fails_on_one_worker_goes_on_and_on_all_of_them_stops() {
    let mut scheduler = scheduler_with(started(WALL, None, budget(6000, 60)));
    let workers = [1, 2].map(|id| join(&mut scheduler, id, 1));
    play_rounds(&mut scheduler, &workers, 9, |worker, key, report| {
        if worker.0 == 1 && key.trial.0 > 0 {
            fail(report)
        }
    });
    assert!(
        scheduler
            .notice_for(workers[0])
            .unwrap()
            .contains("failed in 18 of the first 24 games")
    );
    assert!(
        scheduler.jobs[&FIRST].experiment_failure.is_none()
            && scheduler.notice_for(workers[1]).is_none()
    );
    scheduler.remove_worker(workers[1]);
    scheduler.advance_time(Duration::ZERO);
    assert!(scheduler.jobs[&FIRST].experiment_failure.is_none());
    scheduler.advance_time(seconds(5.0));
    let failure = scheduler.jobs[&FIRST].experiment_failure.as_ref().unwrap();
    assert!(failure.reason.contains("timeout") && failure.needs_worker);
}

#[test]
fn errors_are_blamed_on_the_worker_or_the_trial_that_always_has_them() {
    let mut scheduler = scheduler_with(started(&format!("{WALL}\n{SPSA}"), None, budget(600, 60)));
    let workers @ [broken, _] = [1, 2].map(|id| join(&mut scheduler, id, 1));
    play_rounds(&mut scheduler, &workers, 200, |worker, leased, report| {
        report.error = (worker == broken || leased == key(40)).then(|| "no module".into());
    });
    let job = &scheduler.jobs[&FIRST];
    assert!(job.experiment_failure.is_none() && job.run.progress().stage == Stage::Finished);
    let blamed = scheduler.events.iter().filter_map(|event| match event {
        SchedulerEvent::SetAside { key, .. } => Some(format!("trial {}", key.trial.0)),
        SchedulerEvent::Excluded { name, .. } => Some(format!("worker {name}")),
        _ => None,
    });
    assert_eq!(blamed.collect::<Vec<_>>(), ["worker w1", "trial 40"]);
}

#[test]
fn a_build_that_fails_only_after_tuning_ends_the_experiment() {
    for (good_trials, fails) in [(0, false), (2, true)] {
        let mut scheduler =
            scheduler_with(started(&format!("{WALL}\n{SPSA}"), None, budget(12, 60)));
        let workers = [join(&mut scheduler, 0, 1)];
        play_rounds(&mut scheduler, &workers, 5, |_, key, report| {
            report.is_error_permanent = key.trial.0 >= good_trials;
            report.error = report.is_error_permanent.then(|| "out of range".into());
        });
        let job = &scheduler.jobs[&FIRST];
        assert_eq!(
            (
                job.experiment_failure.is_some(),
                scheduler.status(job).backlog()
            ),
            (fails, 1)
        );
    }
}

#[test]
fn a_worker_gets_no_trial_that_its_protocol_or_its_bots_cannot_play() {
    let mut scheduler = scheduler_with(started("", None, budget(600, 60)));
    let current = join(&mut scheduler, 1, 1);
    let current = scheduler.worker(current).unwrap().clone();
    let old_protocol = Worker {
        id: WorkerId(2),
        protocol: 0,
        ..current.clone()
    };
    let old_bot = Worker {
        id: WorkerId(3),
        bot_versions: [("olymbits-beam".to_owned(), 0)].into(),
        ..current.clone()
    };
    for (worker, reason) in [
        (old_protocol, "needs protocol 1"),
        (old_bot, "has version 0"),
    ] {
        let id = worker.id;
        scheduler.register_worker(worker);
        assert!(scheduler.lease(id).is_empty());
        assert!(scheduler.notice_for(id).unwrap().contains(reason));
    }
    assert_eq!(lease(&mut scheduler, current.id), [0]);
}

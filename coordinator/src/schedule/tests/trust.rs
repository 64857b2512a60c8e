//! Verdicts that broken workers, missing trials and failures must not bend.

use tunefarm_tuning::sequential::{Model, Test};
use tunefarm_tuning::stats::Verdict;
use tunefarm_tuning::trial::Side;

use super::*;

fn wall_run(tune_games: u64, verify_games: u64) -> Run {
    let file = format!("{WALL}\n[tuning]\noptimizer = \"spsa\"");
    started(&file, None, budget(tune_games, verify_games))
}

fn seat(score: f64, has_failed: bool) -> SeatResult {
    SeatResult {
        score,
        failure: has_failed.then(|| "crash".to_owned()),
        stderr: None,
    }
}

/// A report in which each seat's result depends on its side.
fn games(trial: &Trial, result: impl Fn(Side) -> SeatResult) -> TrialReport {
    let game = |sides: &Vec<Side>| GameResult {
        seats: sides.iter().copied().map(&result).collect(),
        moves: None,
    };
    TrialReport {
        games: trial.line_ups().iter().map(game).collect(),
        wall_seconds: 0.1,
        cpu_seconds: 0.1,
        error: None,
        is_error_permanent: false,
    }
}

/// A wins the trial on `percent` of the seeds, and B wins the others.
fn won_by_a(trial: &Trial, percent: i64) -> TrialReport {
    let winner = if trial.seed.0 % 100 < percent {
        Side::A
    } else {
        Side::B
    };
    games(trial, |side| seat(f64::from(side == winner), false))
}

fn error(trial: &Trial) -> TrialReport {
    TrialReport {
        error: Some("no map".to_owned()),
        ..won_by_a(trial, 50)
    }
}

/// Lets the workers play in turn, until none gets a trial.
fn play(
    scheduler: &mut Scheduler,
    workers: &[WorkerId],
    report: impl Fn(WorkerId, &Trial) -> TrialReport,
) {
    let mut has_played = true;
    while std::mem::take(&mut has_played) {
        for &worker in workers {
            for key in scheduler.lease(worker) {
                has_played = true;
                if let Some(trial) = scheduler.jobs[&FIRST].trial(key.trial) {
                    let report = report(worker, trial);
                    scheduler.record(worker, key, report).unwrap();
                }
            }
        }
        scheduler.advance_time(Duration::ZERO);
    }
}

/// The attempt that finished last, and what is stored about it.
fn last_attempt(scheduler: &mut Scheduler) -> (Attempt, Review) {
    let job = scheduler.jobs.get_mut(&FIRST).unwrap();
    assert!(
        job.experiment_failure.is_none(),
        "{:?}",
        job.experiment_failure
    );
    let attempt = job
        .run
        .take_changes()
        .into_iter()
        .rev()
        .find_map(|change| match change {
            Change::Attempt(attempt) => Some(*attempt),
            _ => None,
        });
    let attempt = attempt.filter(Attempt::is_finished).unwrap();
    let review = job.review(&attempt);
    (attempt, review)
}

fn has_stored_games(scheduler: &Scheduler, worker: WorkerId) -> bool {
    let mut events = scheduler.events.iter();
    events
        .any(|event| matches!(event, SchedulerEvent::Played(_, result) if result.worker == worker))
}

#[test]
fn no_game_counts_from_a_worker_on_which_every_seat_or_one_build_always_fails() {
    for broken_sides in [&[Side::A, Side::B][..], &[Side::B]] {
        let mut scheduler = scheduler_with(wall_run(0, 600));
        let workers @ [broken, _] = [1, 2].map(|id| join(&mut scheduler, id, 1));
        play(&mut scheduler, &workers, |worker, trial| {
            if worker == broken {
                games(trial, |side| seat(0.0, broken_sides.contains(&side)))
            } else {
                won_by_a(trial, 50)
            }
        });
        let (attempt, review) = last_attempt(&mut scheduler);
        assert!(!has_stored_games(&scheduler, broken));
        assert!(scheduler.notice_for(broken).unwrap().contains("crash"));
        assert_eq!(
            (attempt.number, attempt.main.missing, review.warnings.len()),
            (1, 0, 0)
        );
    }
}

#[test]
fn a_win_against_a_seat_that_failed_first_proves_nothing() {
    let mut scheduler = scheduler_with(wall_run(60, 60));
    let workers @ [broken] = [join(&mut scheduler, 1, 1)];
    play(&mut scheduler, &workers, |_, trial| {
        let mut report = won_by_a(trial, 50);
        for game in &mut report.games {
            game.seats[0] = seat(0.0, true);
        }
        report
    });
    assert!(!has_stored_games(&scheduler, broken) && scheduler.notice_for(broken).is_some());
}

#[test]
fn the_games_that_made_a_worker_sit_out_give_no_verdict() {
    // One worker breaks among its first games, and one later.
    for good_trials in [1, 40] {
        let mut scheduler = scheduler_with(wall_run(0, 600));
        let report = |worker: WorkerId, trial: &Trial| {
            let has_failed = worker.0 == 1 && trial.id.0 >= good_trials;
            games(trial, |side| seat(0.0, has_failed && side == Side::B))
        };
        for id in [1, 2] {
            let worker = join(&mut scheduler, id, 1);
            play(&mut scheduler, &[worker], report);
        }
        let (attempt, review) = last_attempt(&mut scheduler);
        assert!(has_stored_games(&scheduler, WorkerId(1)));
        assert_eq!((attempt.number, attempt.error_rate()), (2, 0.05));
        assert_eq!(review.estimate.unwrap().elo.0, 0.0);
    }
}

#[test]
fn an_attempt_starts_again_if_an_opponent_turns_out_to_fail_on_one_worker_only() {
    let pool = "[opponents]\ntrain = [\"olymbits-random\"]";
    let mut scheduler = scheduler_with(started(&format!("{WALL}\n{pool}"), None, budget(0, 600)));
    let report = |worker: WorkerId, trial: &Trial| {
        games(trial, |side| {
            seat(0.0, worker.0 == 1 && matches!(side, Side::Opponent(_)))
        })
    };
    let workers @ [broken, _] = [1, 2].map(|id| join(&mut scheduler, id, 1));
    play(&mut scheduler, &workers, report);
    assert_eq!(last_attempt(&mut scheduler).0.number, 2);
    assert!(
        scheduler
            .notice_for(broken)
            .unwrap()
            .contains("an opponent")
    );
}

#[test]
fn errors_that_arrive_before_the_first_results_do_not_exclude_a_large_worker() {
    let mut scheduler = scheduler_with(wall_run(0, 6000));
    let worker = join(&mut scheduler, 1, 128);
    let leased = scheduler.lease(worker);
    for &key in &leased[..40] {
        let report = error(scheduler.jobs[&FIRST].trial(key.trial).unwrap());
        scheduler.record(worker, key, report).unwrap();
    }
    assert_eq!(scheduler.notice_for(worker), None);
}

#[test]
fn a_large_worker_that_reports_its_short_games_first_raises_no_alarm() {
    let mut scheduler = scheduler_with(wall_run(0, 6000));
    for id in [1, 2] {
        let worker = join(&mut scheduler, id, 256);
        let mut leased: Vec<(TrialKey, Trial)> = Vec::new();
        for key in scheduler.lease(worker) {
            leased.push((
                key,
                scheduler.jobs[&FIRST].trial(key.trial).cloned().unwrap(),
            ));
        }
        // The games that A wins are the short ones.
        leased.sort_by_key(|(_, trial)| trial.seed.0 % 100);
        for (key, trial) in leased {
            scheduler.record(worker, key, won_by_a(&trial, 50)).unwrap();
        }
    }
    assert_eq!(scheduler.jobs[&FIRST].disagreements, []);
}

#[test]
fn the_local_worker_sits_out_where_another_would_be_put_in_quarantine() {
    let mut scheduler = scheduler_with(wall_run(0, 6000));
    let workers @ [local, ..] = [0, 2, 3].map(|id| join(&mut scheduler, id, 1));
    play(&mut scheduler, &workers, |worker, trial| {
        won_by_a(trial, if worker == local { 30 } else { 70 })
    });
    assert!(
        scheduler.quarantine.is_empty()
            && scheduler.notice_for(local).unwrap().contains("disagree")
    );
    assert_eq!(last_attempt(&mut scheduler).0.number, 2);
}

/// The sides are equal, but 15 of the 50 maps in 100 that A loses cannot be played.
fn with_survivors(_: WorkerId, trial: &Trial) -> TrialReport {
    if trial.seed.0 % 100 >= 85 {
        error(trial)
    } else {
        won_by_a(trial, 50)
    }
}

#[test]
fn trials_that_only_one_side_would_have_lost_give_no_verdict_by_being_set_aside() {
    let mut scheduler = scheduler_with(wall_run(300, 9000));
    let workers = [1, 2].map(|id| join(&mut scheduler, id, 1));
    play(&mut scheduler, &workers, with_survivors);
    let (attempt, review) = last_attempt(&mut scheduler);
    let estimate = review.estimate.unwrap();
    assert!(
        estimate.elo.0 > 40.0 && estimate.low.0 < 0.0 && estimate.verdict == Verdict::Inconclusive,
        "{estimate:?}"
    );
    assert!((200..330).contains(&attempt.main.missing));
    assert!(review.warnings[0].starts_with(&format!("{} of", attempt.main.missing)));
}

#[test]
fn a_sequential_test_accepts_only_what_holds_whichever_way_the_missing_trials_went() {
    for (percent, is_better) in [(50, false), (70, true)] {
        let mut definition = Definition::clone(wall_run(0, 6).definition());
        definition.compare = Some(CompareSpec {
            rival: definition.bot.clone(),
            test: Some(Test {
                bounds: crate::config::elo_bounds(0.0, 30.0).unwrap(),
                model: Model::Logistic,
                alpha: 0.05,
                beta: 0.05,
            }),
        });
        let mut scheduler = scheduler_with(run_of(definition, budget(0, 9000)));
        let workers = [join(&mut scheduler, 1, 1)];
        play(&mut scheduler, &workers, |_, trial| {
            if trial.seed.0 % 100 >= 85 {
                error(trial)
            } else {
                won_by_a(trial, percent)
            }
        });
        let (attempt, review) = last_attempt(&mut scheduler);
        assert_eq!(
            review.estimate.unwrap().verdict == Verdict::Better,
            is_better
        );
        assert_eq!(attempt.decision().is_some(), is_better);
    }
}

#[test]
fn after_a_restart_the_trials_that_cannot_be_played_are_not_blamed_on_the_worker() {
    let mut scheduler = scheduler_with(wall_run(0, 1800));
    // All trials are opened, and only those that cannot be played are left.
    let job = scheduler.jobs.get_mut(&FIRST).unwrap();
    while let Some(trial) = job.run.propose().cloned() {
        let report = with_survivors(WorkerId(1), &trial);
        if report.error.is_none() {
            job.run
                .record(trial.id, unscored(trial.outcome(&report.games).unwrap()));
        }
    }
    let Job { run, priority, .. } = scheduler.jobs.remove(&FIRST).unwrap();
    let left = run.open_trials().count() as u64;
    let first_new_trial = run.next_trial();
    let job = Job::new(
        String::new(),
        run,
        priority,
        first_new_trial,
        Duration::ZERO,
    );
    scheduler.jobs.insert(FIRST, job);
    scheduler.advance_time(Duration::ZERO);
    let workers = [join(&mut scheduler, 0, 8)];
    play(&mut scheduler, &workers, with_survivors);
    assert!(left > 30 && last_attempt(&mut scheduler).0.main.missing >= left);
}

#[test]
fn a_verdict_says_when_failures_decided_it() {
    for (percent, is_decided_by_failures) in [(50, true), (70, false)] {
        let mut scheduler = scheduler_with(wall_run(0, 2400));
        let workers = [join(&mut scheduler, 1, 1)];
        play(&mut scheduler, &workers, |_, trial| {
            if trial.id.0 % 5 == 4 {
                games(trial, |side| seat(0.0, side == Side::B))
            } else {
                won_by_a(trial, percent)
            }
        });
        let (_, review) = last_attempt(&mut scheduler);
        assert_eq!(review.estimate.unwrap().verdict, Verdict::Better);
        assert_eq!(
            review.is_decided_by_failures, is_decided_by_failures,
            "{review:?}"
        );
    }
}

fn skewed_on_worker_1(worker: WorkerId, trial: &Trial) -> TrialReport {
    won_by_a(trial, if worker.0 == 1 { 30 } else { 70 })
}

#[test]
fn two_workers_that_disagree_give_no_verdict() {
    let mut scheduler = scheduler_with(wall_run(0, 3000));
    let workers = [1, 2].map(|id| join(&mut scheduler, id, 1));
    play(&mut scheduler, &workers, skewed_on_worker_1);
    let (_, review) = last_attempt(&mut scheduler);
    assert!(review.is_withheld && review.estimate.is_none() && scheduler.quarantine.is_empty());
    assert!(
        review.warnings[0].contains("w1 measured -")
            && review.warnings[0].contains("w2 measured +")
    );
}

#[test]
fn a_worker_that_disagrees_with_two_others_is_left_out_of_the_verdict() {
    let mut scheduler = scheduler_with(wall_run(0, 6000));
    let workers = [1, 2, 3].map(|id| join(&mut scheduler, id, 1));
    play(&mut scheduler, &workers, skewed_on_worker_1);
    let (attempt, review) = last_attempt(&mut scheduler);
    assert!(scheduler.quarantine.keys().eq([&WorkerId(1)]));
    assert_eq!(attempt.number, 2);
    assert!((120.0..175.0).contains(&review.estimate.unwrap().elo.0));
}

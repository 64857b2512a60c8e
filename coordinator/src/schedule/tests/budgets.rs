//! Budgets that end by themselves, ladders of turn times, and changes to a budget during a run.

use tunefarm_tuning::looks::Conclusion;
use tunefarm_tuning::stats::Verdict;

use super::restarts::{last_snapshot, load};
use super::runs::{finished, play, play_out, trials};
use super::*;

const LADDER: &str = "[clock]\nturn_ms = [1, 4, 16]";

fn auto(max_games: Option<u64>) -> PhaseBudget {
    PhaseBudget {
        games: max_games,
        seconds: None,
        is_auto: true,
    }
}

/// The tuning games at 1 ms, at 4 ms and at the clock's own time.
fn games_by_rung(changes: &[Change]) -> [u64; 3] {
    let tuning = || trials(changes).filter(|trial| trial.phase == Phase::Tune);
    assert!(tuning().is_sorted_by_key(|trial| trial.turn_ms.unwrap_or(16.0) as u64));
    [Some(1.0), Some(4.0), None].map(|ms| {
        tuning()
            .filter(|it| it.turn_ms == ms)
            .map(Trial::games)
            .sum()
    })
}

#[test]
fn automatic_budgets_end_by_themselves_and_depend_on_the_seed_alone() {
    let file = "[opponents]\nholdout = [\"olymbits-beam\"]";
    let budget = Budget::new(auto(None), auto(None));
    let [first, second] = [1, 2].map(|order| play_out(&mut started(file, Some(16), budget), order));
    assert!(trials(&first).eq(trials(&second)));
    let [attempt] = finished(&first)[..] else {
        panic!("there is not exactly one attempt");
    };
    assert_eq!(attempt.tuning_end, Some(TuningEnd::Converged));
    assert_eq!(attempt.conclusion, Some(Conclusion::Clear));
    assert_eq!(attempt.final_estimate().unwrap().verdict, Verdict::Better);
    assert!(
        attempt.tune_games < 6000 && attempt.games() < 1800,
        "{attempt:?}"
    );
    let held_out = attempt.details().next().unwrap().tally.games();
    assert_eq!(held_out, (attempt.games() / 2).next_multiple_of(6));
}

#[test]
fn a_limit_ends_an_automatic_budget_and_a_larger_one_continues_it() {
    let mut run = started("", None, Budget::new(auto(Some(120)), auto(Some(60))));
    let changes = play_out(&mut run, 1);
    let first = finished(&changes)[0];
    assert_eq!((first.tune_games, first.games()), (120, 60));
    assert_eq!(first.tuning_end, Some(TuningEnd::Games));

    run.change_budget(Budget::new(auto(None), auto(None)));
    let changes = play_out(&mut run, 1);
    assert_eq!(finished(&changes)[0].tuning_end, Some(TuningEnd::Converged));
    // Neither phase has reached this limit, so it changes nothing.
    run.change_budget(Budget::new(auto(Some(90_000)), auto(Some(9000))));
    assert_eq!(run.progress().stage, Stage::Finished);
}

#[test]
fn a_ladder_shares_the_games_among_its_rungs_and_more_games_go_to_the_last() {
    let mut run = started(LADDER, None, budget(840, 60));
    let mut changes = play_out(&mut run, 1);
    assert_eq!(games_by_rung(&changes), [480, 240, 120]);
    run.change_budget(budget(1440, 60));
    changes.extend(play_out(&mut run, 1));
    assert_eq!(games_by_rung(&changes), [480, 240, 720]);
}

#[test]
fn a_run_that_converged_on_its_first_rung_resumes_exactly_and_climbs_the_rest() {
    let budget = Budget::new(auto(None), PhaseBudget::games(60));
    let mut run = started(LADDER, Some(8), budget);
    let mut changes = Vec::new();
    let mut rng = StdRng::seed_from_u64(1);
    while games_by_rung(&changes)[1] == 0 {
        changes.extend(play(&mut run, 10, &mut rng));
    }
    let rest = play_out(&mut run, 2);
    for snapshot in [None, last_snapshot(&changes)] {
        let recovery = Recovery::new(run.definition().clone(), snapshot).unwrap();
        let (mut loaded, is_restarted) = load(recovery, &changes);
        loaded.resume(budget, BTreeMap::new());
        assert!(!is_restarted);
        assert_eq!(finished(&play_out(&mut loaded, 3)), finished(&rest));
    }
    let [short, middle, long] = games_by_rung(&[changes, rest].concat());
    assert!(
        middle.abs_diff(short / 2) <= 12 && long.abs_diff(short / 4) <= 12,
        "{short} {middle} {long}"
    );
}

#[test]
fn stopping_verifies_what_there_is_and_another_turn_time_only_verifies() {
    let mut run = started("", Some(4), budget(6000, 60));
    let mut changes = play(&mut run, 1, &mut StdRng::seed_from_u64(1));
    let proposed: u64 = trials(&changes).map(Trial::games).sum();
    let mut stopped = budget(6000, 60);
    stopped.is_tuning_stopped = true;
    for turn_ms in [None, Some(20.0), Some(20.0)] {
        stopped.verify_turn_ms = turn_ms;
        run.change_budget(stopped);
        changes.extend(play_out(&mut run, 1));
    }
    let facts = |it: &&Attempt| (it.tune_games, it.tuning_end, it.turn_ms);
    let end = Some(TuningEnd::Stopped);
    assert_eq!(
        Vec::from_iter(finished(&changes).iter().map(facts)),
        [(proposed, end, None), (proposed, end, Some(20.0))]
    );
    assert_eq!(
        trials(&changes)
            .filter(|it| it.turn_ms == Some(20.0))
            .count(),
        10
    );
}

#[test]
fn early_in_tuning_a_worker_holds_two_trials_for_each_thread() {
    let mut scheduler = scheduler_with(started("", None, budget(6000, 60)));
    let worker = join(&mut scheduler, 0, 2);
    for key in scheduler.lease(worker) {
        scheduler
            .record(worker, key, report(key, 0.0, 0.001))
            .unwrap();
    }
    assert_eq!(scheduler.lease(worker).len(), 4);
}

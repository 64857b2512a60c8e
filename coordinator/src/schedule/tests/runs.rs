//! One experiment's log.

use std::collections::BTreeSet;

use rand::seq::IteratorRandom;
use tunefarm_tuning::trial::Outcome;

use super::*;

/// The result depends only on the trial. The side with the larger first parameter tends to win.
pub fn outcome(trial: &Trial) -> Outcome {
    let mut rng = StdRng::seed_from_u64(trial.seed.0 as u64);
    let chance = (0.5 + (trial.comparison.a.0[0] - trial.comparison.b.0[0]) / 4.0).clamp(0.0, 1.0);
    let wins = (0..12).filter(|_| rng.random_bool(chance)).count() as u32;
    Outcome::head_to_head(trial.games() as u32, [wins, 0, 12 - wins])
}

/// Plays up to `trials` trials, picked at random among those open.
pub fn play(run: &mut Run, trials: usize, rng: &mut StdRng) -> Vec<Change> {
    let mut changes = run.take_changes();
    for _ in 0..trials {
        // A refit finishes after a few results, or when there is nothing else to do.
        while (rng.random_bool(0.2) || run.unplayed_trials().next().is_none())
            && let Some(refit) = run.take_refit()
        {
            run.finish_refit(refit());
        }
        while run.propose().is_some() {}
        let Some(trial) = run.unplayed_trials().choose(rng).cloned() else {
            break;
        };
        let outcome = outcome(&trial);
        let score_margin = Some(outcome.margin() / 4.0 + (trial.seed.0 % 9 - 4) as f64 / 100.0);
        run.record(
            trial.id,
            TrialResult {
                outcome,
                score_margin,
            },
        );
        changes.extend(run.take_changes());
    }
    changes.extend(run.take_changes());
    changes
}

pub fn play_out(run: &mut Run, order: u64) -> Vec<Change> {
    play(run, usize::MAX, &mut StdRng::seed_from_u64(order))
}

pub fn trials(changes: &[Change]) -> impl Iterator<Item = &Trial> {
    changes.iter().filter_map(|change| match change {
        Change::Trial(trial) => Some(trial),
        _ => None,
    })
}

pub fn finished(changes: &[Change]) -> Vec<&Attempt> {
    let attempts = changes.iter().filter_map(|change| match change {
        Change::Attempt(attempt) => Some(&**attempt),
        _ => None,
    });
    attempts.filter(|attempt| attempt.is_finished()).collect()
}

#[test]
fn with_in_flight_the_order_of_results_changes_nothing() {
    let [first, second] =
        [1, 2].map(|order| play_out(&mut started("", Some(32), budget(3000, 600)), order));
    assert!(trials(&first).eq(trials(&second)));
    assert_eq!(finished(&first), finished(&second));
    assert!(finished(&first)[0].vector.0[0] > 1.0);
}

#[test]
fn each_continuation_verifies_on_fresh_seeds_at_half_the_error_rate() {
    let mut run = started("", None, budget(100, 200));
    let mut changes = Vec::new();
    for (tune, verify) in [(100, 200), (102, 204), (300, 204), (300, 400)] {
        run.resume(budget(tune, verify), BTreeMap::new());
        changes.extend(play_out(&mut run, 1));
        assert_eq!(run.progress().stage, Stage::Finished);
    }
    let facts = |it: &&Attempt| (it.tune_games, it.main.games.absorbed, it.error_rate());
    let attempts: Vec<_> = finished(&changes).iter().map(facts).collect();
    assert_eq!(
        attempts,
        [(102, 204, 0.05), (300, 204, 0.025), (300, 402, 0.0125)]
    );

    let seeds: BTreeSet<i64> = trials(&changes).map(|trial| trial.seed.0).collect();
    assert_eq!(seeds.len() * 6, 300 + 204 + 204 + 402);
    assert!(seeds.iter().all(|seed| (1..=(1 << 31) - 2).contains(seed)));
}

#[test]
fn a_verification_that_has_begun_keeps_its_length() {
    let mut run = started("", None, budget(60, 120));
    play(&mut run, 15, &mut StdRng::seed_from_u64(1));
    assert_eq!(run.progress().stage, Stage::Verifying);
    run.resume(budget(90, 600), BTreeMap::new());
    let changes = play_out(&mut run, 1);
    let attempts: Vec<_> = finished(&changes)
        .iter()
        .map(|it| (it.tune_games, it.main.games.absorbed))
        .collect();
    assert_eq!(attempts, [(60, 120), (90, 600)]);
}

#[test]
fn tuning_is_held_to_256_games_in_flight_and_verification_is_not() {
    let open_games = |run: &mut Run| {
        while run.propose().is_some() {}
        run.open_trials().map(Trial::games).sum::<u64>()
    };
    let mut run = started("", None, budget(6000, 3000));
    let mut rng = StdRng::seed_from_u64(1);
    assert_eq!(open_games(&mut run), 252);
    play(&mut run, 800, &mut rng);
    assert_eq!(open_games(&mut run), 4800 / 8);
    play(&mut run, 200, &mut rng);
    while let Some(refit) = run.take_refit() {
        run.finish_refit(refit());
    }
    assert_eq!(open_games(&mut run), 3000);
}

#[test]
fn a_failed_bot_ranks_last_whatever_its_score() {
    let seat = |score, failed: bool| SeatResult {
        score,
        failure: failed.then(|| "crash".into()),
        stderr: None,
    };
    let game = GameResult {
        seats: vec![seat(9.0, true), seat(0.0, false), seat(-0.0, false)],
        moves: None,
    };
    assert_eq!(game.ranks(), [3, 1, 1]);
}

#[test]
fn trials_are_leased_and_absorbed_while_a_refit_runs() {
    let mut run = started("", None, budget(3000, 600));
    let play_one = |run: &mut Run| {
        let trial = run.propose().unwrap().clone();
        run.record(trial.id, unscored(outcome(&trial)));
    };
    let refit = std::iter::repeat_with(|| {
        play_one(&mut run);
        run.take_refit()
    });
    let refit = refit.flatten().next().unwrap();
    while run.progress().games < 3000 {
        play_one(&mut run);
    }
    assert!(run.take_refit().is_none() && run.progress().stage == Stage::Tuning);
    run.finish_refit(refit());
    let last = run.take_refit().unwrap();
    run.finish_refit(last());
    assert_eq!(run.progress().stage, Stage::Verifying);
}

#[test]
fn a_void_attempt_is_played_again_on_fresh_seeds_at_the_same_error_rate() {
    let mut run = started("", None, budget(60, 120));
    let mut changes = play_out(&mut run, 1);
    run.void(1);
    changes.extend(play(&mut run, 5, &mut StdRng::seed_from_u64(1)));
    run.void(2);
    changes.extend(play_out(&mut run, 1));
    let attempts: Vec<_> = finished(&changes)
        .iter()
        .map(|it| (it.number, it.games(), it.error_rate()))
        .collect();
    assert_eq!(attempts, [(1, 120, 0.05), (3, 120, 0.05)]);
}

//! Loading a stored run, with the same optimiser and with one that an upgrade has changed.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde_json::Value;
use tunefarm_bot_core::game::Seed;
use tunefarm_tuning::effects::Effect;
use tunefarm_tuning::optimizers::{
    self, Comparison, Fitted, History, Optimizer, PlayedTrial, Refit,
};
use tunefarm_tuning::space::Vector;
use tunefarm_tuning::trial::Outcome;

use super::runs::{finished, outcome, play, play_out, trials};
use super::*;
use crate::schedule::recovery::{StoredTrial, Vectors};

/// Every result that an optimiser was given, with the vectors that it was told had played it.
type Absorbed = Arc<Mutex<Vec<PlayedTrial>>>;

/// The optimiser of a later release: a real one that draws other random numbers.
struct Upgraded {
    inner: Box<dyn Optimizer>,
    version: u32,
    absorbed: Absorbed,
}

impl Optimizer for Upgraded {
    fn version(&self) -> u32 {
        self.version
    }
    fn restart(&mut self, history: &History) {
        // Whatever an abandoned replay absorbed went to another optimiser.
        *self.absorbed.lock().unwrap() = history.trials.clone();
        self.inner.restart(history);
    }
    fn absorb(&mut self, comparison: &Comparison, outcome: Outcome) {
        let Comparison { a, b, .. } = comparison.clone();
        self.absorbed
            .lock()
            .unwrap()
            .push(PlayedTrial { a, b, outcome });
        self.inner.absorb(comparison, outcome);
    }
    fn absorb_foreign(&mut self, trial: &PlayedTrial) {
        self.absorbed.lock().unwrap().push(trial.clone());
        self.inner.absorb_foreign(trial);
    }
    fn propose(&mut self) -> Option<Comparison> {
        self.inner.propose()
    }
    fn recommendation(&self) -> Vector {
        self.inner.recommendation()
    }
    fn effects(&self) -> Vec<Effect> {
        self.inner.effects()
    }
    fn set_budget(&mut self, games: u64) {
        self.inner.set_budget(games);
    }
    fn refit(&mut self) -> Option<Refit> {
        self.inner.refit()
    }
    fn final_refit(&mut self) -> Option<Refit> {
        self.inner.final_refit()
    }
    fn adopt(&mut self, fitted: Fitted) {
        self.inner.adopt(fitted);
    }
    fn save(&self) -> serde_json::Result<Value> {
        self.inner.save()
    }
    fn restore(&mut self, saved: Value) -> serde_json::Result<()> {
        self.inner.restore(saved)
    }
}

pub fn last_snapshot(changes: &[Change]) -> Option<&str> {
    changes.iter().rev().find_map(|change| match change {
        Change::Snapshot(json) => Some(json.as_str()),
        _ => None,
    })
}

fn upgraded(run: &Run, snapshot: Option<&str>, version: u32, absorbed: &Absorbed) -> Recovery {
    let definition = run.definition().clone();
    let absorbed = absorbed.clone();
    Recovery::with_optimizer(run.definition().clone(), snapshot, move || {
        let entry = optimizers::find(&definition.optimizer).unwrap();
        Box::new(Upgraded {
            inner: (entry.start)(definition.parameters.clone(), !definition.seed, 0),
            version,
            absorbed: absorbed.clone(),
        })
    })
    .unwrap()
}

/// The absorbed tuning trials, each with its own vectors and result.
fn played_trials(changes: &[Change]) -> Vec<PlayedTrial> {
    let by_id: BTreeMap<TrialId, &Trial> = trials(changes).map(|it| (it.id, it)).collect();
    let absorbed = changes.iter().filter_map(|change| match change {
        Change::Logged {
            event: Event::Absorbed(id, ..),
            ..
        } => Some(by_id[id]),
        _ => None,
    });
    let tuning = absorbed.filter(|trial| trial.phase == Phase::Tune);
    tuning
        .map(|trial| PlayedTrial {
            a: trial.comparison.a.clone(),
            b: trial.comparison.b.clone(),
            outcome: outcome(trial),
        })
        .collect()
}

/// Does what the store does. Returns the run, and whether its optimiser was restarted.
pub fn load(recovery: Recovery, changes: &[Change]) -> (Run, bool) {
    let mut log = StoredLog::default();
    for change in changes.iter().cloned() {
        match change {
            Change::Logged { position, event } if position >= recovery.position() => {
                log.events.push(event);
            }
            Change::Trial(trial) if trial.id >= recovery.next_trial() => {
                let Comparison { a, b, .. } = trial.comparison;
                log.trials
                    .insert(trial.id, StoredTrial::new(trial.seed, &a.0, &b.0));
            }
            Change::Checkpoint { games, vector } => {
                log.checkpoints.insert(games, vector);
            }
            _ => {}
        }
    }
    match recovery.replay(&log).unwrap() {
        Recovered::Exact(run) => (run, false),
        Recovered::NeedsRestart(restart) => {
            let vectors = trials(changes).map(|trial| {
                let Comparison { a, b, .. } = trial.comparison.clone();
                (trial.id, Vectors { a, b })
            });
            let run = restart.finish(vectors.collect(), played_trials(changes));
            (run.unwrap(), true)
        }
    }
}

fn rng() -> StdRng {
    StdRng::seed_from_u64(1)
}

#[test]
fn the_same_optimiser_continues_exactly_from_the_log_or_from_a_snapshot() {
    for (trials_before, uses_snapshot) in [(300, false), (300, true), (530, true)] {
        let mut run = started("", None, budget(3000, 600));
        let changes = play(&mut run, trials_before, &mut rng());
        let snapshot = last_snapshot(&changes).filter(|_| uses_snapshot);
        let recovery = Recovery::new(run.definition().clone(), snapshot).unwrap();
        assert_eq!(recovery.position() > 0, uses_snapshot);
        let (mut loaded, is_restarted) = load(recovery, &changes);
        loaded.resume(budget(3000, 600), BTreeMap::new());
        assert!(!is_restarted && run.open_trials().eq(loaded.open_trials()));
        assert_eq!(
            finished(&play_out(&mut run, 2)),
            finished(&play_out(&mut loaded, 2))
        );
    }
}

#[test]
fn after_an_upgrade_every_result_is_absorbed_once_with_the_vectors_that_played_it() {
    // Without a snapshot, the other draws alone show that the optimiser has changed.
    for (uses_snapshot, version) in [(true, 99), (false, 1)] {
        for optimizer in ["auto", "spsa", "cma"] {
            let file = format!("[tuning]\noptimizer = \"{optimizer}\"");
            let mut old = started(&file, None, budget(3000, 600));
            let mut changes = play(&mut old, 250, &mut rng());
            let snapshot = uses_snapshot.then(|| last_snapshot(&changes).unwrap());
            let absorbed = Absorbed::default();
            let (mut new, is_restarted) =
                load(upgraded(&old, snapshot, version, &absorbed), &changes);
            assert!(is_restarted);
            let without_ticket = |trial: &Trial| {
                let mut trial = trial.clone();
                trial.comparison.ticket = 0;
                trial
            };
            assert!(old.open_trials().count() > 10);
            assert!(
                (old.open_trials().map(without_ticket)).eq(new.open_trials().map(without_ticket))
            );

            new.resume(budget(3000, 600), BTreeMap::new());
            let seeds_before: BTreeSet<i64> = trials(&changes).map(|it| it.seed.0).collect();
            let later = play_out(&mut new, 2);
            assert!(trials(&later).all(|trial| !seeds_before.contains(&trial.seed.0)));
            changes.extend(later);
            assert_eq!(*absorbed.lock().unwrap(), played_trials(&changes));
            assert_eq!(absorbed.lock().unwrap().len(), 500);
            assert!(finished(&changes)[0].vector.0[0] > 1.0, "{optimizer}");
        }
    }
}

#[test]
fn a_restart_keeps_what_was_learned_before_the_first_checkpoint_of_a_large_budget() {
    let large = budget(20_000_000, 600);
    let mut old = started("[tuning]\noptimizer = \"spsa\"", None, large);
    let changes = play(&mut old, 400, &mut rng());
    assert!(
        !changes
            .iter()
            .any(|it| matches!(it, Change::Checkpoint { .. }))
    );
    let recommendation = |changes: &[Change]| {
        let snapshot: Value = serde_json::from_str(last_snapshot(changes).unwrap()).unwrap();
        snapshot["optimizer"]["recommendation"][0].as_f64().unwrap()
    };
    let recovery = upgraded(&old, last_snapshot(&changes), 2, &Absorbed::default());
    let (mut new, _) = load(recovery, &changes);
    let learned = recommendation(&changes);
    assert!((learned - old.definition().parameters.start().0[0]).abs() > 1e-3);
    assert!((recommendation(&new.take_changes()) - learned).abs() < 1e-9);
}

#[test]
fn an_optimiser_is_restarted_only_once() {
    let mut old = started("", None, budget(3000, 600));
    let mut changes = play(&mut old, 250, &mut rng());
    let absorbed = Absorbed::default();
    let recovery = upgraded(&old, last_snapshot(&changes), 2, &absorbed);
    let (mut new, _) = load(recovery, &changes);
    new.resume(budget(3000, 600), BTreeMap::new());
    changes.extend(play(&mut new, 10, &mut rng()));

    let recovery = upgraded(&old, last_snapshot(&changes), 2, &absorbed);
    let (mut again, is_restarted) = load(recovery, &changes);
    again.resume(budget(3000, 600), BTreeMap::new());
    assert!(!is_restarted);
    assert_eq!(
        finished(&play_out(&mut new, 2)),
        finished(&play_out(&mut again, 2))
    );
}

#[test]
fn an_upgrade_changes_neither_a_running_attempt_nor_the_vector_of_the_next() {
    let mut old = started("", None, budget(600, 600));
    let changes = play(&mut old, 130, &mut rng());
    assert_eq!(old.progress().stage, Stage::Verifying);
    let (mut new, is_restarted) = load(upgraded(&old, None, 1, &Absorbed::default()), &changes);
    assert!(is_restarted);
    new.resume(budget(600, 600), BTreeMap::new());
    let expected = play_out(&mut old, 2);
    assert_eq!(finished(&play_out(&mut new, 2)), finished(&expected));

    new.change_budget(budget(600, 1200));
    let second = play_out(&mut new, 2);
    assert_eq!(finished(&second)[0].vector, finished(&expected)[0].vector);
    assert!(
        !second
            .iter()
            .any(|it| matches!(it, Change::Checkpoint { .. }))
    );
}

#[test]
fn a_log_whose_entries_do_not_follow_from_each_other_is_refused() {
    let definition = started("", None, budget(60, 60)).definition().clone();
    for event in [
        Event::Absorbed(TrialId(0), Outcome::default(), None),
        Event::Proposed(TrialId(1)),
    ] {
        let log = StoredLog {
            events: vec![Event::Budgeted(budget(60, 60)), event],
            ..StoredLog::default()
        };
        let error = Recovery::new(definition.clone(), None)
            .unwrap()
            .replay(&log)
            .err();
        assert!(error.unwrap().to_string().contains("entry 1 of its log"));
    }
}

#[test]
fn the_stored_hash_of_two_vectors_never_changes() {
    let stored = StoredTrial::new(Seed(1), &[1.5, -0.0], &[2.0, 0.0]);
    assert_eq!(stored.vectors_hash, 391_791_656_444_409_678);
}

mod budgets;
mod fleet;
mod restarts;
mod runs;
mod simulation;
mod trust;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tunefarm_bot_core::catalog::Catalog;

use super::recovery::{Recovered, Recovery, StoredLog};
use super::*;
use crate::config::Overrides;
use crate::config::tests::{HEAD, request};
use crate::model::*;

const WALL: &str = "[clock]\nkind = \"wall\"";
const LEASE_LIFETIME: Duration = Duration::from_secs(8);
const FIRST: ExperimentId = ExperimentId(1);

fn budget(tune_games: u64, verify_games: u64) -> Budget {
    Budget::new(
        PhaseBudget::games(tune_games),
        PhaseBudget::games(verify_games),
    )
}

fn unscored(outcome: tunefarm_tuning::trial::Outcome) -> TrialResult {
    TrialResult {
        outcome,
        score_margin: None,
    }
}

fn started(file: &str, in_flight: Option<u64>, budget: Budget) -> Run {
    let overrides = Overrides {
        in_flight,
        ..Overrides::default()
    };
    let request = request(
        format!("{HEAD}[parameters]\ntie_value = {{}}\nwidth = {{}}\n{file}"),
        overrides,
    );
    run_of(request.unwrap().definition, budget)
}

fn run_of(definition: Definition, budget: Budget) -> Run {
    let recovery = Recovery::new(Arc::new(definition), None).unwrap();
    let Recovered::Exact(mut run) = recovery.replay(&StoredLog::default()).unwrap() else {
        panic!("a new run needs no restart");
    };
    run.resume(budget, BTreeMap::new());
    run
}

fn add_job(scheduler: &mut Scheduler, id: i64, run: Run, level: i32, weight: f64) {
    let priority = Priority { level, weight };
    let job = Job::new(
        format!("job{id}"),
        run,
        priority,
        TrialId(0),
        scheduler.lease_expiry(),
    );
    scheduler.jobs.insert(ExperimentId(id), job);
}

/// Worker 0 is the coordinator's own.
fn scheduler_with(run: Run) -> Scheduler {
    let mut scheduler = Scheduler::new(Some(WorkerId(0)), LEASE_LIFETIME, 1);
    add_job(&mut scheduler, FIRST.0, run, 0, 1.0);
    scheduler
}

fn join(scheduler: &mut Scheduler, id: i64, threads: u32) -> WorkerId {
    let is_known = scheduler.worker(WorkerId(id)).is_some();
    let bot_versions = if is_known {
        Default::default()
    } else {
        Catalog::built_in()
            .bots()
            .map(|bot| (bot.name.to_owned(), bot.version))
            .collect()
    };
    scheduler.register_worker(Worker {
        details: (!is_known).then(Default::default),
        id: WorkerId(id),
        name: format!("w{id}"),
        threads,
        protocol: 1,
        bot_versions,
        allows_programs: false,
    });
    WorkerId(id)
}

/// Six games of three seats. The scores depend only on the trial, and `lie` is added to each.
fn report(key: TrialKey, lie: f64, seconds: f64) -> TrialReport {
    let mut rng = StdRng::seed_from_u64(key.trial.0);
    let mut seat = |_| SeatResult {
        score: lie + f64::from(rng.random_range(0..9)),
        failure: None,
        stderr: None,
    };
    let games = (0..6)
        .map(|_| GameResult {
            seats: (0..3).map(&mut seat).collect(),
            moves: None,
        })
        .collect();
    TrialReport {
        games,
        wall_seconds: seconds,
        cpu_seconds: seconds,
        error: None,
        is_error_permanent: false,
    }
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

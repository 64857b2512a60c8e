//! What one transaction stores, and the statements that store it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};
use sqlx::PgConnection;
use sqlx::types::Json;
use tunefarm_tuning::sequential::Sequential;
use tunefarm_tuning::trial::Side;

use super::copy::Copy;
use super::outage::plain;
use crate::experiment::Definition;
use crate::schedule::{
    Change, Detail, Event, ExperimentId, Key, Played, SeatResult, Standing, Verification, Worker,
    WorkerId,
};

/// The tables that get few rows, in the order in which they are written. Rows go as JSON.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Table {
    Workers,
    Checkpoints,
    Effects,
    Attempts,
    Details,
    Readings,
    SetAside,
    Audits,
    Progress,
    Failures,
    Quarantine,
}

#[derive(Default)]
pub struct Batch {
    log: Copy,
    trials: Copy,
    results: Copy,
    games: Copy,
    snapshots: BTreeMap<ExperimentId, String>,
    /// By a key of two numbers. A later row replaces an earlier one of its key.
    tables: BTreeMap<Table, BTreeMap<(i64, i64), Value>>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.log.is_empty()
            && self.results.is_empty()
            && self.snapshots.is_empty()
            && self.tables.is_empty()
    }

    fn put(
        &mut self,
        table: Table,
        ExperimentId(id): ExperimentId,
        key: Option<i64>,
        mut row: Value,
    ) {
        row["experiment_id"] = json!(id);
        let rows = self.tables.entry(table).or_default();
        rows.insert((id, key.unwrap_or(rows.len() as i64)), row);
    }

    pub fn add_worker(
        &mut self,
        Worker {
            id, name, threads, ..
        }: &Worker,
    ) {
        self.put(
            Table::Workers,
            ExperimentId(0),
            Some(id.0),
            json!({ "id": id.0, "name": name, "threads": threads }),
        );
    }

    pub fn add_quarantine(&mut self, WorkerId(id): WorkerId, why: &str) {
        self.put(
            Table::Quarantine,
            ExperimentId(0),
            Some(id),
            json!({ "id": id, "quarantine": why }),
        );
    }

    pub fn add_audit(&mut self, key: Key, worker: WorkerId, is_passed: Option<bool>) {
        self.put(
            Table::Audits,
            key.experiment,
            None,
            json!({ "trial": key.trial, "worker_id": worker.0, "is_passed": is_passed }),
        );
    }

    pub fn add_set_aside(&mut self, key: Key, reason: &str) {
        self.put(
            Table::SetAside,
            key.experiment,
            None,
            json!({ "trial": key.trial, "reason": reason }),
        );
    }

    pub fn add_failure(&mut self, id: ExperimentId, failure: &str) {
        self.put(
            Table::Failures,
            id,
            Some(0),
            json!({ "id": id.0, "failure": failure }),
        );
    }

    pub fn add_standing(
        &mut self,
        id: ExperimentId,
        Standing {
            progress,
            games_per_second,
            threads,
            note,
        }: &Standing,
    ) {
        let row = json!({
            "budget": progress.budget,
            "stage": progress.stage,
            "games": progress.games,
            "goal": progress.goal,
            "games_left": progress.games_left,
            "games_per_second": games_per_second,
            "useful_threads": progress.useful_threads,
            "threads": threads,
            "note": note,
        });
        self.put(Table::Progress, id, Some(0), row);
    }

    pub fn add_changes(&mut self, id: ExperimentId, changes: Vec<Change>) -> Result<()> {
        let (mut events, mut up_to): (Vec<Event>, i64) = (Vec::new(), 0);
        for change in changes {
            match change {
                Change::Logged { position, event } => {
                    events.push(event);
                    up_to = position as i64 + 1;
                }
                Change::Trial(trial) => {
                    let attempt = trial.phase.attempt().map(|attempt| attempt as i32);
                    self.trials.add(&[
                        &id,
                        &(trial.id.0 as i64),
                        &attempt,
                        &trial.seed.0,
                        &trial.comparison.a.0,
                        &trial.comparison.b.0,
                    ])?;
                }
                Change::Checkpoint { games, vector } => {
                    self.put(
                        Table::Checkpoints,
                        id,
                        Some(games as i64),
                        json!({ "games": games, "vector": vector }),
                    );
                }
                Change::Effects(effects) => {
                    for (effect, position) in effects.iter().zip(1..) {
                        let mut row = json!(effect);
                        row["position"] = json!(position);
                        self.put(Table::Effects, id, Some(position), row);
                    }
                }
                Change::Verification(attempt) => {
                    self.put(
                        Table::Attempts,
                        id,
                        Some(attempt.attempt.into()),
                        attempt_row(&attempt),
                    );
                    attempt.details().for_each(|detail| {
                        self.put(
                            Table::Details,
                            id,
                            None,
                            detail_row(attempt.attempt, &detail),
                        )
                    });
                }
                Change::Reading(reading) => {
                    let (attempt, games, estimate) =
                        (reading.attempt, reading.games, reading.estimate);
                    let row = json!({ "attempt": attempt, "games": games, "llr": reading.llr, "elo": estimate.elo, "elo_low": estimate.low, "elo_high": estimate.high });
                    self.put(Table::Readings, id, None, row);
                }
                Change::Snapshot(text) => drop(self.snapshots.insert(id, text)),
            }
        }
        if events.is_empty() {
            Ok(())
        } else {
            self.log
                .add(&[&id, &up_to, &serde_json::to_string(&events)?])
        }
    }

    pub fn add_played(
        &mut self,
        id: ExperimentId,
        definition: &Definition,
        played: &Played,
    ) -> Result<()> {
        let Played {
            trial,
            worker,
            outcome,
            report,
        } = played;
        let (number, attempt) = (
            trial.id.0 as i64,
            trial.phase.attempt().map(|attempt| attempt as i32),
        );
        let counts = [outcome.a, outcome.b]
            .map(|side| [side.wins, side.draws, side.losses].map(|count| count as i32))
            .concat();
        let (games, failed) = (outcome.games as i32, report.failed_games() as i32);
        self.results.add(&[
            &id,
            &number,
            &attempt,
            &games,
            &failed,
            &counts,
            &worker.0,
            &report.cpu_seconds,
            &report.wall_seconds,
        ])?;
        let side_name = |side: &Side| match *side {
            Side::A => "A",
            Side::B => "B",
            Side::Opponent(at) => definition
                .opponents
                .all()
                .nth(trial.opponents[at])
                .map_or("", |bot| &bot.name),
        };
        for ((line_up, sides), game) in (0_i32..).zip(trial.line_ups()).zip(&report.games) {
            let sides: Vec<&str> = sides.iter().map(side_name).collect();
            let scores: Vec<f64> = game.seats.iter().map(|seat| seat.score).collect();
            let ranks: Vec<i32> = game.ranks().into_iter().map(|rank| rank as i32).collect();
            let texts = |text: fn(&SeatResult) -> Option<&str>| {
                game.has_failure()
                    .then(|| game.seats.iter().map(text).collect::<Vec<_>>())
            };
            let (failures, stderrs) = (
                texts(|seat| seat.failure.as_deref()),
                texts(|seat| seat.stderr.as_deref()),
            );
            self.games.add(&[
                &id,
                &number,
                &line_up,
                &sides,
                &scores,
                &ranks,
                &failures,
                &stderrs,
                &game.moves,
            ])?;
        }
        Ok(())
    }

    pub(super) async fn store(self, connection: &mut PgConnection) -> Result<()> {
        self.log.store(connection, "log").await?;
        self.trials.store(connection, "trials").await?;
        let results = "results (experiment_id, trial, attempt, games, failed_games, outcome, worker_id, cpu_seconds, wall_seconds)";
        self.results.store(connection, results).await?;
        let games =
            "games (experiment_id, trial, line_up, sides, scores, ranks, failures, stderrs, moves)";
        self.games.store(connection, games).await?;
        for (id, state) in self.snapshots {
            let query = sqlx::query(
                "INSERT INTO tunefarm_data.snapshots VALUES ($1, $2) ON CONFLICT (experiment_id) DO UPDATE SET state = $2",
            );
            query
                .bind(id)
                .bind(state)
                .execute(&mut *connection)
                .await
                .map_err(plain)?;
        }
        for (table, rows) in self.tables {
            let rows: Vec<Value> = rows.into_values().collect();
            sqlx::query(statement(table))
                .bind(Json(rows))
                .execute(&mut *connection)
                .await
                .map_err(plain)?;
        }
        Ok(())
    }
}

fn statement(table: Table) -> &'static str {
    macro_rules! insert {
        ($table:literal $(, $rest:literal)?) => {
            concat!("INSERT INTO tunefarm_data.", $table, " SELECT * FROM jsonb_populate_recordset(NULL::tunefarm_data.", $table, ", $1) " $(, $rest)?)
        };
    }
    match table {
        Table::Workers => {
            "INSERT INTO tunefarm_data.workers
             SELECT id, name, threads, now() FROM jsonb_populate_recordset(NULL::tunefarm_data.workers, $1)
             ON CONFLICT (id) DO UPDATE SET last_seen = now()"
        }
        Table::Checkpoints => insert!("checkpoints", "ON CONFLICT (experiment_id, games) DO UPDATE SET vector = excluded.vector"),
        Table::Effects => insert!(
            "effects",
            "ON CONFLICT (experiment_id, position) DO UPDATE
             SET (finding, low, high, curve) = (excluded.finding, excluded.low, excluded.high, excluded.curve)"
        ),
        Table::Attempts => insert!(
            "attempts",
            "ON CONFLICT (experiment_id, attempt) DO UPDATE
             SET (games, verdict, elo, elo_low, elo_high, games_to_settle, test) = (excluded.games, excluded.verdict,
                 excluded.elo, excluded.elo_low, excluded.elo_high, excluded.games_to_settle, excluded.test)"
        ),
        Table::Details => insert!("details"),
        Table::Readings => insert!("readings"),
        Table::SetAside => insert!("set_aside"),
        Table::Audits => insert!("audits"),
        Table::Progress => insert!(
            "progress",
            "ON CONFLICT (experiment_id) DO UPDATE
             SET (budget, stage, games, goal, games_left, games_per_second, useful_threads, threads, note) =
                 (excluded.budget, excluded.stage, excluded.games, excluded.goal, excluded.games_left,
                  excluded.games_per_second, excluded.useful_threads, excluded.threads, excluded.note)"
        ),
        Table::Failures => {
            "UPDATE tunefarm_data.experiments e SET control = 'failed', failure = new.failure
             FROM jsonb_populate_recordset(NULL::tunefarm_data.experiments, $1) new WHERE e.id = new.id"
        }
        // An experiment whose latest attempt becomes void has work to do again.
        Table::Quarantine => {
            "WITH bad AS (
                 UPDATE tunefarm_data.workers w SET quarantine = new.quarantine
                 FROM jsonb_populate_recordset(NULL::tunefarm_data.workers, $1) new WHERE w.id = new.id RETURNING w.id
             ), voided AS (
                 UPDATE tunefarm_data.attempts SET is_void = true
                 WHERE NOT is_void AND (experiment_id, attempt) IN (
                     SELECT experiment_id, attempt FROM tunefarm_data.results WHERE worker_id IN (SELECT id FROM bad))
                 RETURNING experiment_id, attempt
             )
             UPDATE tunefarm_data.progress p SET stage = 'verifying'
             WHERE stage = 'finished' AND (experiment_id, (
                 SELECT max(attempt) FROM tunefarm_data.attempts a WHERE a.experiment_id = p.experiment_id
             )) IN (SELECT * FROM voided)"
        }
    }
}

fn attempt_row(attempt: &Verification) -> Value {
    let estimate = attempt.estimate();
    json!({
        "attempt": attempt.attempt,
        "tune_games": attempt.tune_games,
        "is_void": false,
        "games": attempt.games(),
        "games_to_settle": attempt.games_to_settle(),
        "test": attempt.sequential.as_ref().map(test_row),
        "error_rate": attempt.error_rate(),
        "verdict": estimate.map(|estimate| estimate.verdict),
        "elo": estimate.map(|estimate| estimate.elo),
        "elo_low": estimate.map(|estimate| estimate.low),
        "elo_high": estimate.map(|estimate| estimate.high),
    })
}

fn test_row(sequential: &Sequential) -> Value {
    let ([elo0, elo1], [llr_low, llr_high]) = (sequential.test.bounds.elos(), sequential.limits());
    json!({
        "model": sequential.test.model,
        "elo0": elo0,
        "elo1": elo1,
        "llr": sequential.llr(),
        "llr_low": llr_low,
        "llr_high": llr_high,
        "decision": sequential.decision(),
    })
}

fn detail_row(
    attempt: u32,
    Detail {
        players,
        opponent,
        tally,
        estimate,
    }: &Detail,
) -> Value {
    json!({
        "attempt": attempt,
        "players": players,
        "opponent": opponent,
        "games": tally.games(),
        "verdict": estimate.verdict,
        "elo": estimate.elo,
        "elo_low": estimate.low,
        "elo_high": estimate.high,
        "tuned_score": tally.scores()[0],
        "start_score": tally.scores()[1],
    })
}

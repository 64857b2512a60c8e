//! Adds up the results of an attempt that has not finished.

use anyhow::Result;
use serde::Deserialize;
use tunefarm_tuning::stats::{Tally, error_rate};
use tunefarm_tuning::trial::{Outcome, Results, TrialFormat};

use super::Database;
use super::database::fetch_json;
use crate::model::{InterimResult, TestResult};

#[derive(Deserialize)]
struct AttemptRow {
    outcomes: Vec<OutcomeCount>,
    has_opponents: bool,
    /// The test as it began.
    test: Option<TestResult>,
    /// The ratio in the latest interim estimate.
    llr: Option<f64>,
}

/// How many trials had one outcome.
#[derive(Deserialize)]
struct OutcomeCount {
    games: u32,
    /// A's wins, draws and losses, and then B's.
    outcome: [u32; 6],
    trials: u32,
}

impl Database {
    /// `None` unless the experiment's latest attempt has results, and has not ended.
    pub async fn interim_result(&self, name: &str) -> Result<Option<InterimResult>> {
        // The trials after the attempt's planned games are against held-out opponents.
        let query = sqlx::query_scalar(
            "WITH latest AS (
                 SELECT a.* FROM tunefarm_data.attempts a JOIN tunefarm_data.experiments e ON e.id = a.experiment_id
                 WHERE lower(e.name) = lower($1) ORDER BY attempt DESC LIMIT 1
             ), played AS (
                 SELECT * FROM (
                     SELECT trial, r.games, outcome, sum(r.games) OVER (ORDER BY trial) - r.games < latest.games AS is_planned
                     FROM tunefarm_data.results r JOIN latest USING (experiment_id, attempt)
                 ) trials WHERE is_planned
             )
             SELECT json_build_object(
                 'outcomes', ARRAY(SELECT to_json(o) FROM (SELECT games, outcome, count(*) AS trials FROM played GROUP BY games, outcome) o),
                 'has_opponents', EXISTS (SELECT FROM tunefarm_data.games g WHERE g.experiment_id = latest.experiment_id
                                          AND g.trial = (SELECT min(trial) FROM played) AND NOT g.sides <@ '{A,B}'),
                 'test', test,
                 'llr', (SELECT llr FROM tunefarm_data.readings r WHERE (r.experiment_id, r.attempt) = (latest.experiment_id, latest.attempt)
                         ORDER BY r.games DESC LIMIT 1))
             FROM latest WHERE verdict IS NULL AND NOT is_void AND is_withheld IS NOT TRUE AND EXISTS (SELECT FROM played)",
        );
        let rows: Vec<AttemptRow> = fetch_json(query.bind(name), &self.pool).await?;
        Ok(rows.into_iter().next().map(add_up))
    }
}

fn add_up(row: AttemptRow) -> InterimResult {
    let mut tally = Tally::default();
    let mut totals = [0_i64; 3];
    for count in row.outcomes {
        let [a, b] = [0, 3].map(|first| Results {
            wins: count.outcome[first],
            draws: count.outcome[first + 1],
            losses: count.outcome[first + 2],
        });
        let games = count.games;
        (0..count.trials).for_each(|_| tally.add(Outcome { games, a, b }));
        for (total, results) in totals.iter_mut().zip(count.outcome) {
            *total += i64::from(results) * i64::from(count.trials);
        }
    }
    let trial_format = if row.has_opponents {
        TrialFormat::AgainstPool
    } else {
        TrialFormat::HeadToHead
    };
    let estimate = tally.estimate(trial_format, error_rate(1));
    let ([wins, draws, losses], llr) = (totals, row.llr.unwrap_or_default());
    InterimResult {
        games: tally.games() as i64,
        wins,
        draws,
        losses,
        elo: estimate.elo.0,
        elo_low: estimate.low.0,
        elo_high: estimate.high.0,
        test: row.test.map(|test| TestResult { llr, ..test }),
    }
}

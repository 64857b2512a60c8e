//! Stores what users request. The scheduling coordinator polls these rows.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::PgConnection;
use sqlx::types::Json;
use tunefarm_cli::input::BadInput;
use tunefarm_runner::Digest;
use tunefarm_tuning::space::Vector;

use super::Database;
use super::database::fetch_json;
use super::outage::from_sqlx;
use crate::config::{Bundle, FileSettings, Overrides, Request, StoredExperiment, check_name};
use crate::model::{Budget, Control, Definition, ExperimentId, Stage, format, name_of};

#[derive(Deserialize)]
struct ExperimentRow {
    id: ExperimentId,
    name: String,
    /// Versioned JSON.
    definition: String,
    in_file: FileSettings,
    budget: Budget,
}

impl ExperimentRow {
    fn definition(&self) -> Result<Definition> {
        format::decode(&self.definition)
            .with_context(|| format!("cannot read the definition of `{}`", self.name))
    }
}

impl Database {
    /// Stores a new experiment, or resumes or extends a stored one. Refuses a changed definition.
    pub async fn submit(&self, request: &Request) -> Result<()> {
        let files: Vec<Digest> = request.definition.files().map(|file| file.digest).collect();
        ensure!(
            self.missing_files(&files).await?.is_empty(),
            BadInput::new("some of the experiment's files are not stored")
        );
        let mut transaction = self.pool.begin().await.map_err(from_sqlx)?;
        create_if_new(&mut transaction, request).await?;
        let query = sqlx::query_scalar(
            "SELECT to_json(e) FROM tunefarm_data.experiments e WHERE lower(name) = lower($1) FOR NO KEY UPDATE",
        );
        let Json(stored): Json<ExperimentRow> = query
            .bind(&request.name)
            .fetch_one(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        let definition = stored.definition()?;
        let query = sqlx::query_scalar(
            "SELECT stage = 'tuning' FROM tunefarm_data.progress WHERE experiment_id = $1",
        );
        let is_tuning: bool =
            (query.bind(stored.id.0).fetch_one(&mut *transaction).await).map_err(from_sqlx)?;
        let budget =
            request.budget_to_resume(&definition, &stored.in_file, stored.budget, is_tuning)?;
        let resumed = request.definition_to_resume(&definition);
        let new_definition = (resumed != definition).then(|| format::encode(&resumed));
        let query = sqlx::query(
            "UPDATE tunefarm_data.experiments
             SET in_file = $2, budget = $3, priority = coalesce($4, priority), weight = coalesce($5, weight),
                 definition = coalesce($6, definition), revision = revision + ($6 IS NOT NULL)::int,
                 control = 'run', failure = NULL, asked_at = clock_timestamp()
             WHERE id = $1",
        );
        query
            .bind(stored.id.0)
            .bind(Json(&request.file_settings))
            .bind(Json(budget))
            .bind(request.overrides.share.priority)
            .bind(request.overrides.share.weight)
            .bind(new_definition.transpose()?)
            .execute(&mut *transaction)
            .await
            .map_err(from_sqlx)?;
        transaction.commit().await.map_err(from_sqlx)
    }

    /// Requests that an experiment runs, pauses or is cancelled. An unknown name changes nothing.
    pub async fn control(&self, name: &str, control: Control) -> Result<()> {
        let query = sqlx::query(
            "UPDATE tunefarm_data.experiments SET control = $2, failure = NULL, asked_at = clock_timestamp()
             WHERE lower(name) = lower($1)",
        );
        let query = query.bind(name).bind(name_of(control));
        query.execute(&self.pool).await.map_err(from_sqlx)?;
        Ok(())
    }

    /// An unknown name changes nothing.
    pub async fn rename(&self, name: &str, new_name: &str) -> Result<()> {
        let new_name = check_name(new_name)?;
        let query = sqlx::query(
            "UPDATE tunefarm_data.experiments SET name = $2 WHERE lower(name) = lower($1)",
        );
        match query.bind(name).bind(&new_name).execute(&self.pool).await {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => {
                let error = BadInput::new(format!(
                    "there is already an experiment called `{new_name}`"
                ));
                Err(error
                    .help("choose another name, or delete that experiment first")
                    .into())
            }
            result => result.map(drop).map_err(from_sqlx),
        }
    }

    pub async fn stored_experiment(&self, name: &str) -> Result<Option<StoredExperiment>> {
        #[derive(Deserialize)]
        struct Row {
            experiment: ExperimentRow,
            recommended: Vector,
            to_use: Vector,
            verified: Vec<Vector>,
            curvatures: Vec<(String, f64)>,
        }
        let query = sqlx::query_scalar(
            "SELECT json_build_object('experiment', e, 'recommended', vector, 'to_use', used, 'verified', ARRAY(
                 SELECT to_json(c.vector) FROM tunefarm_data.verdicts v JOIN tunefarm_data.checkpoints c USING (experiment_id)
                 WHERE experiment_id = e.id AND c.games = v.tune_games
             ), 'curvatures', ARRAY(
                 SELECT json_build_array(p.name, curvature) FROM tunefarm_data.effects JOIN tunefarm_data.parameters p USING (experiment_id, position)
                 WHERE experiment_id = e.id AND curvature IS NOT NULL ORDER BY position
             ))
             FROM tunefarm_data.experiments e JOIN tunefarm_data.standings USING (id)
             WHERE lower(e.name) = lower($1)",
        );
        let Some(row): Option<Row> = fetch_json(query.bind(name), &self.pool).await?.pop() else {
            return Ok(None);
        };
        let request = Request {
            definition: row.experiment.definition()?,
            name: row.experiment.name,
            budget: row.experiment.budget,
            file_settings: row.experiment.in_file,
            overrides: Overrides::default(),
            bundle: Bundle::default(),
        };
        Ok(Some(StoredExperiment {
            request,
            recommended: row.recommended,
            values: row.to_use,
            verified: row.verified,
            curvatures: row.curvatures,
        }))
    }
}

async fn create_if_new(connection: &mut PgConnection, request: &Request) -> Result<()> {
    let id = ExperimentId(rand::random());
    let definition = &request.definition;
    let compare = definition.compare.as_ref();
    let query = sqlx::query(
        "INSERT INTO tunefarm_data.experiments
             (id, name, definition, game, bot, rival, optimizer, clock, turn_ms, in_file, budget, ladder_ms, priority, weight)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 0, 1) ON CONFLICT DO NOTHING",
    );
    let inserted = query
        .bind(id.0)
        .bind(&request.name)
        .bind(format::encode(definition)?)
        .bind(definition.referee.name())
        .bind(&definition.bot.name)
        .bind(compare.map(|compare| &compare.rival.name))
        .bind(compare.is_none().then_some(&definition.optimizer))
        .bind(name_of(definition.verify_clock.kind))
        .bind(definition.verify_clock.turn_ms)
        .bind(Json(&request.file_settings))
        .bind(Json(request.budget))
        .bind(definition.ladder().0)
        .execute(&mut *connection)
        .await
        .map_err(from_sqlx)?;
    if inserted.rows_affected() == 0 {
        return Ok(());
    }
    let mut parameters: Vec<Value> = Vec::new();
    for (position, parameter) in (1..).zip(definition.parameters.parameters()) {
        let mut row = json!(parameter);
        row["position"] = json!(position);
        row["numbers"] = json!(parameter.numbered_choices());
        parameters.push(row);
    }
    let first_stage = match compare {
        Some(_) => Stage::Verifying,
        None => Stage::Tuning,
    };
    let query = sqlx::query(
        "WITH progress AS (INSERT INTO tunefarm_data.progress (experiment_id, stage) VALUES ($1, $4)),
              start AS (INSERT INTO tunefarm_data.checkpoints VALUES ($1, 0, $3))
         INSERT INTO tunefarm_data.parameters
         SELECT $1, position, name, start, min, max, type, scale, choices, numbers
         FROM jsonb_populate_recordset(NULL::tunefarm_data.parameters, $2)",
    );
    query
        .bind(id.0)
        .bind(Json(parameters))
        .bind(definition.parameters.start().0)
        .bind(name_of(first_stage))
        .execute(connection)
        .await
        .map_err(from_sqlx)?;
    Ok(())
}

//! What users ask of experiments. Commands write it here, and the scheduling coordinator picks it up.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sqlx::PgConnection;
use sqlx::types::Json;
use tunefarm_tuning::space::Vector;
use tunefarm_worker::input::BadInput;

use super::Database;
use super::outage::plain;
use crate::experiment::{Budget, Bundle, Definition, InFile, Overrides, Request, Tuned};
use crate::schedule::ExperimentId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Control {
    Run,
    Paused,
    Cancelled,
    Failed,
}

#[derive(sqlx::FromRow)]
struct Stored {
    id: ExperimentId,
    name: String,
    definition: String,
    #[sqlx(json)]
    in_file: InFile,
    #[sqlx(json)]
    budget: Budget,
}

impl Database {
    /// Stores a new experiment, or resumes or continues a stored one. Refuses a changed definition.
    pub async fn submit(&self, request: &Request) -> Result<()> {
        let files: Vec<_> = request.definition.files().map(|file| file.digest).collect();
        ensure!(
            self.missing(&files).await?.is_empty(),
            BadInput::new("some of the experiment's files are not stored")
        );
        let mut transaction = self.pool.begin().await.map_err(plain)?;
        create_if_new(&mut transaction, request).await?;
        let stored: Stored = sqlx::query_as("SELECT * FROM tunefarm_data.experiments WHERE lower(name) = lower($1) FOR NO KEY UPDATE")
            .bind(&request.name)
            .fetch_one(&mut *transaction)
            .await
            .map_err(plain)?;
        let budget = request.continuing(
            &serde_json::from_str(&stored.definition)?,
            &stored.in_file,
            stored.budget,
        )?;
        sqlx::query(
            "UPDATE tunefarm_data.experiments
             SET in_file = $2, budget = $3, priority = coalesce($4, priority), weight = coalesce($5, weight),
                 control = 'run', failure = NULL, asked_at = clock_timestamp()
             WHERE id = $1",
        )
        .bind(stored.id)
        .bind(Json(&request.in_file))
        .bind(Json(budget))
        .bind(request.overrides.share.priority)
        .bind(request.overrides.share.weight)
        .execute(&mut *transaction)
        .await
        .map_err(plain)?;
        transaction.commit().await.map_err(plain)
    }

    pub async fn control(&self, name: &str, control: Control) -> Result<()> {
        let query = sqlx::query(
            "UPDATE tunefarm_data.experiments SET control = $2, failure = NULL, asked_at = clock_timestamp()
             WHERE lower(name) = lower($1)",
        );
        query
            .bind(name)
            .bind(control)
            .execute(&self.pool)
            .await
            .map(drop)
            .map_err(plain)
    }

    pub async fn tuned(&self, name: &str) -> Result<Option<Tuned>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            #[sqlx(flatten)]
            stored: Stored,
            vector: Vec<f64>,
            used: Vec<f64>,
            #[sqlx(json)]
            earlier: Vec<Vector>,
        }
        let query = sqlx::query_as(
            "SELECT e.*, vector, used, to_json(ARRAY(
                 SELECT to_json(c.vector) FROM tunefarm_data.verdicts v JOIN tunefarm_data.checkpoints c USING (experiment_id)
                 WHERE experiment_id = e.id AND c.games = v.tune_games
             )) AS earlier
             FROM tunefarm_data.experiments e JOIN tunefarm_data.standings USING (id)
             WHERE lower(e.name) = lower($1)",
        );
        let Some(Row {
            stored,
            vector,
            used,
            earlier,
        }) = query
            .bind(name)
            .fetch_optional(&self.pool)
            .await
            .map_err(plain)?
        else {
            return Ok(None);
        };
        let definition: Definition =
            serde_json::from_str(&stored.definition).context("its definition cannot be read")?;
        let Stored {
            name,
            in_file,
            budget,
            ..
        } = stored;
        let request = Request {
            name,
            definition,
            budget,
            in_file,
            overrides: Overrides::default(),
            bundle: Bundle::default(),
        };
        Ok(Some(Tuned {
            request,
            tuned: Vector(vector),
            values: Vector(used),
            earlier,
        }))
    }
}

async fn create_if_new(connection: &mut PgConnection, request: &Request) -> Result<()> {
    let (id, definition) = (ExperimentId(rand::random()), &request.definition);
    let created = sqlx::query(
        "INSERT INTO tunefarm_data.experiments
             (id, name, definition, game, bot, rival, optimizer, clock, turn_ms, in_file, budget, priority, weight)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, 1) ON CONFLICT DO NOTHING",
    )
    .bind(id)
    .bind(&request.name)
    .bind(serde_json::to_string(definition)?)
    .bind(definition.referee.name())
    .bind(&definition.bot.name)
    .bind(definition.rivalry.as_ref().map(|rivalry| &rivalry.rival.name))
    .bind(definition.rivalry.is_none().then_some(&definition.optimizer))
    .bind(json!(definition.verify_clock.kind).as_str())
    .bind(definition.verify_clock.turn_ms)
    .bind(Json(&request.in_file))
    .bind(Json(request.budget))
    .execute(&mut *connection)
    .await
    .map_err(plain)?;
    if created.rows_affected() == 0 {
        return Ok(());
    }
    let parameters =
        definition
            .parameters
            .parameters()
            .iter()
            .zip(1..)
            .map(|(parameter, position)| {
                let mut row = json!(parameter);
                (row["position"], row["numbers"]) =
                    (json!(position), json!(parameter.numbered_choices()));
                row
            });
    sqlx::query(
        "WITH progress AS (INSERT INTO tunefarm_data.progress (experiment_id, stage) VALUES ($1, $4)),
              start AS (INSERT INTO tunefarm_data.checkpoints VALUES ($1, 0, $3))
         INSERT INTO tunefarm_data.parameters
         SELECT $1, position, name, start, min, max, type, scale, choices, numbers
         FROM jsonb_populate_recordset(NULL::tunefarm_data.parameters, $2)",
    )
    .bind(id)
    .bind(Json(parameters.collect::<Value>()))
    .bind(definition.parameters.start().0)
    .bind(if definition.rivalry.is_some() { "verifying" } else { "tuning" })
    .execute(connection)
    .await
    .map_err(plain)?;
    Ok(())
}

//! Runs a user's own SQL.

use anyhow::Result;
use futures_util::TryStreamExt;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Column, Either, Executor, Row, SqlSafeStr, Statement, TypeInfo};
use tunefarm_worker::input::BadInput;

use super::Database;
use super::outage::plain;

/// A value in PostgreSQL's text form.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    Number(String),
    Text(String),
}

/// Receives what a query returns, as it arrives.
pub trait Rows {
    /// Begins the result of a statement.
    fn header(&mut self, columns: Vec<String>) -> Result<()>;
    fn row(&mut self, cells: Vec<Cell>) -> Result<()>;
}

impl Database {
    /// Runs one or more statements.
    pub async fn query(&self, sql: &str, out: &mut impl Rows) -> Result<()> {
        let statement = || AssertSqlSafe(sql.to_owned()).into_sql_str();
        let mut connection = self.connect_alone().await?;
        let (mut has_header, mut has_any_row) = (false, false);
        // Without arguments the server sends every value as text, whatever its type.
        let mut results = connection.fetch_many(sqlx::raw_sql(statement()));
        while let Some(result) = results.try_next().await.map_err(blame)? {
            let Either::Right(row) = result else {
                has_header = false;
                continue;
            };
            if !std::mem::replace(&mut has_header, true) {
                out.header(names(row.columns()))?;
            }
            has_any_row = true;
            out.row(cells(&row)?)?;
        }
        drop(results);
        // Column names come with rows. For a query that returned none they must be asked for.
        if !has_any_row
            && let Ok(prepared) = connection.prepare(statement()).await
            && !prepared.columns().is_empty()
        {
            out.header(names(prepared.columns()))?;
        }
        Ok(())
    }
}

fn names(columns: &[impl Column]) -> Vec<String> {
    columns
        .iter()
        .map(|column| column.name().to_owned())
        .collect()
}

fn cells(row: &PgRow) -> Result<Vec<Cell>> {
    const NUMBERS: [&str; 6] = ["INT2", "INT4", "INT8", "FLOAT4", "FLOAT8", "NUMERIC"];
    let cells = row.columns().iter().map(|column| {
        Ok(
            match row.try_get_unchecked::<Option<String>, _>(column.ordinal())? {
                None => Cell::Null,
                Some(text) if NUMBERS.contains(&column.type_info().name()) => Cell::Number(text),
                Some(text) => Cell::Text(text),
            },
        )
    });
    cells.collect()
}

/// A statement that the server rejects is the user's mistake.
fn blame(error: sqlx::Error) -> anyhow::Error {
    match error {
        sqlx::Error::Database(error) => BadInput::new(error.message())
            .help(
                "the main views are best_parameters, experiment_status, verifications, game_results, \
                 parameter_history and worker_status",
            )
            .into(),
        error => plain(error),
    }
}

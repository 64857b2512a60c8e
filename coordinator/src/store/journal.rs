//! The one scheduler of a database: it holds the scheduling lock, and stores a batch at a time.
//!
//! Lock and writes share a connection. So a killed coordinator's last transaction has ended,
//! one way or the other, before the next coordinator reads the log.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{Connection, PgConnection};

use super::outage::plain;
use super::{Batch, Database};

/// "tunefarm" in ASCII.
const SCHEDULING_LOCK: i64 = 0x7475_6e65_6661_726d;

/// How to reach the scheduling coordinator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entrance {
    pub url: String,
    pub pin: Option<String>,
}

pub struct Journal {
    pub(super) connection: PgConnection,
    /// Signs the tickets of leases.
    pub secret: [u8; 16],
}

impl Database {
    /// The coordinator that is scheduling now.
    pub async fn entrance(&self) -> Result<Option<Entrance>> {
        let query = sqlx::query_scalar(
            "SELECT door FROM tunefarm_data.live_scheduler WHERE door IS NOT NULL",
        );
        Ok(query
            .fetch_optional(&self.pool)
            .await
            .map_err(plain)?
            .map(|Json(entrance)| entrance))
    }
}

impl Journal {
    /// `None` if another coordinator has the lock. `instance` is this coordinator's random number.
    pub async fn lock(database: &Database, instance: i64) -> Result<Option<Self>> {
        let mut connection = database.connect_alone().await?;
        // The server may not have noticed yet that our own last connection broke.
        sqlx::query("SELECT pg_terminate_backend(backend_pid) FROM tunefarm_data.live_scheduler WHERE instance = $1")
            .bind(instance)
            .execute(&mut connection)
            .await
            .map_err(plain)?;
        // Without probes, the lock of a machine that has vanished would be held for hours.
        let query = sqlx::query_as(
            "SELECT pg_try_advisory_lock($1), secret FROM tunefarm_data.scheduler,
                    set_config('tcp_keepalives_idle', '10', false) a, set_config('tcp_keepalives_interval', '5', false) b,
                    set_config('tcp_keepalives_count', '3', false) c",
        );
        let (is_locked, secret): (bool, [u8; 16]) = query
            .bind(SCHEDULING_LOCK)
            .fetch_one(&mut connection)
            .await
            .map_err(plain)?;
        Ok(is_locked.then_some(Self { connection, secret }))
    }

    /// Makes it known that this coordinator runs all experiments, or else those asked for since `only` was.
    pub async fn announce(
        &mut self,
        instance: i64,
        entrance: &Entrance,
        only: Option<&str>,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE tunefarm_data.scheduler
             SET instance = $1, backend_pid = pg_backend_pid(), door = $2,
                 since = least(CASE WHEN instance = $1 THEN since END, coalesce(
                     (SELECT asked_at FROM tunefarm_data.experiments WHERE lower(name) = lower($3)), '-infinity'))",
        );
        query
            .bind(instance)
            .bind(Json(entrance))
            .bind(only)
            .execute(&mut self.connection)
            .await
            .map_err(plain)?;
        Ok(())
    }

    pub async fn write(&mut self, batch: Batch) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let mut transaction = self.connection.begin().await.map_err(plain)?;
        batch.store(&mut transaction).await?;
        transaction.commit().await.map_err(plain)
    }
}

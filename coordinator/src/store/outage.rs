//! Telling a database that is away for a moment from one that is wrong, and waiting for it.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tracing::warn;
use tunefarm_worker::input::BadInput;
use tunefarm_worker::process::describe;

const LONGEST_WAIT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(100);

/// The server was there, and has gone or is not ready yet.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Outage(pub String);

/// The server's own words, without the driver's additions.
pub(super) fn plain(error: sqlx::Error) -> anyhow::Error {
    use ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    match error {
        // It is shutting down, has crashed, or is starting.
        sqlx::Error::Database(error)
            if matches!(error.code().as_deref(), Some("57P01" | "57P02" | "57P03")) =>
        {
            Outage(error.message().to_owned()).into()
        }
        sqlx::Error::Database(error) => anyhow!("{}", error.message()),
        sqlx::Error::Io(error)
            if matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) =>
        {
            Outage(error.to_string()).into()
        }
        sqlx::Error::Io(error) => anyhow!("{error}"),
        sqlx::Error::PoolTimedOut => Outage("the database does not answer".to_owned()).into(),
        error => error.into(),
    }
}

/// Repeats a step of a command's start that an outage has cut short. A wrong URL still fails at once.
pub async fn through_outage<T, F: Future<Output = Result<T>>>(step: impl Fn() -> F) -> Result<T> {
    let mut last = match step().await {
        Err(error) if error.is::<Outage>() => error,
        ended => return ended,
    };
    warn!("waiting for the database: {}", describe(last.as_ref()));
    let began = Instant::now();
    while began.elapsed() < LONGEST_WAIT {
        tokio::time::sleep(PAUSE).await;
        // A server that restarts refuses connections for a while, so any of its errors may pass.
        last = match step().await {
            Err(error) if !error.is::<BadInput>() => error,
            ended => return ended,
        };
    }
    Err(last)
}

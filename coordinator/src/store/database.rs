//! Finding the database, connecting to it and migrating it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgConnection, PgPool};
use tunefarm_postgres::Cluster;
use tunefarm_worker::input::BadInput;
use url::Url;

use super::outage::{Outage, plain};

/// For all that is not scheduling: commands, files and the web page.
const MOST_CONNECTIONS: u32 = 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Where results are kept.
#[derive(Clone, Debug, clap::Args)]
pub struct Location {
    /// The folder of the private database [default: tunefarm in the user's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Use this PostgreSQL database instead [default: DATABASE_URL, unless --data-dir is given]
    #[arg(long, global = true, value_name = "URL")]
    database_url: Option<String>,
}

impl Location {
    pub fn data_dir(&self) -> Result<PathBuf> {
        let usual = || Some(dirs::data_dir()?.join("tunefarm"));
        self.data_dir
            .clone()
            .or_else(usual)
            .context("there is no home folder: pass --data-dir")
    }

    fn external_url(&self) -> Option<String> {
        let from_environment = || {
            std::env::var("DATABASE_URL")
                .ok()
                .filter(|url| !url.is_empty())
        };
        match self {
            Self {
                database_url: None,
                data_dir: None,
            } => from_environment(),
            _ => self.database_url.clone(),
        }
    }

    /// Whether this is a private database that nothing has created yet.
    pub fn is_unused(&self) -> Result<bool> {
        Ok(self.external_url().is_none() && !tunefarm_postgres::exists(&self.data_dir()?))
    }

    /// The flags that lead another command here, without any password.
    pub fn flags(&self) -> Vec<String> {
        match (&self.database_url, &self.data_dir) {
            (Some(url), _) => {
                let shown = Url::parse(url).map(|url| split_password(&url).0.into());
                vec!["--database-url".into(), shown.unwrap_or_default()]
            }
            (None, Some(folder)) => vec!["--data-dir".into(), folder.display().to_string()],
            (None, None) => Vec::new(),
        }
    }

    /// Starts the private database if that is the one, and brings the schema up to date.
    pub async fn open(&self) -> Result<Database> {
        let (url, cluster) = match self.external_url() {
            Some(url) => (url, None),
            None => {
                let cluster = Cluster::open(&self.data_dir()?).await?;
                (cluster.url().to_owned(), Some(Arc::new(cluster)))
            }
        };
        let url = Url::parse(url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
        let url = url.ok_or_else(|| {
            BadInput::new("the database URL is not a PostgreSQL URL").help(
                "write --database-url or DATABASE_URL like postgres://USER:PASSWORD@HOST/DATABASE",
            )
        })?;
        let mut connection = connect(&url, cluster.is_some()).await?;
        let mut migrator = sqlx::migrate!("../migrations");
        // The user's own application may keep its migrations in this database, under sqlx's usual name.
        migrator.dangerous_set_table_name("tunefarm_migrations");
        // A role that may only read cannot run the migrator, even when there is nothing to do.
        let applied = sqlx::query_scalar(
            "SELECT checksum FROM tunefarm_migrations WHERE success ORDER BY version",
        );
        let applied: Vec<Vec<u8>> = applied.fetch_all(&mut connection).await.unwrap_or_default();
        if !migrator
            .iter()
            .map(|migration| &*migration.checksum)
            .eq(applied.iter().map(Vec::as_slice))
        {
            migrator
                .run(&mut connection)
                .await
                .map_err(|error| match error {
                    MigrateError::VersionMissing(_) => {
                        anyhow!("the database is from a newer Tunefarm: upgrade this one")
                    }
                    MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => {
                        plain(error).context("cannot migrate the database")
                    }
                    error => anyhow!(error).context("cannot migrate the database"),
                })?;
        }
        let _ = connection.close().await;
        let pool = PgPoolOptions::new()
            .max_connections(MOST_CONNECTIONS)
            .acquire_timeout(CONNECT_TIMEOUT);
        Ok(Database {
            pool: pool.connect_lazy_with(options(&url)?),
            url,
            cluster,
        })
    }
}

/// An open database. A private one keeps running for as long as this lives.
#[derive(Clone)]
pub struct Database {
    pub(super) pool: PgPool,
    url: Url,
    cluster: Option<Arc<Cluster>>,
}

impl Database {
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Starts a private server again if it has died, and returns the URL that is good now.
    pub async fn revive(&self) -> Result<Url> {
        let Some(cluster) = &self.cluster else {
            return Ok(self.url.clone());
        };
        let url = Url::parse(&cluster.revive().await?)?;
        self.pool.set_connect_options(options(&url)?);
        Ok(url)
    }

    pub(super) async fn connect_alone(&self) -> Result<PgConnection> {
        connect(&self.revive().await?, self.cluster.is_some()).await
    }

    /// A `psql` on this database. The password is kept out of the list of processes.
    pub fn psql(&self) -> Command {
        let program = self
            .cluster
            .as_deref()
            .map_or_else(tunefarm_postgres::any_psql, Cluster::psql);
        let (url, password) = split_password(&self.url);
        let mut command = Command::new(program);
        command
            .arg(url.as_str())
            .envs(password.map(|password| ("PGPASSWORD", password)));
        command
    }
}

/// The URL without its password, and that password.
fn split_password(url: &Url) -> (Url, Option<String>) {
    let decode = |text: &str| {
        percent_encoding::percent_decode_str(text)
            .decode_utf8_lossy()
            .into_owned()
    };
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let (secret, others): (Vec<&str>, Vec<&str>) =
        pairs.partition(|pair| pair.starts_with("password="));
    let in_query = secret
        .last()
        .and_then(|pair| pair.strip_prefix("password="));
    let mut bare = url.clone();
    // This fails only for a URL that cannot hold a password.
    let _ = bare.set_password(None);
    bare.set_query((!others.is_empty()).then(|| others.join("&")).as_deref());
    (bare, in_query.or(url.password()).map(decode))
}

fn options(url: &Url) -> Result<PgConnectOptions, BadInput> {
    let options = PgConnectOptions::from_url(url)
        .map_err(|error| BadInput::new(format!("{}: {error}", split_password(url).0)))?;
    Ok(options
        .application_name("tunefarm")
        .disable_statement_logging())
}

/// A private server has just been seen running, so its refusal is an outage and no mistake.
async fn connect(url: &Url, is_private: bool) -> Result<PgConnection> {
    let (shown, options) = (split_password(url).0, options(url)?);
    let connection = tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await;
    connection
        .map_err(|_| anyhow!("no answer in {CONNECT_TIMEOUT:?}"))
        .and_then(|connection| {
            connection.map_err(|error| match error {
                sqlx::Error::Io(error) if is_private => Outage(error.to_string()).into(),
                error => plain(error),
            })
        })
        .with_context(|| format!("cannot reach the database at {shown}"))
}

//! How a command submits and reads experiments: through the database, or through a remote coordinator.

mod remote;

use std::fs::File;

use anyhow::{Context, Result, bail};
use tunefarm_cli::input::BadInput;
use tunefarm_proto::connection::connect;
use tunefarm_proto::pin::Pin;
use tunefarm_runner::Digest;

use crate::config::{Request, StoredExperiment};
use crate::model::{
    Control, ExperimentProgress, ExperimentStatus, InterimResult, RankingStatus, Summary,
    WorkerStatus,
};
use crate::output::command_line;
use crate::server::Role;
use crate::store::{Database, Location};
use remote::Remote;

#[derive(Clone, clap::Args)]
pub struct Address {
    #[command(flatten)]
    pub location: Location,
    /// Manage the coordinator at this URL instead of a database. Needs TUNEFARM_ADMIN_TOKEN
    #[arg(long, global = true, value_name = "URL", conflicts_with_all = ["data_dir", "database_url"])]
    coordinator: Option<String>,
    /// The SHA-256 of that coordinator's certificate
    #[arg(
        long,
        global = true,
        value_name = "HASH",
        env = "TUNEFARM_PIN",
        hide_env_values = true
    )]
    pin: Option<Pin>,
}

impl Address {
    /// The location of the database, for a command that cannot use a remote coordinator.
    pub fn local(&self) -> Result<&Location, BadInput> {
        match self.coordinator {
            Some(_) => Err(
                BadInput::new("this command cannot be used with --coordinator")
                    .help("run it on the coordinator's machine, or pass --database-url"),
            ),
            None => Ok(&self.location),
        }
    }

    /// The flags with which another command reaches the same place. They contain no secret.
    pub fn flags(&self) -> Vec<String> {
        let Some(url) = &self.coordinator else {
            return self.location.flags();
        };
        let mut flags = vec!["--coordinator".to_owned(), url.clone()];
        if let Some(pin) = self.pin {
            flags.extend(["--pin".to_owned(), pin.to_string()]);
        }
        flags
    }

    /// A line for the user to paste, which runs the command `name` on the same place.
    pub fn command(&self, name: &str, flags: &[&str], values: &[String]) -> String {
        let flags: Vec<String> = flags.iter().map(|&flag| flag.to_owned()).collect();
        // After `--`, a value that starts with a hyphen is not taken for a flag.
        let arguments = if values.iter().any(|value| value.starts_with('-')) {
            [&flags, &["--".to_owned()][..], values].concat()
        } else {
            [values, &flags].concat()
        };
        command_line([vec![name.to_owned()], self.flags(), arguments].concat())
    }

    /// Like [`Self::open`], but it does not create the private database.
    pub async fn open_existing(&self) -> Result<Client> {
        if self.coordinator.is_none() && self.location.is_unused()? {
            Ok(Client::Empty)
        } else {
            self.open().await
        }
    }

    pub async fn open(&self) -> Result<Client> {
        let Some(url) = &self.coordinator else {
            return Ok(Client::Local(self.location.open().await?));
        };
        let token = std::env::var(Role::Admin.env_var()).map_err(|_| {
            BadInput::new("no admin token was given")
                .help("set TUNEFARM_ADMIN_TOKEN, as `coordinator invite --admin` prints it")
        })?;
        let connection = connect(url, self.pin, &token)
            .map_err(|error| BadInput::new(&error).help(error.help()))?;
        Ok(Client::Remote(Remote(connection)))
    }
}

pub enum Client {
    /// The private database does not exist yet, so there are no experiments.
    Empty,
    Local(Database),
    Remote(Remote),
}

impl Client {
    /// Stores the request's files that are missing, and then the request.
    pub async fn submit(&self, request: &Request) -> Result<()> {
        let paths = &request.bundle.paths;
        let files: Vec<Digest> = paths.keys().copied().collect();
        let open = |digest: Digest| {
            let path = paths
                .get(&digest)
                .context("the coordinator asked for a file that the experiment does not have")?;
            File::open(path).with_context(|| format!("cannot read {}", path.display()))
        };
        match self {
            Self::Empty => bail!("there is no database"),
            Self::Local(database) => {
                for digest in database.missing_files(&files).await? {
                    database.store_file(digest, open(digest)?).await?;
                }
                database.submit(request).await
            }
            Self::Remote(remote) => {
                for digest in remote.missing_files(&files).await? {
                    remote.store_file(digest, open(digest)?).await?;
                }
                remote.submit(request).await
            }
        }
    }

    pub async fn control(&self, name: &str, control: Control) -> Result<()> {
        match self {
            Self::Empty => Ok(()),
            Self::Local(database) => database.control(name, control).await,
            Self::Remote(remote) => remote.control(name, control).await,
        }
    }

    pub async fn rename(&self, name: &str, new_name: &str) -> Result<()> {
        match self {
            Self::Empty => Ok(()),
            Self::Local(database) => database.rename(name, new_name).await,
            Self::Remote(remote) => remote.rename(name, new_name).await,
        }
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        match self {
            Self::Empty => Ok(()),
            Self::Local(database) => database.delete(name).await,
            Self::Remote(remote) => remote.delete(name).await,
        }
    }

    pub async fn workers(&self, limit: u32) -> Result<Vec<WorkerStatus>> {
        match self {
            Self::Empty => Ok(Vec::new()),
            Self::Local(database) => database.workers(limit.into()).await,
            Self::Remote(remote) => remote.workers(limit).await,
        }
    }

    /// Returns the experiments that keep a verdict which the worker played for.
    pub async fn quarantine(&self, name: &str, voids_verdicts: bool) -> Result<Vec<String>> {
        match self {
            Self::Empty => Err(BadInput::unknown("worker", name, []).into()),
            Self::Local(database) => database.quarantine(name, voids_verdicts).await,
            Self::Remote(remote) => remote.quarantine(name, voids_verdicts).await,
        }
    }

    pub async fn unquarantine(&self, name: &str) -> Result<()> {
        match self {
            Self::Empty => Err(BadInput::unknown("worker", name, []).into()),
            Self::Local(database) => database.unquarantine(name).await,
            Self::Remote(remote) => remote.unquarantine(name).await,
        }
    }

    pub async fn statuses(&self) -> Result<Vec<ExperimentStatus>> {
        match self {
            Self::Empty => Ok(Vec::new()),
            Self::Local(database) => database.statuses().await,
            Self::Remote(remote) => remote.statuses().await,
        }
    }

    /// Rankings need an SQL connection, so a remote coordinator shows none.
    pub async fn ranking_statuses(&self) -> Result<Vec<RankingStatus>> {
        match self {
            Self::Local(database) => database.ranking_statuses().await,
            Self::Empty | Self::Remote(_) => Ok(Vec::new()),
        }
    }

    pub async fn summary(&self, name: &str) -> Result<Summary> {
        let summary = match self {
            Self::Empty => None,
            Self::Local(database) => database.summary(name.trim()).await?,
            Self::Remote(remote) => remote.summary(name.trim()).await?,
        };
        self.require_found(name, summary, []).await
    }

    pub async fn progress(&self, name: &str) -> Result<ExperimentProgress> {
        let progress = match self {
            Self::Empty => None,
            Self::Local(database) => database.progress(name.trim()).await?,
            Self::Remote(remote) => remote.progress(name.trim()).await?,
        };
        self.require_found(name, progress, []).await
    }

    pub async fn interim_result(&self, name: &str) -> Result<Option<InterimResult>> {
        match self {
            Self::Empty => Ok(None),
            Self::Local(database) => database.interim_result(name).await,
            Self::Remote(remote) => remote.interim_result(name).await,
        }
    }

    pub async fn stored_experiment(&self, name: &str) -> Result<Option<StoredExperiment>> {
        match self {
            Self::Empty => Ok(None),
            Self::Local(database) => database.stored_experiment(name.trim()).await,
            Self::Remote(remote) => remote.stored_experiment(name.trim()).await,
        }
    }

    /// Returns `found`. If that is `None`, the error suggests the name that is nearest to `name`,
    /// among the stored experiments and `other_names`.
    pub async fn require_found<T>(
        &self,
        name: &str,
        found: Option<T>,
        other_names: impl IntoIterator<Item = &'static str>,
    ) -> Result<T> {
        if let Some(found) = found {
            return Ok(found);
        }
        let stored = self.statuses().await?;
        let mut names: Vec<&str> = stored.iter().map(|status| &status.experiment[..]).collect();
        for other in other_names {
            names.push(other);
        }
        Err(BadInput::unknown("experiment", name, names).into())
    }
}

//! What happens when a marked source is tuned again after an edit.
//!
//! The experiment's name always means its latest revision. Earlier ones are ordinary experiments,
//! called `NAME@1`, `NAME@2` and so on.

use std::path::Path;

use anyhow::Result;
use tracing::info;
use tunefarm_bot_core::catalog::Catalog;
use tunefarm_marks::Syntax;

use crate::client::Client;
use crate::config::{Overrides, Request, StoredExperiment, check_name};
use crate::model::{Control, ExperimentState, Verdict};

/// A request, as it will be submitted.
pub struct Plan {
    pub request: Request,
    /// The name that the stored experiment gets first, if the request is its next revision.
    previous_name: Option<String>,
}

impl Plan {
    /// Changes nothing in the store. A request that is not for a source stays as it is.
    pub async fn new(client: &Client, request: &Request) -> Result<Self> {
        let mut request = request.clone();
        let mut stored = conflicting(client, &request).await?;
        if stored
            .as_ref()
            .is_some_and(|it| !has_same_source(it, &request))
            && let Some(name) = name_with_folder(&request)
        {
            info!(
                "`{}` is the experiment of another source, so this one is called `{name}`",
                request.name
            );
            request.name = name;
            stored = conflicting(client, &request).await?;
        }
        let mut previous_name = None;
        if let Some(stored) = stored.filter(|it| has_same_source(it, &request)) {
            if let Some(resumed) = request.without_applied_values(&stored) {
                info!(
                    "only `apply` has changed the source, so `{}` continues",
                    request.name
                );
                request = resumed;
            } else {
                previous_name = Some(free_name(client, &stored.request.name).await?);
                carry_over(client, &mut request, &stored).await?;
            }
        }
        Ok(Self {
            request,
            previous_name,
        })
    }

    /// Renames the stored revision, if there is one. An unfinished one is paused.
    pub async fn make_room(&self, client: &Client) -> Result<()> {
        let (name, Some(previous)) = (&self.request.name, &self.previous_name) else {
            return Ok(());
        };
        let state = client.progress(name).await?.state;
        if !matches!(
            state,
            ExperimentState::Finished | ExperimentState::Failed | ExperimentState::Cancelled
        ) {
            client.control(name, Control::Paused).await?;
        }
        client.rename(name, previous).await?;
        info!(
            "`{name}` has changed, so this is a new revision of it; the one before is now `{previous}`"
        );
        Ok(())
    }
}

/// The stored experiment that has the request's name and another definition.
async fn conflicting(client: &Client, request: &Request) -> Result<Option<StoredExperiment>> {
    if request.file_settings.source.is_none() {
        return Ok(None);
    }
    let stored = client.stored_experiment(&request.name).await?;
    Ok(stored.filter(|stored| !request.can_resume(&stored.request)))
}

fn has_same_source(stored: &StoredExperiment, request: &Request) -> bool {
    let source = request.file_settings.source.as_deref();
    source.is_some_and(|path| is_source_of(path, stored))
}

fn is_source_of(path: &Path, stored: &StoredExperiment) -> bool {
    let own = stored.request.file_settings.source.as_deref();
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    own.is_some_and(|own| real(own) == real(path))
}

/// A name that the user has given with a flag is never replaced.
fn name_with_folder(request: &Request) -> Option<String> {
    let source = request.file_settings.source.as_ref()?.canonicalize().ok()?;
    let folder = source.parent()?.file_name()?.to_str()?;
    let name = check_name(&format!("{folder}-{}", request.name)).ok();
    name.filter(|_| request.overrides.name.is_none())
}

async fn free_name(client: &Client, name: &str) -> Result<String> {
    let prefix = format!("{name}@").to_lowercase();
    let numbers = client.statuses().await?.into_iter().filter_map(|status| {
        status
            .experiment
            .to_lowercase()
            .strip_prefix(&prefix)?
            .parse::<u32>()
            .ok()
    });
    Ok(check_name(&format!(
        "{name}@{}",
        numbers.max().unwrap_or(0).saturating_add(1)
    ))?)
}

/// Keeps what was learned of each parameter, and a proven gain even if the user has not applied it.
async fn carry_over(
    client: &Client,
    request: &mut Request,
    stored: &StoredExperiment,
) -> Result<()> {
    let is_better = client.summary(&stored.request.name).await?.status.verdict == Verdict::Better;
    if request.overrides.from.is_some() {
        return Ok(());
    }
    request.learn_from(stored);
    if is_better {
        // This fails if no parameter has kept its name, and the literals are then the start.
        let _ = request.start_from_stored(stored);
    }
    Ok(())
}

/// The name of the experiment that `text` means: a stored name, or else an experiment file or a source.
pub async fn stored_name(catalog: &Catalog, client: &Client, text: &str) -> Result<String> {
    let path = Path::new(text);
    if !path.is_file() || client.stored_experiment(text).await?.is_some() {
        return Ok(text.to_owned());
    }
    let (mut name, mut source) = (text.to_owned(), Some(path.to_owned()));
    if Syntax::of(path).is_none()
        && let Some(request) = Request::load(catalog, path, Overrides::default())?
    {
        (name, source) = (request.name, request.file_settings.source);
    }
    let Some(source) = source else {
        return Ok(name);
    };
    // The file's own name comes first, and then the newest experiment.
    let mut statuses = client.statuses().await?;
    statuses
        .retain(|it| it.rival.is_none() && Path::new(&it.bot).file_name() == source.file_name());
    statuses.sort_by_key(|status| status.experiment.eq_ignore_ascii_case(&name));
    for status in statuses.into_iter().rev() {
        let stored = client.stored_experiment(&status.experiment).await?;
        if stored.is_some_and(|stored| is_source_of(&source, &stored)) {
            return Ok(status.experiment);
        }
    }
    Ok(text.to_owned())
}

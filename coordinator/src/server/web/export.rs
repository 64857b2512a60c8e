//! Pages as single HTML files, which need no coordinator.

use anyhow::Result;

use super::auth::Access;
use super::layout::Target;
use super::{experiment, replay};
use crate::replay::Replay;
use crate::store::Database;

pub async fn report_file(database: &Database, name: &str) -> Result<String> {
    let page = experiment::page(database, name, Target::File, Access::View, 0).await?;
    Ok(page.document(Target::File))
}

pub fn replay_file(replay: &Replay) -> String {
    replay::page(replay, Target::File, None).document(Target::File)
}

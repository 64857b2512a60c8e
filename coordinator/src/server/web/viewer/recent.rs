//! The latest replays that have a viewer. A viewer's files are served while its replay is here.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::policy::ViewerKey;
use crate::replay::Replay;

const MAX_REPLAYS: usize = 4;

type Entry = (ViewerKey, Arc<Replay>);

/// The one that was opened last comes first.
#[derive(Clone, Default)]
pub struct RecentReplays(Arc<Mutex<VecDeque<Entry>>>);

impl RecentReplays {
    pub fn insert(&self, replay: Replay) -> Entry {
        let entry = (ViewerKey::random(), Arc::new(replay));
        let mut entries = self.entries();
        entries.push_front(entry.clone());
        entries.truncate(MAX_REPLAYS);
        entry
    }

    /// Finds the replay of a game in which no bot ran again, and makes it the latest.
    pub fn reopen(&self, experiment: &str, game_id: i64) -> Option<Entry> {
        let mut entries = self.entries();
        let index = entries.iter().position(|(_, replay)| {
            replay.game.game_id == game_id
                && replay.experiment == experiment
                && replay.output.is_none()
        })?;
        let entry = entries.remove(index)?;
        entries.push_front(entry.clone());
        Some(entry)
    }

    pub fn with_key(&self, text: &str) -> Option<Entry> {
        let entries = self.entries();
        entries.iter().find(|(key, _)| key.matches(text)).cloned()
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

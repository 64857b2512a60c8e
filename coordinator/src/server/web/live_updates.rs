//! Long polling for the pages that are open. Each browser has one request waiting here, so that it
//! can get the verdict before the coordinator exits. Its other tabs then ask at once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

const MAX_DELAY: Duration = Duration::from_secs(30);
/// The time that a browser's other tabs are given to ask for their final updates.
const OTHER_TABS_DELAY: Duration = Duration::from_millis(1500);
/// How long the coordinator waits for the final updates to be rendered.
const FINAL_UPDATE_TIMEOUT: Duration = Duration::from_secs(5);
/// The time that the final responses are given to leave the socket.
const FLUSH_DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Default)]
pub struct LiveUpdates {
    has_ended: watch::Sender<bool>,
    last_request: Arc<Mutex<Option<Instant>>>,
}

/// The coordinator delays its exit while one of these exists.
pub struct UpdateGuard {
    _receiver: watch::Receiver<bool>,
    /// Whether the run had ended when the update became due.
    pub is_final: bool,
}

impl LiveUpdates {
    fn last_request(&self) -> MutexGuard<'_, Option<Instant>> {
        let locked = self.last_request.lock();
        locked.unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for `delay`, or until the run ends.
    pub async fn wait_until_due(&self, delay: Duration) -> UpdateGuard {
        *self.last_request() = Some(Instant::now());
        let mut receiver = self.has_ended.subscribe();
        let ending = timeout(delay.min(MAX_DELAY), receiver.wait_for(|&it| it));
        let is_final = ending.await.is_ok();
        UpdateGuard {
            _receiver: receiver,
            is_final,
        }
    }

    /// Updates every open page now, and waits until the responses are sent.
    pub async fn send_final_update(&self) {
        self.has_ended.send_replace(true);
        let last_request = *self.last_request();
        if last_request.is_some_and(|time| time.elapsed() < MAX_DELAY + FINAL_UPDATE_TIMEOUT) {
            sleep(OTHER_TABS_DELAY).await;
            let _ = timeout(FINAL_UPDATE_TIMEOUT, self.has_ended.closed()).await;
            sleep(FLUSH_DELAY).await;
        }
    }
}

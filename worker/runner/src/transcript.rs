//! Records what bots write in each turn, so that a user can read a bot's stderr beside the board.

use std::cell::RefCell;
use std::time::Duration;

use tunefarm_bot_core::game::{Failure, MAX_SEATS};

use crate::child::Child;

/// Of a turn's stderr, the last this many bytes are kept.
const MAX_TURN_BYTES: usize = 64 << 10;
/// After this much of one bot's stderr, only [`SHORT_TURN_BYTES`] are kept of each turn.
const MAX_GAME_BYTES: usize = 8 << 20;
const SHORT_TURN_BYTES: usize = 512;
/// A bot may write to stderr just after its answer. Its turn ends when it has been silent this long.
const SILENCE: Duration = Duration::from_millis(2);
/// The wait for that silence ends after this many reads.
const MAX_READS: usize = 16;

/// What a program wrote for one request of the referee.
#[derive(Clone, Debug, PartialEq)]
pub struct BotTurn {
    /// Its lines and their time on the bot's clock, or why it gave none.
    pub answer: Result<(Vec<String>, Duration), Failure>,
    /// All that it wrote before its next input.
    pub stderr: String,
}

/// The turns of each seat. A seat without a program has none.
pub type Transcript = [Vec<BotTurn>; MAX_SEATS];

thread_local! {
    /// `Some` while this thread's games are being recorded.
    static RECORDED: RefCell<Option<Transcript>> = const { RefCell::new(None) };
}

/// Returns the turns of the last game that `play` plays on this thread.
pub fn with_transcript<T>(play: impl FnOnce() -> T) -> (T, Transcript) {
    RECORDED.set(Some(Transcript::default()));
    let result = play();
    (result, RECORDED.take().unwrap_or_default())
}

pub(crate) fn is_recording() -> bool {
    RECORDED.with_borrow(Option::is_some)
}

/// Collects the turns of one program.
#[derive(Default)]
pub(crate) struct TurnRecorder {
    turns: Vec<BotTurn>,
    stderr_bytes: usize,
}

impl TurnRecorder {
    /// Returns `None` unless this thread's games are being recorded.
    pub fn start(child: &mut Child) -> Option<Self> {
        is_recording().then(|| {
            child.recent_stderr = Some(RecentStderr::default());
            Self::default()
        })
    }

    pub fn add_answer(&mut self, answer: Result<(Vec<String>, Duration), Failure>) {
        let stderr = String::new();
        self.turns.push(BotTurn { answer, stderr });
    }

    /// Adds the program's new stderr to its last turn. What it writes at its start waits for the first turn.
    pub fn end_turn(&mut self, child: &mut Child) {
        let Some(turn) = self.turns.last_mut() else {
            return;
        };
        for _ in 0..MAX_READS {
            if !child.wait_for_pipes(SILENCE) {
                break;
            }
            child.poll_pipes();
        }
        let Some(recent) = &mut child.recent_stderr else {
            return;
        };
        if self.stderr_bytes > MAX_GAME_BYTES {
            recent.keep_last(SHORT_TURN_BYTES);
        }
        let RecentStderr { bytes, left_out } = std::mem::take(recent);
        self.stderr_bytes += bytes.len();
        if left_out > 0 {
            turn.stderr += &format!("[{left_out} bytes are left out]\n");
        }
        turn.stderr += &String::from_utf8_lossy(&bytes);
    }

    /// Call this before the program is killed.
    pub fn finish(mut self, child: &mut Child, seat: usize) {
        self.end_turn(child);
        RECORDED.with_borrow_mut(|transcript| {
            if let Some(turns) = transcript.as_mut().and_then(|seats| seats.get_mut(seat)) {
                *turns = self.turns;
            }
        });
    }
}

/// The end of what a program has written to stderr in its current turn.
#[derive(Default)]
pub(crate) struct RecentStderr {
    bytes: Vec<u8>,
    left_out: usize,
}

impl RecentStderr {
    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.keep_last(MAX_TURN_BYTES);
    }

    fn keep_last(&mut self, count: usize) {
        let excess = self.bytes.len().saturating_sub(count);
        self.bytes.drain(..excess);
        self.left_out += excess;
    }
}

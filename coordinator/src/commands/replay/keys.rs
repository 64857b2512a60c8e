//! Steps through a replay in a terminal.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use console::{Key, Term};

use super::text::{Layout, turn_text};
use crate::replay::Replay;

const KEY_HELP: &str = "space: play   ← →: one turn   ↑ ↓: ten turns   home, end   q: quit";
/// The help, the empty line above it, and the cursor's line below it.
const HELP_ROWS: usize = 3;
/// Playing a whole game takes about this long.
const PLAY_TIME: Duration = Duration::from_secs(40);
const MIN_FRAME_TIME: Duration = Duration::from_millis(20);
const MAX_FRAME_TIME: Duration = Duration::from_millis(400);

/// Reads keys on another thread. The channel closes when the user quits.
fn read_keys() -> mpsc::Receiver<Key> {
    let (sender, receiver) = mpsc::channel();
    // The terminal is in raw mode while this thread waits for a key. So only this thread may end the
    // replay, or the terminal would stay in raw mode.
    std::thread::spawn(move || {
        while let Ok(key) = Term::stdout().read_key_raw() {
            let is_quit = matches!(key, Key::Char('q' | '\u{4}') | Key::Escape | Key::CtrlC);
            if is_quit || sender.send(key).is_err() {
                break;
            }
        }
    });
    receiver
}

pub fn step_through(replay: &Replay) -> io::Result<()> {
    let keys = read_keys();
    let screen = Term::buffered_stdout();
    let last = replay.frames.len() - 1;
    let frame_time = (PLAY_TIME / replay.frames.len() as u32).clamp(MIN_FRAME_TIME, MAX_FRAME_TIME);
    let mut turn = 0;
    let mut is_playing = false;
    loop {
        let (rows, columns) = screen.size();
        let layout = Layout::Screen {
            rows: usize::from(rows).saturating_sub(HELP_ROWS),
            columns: columns.into(),
        };
        let text = turn_text(replay, turn, layout);
        screen.clear_screen()?;
        screen.write_line(&format!("{text}\n\n{KEY_HELP}"))?;
        screen.flush()?;
        is_playing &= turn < last;
        let timeout = if is_playing {
            frame_time
        } else {
            Duration::MAX
        };
        let next_turn = match keys.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => turn + 1,
            Ok(key) => {
                is_playing = key == Key::Char(' ') && !is_playing;
                match key {
                    Key::ArrowRight | Key::Enter => turn + 1,
                    Key::ArrowLeft => turn.saturating_sub(1),
                    Key::ArrowDown => turn + 10,
                    Key::ArrowUp => turn.saturating_sub(10),
                    Key::Home => 0,
                    Key::End => last,
                    _ if is_playing && turn == last => 0,
                    _ => turn,
                }
            }
        };
        turn = next_turn.min(last);
    }
}

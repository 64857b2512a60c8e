//! One turn of a replay as text.

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use tunefarm_cli::text::printable_lines;

use crate::replay::{BotOutput, Replay};

const DIVIDER: &str = "  │ ";
/// On a screen that leaves fewer columns beside the board, the stderr is below it.
const MIN_STDERR_COLUMNS: usize = 30;
const MIN_STDERR_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Every turn is printed, so what an earlier one has shown is left out.
    InSequence,
    Alone,
    /// Like `Alone`, but the stderr is cut to fit.
    Screen {
        rows: usize,
        columns: usize,
    },
}

/// The position after `turn` turns, a line for each seat, and the stderr of a bot that ran again.
pub fn turn_text(replay: &Replay, turn: usize, layout: Layout) -> String {
    let (game, last) = (&replay.game, replay.frames.len() - 1);
    let mut above = vec![format!(
        "game {}, seed {}: turn {turn} of {last}",
        game.game_id, game.seed
    )];
    let mut below = Vec::new();
    if layout != Layout::InSequence || turn == 0 {
        above.extend(replay.output.iter().map(|output| output.remark.clone()));
        below.extend(legend(replay));
    }
    below.extend(seat_lines(replay, turn));
    let board = replay.frames[turn].picture.lines.iter();
    let mut board: Vec<String> = board.map(|line| line.trim_end().to_owned()).collect();
    if let Some(output) = &replay.output {
        // The width is the same in every turn, so that the stderr stays in its place.
        let all_lines = replay.frames.iter().flat_map(|frame| &frame.picture.lines);
        let widths = all_lines.map(|line| measure_text_width(line.trim_end()));
        let width = widths.max().unwrap_or_default();
        let mut stderr = stderr_lines(output, turn, layout);
        let mut is_beside = width > 0;
        if let Layout::Screen { rows, columns } = layout {
            let columns_beside = columns.saturating_sub(width + measure_text_width(DIVIDER));
            is_beside &= columns_beside >= MIN_STDERR_COLUMNS;
            let rows_of = |line: &String| measure_text_width(line).div_ceil(columns.max(1)).max(1);
            let rows = rows.saturating_sub(above.iter().chain(&below).map(rows_of).sum());
            if is_beside {
                cut(&mut stderr, rows.max(board.len()), columns_beside, turn);
            } else {
                cut(&mut stderr, rows.saturating_sub(board.len()), columns, turn);
            }
        }
        if is_beside {
            put_beside(&mut board, width, &stderr);
        } else {
            below.extend(stderr);
        }
    }
    printable_lines(&[above, board, below].concat().join("\n"))
}

fn legend(replay: &Replay) -> Option<String> {
    let symbols = replay.legend.iter().filter(|it| !it.mark.is_empty());
    let entries: Vec<String> = symbols
        .map(|symbol| format!("{} = {}", symbol.mark, symbol.meaning))
        .collect();
    (!entries.is_empty()).then(|| format!("legend: {}", entries.join("; ")))
}

fn seat_lines(replay: &Replay, turn: usize) -> Vec<String> {
    let frame = &replay.frames[turn];
    let is_last = turn == replay.frames.len() - 1;
    let mut lines: Vec<String> = frame.summary.lines().map(str::to_owned).collect();
    for (seat, name) in replay.names.iter().enumerate() {
        let caption = frame.picture.captions.get(seat).cloned();
        let action = frame.actions[seat].replace('\n', " | ");
        let mut parts = vec![caption.unwrap_or_default(), action];
        if is_last {
            parts.push(format!("score {}", frame.scores[seat]));
        }
        parts.retain(|part| !part.is_empty());
        lines.push(format!("seat {seat}, {name}: {}", parts.join("; ")));
        if is_last && let Some(failure) = replay.game.failure(seat) {
            lines.push(format!("  {}", failure.reason));
            // Otherwise the stderr has been shown turn by turn.
            if replay.output.as_ref().is_none_or(|it| it.seat != seat) {
                lines.extend(failure.stderr.lines().map(|line| format!("  {line}")));
            }
        }
    }
    lines
}

/// A heading, and the stderr of the bot's latest turn.
fn stderr_lines(output: &BotOutput, turn: usize, layout: Layout) -> Vec<String> {
    let latest = output.turns.range(..=turn).next_back();
    let Some((own_turn, latest)) =
        latest.filter(|&(&own_turn, _)| own_turn == turn || layout != Layout::InSequence)
    else {
        return Vec::new();
    };
    let text = format!(
        "stderr of seat {} in turn {own_turn} ({})\n{}",
        output.seat, latest.note, latest.stderr
    );
    printable_lines(&text).lines().map(str::to_owned).collect()
}

/// Keeps the heading and the last lines, because a bot's conclusion or its error comes last.
fn cut(lines: &mut Vec<String>, rows: usize, columns: usize, turn: usize) {
    let rows = rows.max(MIN_STDERR_ROWS);
    if lines.len() > rows {
        let count = lines.len() - rows + 1;
        let gap = format!("[{count} more lines: see --turn {turn}]");
        lines.splice(1..=count, [gap]);
    }
    for line in lines {
        *line = truncate_str(line, columns, "…").into_owned();
    }
}

fn put_beside(board: &mut Vec<String>, width: usize, stderr: &[String]) {
    board.resize(board.len().max(stderr.len()), String::new());
    for (line, text) in board.iter_mut().zip(stderr) {
        let padded = pad_str(line, width, Alignment::Left, None);
        *line = format!("{padded}{DIVIDER}{text}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stderr_keeps_its_heading_and_its_end_on_a_small_screen() {
        let mut lines: Vec<String> = (0..100).map(|n| format!("line {n}")).collect();
        lines[99] += &"!".repeat(40);
        cut(&mut lines, 10, 30, 7);
        assert_eq!(
            lines[..3],
            ["line 0", "[91 more lines: see --turn 7]", "line 92"]
        );
        assert_eq!((lines.len(), lines[9].chars().count()), (10, 30));
    }
}

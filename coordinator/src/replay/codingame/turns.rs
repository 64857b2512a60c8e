//! Groups the steps of a CodinGame referee into turns. A key frame ends each turn.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use tunefarm_bot_core::picture::Picture;
use tunefarm_runner::{CodinGameReplay, Exchange, ViewerFrame};

use super::{View, player_name};
use crate::replay::frames::Frame;

/// The engine's duration of a frame, until the referee sets another.
const DEFAULT_DURATION: Duration = Duration::from_secs(1);
const MAX_GAME_MB: usize = 32;
/// The engine's markup for colours in a summary.
const COLOUR_MARKS: [&str; 4] = ["¤RED¤", "§RED§", "¤GREEN¤", "§GREEN§"];

/// The part of a key frame's JSON that says how long it takes.
#[derive(Deserialize)]
struct Timing {
    duration: Option<u32>,
    /// The first key frame has its own data under this key.
    frame: Option<Box<Timing>>,
}

/// Returns a frame and a view for the start, and for each turn.
pub fn split_into_turns(
    replay: CodinGameReplay,
    names: &[String],
) -> Result<(Vec<Frame>, Vec<View>)> {
    let frames = replay.steps.iter().map(|step| &step.frame);
    let bytes: usize = frames.map(|it| it.view.len() + it.summary.len()).sum();
    ensure!(
        bytes <= MAX_GAME_MB << 20,
        "the referee wrote more than {MAX_GAME_MB} MB for the viewer"
    );
    let (mut frames, mut views) = (Vec::new(), Vec::new());
    let mut exchanges = Vec::new();
    let mut duration = DEFAULT_DURATION;
    for step in replay.steps {
        if step.frame.view.starts_with("KEY_FRAME") {
            frames.push(text_frame(
                &step.frame,
                std::mem::take(&mut exchanges),
                names,
            ));
            let text = step.frame.view;
            duration = stated_duration(&text).unwrap_or(duration);
            views.push(View { text, duration });
        }
        exchanges.extend(step.exchange);
    }
    if !exchanges.is_empty() {
        // The referee did not finish the last turn, so the viewer shows the one before it again.
        frames.push(text_frame(&ViewerFrame::default(), exchanges, names));
    }
    ensure!(!frames.is_empty(), "the referee wrote no frame to show");
    if let Some(last) = frames.last_mut() {
        last.scores = replay.scores.iter().map(|&score| score as i64).collect();
    }
    Ok((frames, views))
}

/// `exchanges` are those of the turn which `frame` ends.
fn text_frame(frame: &ViewerFrame, exchanges: Vec<Exchange>, names: &[String]) -> Frame {
    let mut answers = vec![Vec::new(); names.len()];
    for exchange in &exchanges {
        let no_answer = || vec!["no answer".to_owned()];
        answers[exchange.seat].extend(exchange.answer.clone().unwrap_or_else(no_answer));
    }
    let caption = |seat: usize| {
        let tooltips = frame.tooltips.iter().filter(|(own, _)| *own == seat);
        let texts: Vec<String> = tooltips.map(|(_, text)| plain_text(text, names)).collect();
        texts.join("; ")
    };
    Frame {
        picture: Picture {
            captions: (0..names.len()).map(caption).collect(),
            ..Picture::default()
        },
        summary: plain_text(&frame.summary, names),
        actions: answers.iter().map(|lines| lines.join("\n")).collect(),
        scores: Vec::new(),
        exchanges,
    }
}

fn stated_duration(view: &str) -> Option<Duration> {
    let (_, json) = view.split_once('\n')?;
    let timing: Timing = serde_json::from_str(json).ok()?;
    let ms = timing.duration.or_else(|| timing.frame?.duration)?;
    Some(Duration::from_millis(ms.into()))
}

/// Removes the colours, and replaces `$0`, `$1` and so on with the names of the seats.
fn plain_text(text: &str, names: &[String]) -> String {
    let mut text = text.trim_end().to_owned();
    for mark in COLOUR_MARKS {
        text = text.replace(mark, "");
    }
    for (seat, name) in names.iter().enumerate() {
        text = text.replace(&format!("${seat}"), &player_name(seat, name));
    }
    text
}

#[cfg(test)]
mod tests {
    use tunefarm_runner::{Prompt, ReplayStep};

    use super::*;

    fn step(view: &str, summary: &str, answer: Option<(usize, Option<&str>)>) -> ReplayStep {
        let lines = |text: &str| text.lines().map(str::to_owned).collect();
        ReplayStep {
            frame: ViewerFrame {
                view: view.to_owned(),
                summary: summary.to_owned(),
                tooltips: Vec::new(),
            },
            exchange: answer.map(|(seat, text)| Exchange {
                seat,
                prompt: Prompt::default(),
                answer: text.map(lines),
            }),
        }
    }

    #[test]
    fn a_turn_has_all_answers_since_the_key_frame_before_it() {
        let first = "KEY_FRAME 0\n{\"global\":{},\"frame\":{\"duration\":300}}";
        let steps = vec![
            step(first, "", Some((0, Some("UP\nDOWN")))),
            step("INTERMEDIATE_FRAME 1", "", Some((1, None))),
            step("KEY_FRAME 2\n{}", "¤RED¤$1 is late§RED§\n", None),
            step("KEY_FRAME 3\n{\"duration\":50}", "", None),
        ];
        let scores = vec![7.0, -1.0];
        let names = ["tuned".to_owned(), "start".to_owned()];
        let (frames, views) = split_into_turns(CodinGameReplay { steps, scores }, &names).unwrap();
        let actions: Vec<&[String]> = frames.iter().map(|it| &it.actions[..]).collect();
        assert_eq!(actions, [["", ""], ["UP\nDOWN", "no answer"], ["", ""]]);
        assert_eq!(frames[1].summary, "start #1 is late");
        assert_eq!(frames[2].scores, [7, -1]);
        let durations: Vec<u128> = views.iter().map(|it| it.duration.as_millis()).collect();
        assert_eq!(durations, [300, 300, 50]);
    }
}

//! The JSON that `replay.js` and `board.js` show. It has each shape once. Each frame lists only the shapes that
//! appear or disappear in it, which keeps a long game small.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use tunefarm_bot_core::picture::Shape;

use super::Replay;

pub fn replay_json(replay: &Replay) -> Value {
    let frames = &replay.frames;
    let mut shapes: Vec<&Shape> = Vec::new();
    let mut indices: HashMap<&Shape, usize> = HashMap::new();
    let mut previous = BTreeSet::new();
    let mut encoded_frames = Vec::new();
    for frame in frames {
        let mut visible = BTreeSet::new();
        for shape in &frame.picture.shapes {
            let index = *indices.entry(shape).or_insert(shapes.len());
            if index == shapes.len() {
                shapes.push(shape);
            }
            visible.insert(index);
        }
        let toggled: Vec<usize> = visible.symmetric_difference(&previous).copied().collect();
        encoded_frames.push(json!({
            "toggled": toggled,
            "captions": frame.picture.captions,
            "summary": frame.summary,
            "actions": frame.actions,
            "scores": frame.scores,
        }));
        previous = visible;
    }
    let size = frames.first().map(|first| first.picture.size);
    json!({
        "size": size,
        "shapes": shapes,
        "frames": encoded_frames,
        "legend": replay.legend,
        "output": replay.output,
    })
}

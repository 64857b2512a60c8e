//! The names under which the pages show sides A and B.

use crate::model::{Bot, Definition};
use crate::replay::side_name;

/// A name lists at most this many settings.
const MAX_SETTINGS: usize = 2;

/// The names of A and B, if the experiment is a comparison.
pub struct SideNames(pub Option<[String; 2]>);

impl SideNames {
    pub fn of(definition: &Definition) -> Self {
        Self(definition.compare.as_ref().map(|compare| {
            let (a, b) = (&definition.bot, &compare.rival);
            match [name(a, b), name(b, a)] {
                [a, b] if a == b => [format!("{a} (A)"), format!("{b} (B)")],
                names => names,
            }
        }))
    }

    /// `side` is `A`, `B` or an opponent's name.
    pub fn get<'a>(&'a self, side: &'a str, is_verifying: bool) -> &'a str {
        match (&self.0, side) {
            (Some([a, _]), "A") => a,
            (Some([_, b]), "B") => b,
            _ => side_name(side, is_verifying),
        }
    }
}

/// The bot's name. If the other has the same, it is followed by the few settings in which they differ.
fn name(bot: &Bot, other: &Bot) -> String {
    let values = bot.values.iter().filter(|it| !other.values.contains(it));
    let mut settings: Vec<String> = values
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    let turn_ms = bot.turn_ms.filter(|_| bot.turn_ms != other.turn_ms);
    settings.extend(turn_ms.map(|ms| format!("turn_ms={ms}")));
    match settings.len() {
        1..=MAX_SETTINGS if bot.name == other.name => {
            format!("{}:{}", bot.name, settings.join(","))
        }
        _ => bot.name.clone(),
    }
}

//! The clocks of an experiment file: `[clock]`, and the changes to it in `[verify]`.

use tunefarm_bot_core::clock::Clock;
use tunefarm_cli::input::{BadInput, Entry, Table};
use tunefarm_runner::{ClockKind, ClockSettings};

pub const KEYS: [&str; 3] = ["kind", "turn_ms", "margin_ms"];
const KINDS: [(&str, ClockKind); 3] = [
    ("virtual", ClockKind::Virtual),
    ("cpu", ClockKind::Cpu),
    ("wall", ClockKind::Wall),
];

/// The clock that bots get if the user chooses none.
pub fn default_for(has_programs: bool) -> ClockSettings {
    default_of_kind(if has_programs {
        ClockKind::Cpu
    } else {
        ClockKind::Virtual
    })
}

fn default_of_kind(kind: ClockKind) -> ClockSettings {
    ClockSettings {
        kind,
        turn_ms: (kind == ClockKind::Virtual).then_some(0.2),
        margin_ms: kind.default_margin_ms(),
    }
}

/// Returns the default clock of `kind` if that differs from the kind of `base`, and else `base`.
pub fn with_kind(base: ClockSettings, kind: Option<ClockKind>) -> ClockSettings {
    kind.filter(|&kind| kind != base.kind)
        .map_or(base, default_of_kind)
}

/// `[verify.clock]` takes all the keys of a clock, and `[verify]` takes `turn_ms` and `margin_ms`.
pub fn read_verify(verify: &Table, base: ClockSettings) -> Result<ClockSettings, BadInput> {
    read(verify, read(&verify.section("clock", &KEYS)?, base)?)
}

/// Reads `[clock]`, whose `turn_ms` may be a list. Returns the clock with the last of those times, and
/// the times before it.
pub fn read_with_ladder(
    section: &Table,
    base: ClockSettings,
) -> Result<(ClockSettings, Vec<f64>), BadInput> {
    let turns = section.read("turn_ms", |entry| match entry.list() {
        items if items.is_empty() => Err(entry
            .error("`turn_ms` is empty")
            .help("give a time, or several such as [1, 4, 16]")),
        items => items.iter().map(read_turn).collect(),
    })?;
    let mut turns: Vec<f64> = turns.unwrap_or_default();
    Ok((read_with_turn(section, base, turns.pop())?, turns))
}

/// Keys that `section` leaves out have their values from `base`.
pub fn read(section: &Table, base: ClockSettings) -> Result<ClockSettings, BadInput> {
    read_with_turn(section, base, section.read("turn_ms", read_turn)?)
}

fn read_turn(entry: &Entry) -> Result<f64, BadInput> {
    read_milliseconds(entry, "above 0", Clock::allows_turn)
}

fn read_milliseconds(
    entry: &Entry,
    minimum: &str,
    allows: fn(f64) -> bool,
) -> Result<f64, BadInput> {
    let ms = entry.number()?;
    if allows(ms) {
        return Ok(ms);
    }
    let help = format!("give milliseconds, {minimum} and at most {}", Clock::MAX_MS);
    let key = entry.key().to_lowercase();
    Err(entry.error(format!("`{key}` cannot be {ms}")).help(help))
}

fn read_with_turn(
    section: &Table,
    base: ClockSettings,
    turn_ms: Option<f64>,
) -> Result<ClockSettings, BadInput> {
    let margin_ms = section.read("margin_ms", |entry| {
        read_milliseconds(entry, "0 or more", |ms| ms == 0.0 || Clock::allows_turn(ms))
    })?;
    let base = with_kind(
        base,
        section.read("kind", |entry| entry.choice("clock", &KINDS))?,
    );
    if let Some(margin) = section
        .get("margin_ms")
        .filter(|_| base.kind == ClockKind::Virtual)
    {
        return Err(margin
            .error("the virtual clock has no margin")
            .help("remove `margin_ms`, or set `kind = \"wall\"`"));
    }
    Ok(ClockSettings {
        kind: base.kind,
        turn_ms: turn_ms.or(base.turn_ms),
        margin_ms: margin_ms.unwrap_or(base.margin_ms),
    })
}

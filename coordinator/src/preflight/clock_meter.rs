//! Measures the speed of a C++ bot that searches until its time is up.
//!
//! Such a bot uses the same CPU time however it was compiled. But it reads the clock once for some
//! fixed amount of work, so a faster build reads the clock more often.

use tunefarm_runner::{GameOutcome, Program};

use crate::model::SourceText;

const METER: &str = include_str!("clock_meter.cpp");
/// The meter's lines on stderr start with this. A count and the CPU time in seconds follow.
const REPORT: &str = "tunefarm-clock-reads ";
const CLOCK_CALLS: [&str; 4] = ["now()", "clock()", "clock_gettime", "gettimeofday"];
/// A bot that reads the clock less often in a game does not search by it.
const MIN_READS: f64 = 20.0;

/// Whether `source` reads a clock that the meter can count.
pub fn can_measure(source: &SourceText) -> bool {
    let text = String::from_utf8_lossy(&source.bytes()).into_owned();
    cfg!(all(target_os = "linux", target_pointer_width = "64"))
        && CLOCK_CALLS.iter().any(|call| text.contains(call))
}

pub fn add_to(program: &mut Program, source: &mut SourceText) {
    let bytes = source.bytes();
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let others = std::mem::take(&mut source.others);
    *source = SourceText::new(source.path.clone(), &[METER.as_bytes(), text].concat());
    source.others = others;
    program.build.push("-ldl".to_owned());
}

/// How often the bots read the clock in a second of CPU time. It is `None` if the referee does not
/// pass on their stderr, or if they hardly read the clock.
pub fn reads_per_second(games: &[GameOutcome]) -> Option<f64> {
    let seats = games.iter().flat_map(|game| &game.seats);
    let reports = seats.filter_map(|seat| seat.stderr.lines().rev().find_map(parse_report));
    let (reads, seconds) = reports
        .filter(|&(reads, _)| reads >= MIN_READS)
        .reduce(|sum, report| (sum.0 + report.0, sum.1 + report.1))?;
    (seconds > 0.0).then(|| reads / seconds)
}

fn parse_report(line: &str) -> Option<(f64, f64)> {
    let (reads, seconds) = line.strip_prefix(REPORT)?.split_once(' ')?;
    Some((reads.parse().ok()?, seconds.parse().ok()?))
}

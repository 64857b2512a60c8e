//! A ranking as text: its result, its progress, and its row in `coordinator status`.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tunefarm_cli::logging;
use tunefarm_cli::text::{printable, printable_lines};
use tunefarm_tuning::stats::Elo;

use super::table::Table;
use crate::model::{BotRating, PairResult, RankingStatus, RankingSummary, name_of};
use crate::store::Cell;

/// How often a line is printed when there is no bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// The chances are estimates, so none is shown as certain.
pub fn format_chance(chance: f64) -> String {
    match chance {
        ..0.01 => "<1%".to_owned(),
        0.99.. => ">99%".to_owned(),
        _ => format!("{:.0}%", 100.0 * chance),
    }
}

pub fn format_score(score: f64) -> String {
    format!("{:.1}%", 100.0 * score)
}

pub fn describe_leader(name: &str, chance: f64) -> String {
    format!(
        "{name} leads, and its chance of being best is {}",
        format_chance(chance)
    )
}

impl RankingStatus {
    pub fn describe_leader(&self) -> String {
        match self.leader.as_ref().zip(self.chance_best) {
            Some((name, chance)) => describe_leader(name, chance),
            None => "no ratings yet".to_owned(),
        }
    }

    pub fn describe_clock(&self) -> String {
        let length = self.turn_ms.map(|ms| format!("{ms} ms"));
        let length = length.as_deref().unwrap_or("contest-length");
        format!("{length} turns on the {} clock", name_of(self.clock))
    }
}

pub fn text(summary: &RankingSummary) -> String {
    let status = &summary.status;
    let mut lines = vec![printable(&format!(
        "{}: {}, after {} games of {}",
        status.ranking,
        status.describe_leader(),
        status.games,
        status.describe_clock()
    ))];
    let warnings = status.warnings.iter();
    lines.extend(warnings.map(|warning| format!("Warning: {}", printable_lines(warning))));
    [
        lines.join("\n"),
        ratings(&summary.bots),
        pairs(&summary.pairs),
    ]
    .join("\n\n")
}

fn number(value: Option<impl ToString>) -> Cell {
    value.map_or(Cell::Null, |value| Cell::Number(value.to_string()))
}

fn ratings(bots: &[BotRating]) -> String {
    let mut table = Table::with_header([
        "place",
        "bot",
        "Elo",
        "95% interval",
        "chance of best",
        "games",
        "failed in",
    ]);
    for bot in bots {
        let interval = bot.elo_low.map(Elo).zip(bot.elo_high.map(Elo));
        table.add_row([
            number(bot.place),
            Cell::Text(bot.bot.clone()),
            number(bot.elo.map(Elo)),
            number(interval.map(|(low, high)| format!("{low} to {high}"))),
            number(bot.chance_best.map(format_chance)),
            number(Some(bot.games)),
            number(Some(bot.failed_games)),
        ]);
    }
    table.render()
}

fn pairs(pairs: &[PairResult]) -> String {
    let columns = [
        "bot", "against", "score", "games", "wins", "draws", "losses",
    ];
    let mut table = Table::with_header(columns);
    for pair in pairs {
        let names = [&pair.bot, &pair.opponent].map(|name| Cell::Text(name.clone()));
        let counts = [pair.games, pair.wins, pair.draws, pair.losses]
            .map(Some)
            .map(number);
        let score = Cell::Number(format_score(pair.score));
        table.add_row(names.into_iter().chain([score]).chain(counts));
    }
    table.render()
}

/// The table of all rankings.
pub fn statuses(rankings: &[RankingStatus]) -> String {
    let columns = [
        "ranking",
        "game",
        "state",
        "games",
        "leader",
        "chance of best",
    ];
    let mut table = Table::with_header(columns);
    let mut notes = String::new();
    for row in rankings {
        for note in row.note.iter().chain(&row.warnings) {
            notes += &printable_lines(&format!("\n\n{}: {note}", row.ranking));
        }
        table.add_row([
            Cell::Text(row.ranking.clone()),
            Cell::Text(format!("{:.30}", row.game)),
            Cell::Text(row.state.to_string()),
            Cell::Number(format!("{}/{}", row.games, row.budget)),
            row.leader.clone().map_or(Cell::Null, Cell::Text),
            number(row.chance_best.map(format_chance)),
        ]);
    }
    table.render() + &notes
}

/// A bar in a terminal, and plain lines elsewhere. The bar is cleared when this is dropped.
pub struct RankingProgress {
    bar: ProgressBar,
    next_line: Instant,
}

impl RankingProgress {
    pub fn new() -> Self {
        let bar = match ProgressStyle::with_template("ranking [{bar:24}] {wide_msg}") {
            Ok(style) if !logging::is_json() => {
                ProgressBar::new(0).with_style(style.progress_chars("=> "))
            }
            _ => ProgressBar::hidden(),
        };
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            next_line: Instant::now(),
        }
    }

    /// Only the first line of `activity` is shown.
    pub fn show(&mut self, games: u64, budget: u64, activity: &str) {
        let activity = activity.lines().next().unwrap_or_default();
        let message = printable(&format!("{games}/{budget} games, {activity:.200}"));
        if !self.bar.is_hidden() {
            self.bar.set_length(budget);
            self.bar.set_position(games);
            self.bar.set_message(message);
        } else if Instant::now() >= self.next_line {
            self.next_line = Instant::now() + LINE_INTERVAL;
            logging::note(format_args!("ranking: {message}"));
        }
    }
}
